import type { Condition } from '../../condition/condition.ts';
import { getConditionColumns } from '../../condition/condition.ts';
import { printQuery } from '../../condition/print-query.ts';
import { selectBitset } from '../../condition/select-rows.ts';
import {
  describeTargetRelatives,
  listTargetRelatives,
  selectFeatureColumns,
  toFeature,
} from '../../learn/base/feature-selection.ts';
import { screenLeaks } from '../../learn/base/leak-screening.ts';
import { conformTable } from '../../model/predict/conform-column.ts';
import { createOptionError } from '../../runtime/errors.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { formatNames } from '../../runtime/names.ts';
import { parseOptions } from '../../runtime/options.ts';
import { formatCount } from '../../statistics/format.ts';
import { bitsetToRows, countBits, countIntersection } from '../../table/bitmap/bitset.ts';
import { isIdentifier } from '../../table/identifiers.ts';
import { findColumn, getColumn } from '../../table/lookup.ts';
import { createRowRange, takeRows } from '../../table/rows.ts';
import type { Column, Table } from '../../table/table.ts';
import { selectRowsWithTarget } from '../../table/target-column.ts';
import type { WeightOptions } from '../../table/weighting.ts';
import { describeWeighting } from '../../table/weighting.ts';
import { createLeakDetector } from '../../task/leakage.ts';
import { alignTargetColumn, getTargetColumn, resolveWeightOptions } from '../../task/read-target.ts';
import { getBaselineStats, scaleEffectiveStats } from '../../task/target-stats.ts';
import type { ChangeProblem, DriverAnalysis, DriverOptions } from './explain-change.ts';
import { DRIVER_OPTIONS, explainChange } from './explain-change.ts';
import { readPeriodRows, stackPeriods } from './periods.ts';

export interface DriverRequest extends DriverOptions {
  readonly target: string;
}

export interface PeriodDriverRequest extends DriverRequest {
  /** Disjoint segments of the table. The columns that they test are not searched. */
  readonly before: Condition;
  readonly after: Condition;
}

/**
 * Explains why the rate of a class, or the mean, differs between two tables: a few disjoint segments, each confirmed on rows
 * that did not choose it, and a remainder. `afterWeights` weight the later table; the default is the weight column of
 * `request`, if it has one.
 */
export function findDrivers(
  before: Table,
  after: Table,
  request: DriverRequest,
  execution: ExecutionOptions = {},
  afterWeights: WeightOptions = {},
): DriverAnalysis {
  const settings = parseOptions(DRIVER_OPTIONS, request, 'target');
  const beforeTarget = getTargetColumn(before, { ...settings, target: request.target });
  const { name: target, weighting } = beforeTarget;
  const relatives = listTargetRelatives(before, target).map(({ name }) => name);
  const excluded = [target, ...relatives, ...(settings.ignore ?? []), ...(weighting ? [weighting.name] : [])];
  const selected = selectFeatureColumns(before, excluded, (column) =>
    isIdentifier(column, createRowRange(before.rowCount)),
  );
  const afterTable = conformTable(after, selected.columns.map(toFeature));
  getColumn(afterTable, target);
  const weightOptions = resolveWeightOptions(
    afterTable,
    { weight: weighting?.name, weightType: weighting?.type },
    afterWeights,
  );
  const afterTarget = alignTargetColumn(beforeTarget, afterTable, weightOptions);
  const { shared = [], unshared = [] } = Object.groupBy(selected.columns, ({ name, type }) =>
    findColumn(afterTable, name)?.type === type && name !== weightOptions.weight ? 'shared' : 'unshared',
  );
  const leakDetector = createLeakDetector(beforeTarget, selectRowsWithTarget(beforeTarget));
  const screened = screenLeaks(shared, leakDetector, true);
  const restatements = shared.filter((column) => !screened.columns.includes(column));
  const describeSkipped = (columns: readonly Column[], reason: string): string[] =>
    columns.length > 0 ? [`Not searched, because ${reason}: ${formatNames(columns.map(({ name }) => name))}.`] : [];
  const problem: ChangeProblem = {
    afterTable,
    afterTarget,
    beforeStats: scaleEffectiveStats(afterTarget, getBaselineStats(beforeTarget), 1),
    readPeriods: (output) => ({
      periods: stackPeriods(
        readPeriodRows(before, beforeTarget, output),
        readPeriodRows(afterTable, afterTarget, output),
        screened.columns.map(({ name }) => name),
      ),
      varianceFactor: 1,
    }),
    notices: [
      ...(weighting && !settings.weightType ? [describeWeighting(weighting)] : []),
      ...(weighting && !afterTarget.weighting
        ? [`The later table lacks "${weighting.name}", so its rows are not weighted.`]
        : []),
      ...(relatives.length > 0 ? [describeTargetRelatives(relatives, target)] : []),
      ...selected.notices,
      ...describeSkipped(unshared, 'the later table lacks the column or has another type'),
      ...describeSkipped(restatements, 'the column restates the target'),
    ],
  };
  return explainChange(problem, settings, execution);
}

/** `findDrivers` between two segments of one table. Throws `BAD_OPTION` if they overlap or one is empty. */
export function findPeriodDrivers(
  table: Table,
  { before, after, ...request }: PeriodDriverRequest,
  execution?: ExecutionOptions,
): DriverAnalysis {
  const periodBits = Object.entries({ before, after }).map(([option, condition]) => {
    const bits = selectBitset(table, condition);
    if (countBits(bits) === 0) throw createOptionError(option, `selects no rows: ${printQuery(condition)}.`);
    return bits;
  });
  const sharedCount = countIntersection(periodBits[0], periodBits[1]);
  if (sharedCount > 0)
    throw createOptionError(
      'before',
      `(${printQuery(before)}) and \`after\` (${printQuery(after)}) overlap in ${formatCount(sharedCount, 'row')}. Each row must be in one period at most.`,
      'after',
    );
  const periodColumns = [before, after].flatMap(getConditionColumns).filter((name) => findColumn(table, name));
  // The task is inferred from all rows, so that it does not depend on the periods.
  const { task } = getTargetColumn(table, { target: request.target, task: request.task });
  const [first, second] = periodBits.map((bits) => takeRows(table, bitsetToRows(bits)));
  return findDrivers(
    first,
    second,
    { ...request, task, ignore: [...(request.ignore ?? []), ...periodColumns] },
    execution,
  );
}
