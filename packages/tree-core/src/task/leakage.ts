import { type SortBuffer, ValueSorter } from '../runtime/value-sorter.ts';
import { type Column, isMissing, isNumeric, type Rows } from '../table/table.ts';
import { getStrata, getTargetLength, getTargetValues, type TargetColumn } from '../table/target-column.ts';
import { getTargetColumn, listOutcomeNames } from './read-target.ts';
import { getImpurityTask, hasScoreTask } from './registry.ts';

/** With fewer rows, a perfect match may be chance. */
const MIN_ROWS = 20;
/** A leak is as evident in a systematic sample of this size as in all rows. */
const MAX_SAMPLE_ROWS = 5000;
/** A sample of this size clears nearly every column, at a small fraction of the cost of training. */
const SCREENING_SAMPLE_ROWS = 200;
/** The error of the screening sample is noisy, so its limit is this many times higher. */
const SCREENING_TOLERANCE = 5;

/** `suspect`: the column alone nearly determines the target. `restatement`: it is the target in another encoding. */
export type Leak = 'suspect' | 'restatement';

/** Rows with a target value, stratified so that a rare class is never missed. */
function sampleRows(targetColumn: TargetColumn, rows: ArrayLike<number>, maxCount: number): number[] {
  const { codes, count: stratumCount = 1 } = getStrata(targetColumn) ?? {};
  const sizes = new Int32Array(stratumCount);
  for (let index = 0; index < rows.length; index++) sizes[codes ? codes[rows[index]] : 0]++;
  const strides = sizes.map((size) => Math.ceil((size * sizes.length) / maxCount));
  const toSkip = new Int32Array(sizes.length);
  const sample: number[] = [];
  for (let index = 0; index < rows.length; index++) {
    const stratum = codes ? codes[rows[index]] : 0;
    if (toSkip[stratum]-- > 0) continue;
    toSkip[stratum] = strides[stratum] - 1;
    sample.push(rows[index]);
  }
  return sample;
}

/** Sorts the sample by a column's values, with missing values last. */
function sortByValue(column: Column, sample: readonly number[], buffer: SortBuffer, sorter: ValueSorter): void {
  const cells = isNumeric(column) ? column.values : column.codes;
  const missing: number[] = [];
  let count = 0;
  for (const row of sample) {
    if (isMissing(column, row)) missing.push(row);
    else {
      buffer.values[count] = cells[row];
      buffer.positions[count++] = row;
    }
  }
  buffer.values.fill(Infinity, count);
  buffer.positions.set(missing, count);
  sorter.sort(buffer, 0, count);
}

/**
 * Each row of `sample` is predicted from the other rows with the same value. A unique value is predicted from the next
 * lower value if it is a number, and otherwise counts as an average error.
 */
function createLeakTest(
  targetColumn: TargetColumn,
  sample: readonly number[],
  tolerance = 1,
): (column: Column) => Leak | null {
  const { computeConstantError, maxLeakErrorFraction, isRestatedBy } = getImpurityTask(targetColumn);
  const targetValues = getTargetValues(targetColumn);
  const baseline = computeConstantError(sample.map((row) => targetValues[row]));
  const buffer = { values: new Float64Array(sample.length), positions: new Int32Array(sample.length) };
  const { values, positions } = buffer;
  const sorter = new ValueSorter();
  const maxError = baseline * maxLeakErrorFraction * tolerance;
  return (column) => {
    sortByValue(column, sample, buffer, sorter);
    let error = 0;
    for (let neighbor = 1, start = 0; start < sample.length && error < maxError;) {
      const group: number[] = [];
      for (let index = start; values[index] === values[start]; index++) group.push(targetValues[positions[index]]);
      if (group.length > 1) error += (computeConstantError(group) * group.length) / (group.length - 1);
      else if (isNumeric(column)) error += computeConstantError([group[0], targetValues[positions[neighbor]]]);
      else error += baseline / sample.length;
      neighbor = start;
      start += group.length;
    }
    if (!(error < maxError)) return null;
    return isRestatedBy(targetColumn, column, [...positions], maxError) ? 'restatement' : 'suspect';
  };
}

/** Returns a test for target leakage by one column. Each of `rows` must have a target value. */
export function createLeakDetector(targetColumn: TargetColumn, rows: Rows): (column: Column) => Leak | null {
  if (hasScoreTask(targetColumn)) {
    const table = { rowCount: getTargetLength(targetColumn), columns: targetColumn.columns };
    const detectors = listOutcomeNames(targetColumn).map((target) =>
      createLeakDetector(getTargetColumn(table, { target }), rows),
    );
    return (column) => detectors.reduce<Leak | null>((leak, detectLeak) => leak ?? detectLeak(column), null);
  }
  const sample = sampleRows(targetColumn, rows, MAX_SAMPLE_ROWS);
  if (sample.length < MIN_ROWS) return () => null;
  const testSample = createLeakTest(targetColumn, sample);
  const screen = createLeakTest(
    targetColumn,
    sampleRows(targetColumn, sample, SCREENING_SAMPLE_ROWS),
    SCREENING_TOLERANCE,
  );
  // A small sample cannot predict from labels that it contains only once.
  const hasManyLabels = (column: Column): boolean =>
    !isNumeric(column) && column.labels.length > SCREENING_SAMPLE_ROWS / 10;
  return (column) => (hasManyLabels(column) || screen(column) ? testSample(column) : null);
}
