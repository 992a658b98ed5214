import { type Condition, createConjunction, mapColumnTests } from '../../condition/condition.ts';
import { printQuery } from '../../condition/print-query.ts';
import { selectRows } from '../../condition/select-rows.ts';
import { negateCondition } from '../../condition/simplify.ts';
import { toPlainTest } from '../../condition/specialize.ts';
import { isCallTo } from '../../expression/create-call.ts';
import { resolveTargetColumn } from '../../learn/resolve-target.ts';
import { formatBranchLabel, getBranchCondition } from '../../model/node-conditions.ts';
import { FRACTIONAL_BRANCH, type Split } from '../../model/tree.ts';
import { parseColumnList } from '../../query/parse-definition.ts';
import { createEqualityRange } from '../../query/range-phrase.ts';
import { type OptionSpecs, type OptionValues, parseOptions } from '../../runtime/options.ts';
import type { LogRankTest } from '../../statistics/log-rank.ts';
import { computeRoundThresholds, countThresholdsBelow } from '../../table/binning/round-thresholds.ts';
import { toCodedColumn } from '../../table/create-table.ts';
import { countLabels, findMostFrequentCodes } from '../../table/frequencies.ts';
import { findColumn, getColumn } from '../../table/lookup.ts';
import type { Column } from '../../table/table.ts';
import {
  type CodedColumn,
  isNumeric,
  MISSING_CODE,
  type NumericColumn,
  type Rows,
  type Table,
} from '../../table/table.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import type { TargetStats } from '../../task/definition/results.ts';
import type { TargetOptions } from '../../task/definition/target-options.ts';
import { TARGET_KEYS, TARGET_OPTIONS } from '../../task/definition/target-options.ts';
import { computeGroupStats, getBaselineStats } from '../../task/target-stats.ts';
import { testSurvivalDifference } from './compare.ts';
import { createSegment, type Segment } from './segment.ts';

export const BREAKDOWN_OPTIONS = {
  groups: {
    type: 'integer',
    min: 2,
    max: 200,
    help: 'The maximum number of groups. Default: 6 ranges of a number, 20 labels, or every band or date part.',
  },
} as const satisfies OptionSpecs;

const MAX_BREAKDOWN_COLUMNS = 2;

/** A subset of a segment. Its condition is that of the segment and `step`. */
export type BreakdownGroup = Segment & { readonly label: string; readonly step: string };

/** `groups` is indexed by position in the segment's rows. Each is an index into `steps`, or `steps.length` for a missing value. */
interface Grouping {
  readonly steps: readonly { readonly label: string; readonly step: Condition }[];
  readonly groups: Int32Array;
}

function groupNumbers(table: Table, column: NumericColumn, rows: Rows, limit: number): Grouping {
  const thresholds = computeRoundThresholds(column, rows, limit);
  const groups = new Int32Array(rows.length);
  for (let index = 0; index < rows.length; index++) {
    const value = column.values[rows[index]];
    groups[index] = Number.isNaN(value) ? thresholds.length + 1 : countThresholdsBelow(thresholds, value);
  }
  const features = [{ name: column.name, type: column.type, labels: [] }];
  const split: Split = { kind: 'cuts', feature: 0, cuts: thresholds, missingBranch: FRACTIONAL_BRANCH };
  const steps = Array.from({ length: thresholds.length + 1 }, (_, branch) => ({
    label: formatBranchLabel(features, split, branch, table, (test) => toPlainTest(test, table)),
    step: getBranchCondition(features, split, branch),
  }));
  return { steps, groups };
}

function groupLabels(column: CodedColumn, rows: Rows, limit: number): Grouping {
  const { name, codes, labels } = column;
  const shown = findMostFrequentCodes(countLabels(column, rows), limit).sort((first, second) => first - second);
  const groupByCode = new Int32Array(labels.length + 1).fill(shown.length);
  groupByCode[0] = shown.length + 1;
  for (const [group, code] of shown.entries()) groupByCode[code + 1] = group;
  const groups = new Int32Array(rows.length);
  for (let index = 0; index < rows.length; index++) groups[index] = groupByCode[codes[rows[index]] + 1];
  const createSet = (values: string[], orMissing: boolean): Condition => ({
    kind: 'set',
    column: name,
    values,
    negated: false,
    orMissing,
  });
  const values = shown.map((code) => labels[code]);
  const steps = [
    ...values.map((label) => ({ label, step: createSet([label], false) })),
    { label: 'all others', step: negateCondition(createSet(values, true)) },
  ];
  return { steps, groups };
}

/** One group for each year or hour. */
function groupIntegers(column: NumericColumn, rows: Rows): Grouping {
  const { codes, labels } = toCodedColumn(column);
  const steps = labels.map((label) => ({ label, step: createEqualityRange(column, Number(label)) }));
  return { steps, groups: rows.map((row) => (codes[row] === MISSING_CODE ? labels.length : codes[row])) };
}

function groupValues(table: Table, column: Column, rows: Rows, limit: number | undefined): Grouping {
  if (!isNumeric(column))
    return groupLabels(column, rows, limit ?? (column.isOrdered ? BREAKDOWN_OPTIONS.groups.max : 20));
  const isDatePart = column.derivation && isCallTo(column.derivation.expression, 'year', 'hour');
  if (isDatePart && toCodedColumn(column).labels.length <= (limit ?? BREAKDOWN_OPTIONS.groups.max))
    return groupIntegers(column, rows);
  // The labels are worded by the column's own values, which `table` lacks if it is an expression.
  return groupNumbers({ ...table, columns: [column] }, column, rows, limit ?? 6);
}

/** The groups of a column or an expression, with one more step for its missing values. */
function groupColumn(table: Table, column: Column, rows: Rows, limit: number | undefined): Grouping {
  const { steps, groups } = groupValues(table, column, rows, limit);
  const expression = table.columns.includes(column) ? undefined : column.derivation?.expression;
  const addExpression = (step: Condition): Condition =>
    expression ? mapColumnTests(step, (test) => ({ ...test, expression })) : step;
  const missing = { label: 'missing', step: { kind: 'missing', column: column.name } as const };
  return { steps: [...steps, missing].map(({ label, step }) => ({ label, step: addExpression(step) })), groups };
}

function crossGroupings(outer: Grouping, inner: Grouping): Grouping {
  return {
    steps: outer.steps.flatMap((first) =>
      inner.steps.map(({ label, step }) => ({
        label: `${first.label} / ${label}`,
        step: createConjunction([first.step, step]),
      })),
    ),
    groups: outer.groups.map((group, index) => group * inner.steps.length + inner.groups[index]),
  };
}

/** A column's name needs no quotes, whatever it contains. Plain words that name none are reported as a column. */
function resolveColumns(table: Table, by: string): Column[] {
  return findColumn(table, by) || /^[\p{L}\p{M}\p{N}_ ]*$/u.test(by)
    ? [getColumn(table, by)]
    : parseColumnList(table, by, MAX_BREAKDOWN_COLUMNS);
}

type BreakdownOptions = TargetOptions & OptionValues<typeof BREAKDOWN_OPTIONS>;

function partitionSegment(
  table: Table,
  condition: Condition,
  by: string,
  options: BreakdownOptions,
): Pick<Grouping, 'steps'> & { targetColumn: TargetColumn; groupStats: TargetStats[] } {
  const { groups: limit } = parseOptions(BREAKDOWN_OPTIONS, options, ...TARGET_KEYS, ...Object.keys(TARGET_OPTIONS));
  const targetColumn = resolveTargetColumn(table, options);
  const columns = resolveColumns(table, by);
  const rows = selectRows(table, condition);
  const { steps, groups } = columns.map((column) => groupColumn(table, column, rows, limit)).reduce(crossGroupings);
  return { steps, targetColumn, groupStats: computeGroupStats(targetColumn, groups, steps.length, rows) };
}

/** The log-rank test that the groups of `breakdownSegment` have one survival curve; null for another target. */
export function testBreakdown(
  table: Table,
  condition: Condition,
  by: string,
  options: BreakdownOptions,
): LogRankTest | null {
  if (options.event === undefined) return null;
  const { targetColumn, groupStats } = partitionSegment(table, condition, by, options);
  return testSurvivalDifference(
    targetColumn,
    groupStats.filter(({ rowCount }) => rowCount > 0),
  );
}

/**
 * Partitions a segment by a column, by an expression such as `month(signup)`, or by two of these separated by a comma.
 * Empty groups are omitted.
 */
export function breakdownSegment(
  table: Table,
  condition: Condition,
  by: string,
  options: BreakdownOptions,
): BreakdownGroup[] {
  const { steps, targetColumn, groupStats } = partitionSegment(table, condition, by, options);
  return groupStats.flatMap((stats, group) => {
    if (stats.rowCount === 0) return [];
    const { label, step } = steps[group];
    return [
      {
        label,
        step: printQuery(step),
        ...createSegment(
          createConjunction([condition, step]),
          targetColumn,
          stats,
          getBaselineStats(targetColumn),
          table,
        ),
      },
    ];
  });
}
