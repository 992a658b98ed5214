import type { Model, Reason, Table } from '@leafwise/tree-core';
import {
  type Explanation,
  explainRow,
  LeafwiseError,
  listReasons,
  type OptionSpecs,
  predict,
} from '@leafwise/tree-core';
import type { ColumnValue, ReachedLeaf } from '@leafwise/tree-core/internal';
import {
  addMissingFeatures,
  createEstimate,
  createInputRow,
  createOptionError,
  describeUnusualValues,
  explainValues,
  findColumn,
  formatCount,
  formatNumber,
  formatPercent,
  getPredictedLabel,
  listRateLabels,
  listUsedFeatures,
  takeRow,
} from '@leafwise/tree-core/internal';
import { loadModel, loadModelTable, MODEL_HELP } from '../input/model.ts';
import { INPUT_GROUPS } from '../input/table.ts';
import { formatDifference, formatOutputHeading } from '../render/rates.ts';
import { getRenderer } from '../render/task/registry.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { type Flags, JSON_OPTIONS, parseFlags } from '../terminal/flags.ts';
import { reportNotices } from '../terminal/messages.ts';
import { escapeInline, printJson, printText } from '../terminal/output.ts';
import { formatTable } from '../terminal/text-table.ts';

const OPTIONS = {
  row: { type: 'integer', min: 1, max: Number.MAX_SAFE_INTEGER, help: 'The 1-based row of the file to explain.' },
  set: {
    type: 'list',
    placeholder: 'COL=VALUE',
    help: 'Feature values. An omitted column is unknown; COL= is missing.',
  },
  ...JSON_OPTIONS,
} as const satisfies OptionSpecs;

const MAX_LISTED_LEAVES = 10;
const MAX_LISTED_REASONS = 10;

function parseAssignment(text: string): { column: string; value: string } {
  const index = text.indexOf('=');
  if (index < 0) throw createOptionError('set', `takes COL=VALUE, not "${text}". Quote a pair that contains a comma.`);
  return { column: text.slice(0, index).trim(), value: text.slice(index + 1).trim() };
}

function printExplanation(explanation: Explanation, { target, origin }: Model, reasons: readonly Reason[]): void {
  const { start, steps, leaves, alternatives } = explanation;
  const { formatRate, formatEstimate, describeEstimate, rateHeading } = getRenderer(target);
  const label = getPredictedLabel(target, explanation);
  const output = Math.max(0, listRateLabels(target).indexOf(label ?? ''));
  const { heading, format } = describeEstimate?.(target, output) ?? {
    heading: formatOutputHeading(target, label),
    format: formatRate,
  };
  const stepRows = steps.map(({ description, value, estimates, effects }) => [
    description,
    value ?? 'missing',
    format(estimates[output]),
    formatDifference({ difference: effects[output], beyondChance: false }, format),
  ]);
  const formatLeafRate = (leaf: ReachedLeaf): string => {
    const { rate, low, high } = leaf;
    if (rate === null) return '-';
    const interval = low === null || high === null ? '' : ` (95% interval ${formatRate(low)} to ${formatRate(high)})`;
    return `${getPredictedLabel(target, leaf) ?? rateHeading.toLowerCase()} ${formatRate(rate)}${interval}`;
  };
  const leafRows = leaves
    .slice(0, MAX_LISTED_LEAVES)
    .map((leaf) => [
      leaf.id,
      formatPercent(leaf.share),
      formatEstimate(leaf, target),
      formatNumber(leaf.rowCount),
      formatLeafRate(leaf),
      leaf.description,
    ]);
  const counterfactuals = alternatives.map((alternative) => {
    const changes = alternative.changes.map(({ description }) => description).join(' and ');
    return `  ${formatEstimate(alternative, target)} if ${escapeInline(changes)}`;
  });
  const source = leaves.length === 1 ? `, from leaf ${leaves[0].id}` : '';
  printText(
    `${escapeInline(target.name)}: ${formatEstimate(explanation, target)}${source}`,
    formatTable(
      ['Step', 'Value', heading, target.task === 'treatment' ? 'Change' : 'Effect'],
      [['At the root', '', format(start[output]), ''], ...stepRows],
    ),
    leaves.length === 1 &&
      leaves[0].rate !== null &&
      `The leaf has ${formatCount(leaves[0].rowCount, origin ? 'row' : 'training row')}: ${escapeInline(formatLeafRate(leaves[0]))}.`,
    leaves.length > 1 &&
      `From there it is a blend of ${leaves.length} leaves:\n${formatTable(['Leaf', 'Part', 'Estimate', 'Rows', 'In those rows', 'Condition'], leafRows)}`,
    formatReasons(reasons),
    counterfactuals.length > 0 && `The smallest changes that alter the prediction:\n${counterfactuals.join('\n')}`,
  );
}

/** The row to explain, and the `--set` values if it has only those. */
async function readRow(
  model: Model,
  file: string | undefined,
  flags: Flags,
): Promise<{ row: Table; values?: ColumnValue[] }> {
  const { row, set } = parseFlags(OPTIONS, flags);
  const values = set?.map(parseAssignment);
  if (values && file === undefined && row === undefined) return { row: createInputRow(model, values), values };
  if (!values && file !== undefined && row !== undefined)
    return { row: takeRow((await loadModelTable(file, flags, model)).table, row - 1) };
  throw new LeafwiseError('BAD_OPTION', 'Provide either a file and --row N, or --set COL=VALUE,COL=VALUE.');
}

function formatReasons(reasons: readonly Reason[]): string | false {
  const lines = reasons.slice(0, MAX_LISTED_REASONS).map(({ sentence }) => `  ${escapeInline(sentence)}`);
  return lines.length > 0 && `The strongest reasons:\n${lines.join('\n')}`;
}

export const EXPLAIN_COMMAND: CommandDefinition = {
  description: 'Explain the prediction for one row: its reasons and, for a tree, the decision path and counterfactuals',
  positionals: { '<model>': MODEL_HELP, '[file]': 'The file that contains the row' },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  async run(flags, modelPath, file?: string) {
    const model = await loadModel(modelPath);
    const { target } = model;
    const { row, values } = await readRow(model, file, flags);
    const fullRow = values ? addMissingFeatures(model, row) : row;
    if (model.kind === 'tree') {
      const explanation = reportNotices(values ? explainValues(model, values) : explainRow(model, row, 0));
      // A tree averages over an omitted column, which reasons would read as missing.
      const isComplete = !values || listUsedFeatures(model).every(({ name }) => findColumn(row, name));
      const reasons = isComplete ? listReasons(model, fullRow, 0) : [];
      return flags.json ? printJson({ ...explanation, reasons }) : printExplanation(explanation, model, reasons);
    }
    const { estimates, notices } = predict(model, fullRow);
    const result = reportNotices({
      ...createEstimate(model, estimates),
      reasons: listReasons(model, fullRow, 0),
      notices: [...notices, ...describeUnusualValues(model, row)],
    });
    if (flags.json) printJson(result);
    else
      printText(
        `${escapeInline(target.name)}: ${getRenderer(target).formatEstimate(result, target)}`,
        formatReasons(result.reasons),
      );
  },
};
