import { createOptionError } from '../runtime/errors.ts';
import { createRandom } from '../statistics/random.ts';
import { createKFoldSplits, type RowOrder, splitByFold, splitTrainTest, type TrainTestSplit } from './folds.ts';
import { sortKeys } from './row-hashes.ts';
import { filterRows } from './rows.ts';
import type { Rows } from './table.ts';
import { getStrata, type TargetColumn } from './target-column.ts';

// Splits of rows that are not independent. Without groups or times, they are the stratified splits of `folds.ts`.

/** Each array is indexed by row. */
export interface RowDependence {
  /** The rows of a group are on one side of each split. */
  readonly groups?: Int32Array;
  /** Every test row is later than every training row. NaN is in neither. */
  readonly times?: Float64Array;
}

export interface SplitRequest extends RowDependence {
  readonly targetColumn: TargetColumn;
  readonly rows: Rows;
  readonly rowOrder: RowOrder;
}

/**
 * Assigns whole groups, in random order, each to the part that is furthest below its fraction of the group's class.
 * Returns the part of each position in `rows`.
 */
function assignGroups(
  { targetColumn, rows, rowOrder }: SplitRequest,
  groups: Int32Array,
  fractions: readonly number[],
): Int32Array {
  const random = createRandom(typeof rowOrder === 'number' ? rowOrder : 0);
  const { positions } = sortKeys(
    typeof rowOrder === 'number' ? Float64Array.from(rows, () => random.nextFloat()) : rowOrder,
  );
  const strata = getStrata(targetColumn);
  const groupCount = rows.reduce((max, row) => Math.max(max, groups[row] + 1), 0);
  const sizes = new Int32Array(groupCount);
  for (const row of rows) sizes[groups[row]]++;
  const partByGroup = new Int32Array(groupCount).fill(-1);
  const totalLoads = fractions.map(() => 0);
  const loadsByStratum = new Map<number, number[]>();
  for (const position of positions) {
    const group = groups[rows[position]];
    if (partByGroup[group] >= 0) continue;
    const loads = loadsByStratum.getOrInsertComputed(strata?.codes[rows[position]] ?? 0, () => fractions.map(() => 0));
    let part = 0;
    for (let other = 1; other < loads.length; other++) {
      if ((loads[other] - loads[part] || totalLoads[other] - totalLoads[part]) < 0) part = other;
    }
    partByGroup[group] = part;
    loads[part] += sizes[group] / fractions[part];
    totalLoads[part] += sizes[group] / fractions[part];
  }
  return rows.map((row) => partByGroup[groups[row]]);
}

/** One split per consecutive pair of `fractions` of the rows in time order. Rows with equal times stay together. */
function splitByTime(
  { rows, groups }: SplitRequest,
  times: Float64Array,
  fractions: readonly number[],
): TrainTestSplit[] {
  const sorted = Float64Array.from(rows, (row) => times[row])
    .filter((time) => !Number.isNaN(time))
    .sort();
  const secondTime = sorted.find((time) => time > sorted[0]) ?? Infinity;
  const bounds = [
    ...new Set([
      ...fractions.map((fraction) => Math.max(secondTime, sorted[Math.floor(fraction * sorted.length)])),
      Infinity,
    ]),
  ];
  return bounds.slice(1).map((end, index) => {
    const train = filterRows(rows, (row) => times[row] < bounds[index]);
    const trainedGroups = new Set(groups && train.map((row) => groups[row]));
    return {
      train,
      test: filterRows(
        rows,
        (row) => times[row] >= bounds[index] && times[row] < end && !(groups && trainedGroups.has(groups[row])),
      ),
    };
  });
}

function removeEmptySplits(splits: readonly TrainTestSplit[], { times, groups }: SplitRequest): TrainTestSplit[] {
  const usable = splits.filter(({ train, test }) => train.length > 0 && test.length > 0);
  if (usable.length > 0) return usable;
  if (times && groups)
    throw createOptionError(
      'timeColumn',
      'leaves no later rows of a new group of `groupColumn` to validate on.',
      'groupColumn',
    );
  throw createOptionError(
    times ? 'timeColumn' : 'groupColumn',
    'has only one value among the training rows, so none can be held out.',
  );
}

/** Up to `foldCount` splits. With times, the origin rolls forward as in scikit-learn's `TimeSeriesSplit`. */
export function createFolds(request: SplitRequest, foldCount: number): TrainTestSplit[] {
  const { targetColumn, rows, rowOrder, groups, times } = request;
  const folds = Array.from({ length: foldCount }, (_, fold) => fold);
  if (times)
    return removeEmptySplits(
      splitByTime(
        request,
        times,
        folds.map((fold) => (fold + 1) / (foldCount + 1)),
      ),
      request,
    );
  if (!groups) return createKFoldSplits(targetColumn, rows, foldCount, rowOrder);
  const parts = assignGroups(
    request,
    groups,
    folds.map(() => 1),
  );
  return removeEmptySplits(
    folds.map((fold) => splitByFold(rows, parts, fold)),
    request,
  );
}

/** Holds out about `testFraction` of the rows: whole groups, or the latest rows. */
export function createHoldout(request: SplitRequest, testFraction: number): TrainTestSplit {
  const { targetColumn, rows, rowOrder, groups, times } = request;
  if (times) return removeEmptySplits(splitByTime(request, times, [1 - testFraction]), request)[0];
  if (!groups) return splitTrainTest(targetColumn, rows, testFraction, rowOrder);
  return removeEmptySplits(
    [splitByFold(rows, assignGroups(request, groups, [1 - testFraction, testFraction]), 1)],
    request,
  )[0];
}
