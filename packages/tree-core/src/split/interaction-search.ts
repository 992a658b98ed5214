import { argMax, computeSum } from '../statistics/impurity.ts';
import { computeChiSquareTail } from '../statistics/significance.ts';
import type { Rows } from '../table/table.ts';
import type { BinnedFeature } from './input/binned-feature.ts';

/** A numeric feature is cut at its quartiles. Level 0 is missing. */
const NUMERIC_LEVEL_COUNT = 4;
const MAX_LABEL_COUNT = 7;
const LEVEL_COUNT = MAX_LABEL_COUNT + 1;
/** If main effects are more of a pair's sum of squares than this, the greedy search has already seen them. */
const MAX_MAIN_EFFECT_FRACTION = 0.25;
/** The chi-square approximation needs this many rows in a cell, and of its rarer class. */
const MIN_CELL_ROWS = 5;

/** Independent rows of one node, which count equally. `values` is by position in `rows`. */
export interface InteractionSample {
  readonly rows: Rows;

  /** The target, or the indicator of one class. */
  readonly values: Float64Array;
}

export interface Interaction {
  readonly feature: number;
  /** Rows that agree on the other feature of the pair, among which `feature` has a main effect. */
  readonly rows: Rows;
  /** Corrected for the number of pairs. */
  readonly pValue: number;
}

/** The level of each row; null for a feature with too many labels. */
function computeLevels(feature: BinnedFeature, rows: Rows): Uint8Array | null {
  if (feature.kind === 'category' && feature.labelCount > MAX_LABEL_COUNT) return null;
  const levels = new Uint8Array(rows.length);
  for (let position = 0; position < rows.length; position++) levels[position] = feature.bins[rows[position]];
  if (feature.kind === 'category') return levels;
  const counts = new Int32Array(feature.edges.length);
  for (const bin of levels) counts[bin]++;
  const levelByBin = new Uint8Array(counts.length);
  for (let bin = 1, below = 0; bin < counts.length; below += counts[bin++])
    levelByBin[bin] =
      1 +
      Math.min(
        NUMERIC_LEVEL_COUNT - 1,
        Math.floor((NUMERIC_LEVEL_COUNT * (below + counts[bin] / 2)) / (rows.length - counts[0])),
      );
  return levels.map((bin) => levelByBin[bin]);
}

/** Fills `cells` with the row count and the sum of residuals of each pair of levels. */
function fillCells(cells: Float64Array, first: Uint8Array, second: Uint8Array, residuals: Float64Array): void {
  cells.fill(0);
  for (let position = 0; position < first.length; position++) {
    const offset = 2 * (first[position] * LEVEL_COUNT + second[position]);
    cells[offset]++;
    cells[offset + 1] += residuals[position];
  }
}

/**
 * Tests each pair of features for an effect on a node in which no single feature has one, by the sum of squares between
 * the cells of their levels. Returns the most significant pair.
 */
export function findInteraction(
  features: readonly BinnedFeature[],
  { rows, values }: InteractionSample,
): Interaction | null {
  const mean = computeSum(values) / rows.length;
  const variance = computeSum(values.map((value) => (value - mean) ** 2)) / rows.length;
  if (!(variance > 0)) return null;
  const residuals = values.map((value) => (value - mean) / Math.sqrt(variance));
  // A rare class or an outlier makes the sum of a small cell far from normal.
  const kurtosis = computeSum(residuals.map((residual) => residual ** 4)) / rows.length;
  const minCellRows = MIN_CELL_ROWS * kurtosis;
  const cells = new Float64Array(2 * LEVEL_COUNT ** 2);
  const candidates = features.flatMap((feature, index) => {
    const levels = computeLevels(feature, rows);
    if (!levels) return [];
    fillCells(cells, levels, levels, residuals);
    let mainEffect = 0;
    for (let offset = 0; offset < cells.length; offset += 2)
      mainEffect += cells[offset + 1] ** 2 / (cells[offset] || 1);
    return [{ index, levels, mainEffect }];
  });
  let best = { pValue: 1, zScore: 0, first: candidates[0], second: candidates[0], level: 0 };
  for (const [position, first] of candidates.entries()) {
    for (const second of candidates.slice(position + 1)) {
      fillCells(cells, first.levels, second.levels, residuals);
      const statisticByLevel = new Float64Array(LEVEL_COUNT);
      let degrees = -1;
      for (let cell = 0; cell < LEVEL_COUNT ** 2; cell++) {
        if (cells[2 * cell] < minCellRows) continue;
        statisticByLevel[cell % LEVEL_COUNT] += cells[2 * cell + 1] ** 2 / cells[2 * cell];
        degrees++;
      }
      // The Wilson-Hilferty score ranks pairs whose p-values underflow.
      const statistic = computeSum(statisticByLevel);
      const isInteraction = degrees >= 3 && first.mainEffect + second.mainEffect < MAX_MAIN_EFFECT_FRACTION * statistic;
      const zScore = !isInteraction
        ? 0
        : (Math.cbrt(statistic / degrees) - 1 + 2 / (9 * degrees)) / Math.sqrt(2 / (9 * degrees));
      if (zScore > best.zScore)
        best = {
          pValue: computeChiSquareTail(statistic, degrees + 1),
          zScore,
          first,
          second,
          level: argMax(statisticByLevel),
        };
    }
  }
  if (best.zScore === 0) return null;
  const pairCount = (candidates.length * (candidates.length - 1)) / 2;
  return {
    feature: best.first.index,
    rows: rows.filter((_, position) => best.second.levels[position] === best.level),
    pValue: best.pValue * pairCount,
  };
}
