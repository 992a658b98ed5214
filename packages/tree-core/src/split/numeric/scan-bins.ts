import { addStats, type Criterion, clearStats, isFeasible } from '../criterion/criterion.ts';
import { type BestThreshold, LEFT, NO_SIDE, RIGHT } from './best-threshold.ts';

/**
 * The per-bin statistics of one numeric feature at `histogram[offset]`: the missing bin, then one bin per further edge.
 */
export interface BinStats {
  readonly histogram: Float64Array;
  readonly offset: number;
  readonly edges: Float64Array;
}

const NO_SIDES = [NO_SIDE];
const BOTH_SIDES = [LEFT, RIGHT];

/** The sides to try for the missing rows. */
export function getMissingSides(hasMissing: boolean): readonly number[] {
  return hasMissing ? BOTH_SIDES : NO_SIDES;
}

/** Sets `left` to the statistics that are left of every threshold: those of the missing rows, or zero. */
export function resetLeft(left: Float64Array, missing: Float64Array, offset: number, side: number): void {
  clearStats(left);
  if (side === LEFT) addStats(left, missing, offset);
}

/** Scores the threshold after each non-empty bin. With missing rows on the right, the last is the presence split. */
export function scanEdges(
  criterion: Criterion,
  { histogram, offset, edges }: BinStats,
  side: number,
  left: Float64Array,
  best: BestThreshold,
): void {
  const { statCount, tolerance, minSize, bound } = criterion;
  resetLeft(left, histogram, offset, side);
  let leftSize = criterion.getSize(left, 0);
  let lastBin = edges.length - 1;
  while (lastBin > 0 && criterion.getWeight(histogram, offset + lastBin * statCount) <= 0) lastBin--;
  for (let bin = 1; bin <= lastBin; bin++) {
    const size = criterion.getSize(histogram, offset + bin * statCount);
    if (size <= 0) continue;
    addStats(left, histogram, offset + bin * statCount);
    leftSize += size;
    if (leftSize < minSize) continue;
    if (criterion.size - leftSize < minSize) return;
    best.candidateCount++;
    if (bound && !bound.canReachGain(left, best.gain - tolerance)) continue;
    if (!isFeasible(criterion, left, bin === lastBin)) continue;
    const gain = criterion.computeGain(left);
    if (gain < best.gain - tolerance) continue;
    best.update(
      gain,
      bin === lastBin ? Infinity : edges[bin],
      Number.NaN,
      side,
      criterion.getWeight(left, 0),
      tolerance,
    );
  }
}

/** Sets `isCandidateBin[bin]` for each mixed bin that may reach `gainThreshold`. Returns whether there is any. */
export function markCandidateBins(
  criterion: Criterion,
  { histogram, offset, edges }: BinStats,
  side: number,
  left: Float64Array,
  isMixed: Uint8Array,
  gainThreshold: number,
  isCandidateBin: Uint8Array,
): boolean {
  const { statCount, minSize } = criterion;
  resetLeft(left, histogram, offset, side);
  let leftSize = criterion.getSize(left, 0);
  let hasCandidateBin = false;
  for (let bin = 1; bin < edges.length && criterion.size - leftSize >= minSize; bin++) {
    const start = offset + bin * statCount;
    const size = criterion.getSize(histogram, start);
    if (size <= 0) continue;
    leftSize += size;
    if (
      isMixed[bin] &&
      leftSize >= minSize &&
      (criterion.bound?.canBinExceedGain(left, histogram, start, gainThreshold) ?? true)
    ) {
      isCandidateBin[bin] = 1;
      hasCandidateBin = true;
    }
    addStats(left, histogram, start);
  }
  return hasCandidateBin;
}
