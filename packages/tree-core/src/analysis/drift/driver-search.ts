import type { Condition } from '../../condition/condition.ts';
import { intersectCondition, selectBitset } from '../../condition/select-rows.ts';
import { joinSimplified, negateCondition } from '../../condition/simplify.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { applyHolmCorrection, computeNormalTail } from '../../statistics/significance.ts';
import type { Bitset } from '../../table/bitmap/bitset.ts';
import {
  bitsetToRows,
  countIntersection,
  createFullBitset,
  intersectBitsets,
  rowsToBitset,
  subtractBitsets,
} from '../../table/bitmap/bitset.ts';
import { filterRows } from '../../table/rows.ts';
import type { Column, Rows } from '../../table/table.ts';
import { computeJaccard } from '../discover/redundancy.ts';
import { binColumn } from '../discover/search-space.ts';
import type { ChangeScores, ScoreSums } from './change-test.ts';
import { computeChangeScores, computeChangeZScore, sumChangeScores } from './change-test.ts';
import { measureEffect } from './decompose.ts';
import type { Periods } from './periods.ts';
import type { ChangeHypothesis } from './segment-finder.ts';
import { findSegments, MIN_SEARCH_ROWS } from './segment-finder.ts';

/** The probability that two samples of one population give any driver. */
const SIGNIFICANCE_LEVEL = 0.03;
/** Each half of the search sample has at most this many rows. Candidates are tested on all the other rows. */
const MAX_HALF_ROWS = 15_000;

const CANDIDATES_PER_SEARCH = 2;

/** The Jaccard index from which a segment found on both halves counts as the one that was confirmed. */
const MIN_REFIT_JACCARD = 0.3;

export interface DriverSearch {
  readonly periods: Periods;
  readonly columns: readonly Column[];
  /** All rows, in a random order that does not depend on the table's. */
  readonly shuffledRows: Rows;
  /** Of the target, from a model without the period as a feature. */
  readonly residuals: Float64Array;
  /** The columns that this model uses. A shift in any other does not move the rate. */
  readonly outcomeColumns: readonly Column[];
  /** Inflates the variance of every test. */
  readonly varianceFactor: number;
}

export interface FoundDriver {
  /** It excludes the drivers found before it. */
  readonly condition: Condition;
  readonly bits: Bitset;
  readonly pValue: number;
}

/** `findSegments` on `rows`. A share is searched only on the columns that matter to the target, with two conditions. */
function createSegmentFinder(
  search: DriverSearch,
  rows: Rows,
): (hypothesis: ChangeHypothesis, conditionCounts: readonly number[]) => Condition[] {
  const binned = search.columns.map((column) => binColumn(column, rows));
  const relevant = binned.filter(({ column }) => search.outcomeColumns.includes(column));
  return (hypothesis, conditionCounts) =>
    hypothesis.changeScores.kind === 'rate'
      ? findSegments(hypothesis, rows, binned, conditionCounts)
      : findSegments(hypothesis, rows, relevant, [2]);
}

/** Each half of `sample` proposes segments, which are tested on every remaining row outside that half. */
function findConfirmedSegments(
  search: DriverSearch,
  remaining: Bitset,
  sample: Rows,
  hypotheses: readonly ChangeHypothesis[],
): { hypothesis: ChangeHypothesis; condition: Condition; bits: Bitset; zScore: number; pValue: number }[] {
  const { table } = search.periods;
  const candidates = [sample.subarray(0, sample.length >> 1), sample.subarray(sample.length >> 1)].flatMap((half) => {
    const findInHalf = createSegmentFinder(search, half);
    const testBits = subtractBitsets(remaining.slice(), rowsToBitset(half, table.rowCount));
    const totals = new Map<ChangeScores, ScoreSums>();
    return hypotheses.flatMap((hypothesis) => {
      const { changeScores, sign } = hypothesis;
      const all = totals.getOrInsertComputed(changeScores, () => sumChangeScores(changeScores, testBits));
      return findInHalf(hypothesis, [3])
        .slice(0, CANDIDATES_PER_SEARCH)
        .map((condition) => {
          const bits = intersectCondition(table, condition, remaining.slice());
          const sums = sumChangeScores(changeScores, intersectBitsets(bits.slice(), testBits));
          const zScore = computeChangeZScore(changeScores.kind, sign, sums, all) / Math.sqrt(search.varianceFactor);
          return { hypothesis, condition, bits, zScore };
        });
    });
  });
  const pValues = applyHolmCorrection(candidates.map(({ zScore }) => computeNormalTail(zScore)));
  return candidates
    .map((candidate, index) => ({ ...candidate, pValue: pValues[index] }))
    .filter(({ pValue }) => pValue < SIGNIFICANCE_LEVEL);
}

/** The strongest confirmed segment among `remaining`, with its conditions refitted on both halves; null if there is none. */
function findNextDriver(search: DriverSearch, remaining: Bitset): FoundDriver | null {
  const { periods, shuffledRows, residuals } = search;
  const sample = filterRows(shuffledRows, (row) => ((remaining[row >>> 5] >>> row) & 1) === 1).subarray(
    0,
    2 * MAX_HALF_ROWS,
  );
  if (sample.length < 4 * MIN_SEARCH_ROWS) return null;
  const rows = bitsetToRows(remaining);
  const hypotheses = [computeChangeScores(periods, rows, residuals), computeChangeScores(periods, rows)].flatMap(
    (changeScores) => [1, -1].map((sign) => ({ changeScores, sign })),
  );
  const confirmed = findConfirmedSegments(search, remaining, sample, hypotheses).sort(
    (first, second) => second.zScore - first.zScore,
  );
  // The strongest of each kind, and of those the one that moves the rate more.
  const [best] = [...Map.groupBy(confirmed, ({ hypothesis }) => hypothesis.changeScores.kind)]
    .map(([kind, [candidate]]) => ({ ...candidate, effect: measureEffect(periods, kind, candidate.bits, remaining) }))
    .filter(({ effect }) => effect > 0)
    .sort((first, second) => second.effect - first.effect);
  if (!best) return null;
  const refitted = createSegmentFinder(search, sample)(best.hypothesis, [1, 2, 3])
    .values()
    .map((condition) => ({ condition, bits: intersectCondition(periods.table, condition, remaining.slice()) }))
    .find(({ bits }) => computeJaccard(bits, best.bits) >= MIN_REFIT_JACCARD);
  const { condition, bits } = refitted ?? best;
  return { condition, bits, pValue: best.pValue };
}

/** Up to `limit` disjoint segments whose rate or share changed more than that of the rows left by those before. */
export function searchDrivers(search: DriverSearch, limit: number, { onProgress }: ExecutionOptions): FoundDriver[] {
  const { table } = search.periods;
  const remaining = createFullBitset(table.rowCount);
  const drivers: FoundDriver[] = [];
  const found: { condition: Condition; bits: Bitset }[] = [];
  while (drivers.length < limit) {
    const driver = findNextDriver(search, remaining);
    if (!driver) break;
    const ownBits = selectBitset(table, driver.condition);
    const exclusions = found
      .filter(({ bits }) => countIntersection(bits, ownBits) > 0)
      .map(({ condition }) => negateCondition(condition));
    drivers.push({ ...driver, condition: joinSimplified('and', [driver.condition, ...exclusions]) });
    found.push({ condition: driver.condition, bits: ownBits });
    subtractBitsets(remaining, driver.bits);
    onProgress?.(drivers.length / limit);
  }
  return drivers;
}
