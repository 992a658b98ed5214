import { BLOCK_SIZE } from '../../runtime/block-size.ts';
import { SUM, WEIGHT } from '../../task/regression/layout.ts';
import type { SplitTarget } from './split-target.ts';

/**
 * Each row's negative gradient and hessian as two integers in one double, `gradient * PACK_FACTOR + hessian`, so that
 * one exact addition sums both. Their `units`, at SUM and WEIGHT, are powers of two. Stochastic rounding keeps the sums
 * unbiased (Shi et al. 2022, quantized training).
 */
export type Gradients = Extract<SplitTarget, { kind: 'gradient' }>;

const PACK_FACTOR = 2 ** 26;

/** Rounding adds less than 1 per row, so that much headroom is reserved. */
function computeUnit(total: number, rowCount: number): number {
  return 2 ** Math.max(-500, Math.ceil(Math.log2(total / Math.max(1, PACK_FACTOR - 2 * rowCount))));
}

function accumulateMagnitudes(derivatives: Float64Array, from: number, to: number, magnitudes: Float64Array): void {
  let hessianSum = magnitudes[WEIGHT];
  let gradientSum = magnitudes[SUM];
  for (let pair = 2 * from; pair < 2 * to; pair += 2) {
    hessianSum += derivatives[pair + WEIGHT];
    gradientSum += Math.abs(derivatives[pair + SUM]);
  }
  magnitudes[WEIGHT] = hessianSum;
  magnitudes[SUM] = gradientSum;
}

function packRows(
  { packed, units }: Gradients,
  rows: Int32Array,
  derivatives: Float64Array,
  from: number,
  to: number,
  round: number,
): void {
  const hessianScale = 1 / units[WEIGHT];
  const gradientScale = 1 / units[SUM];
  for (let index = from; index < to; index++) {
    const dither = (Math.imul((index + round) | 0, 0x9e3779b9) >>> 8) * 2 ** -24;
    const hessian = (derivatives[(index << 1) | WEIGHT] * hessianScale + dither) | 0;
    const gradient = Math.floor(derivatives[(index << 1) | SUM] * gradientScale + dither);
    packed[rows[index]] = gradient * PACK_FACTOR + (hessian + +(hessian === 0));
  }
}

/**
 * Writes the hessian (at WEIGHT) and the negative gradient (at SUM) of positions `from .. to`, two elements per row.
 */
export type DerivativeWriter = (from: number, to: number, derivatives: Float64Array) => void;

/** `derivatives` is scratch space of two elements per row. */
export function packGradients(
  gradients: Gradients,
  rows: Int32Array,
  writeDerivatives: DerivativeWriter,
  derivatives: Float64Array,
  round: number,
): void {
  const { units } = gradients;
  units.fill(0);
  for (let from = 0; from < rows.length; from += BLOCK_SIZE) {
    const to = Math.min(rows.length, from + BLOCK_SIZE);
    writeDerivatives(from, to, derivatives);
    accumulateMagnitudes(derivatives, from, to, units);
  }
  units.set(units.map((total) => computeUnit(total, rows.length)));
  for (let from = 0; from < rows.length; from += BLOCK_SIZE)
    packRows(gradients, rows, derivatives, from, Math.min(rows.length, from + BLOCK_SIZE), round);
}

/** Adds a sum of packed rows to the statistics at `offset`. */
export function addPacked(packed: number, units: Float64Array, stats: Float64Array, offset: number): void {
  const gradient = Math.floor(packed / PACK_FACTOR);
  stats[offset + WEIGHT] += (packed - gradient * PACK_FACTOR) * units[WEIGHT];
  stats[offset + SUM] += gradient * units[SUM];
}

/** Unpacks the sums of bins `from .. to` into hessian and gradient sums. */
export function unpackBins(
  packed: Float64Array,
  histogram: Float64Array,
  from: number,
  to: number,
  units: Float64Array,
): void {
  const hessianUnit = units[WEIGHT];
  const gradientUnit = units[SUM];
  for (let bin = from; bin < to; bin++) {
    const sum = packed[bin];
    const gradient = Math.floor(sum / PACK_FACTOR);
    histogram[(bin << 1) | WEIGHT] = (sum - gradient * PACK_FACTOR) * hessianUnit;
    histogram[(bin << 1) | SUM] = gradient * gradientUnit;
  }
}
