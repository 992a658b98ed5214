import type { DriverAnalysis } from '@leafwise/tree-core';
import {
  type Difference,
  type Drift,
  findDrivers,
  findModelDrivers,
  findPeriodDrivers,
  LeafwiseError,
  type OptionSpecs,
  type SegmentDrift,
  treeDrift,
} from '@leafwise/tree-core';
import type { DriverOptions } from '@leafwise/tree-core/internal';
import {
  computeSegmentDrift,
  createOptionError,
  DRIVER_OPTIONS,
  formatNames,
  formatNumber,
  formatPercent,
  parsePeriodQuery,
  requireTree,
  TARGET_OPTIONS,
} from '@leafwise/tree-core/internal';
import { Option } from 'commander';
import { loadModel } from '../input/model.ts';
import { readQuery } from '../input/query.ts';
import { INPUT_GROUPS, loadTable } from '../input/table.ts';
import { loadWeightedTable } from '../input/weighted-table.ts';
import { formatDrivers } from '../render/drivers.ts';
import { formatDifference, formatOutputRate, selectClassLabel } from '../render/rates.ts';
import { getRenderer } from '../render/task/registry.ts';
import { markWeighted } from '../render/weights.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { type Flags, JSON_OPTIONS, parseFlags } from '../terminal/flags.ts';
import { reportNotices } from '../terminal/messages.ts';
import { escapeInline, printJson, printNotice, printText } from '../terminal/output.ts';
import { runWithProgress } from '../terminal/progress.ts';
import { formatTable, type TextCell } from '../terminal/text-table.ts';

const OPTIONS = {
  target: { type: 'text', placeholder: 'COL', help: 'The target column. Required unless <earlier> is a model.' },
  periodColumn: { type: 'text', placeholder: 'COL', help: 'With one table: the column that tells its periods apart.' },
  before: {
    type: 'text',
    placeholder: 'QUERY',
    help: 'With one table: the earlier period, such as 2024-01 or "< 2024-07".',
  },
  after: { type: 'text', placeholder: 'QUERY', help: 'With one table: the later period.' },
  ...DRIVER_OPTIONS,
  ...JSON_OPTIONS,
} as const satisfies OptionSpecs;

/** The change of the class of interest, or else the largest change, significant ones first. */
function selectMainChange(changes: readonly Difference[], classLabel: string | null): Difference | undefined {
  if (classLabel !== null) return changes.find(({ label }) => label === classLabel);
  const score = ({ difference, beyondChance }: Difference): number => Math.abs(difference ?? 0) + Number(beyondChance);
  return changes.toSorted((first, second) => score(second) - score(first))[0];
}

function formatDriftRow(
  { name, leaf, before, now, shareChange, outcomeChanges }: SegmentDrift,
  classLabel: string | null,
): TextCell[] {
  const title = leaf === null ? before.description : `${name ?? `Leaf ${leaf}`}: ${(now ?? before).description}`;
  const change = selectMainChange(outcomeChanges, classLabel);
  if (!now || !shareChange || !change)
    return [formatNumber(before.rowCount), '-', formatPercent(before.weightShare), '-', '', '-', '-', '-', title];
  const { rateHeading, formatRate } = getRenderer(before);
  return [
    ...[before, now].map(({ rowCount }) => formatNumber(rowCount)),
    formatPercent(before.weightShare),
    formatDifference(shareChange, formatPercent),
    change.label ?? rateHeading.toLowerCase(),
    ...[before, now].map((segment) => formatOutputRate(segment, change.label)),
    formatDifference(change, formatRate),
    title,
  ];
}

function formatDrift({ segments, missingColumns, newCategories }: Drift, requestedClass?: string): string {
  const { before } = segments.find((segment) => segment.before.weight > 0) ?? segments[0];
  const classLabel = selectClassLabel(before, requestedClass);
  const now = segments.find((segment) => segment.now)?.now ?? { weightType: null };
  const rateHeadings = [markWeighted('Then', before), markWeighted('Now', now), 'Change'];
  const header = [
    'Rows then',
    'Rows now',
    markWeighted('Share then', before),
    'Change',
    'Of',
    ...rateHeadings,
    'Segment',
  ];
  const changedCount = segments.filter((segment) => segment.beyondChance).length;
  const hasOutcomes = segments.some(({ outcomeChanges }) =>
    outcomeChanges.some(({ difference }) => difference !== null),
  );
  const notes = [
    changedCount > 0
      ? `* Beyond chance: ${changedCount} of ${segments.length} changed.`
      : `None of the ${segments.length} listed changed beyond chance${hasOutcomes ? '' : ' in size; no outcome could be compared'}.`,
    ...(before.weightType ? [`The earlier rows have ${before.weightType} weights.`] : []),
    ...(now.weightType ? [`The newer rows have ${now.weightType} weights.`] : []),
    ...(missingColumns.length > 0
      ? [`The new file lacks ${formatNames(missingColumns)}.`]
      : new Set(segments.flatMap(({ problem }) => problem ?? []))),
    ...newCategories.map(
      ({ column, labels, labelCount }) => `New in ${column} (${labelCount}): ${formatNames(labels)}.`,
    ),
  ];
  return `${formatTable(
    header,
    segments.map((segment) => formatDriftRow(segment, classLabel)),
  )}\n\n${notes.map(escapeInline).join('\n')}`;
}

type DriftFlags = Flags & { segment?: string[] };
/** The listed leaves or segments, and the result of the search for drivers. */
interface DriftResult {
  readonly drift?: Drift;
  readonly analysis?: DriverAnalysis;
}

/** The reader has applied `ignore`. */
function parseDriverOptions(flags: Flags): DriverOptions {
  return { ...parseFlags(DRIVER_OPTIONS, flags), ignore: undefined };
}

async function compareWithModel(modelPath: string, file: string, flags: Flags): Promise<DriftResult> {
  const model = requireTree(await loadModel(modelPath));
  const table = await loadWeightedTable(file, flags, model, []);
  const options = parseFlags(DRIVER_OPTIONS, flags);
  const drift = treeDrift(model, table, { weight: options.weight, weightType: options.weightType });
  const canSearch =
    drift.missingColumns.length === 0 &&
    drift.segments.some(({ now }) => now && now.weight > 0) &&
    drift.segments.every(({ now }) => now);
  if (canSearch)
    return {
      drift,
      analysis: await runWithProgress(flags, 'Searching', (execution) =>
        findModelDrivers(model, table, options, execution),
      ),
    };
  printNotice("No search for drivers was made, because it needs the model's columns and target in the new file.");
  return { drift };
}

async function compareTables(
  earlierFile: string,
  file: string,
  target: string,
  flags: DriftFlags,
): Promise<DriftResult> {
  const { table: before } = await loadTable(earlierFile, flags);
  const segments = flags.segment?.map((query) => ({
    name: query,
    condition: readQuery(query, before, earlierFile, flags).condition,
  }));
  const { table: after } = await loadTable(file, flags, before);
  if (segments)
    return { drift: computeSegmentDrift(before, after, segments, { ...parseFlags(TARGET_OPTIONS, flags), target }) };
  const request = { ...parseDriverOptions(flags), target };
  return {
    analysis: await runWithProgress(flags, 'Searching', (execution) => findDrivers(before, after, request, execution)),
  };
}

async function comparePeriods(file: string, target: string, flags: DriftFlags): Promise<DriftResult> {
  const { periodColumn, before, after } = parseFlags(OPTIONS, flags);
  if (before === undefined || after === undefined || flags.segment)
    throw new LeafwiseError(
      'BAD_OPTION',
      'One table requires --before QUERY and --after QUERY, and takes no --segment. Or give a second file.',
    );
  const { table } = await loadTable(file, flags);
  const request = {
    ...parseDriverOptions(flags),
    target,
    before: parsePeriodQuery(table, before, periodColumn),
    after: parsePeriodQuery(table, after, periodColumn),
  };
  return {
    analysis: await runWithProgress(flags, 'Searching', (execution) => findPeriodDrivers(table, request, execution)),
  };
}

function computeDrift(earlier: string, file: string | undefined, flags: DriftFlags): Promise<DriftResult> {
  const { target, periodColumn, before, after } = parseFlags(OPTIONS, flags);
  if (file !== undefined && (periodColumn ?? before ?? after) !== undefined)
    throw new LeafwiseError(
      'BAD_OPTION',
      '--period-column, --before and --after divide one table, but two files were given.',
    );
  if (target === undefined && !flags.segment && file !== undefined) return compareWithModel(earlier, file, flags);
  if (target === undefined) throw createOptionError('target', 'is required to compare rows: name the target column.');
  return file === undefined ? comparePeriods(earlier, target, flags) : compareTables(earlier, file, target, flags);
}

export const DRIFT_COMMAND: CommandDefinition = {
  description: "Explain why a rate or a mean moved between two periods, or compare a tree's leaves with newer data",
  positionals: {
    '<earlier>': 'A model file, the earlier table, or one table of both periods',
    '[file]': 'The newer table',
  },
  // A query may contain commas, so this is not a list option.
  customFlags: [
    new Option('--segment <QUERY>', 'A segment to compare, instead of searching for drivers. Repeatable.').argParser(
      (query, previous: string[] = []) => [...previous, query],
    ),
  ],
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  async run(flags, earlier, file?: string) {
    const result = await computeDrift(earlier, file, flags);
    const { drift } = result;
    const analysis = result.analysis && reportNotices(result.analysis);
    if (flags.json) printJson({ ...analysis, ...drift });
    else
      printText(
        drift && formatDrift(drift, parseFlags(OPTIONS, flags).class),
        ...(analysis ? formatDrivers(analysis) : []),
      );
  },
};
