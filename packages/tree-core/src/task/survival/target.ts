import { allocateSharedInt32 } from '../../runtime/allocation.ts';
import { createOptionError, LeafwiseError } from '../../runtime/errors.ts';
import { formatNames } from '../../runtime/names.ts';
import { formatNumber } from '../../statistics/format.ts';
import { computeQuantile, selectRank } from '../../statistics/quantiles.ts';
import { computeRange } from '../../statistics/range.ts';
import { countThresholdsBelow } from '../../table/binning/round-thresholds.ts';
import { toCodedColumn } from '../../table/create-table.ts';
import type { CodedColumn, Column } from '../../table/table.ts';
import { MISSING_CODE } from '../../table/table.ts';
import type { Target, TargetColumn } from '../../table/target-column.ts';
import { formatRows } from '../definition/invalid-rows.ts';
import { findLabelIndex, findTrueLabel, listCodesByFrequency } from '../definition/labels.ts';
import type { CompositeOperations, TargetOperations } from '../definition/task-definition.ts';
import { computeMartingaleResiduals } from './stats.ts';

/** With more distinct event times, durations are rounded to this many of their quantiles. */
const MAX_EVENT_TIMES = 50_000;
/** The limit for a tree, which stores a life table at each node. */
const MAX_TREE_EVENT_TIMES = 2000;

type SurvivalColumn = TargetColumn<'survival'>;

function readDurations(column: Column): Float64Array {
  if (column.type !== 'number')
    throw new LeafwiseError(
      'BAD_TARGET',
      `A time to an event must be a number, but "${column.name}" has type ${column.type}.`,
    );
  const { name, values } = column;
  if (!values.some((value) => value < 0)) return values;
  const rows = formatRows(values.length, (row) => values[row] < 0);
  throw new LeafwiseError('BAD_TARGET', `The duration "${name}" is negative in ${rows}.`);
}

/** The codes of the values that occur, most frequent first. Throws if there are more than two. */
function listEventCodes(column: CodedColumn): number[] {
  const { name, codes, labels } = column;
  const present = listCodesByFrequency(column);
  if (present.length <= 2) return present;
  const others = new Set(present.slice(2));
  const [common, rare] = [present.slice(0, 2), [...others]].map((part) =>
    formatNames(part.map((code) => labels[code])),
  );
  throw new LeafwiseError(
    'BAD_TARGET',
    `The event column "${name}" has ${present.length} values; expected two. Besides ${common} it has ${rare}, in ${formatRows(codes.length, (row) => others.has(codes[row]))}.`,
  );
}

/** The value that marks an event: `requested`, a true value, or 2 beside 1 as in R. */
function selectEventLabel(column: CodedColumn, requested: string | undefined): string {
  const labels = listEventCodes(column).map((code) => column.labels[code]);
  if (requested !== undefined) {
    const index = findLabelIndex(labels, requested);
    if (index >= 0) return labels[index];
    const message = `"${column.name}" has no value "${requested}". Its values are ${formatNames(labels)}.`;
    throw new LeafwiseError('UNKNOWN_CLASS', message);
  }
  if (labels.length === 1 && column.codes.includes(MISSING_CODE))
    throw new LeafwiseError(
      'BAD_TARGET',
      `The event column "${column.name}" is either "${labels[0]}" or empty, so no row is known to be censored. Give the censored rows a value of their own.`,
    );
  const label = findTrueLabel(labels) ?? (labels.toSorted().join() === '1,2' ? '2' : undefined);
  if (label !== undefined) return label;
  throw createOptionError(
    'class',
    `must name the value of "${column.name}" that marks an event: ${formatNames(labels)}.`,
  );
}

/** The median duration, rounded to an integer or to two digits. */
function selectHorizon(durations: Float64Array): number {
  const present = durations.filter((duration) => duration > 0);
  if (present.length === 0) return 0;
  const median = computeQuantile(present.length, 0.5, (rank) => selectRank(present, rank));
  return median >= 10 ? Math.round(median) : Number(median.toPrecision(2));
}

function listDistinctValues(sorted: Float64Array): Float64Array {
  return sorted.filter((value, index) => value !== sorted[index - 1]);
}

/** `isEvent` is 1 for an event, 0 for a censored row and negative for a missing one. */
function encodeRows(
  target: Omit<Target<'survival'>, 'times'>,
  columns: readonly Column[],
  durations: Float64Array,
  isEvent: Int32Array,
  maxTimeCount: number,
): SurvivalColumn {
  const { task, name, event, label, horizon } = target;
  const eventTimes = listDistinctValues(
    durations.filter((duration, row) => isEvent[row] === 1 && duration >= 0).sort(),
  );
  const keptCount = Math.min(eventTimes.length, maxTimeCount);
  const kept = Array.from(
    { length: keptCount },
    (_, index) => eventTimes[Math.ceil(((index + 1) * eventTimes.length) / keptCount) - 1],
  );
  const lastTime = durations.reduce((max, duration, row) => (duration > max && isEvent[row] >= 0 ? duration : max), 0);
  const times = listDistinctValues(Float64Array.from([0, horizon, lastTime, ...kept]).sort());
  const codes = allocateSharedInt32(durations.length).fill(MISSING_CODE);
  const stats = new Float64Array(1 + 2 * times.length);
  for (let row = 0; row < codes.length; row++) {
    if (isEvent[row] < 0 || Number.isNaN(durations[row])) continue;
    // An event counts at the next time, and a censored row is at risk up to the previous one.
    const next = countThresholdsBelow(times, durations[row]);
    codes[row] = isEvent[row] ? 2 * next + 1 : 2 * (next - Number(times[next] > durations[row]));
    stats[1 + codes[row]]++;
  }
  const notices =
    keptCount < eventTimes.length
      ? [
          `"${name}" has ${formatNumber(eventTimes.length)} distinct event times, which were rounded up to ${formatNumber(keptCount)} of them.`,
        ]
      : [];
  const residuals = computeMartingaleResiduals(stats);
  return { task, name, event, label, horizon, times: [...times], columns, notices, durations, codes, residuals };
}

function encodeEvents(column: CodedColumn, label: string): Int32Array {
  const eventCode = findLabelIndex(column.labels, label);
  return column.codes.map((code) => (code < 0 ? code : Number(code === eventCode)));
}

export const SURVIVAL_TARGET: TargetOperations<'survival'> & CompositeOperations<'survival'> = {
  readTarget(columns, options) {
    const durations = readDurations(columns[0]);
    const events = toCodedColumn(columns[1]);
    const label = selectEventLabel(events, options.class);
    const horizon = options.horizon ?? selectHorizon(durations);
    const target = { task: 'survival', name: columns[0].name, event: events.name, label, horizon } as const;
    const encoded = encodeRows(target, columns, durations, encodeEvents(events, label), MAX_EVENT_TIMES);
    const maxDuration = computeRange(durations).max;
    const notices = [
      options.class === undefined &&
        `A row has the event where "${events.name}" is ${label}, and is otherwise censored.`,
      options.horizon === undefined &&
        `Survival is reported at ${horizon}, the median of "${target.name}"; \`horizon\` overrides that.`,
      horizon > maxDuration &&
        `\`horizon\` ${horizon} is beyond the longest "${target.name}", ${formatNumber(maxDuration)}, where survival is not observed.`,
    ].filter((notice) => notice !== false);
    return { ...encoded, notices: [...notices, ...encoded.notices] };
  },
  alignTarget(target, columns, rowCount) {
    if (columns.length < 2) {
      const values = new Float64Array(rowCount).fill(Number.NaN);
      const codes = new Int32Array(rowCount).fill(MISSING_CODE);
      const emptyColumns: Column[] = [
        { name: target.name, type: 'number', values },
        { name: target.event, type: 'category', codes, labels: [target.label] },
      ];
      return encodeRows(target, emptyColumns, values, codes, MAX_TREE_EVENT_TIMES);
    }
    const events = toCodedColumn(columns[1]);
    if (listEventCodes(events).length === 2) selectEventLabel(events, target.label);
    return encodeRows(
      target,
      columns,
      readDurations(columns[0]),
      encodeEvents(events, target.label),
      MAX_TREE_EVENT_TIMES,
    );
  },
  toTarget: ({ task, name, event, label, horizon, times }) => ({ task, name, event, label, horizon, times }),
  toOptions: ({ event, label, horizon }) => ({ event, class: label, horizon }),
  toColumns: ({ columns }) => columns,
  getClasses: () => [],
};
