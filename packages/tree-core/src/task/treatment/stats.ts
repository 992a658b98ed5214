import { computeSum } from '../../statistics/impurity.ts';
import type { Bitset } from '../../table/bitmap/bitset.ts';
import { countIntersection, intersectBitsets, rowsToBitset } from '../../table/bitmap/bitset.ts';
import { getLabelBitmaps } from '../../table/bitmap/column-index.ts';
import { createRowRange, filterRows } from '../../table/rows.ts';
import type { ArmScores, TargetColumn } from '../../table/target-column.ts';
import { SCORE_ROLES } from '../../table/target-column.ts';
import type { StatsOperations } from '../definition/task-definition.ts';
import { MEAN, WEIGHT } from '../regression/layout.ts';
import { addObservation, REGRESSION_STATS } from '../regression/stats.ts';

// With K arms, the statistics are:
// - the weight of all rows if effects are estimated from scores, and otherwise 0;
// - for each arm, the weight of its estimation rows;
// - for each arm, the moments of its outcomes;
// - for each treatment, the moments of the scores of its effect in the estimation rows.
// Moments have the layout of regression.
const MOMENT_COUNT = 3;

export function countArms(statCount: number): number {
  return (statCount + 2) / 7;
}

export function usesScores(stats: ArrayLike<number>): boolean {
  return stats[0] > 0;
}

/** Block `arm` holds that arm's outcomes, and block `armCount - 1 + arm` the scores of its effect. */
function getBlockOffset(armCount: number, block: number): number {
  return 1 + armCount + MOMENT_COUNT * block;
}

function readBlock(stats: ArrayLike<number>, block: number): number[] {
  const offset = getBlockOffset(countArms(stats.length), block);
  return [stats[offset], stats[offset + 1], stats[offset + 2]];
}

export function getOutcomeMoments(stats: ArrayLike<number>, arm: number): number[] {
  return readBlock(stats, arm);
}

export function getScoreMoments(stats: ArrayLike<number>, arm: number): number[] {
  return readBlock(stats, countArms(stats.length) - 1 + arm);
}

/** The weight of an arm's rows that effects are estimated from. */
export function getEstimationWeight(stats: ArrayLike<number>, arm: number): number {
  return usesScores(stats) ? stats[1 + arm] : getOutcomeMoments(stats, arm)[WEIGHT];
}

/** The outcomes of `stats` with the effects of `source`. */
export function withEffectsFrom(stats: Float64Array, source: Float64Array): Float64Array {
  const armCount = countArms(stats.length);
  const [start, end] = [getBlockOffset(armCount, 0), getBlockOffset(armCount, armCount)];
  const combined = source.slice();
  combined.set(stats.subarray(start, end), start);
  return combined;
}

function getWeightAt(stats: ArrayLike<number>, offset: number, statCount: number): number {
  const armCount = countArms(statCount);
  let weight = 0;
  for (let arm = 0; arm < armCount; arm++) weight += stats[offset + getBlockOffset(armCount, arm) + WEIGHT];
  return weight;
}

function addRow(
  targetColumn: TargetColumn<'treatment'>,
  stats: Float64Array,
  offset: number,
  row: number,
  weight: number,
): void {
  const { values, armCodes, scores } = targetColumn;
  if (Number.isNaN(values[row]) || weight === 0) return;
  const { byArm } = scores;
  addObservation(stats, offset + getBlockOffset(byArm.length, armCodes[row]), values[row], weight);
  if (!scores.estimatesEffects) return;
  stats[offset] += weight;
  if (scores.roles[row] !== SCORE_ROLES.estimation) return;
  stats[offset + 1 + armCodes[row]] += weight;
  for (let arm = 1; arm < byArm.length; arm++)
    addObservation(
      stats,
      offset + getBlockOffset(byArm.length, byArm.length - 1 + arm),
      byArm[arm][row] - byArm[0][row],
      weight,
    );
}

const effectScoreCache = new WeakMap<ArmScores, { estimationRows: Bitset; effectScores: Float64Array[] }>();

/** The scores in the form that a bitset is summed from: each treatment's minus the control's. */
function getEffectScores(
  values: Float64Array,
  scores: ArmScores,
): { estimationRows: Bitset; effectScores: Float64Array[] } {
  return effectScoreCache.getOrInsertComputed(scores, ({ byArm: [control, ...treatments], roles }) => {
    const rows = filterRows(
      createRowRange(values.length),
      (row) => roles[row] === SCORE_ROLES.estimation && !Number.isNaN(values[row]),
    );
    return {
      estimationRows: rowsToBitset(rows, values.length),
      effectScores: treatments.map((treated) => treated.map((score, row) => score - control[row])),
    };
  });
}

export const TREATMENT_STATS: StatsOperations<'treatment'> = {
  getStatCount: ({ arms }) => 7 * arms.length - 2,
  getWeight: (stats) => getWeightAt(stats, 0, stats.length),
  getWeightAt,
  accumulateBitset(targetColumn, bits) {
    const { name, values, armCodes, arms, scores } = targetColumn;
    const computeMoments = (rowValues: Float64Array, rows: Bitset): Float64Array =>
      REGRESSION_STATS.accumulateBitset({ task: 'regression', name, values: rowValues }, rows);
    const armBits = getLabelBitmaps(armCodes, arms.length)
      .slice(1)
      .map((rows) => intersectBitsets(bits.slice(), rows));
    const outcomes = armBits.map((rows) => computeMoments(values, rows));
    const stats = new Float64Array(TREATMENT_STATS.getStatCount(targetColumn));
    for (const [arm, moments] of outcomes.entries()) stats.set(moments, getBlockOffset(arms.length, arm));
    if (!scores.estimatesEffects) return stats;
    const { estimationRows, effectScores } = getEffectScores(values, scores);
    stats.set([
      computeSum(outcomes.map((moments) => moments[WEIGHT])),
      ...armBits.map((rows) => countIntersection(rows, estimationRows)),
    ]);
    const rows = intersectBitsets(bits.slice(), estimationRows);
    for (const [output, rowScores] of effectScores.entries())
      stats.set(computeMoments(rowScores, rows), getBlockOffset(arms.length, arms.length + output));
    return stats;
  },
  accumulateGroups(targetColumn, groups, stats, rows, weights) {
    const statCount = TREATMENT_STATS.getStatCount(targetColumn);
    for (let index = 0; index < groups.length; index++) {
      const row = rows ? rows[index] : index;
      addRow(targetColumn, stats, groups[index] * statCount, row, weights ? weights[row] : 1);
    }
  },
  mergeStats(first, second, factor = 1) {
    const armCount = countArms(first.length);
    const merged = Array.from({ length: 1 + armCount }, (_, index) => first[index] + factor * second[index]);
    for (let block = 0; block < 2 * armCount - 1; block++)
      merged.push(...REGRESSION_STATS.mergeStats(readBlock(first, block), readBlock(second, block), factor));
    return merged;
  },
  scaleStats(stats, factor) {
    const firstMoment = getBlockOffset(countArms(stats.length), 0);
    return stats.map((value, index) => ((index - firstMoment) % MOMENT_COUNT === MEAN ? value : value * factor));
  },
};
