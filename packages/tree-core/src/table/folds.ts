import { allocateSharedInt32 } from '../runtime/allocation.ts';
import { ValueSorter } from '../runtime/value-sorter.ts';
import { createRandom } from '../statistics/random.ts';
import type { Rows } from './table.ts';
import { getStrata, type TargetColumn } from './target-column.ts';

/** A seed for a shuffle, or one sort key per row. */
export type RowOrder = number | Float64Array;

/** Positions in `rows`, shuffled and then grouped by class, so that round-robin assignment is stratified. */
function computeStratifiedOrder(targetColumn: TargetColumn, rows: Rows, rowOrder: RowOrder): Int32Array {
  const shuffled = new Int32Array(rows.length);
  for (let position = 0; position < rows.length; position++) shuffled[position] = position;
  if (typeof rowOrder === 'number') createRandom(rowOrder).shuffle(shuffled);
  else new ValueSorter().sort({ values: rowOrder.slice(), positions: shuffled }, 0, rows.length);
  const strata = getStrata(targetColumn);
  if (!strata) return shuffled;
  const { codes } = strata;
  const cursors = new Int32Array(strata.count + 2);
  for (let position = 0; position < rows.length; position++) cursors[codes[rows[position]] + 2]++;
  for (let classIndex = 1; classIndex < cursors.length; classIndex++) cursors[classIndex] += cursors[classIndex - 1];
  const order = new Int32Array(rows.length);
  for (let index = 0; index < rows.length; index++)
    order[cursors[codes[rows[shuffled[index]]] + 1]++] = shuffled[index];
  return order;
}

/** A stratified fold index in `0 .. foldCount` for each of `rows`. */
export function assignFolds(targetColumn: TargetColumn, rows: Rows, foldCount: number, rowOrder: RowOrder): Int32Array {
  const order = computeStratifiedOrder(targetColumn, rows, rowOrder);
  const folds = new Int32Array(rows.length);
  for (let index = 0; index < order.length; index++) folds[order[index]] = index % foldCount;
  return folds;
}

export interface TrainTestSplit {
  readonly train: Rows;
  readonly test: Rows;
}

/** The rows outside and inside one fold; `folds` is indexed by position in `rows`. */
export function splitByFold(rows: Rows, folds: ArrayLike<number>, fold: number): TrainTestSplit {
  let testCount = 0;
  for (let position = 0; position < rows.length; position++) testCount += +(folds[position] === fold);
  const train = allocateSharedInt32(rows.length - testCount);
  const test = allocateSharedInt32(testCount);
  for (let position = 0, testIndex = 0; position < rows.length; position++) {
    if (folds[position] === fold) test[testIndex++] = rows[position];
    else train[position - testIndex] = rows[position];
  }
  return { train, test };
}

/** Holds out `testFraction` of each class. */
export function splitTrainTest(
  targetColumn: TargetColumn,
  rows: Rows,
  testFraction: number,
  rowOrder: RowOrder,
): TrainTestSplit {
  const order = computeStratifiedOrder(targetColumn, rows, rowOrder);
  const isTest = new Uint8Array(rows.length);
  for (let index = 0; index < order.length; index++)
    isTest[order[index]] = Math.round((index + 1) * testFraction) - Math.round(index * testFraction);
  return splitByFold(rows, isTest, 1);
}

export function createKFoldSplits(
  targetColumn: TargetColumn,
  rows: Rows,
  foldCount: number,
  rowOrder: RowOrder,
): TrainTestSplit[] {
  const folds = assignFolds(targetColumn, rows, foldCount, rowOrder);
  return Array.from({ length: Math.min(foldCount, rows.length) }, (_, fold) => splitByFold(rows, folds, fold));
}

/** The bootstrap count of each row times its weight, indexed by row. With `groups`, whole groups are drawn. */
export function drawBootstrapWeights(
  rows: Rows,
  weights: Float64Array | null,
  rowCount: number,
  seed: number,
  groups?: Int32Array,
): Float64Array {
  const random = createRandom(seed);
  const bootstrapWeights = new Float64Array(rowCount);
  if (groups) {
    const groupIds = Int32Array.from(new Set(rows.map((row) => groups[row]))).sort();
    const counts = drawBootstrapWeights(groupIds, null, groupIds[groupIds.length - 1] + 1, seed);
    for (const row of rows) bootstrapWeights[row] = counts[groups[row]] * (weights ? weights[row] : 1);
    return bootstrapWeights;
  }
  for (let draw = 0; draw < rows.length; draw++) {
    const row = rows[random.nextInt(rows.length)];
    bootstrapWeights[row] += weights ? weights[row] : 1;
  }
  return bootstrapWeights;
}
