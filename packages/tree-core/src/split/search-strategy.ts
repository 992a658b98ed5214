import type { Criterion } from './criterion/criterion.ts';
import type { SplitterParams } from './criterion/splitter-params.ts';
import { type BinnedFeature, getBinCount } from './input/binned-feature.ts';
import { computeC45Resolution } from './numeric/c45-thresholds.ts';
import { getMinGainFraction } from './selection/select-split.ts';

/** A feature with at most this many bins is faster by histogram than by sorting, at any node size. */
const MAX_COARSE_BINS = 24;
/** Sorting one row costs about as much as clearing and scanning this many histogram elements. */
const CELLS_PER_SORTED_ROW = 16;

/** Chooses between histogram and sorted search for each feature. It affects speed, never the split. */
export class SearchStrategy {
  /** Per feature: C4.5's minimum gap between distinct values; otherwise 0. */
  readonly resolutions: readonly number[];
  /** From this row count, a node without presorted lists fills a histogram faster than it sorts. */
  readonly minRowsForHistogram: number;
  /** The numeric features that have presorted lists. */
  readonly presortedFeatures: readonly number[];
  /** Per feature: its index in `presortedFeatures`, or -1. */
  readonly listByFeature: Int32Array;
  /** Whether the presorted features have no histogram even at a large node. */
  readonly presortsLargeNodes: boolean;
  /** Per feature: the minimum row count at which a histogram pays off. */
  private readonly minRowsByFeature: Float64Array;

  constructor(
    binnedFeatures: readonly BinnedFeature[],
    params: SplitterParams,
    { isConvex, statCount }: Criterion,
    hasBoundEstimator: boolean,
  ) {
    const isC45 = params.selection === 'c45';
    const usesBounds = hasBoundEstimator && getMinGainFraction(params) > 0;
    this.resolutions = binnedFeatures.map((binnedFeature) =>
      isC45 && binnedFeature.kind === 'number' ? computeC45Resolution(binnedFeature) : 0,
    );
    this.minRowsForHistogram = params.isExact ? (usesBounds ? 48 : 96 * statCount) : 0;
    this.minRowsByFeature = Float64Array.from(binnedFeatures, (binnedFeature, feature) => {
      const binCount = getBinCount(binnedFeature);
      // C4.5's penalty needs the exact threshold count, and pruning mixed bins needs convexity.
      if (binnedFeature.kind === 'number' && (!binnedFeature.isExact || this.resolutions[feature] > 0))
        return isC45 || !isConvex ? Infinity : this.minRowsForHistogram;
      if (binCount <= MAX_COARSE_BINS) return binCount > 0 ? 0 : Infinity;
      return Math.min(this.minRowsForHistogram, (binCount * statCount) / CELLS_PER_SORTED_ROW);
    });
    this.presortsLargeNodes = isC45;
    this.presortedFeatures = [...binnedFeatures.keys()].filter(
      (feature) =>
        binnedFeatures[feature].kind === 'number' &&
        (isC45 ? this.minRowsByFeature[feature] === Infinity : this.minRowsByFeature[feature] > 0),
    );
    this.listByFeature = new Int32Array(binnedFeatures.length).fill(-1);
    for (const [list, feature] of this.presortedFeatures.entries()) this.listByFeature[feature] = list;
  }

  /** Whether the histogram of a large node contains the feature. */
  hasHistogram(feature: number): boolean {
    return this.minRowsByFeature[feature] < Infinity;
  }

  /** Whether a node without a histogram of its own fills one for the feature. */
  shouldFillHistogram(feature: number, rowCount: number, isPresorted: boolean): boolean {
    return rowCount >= this.minRowsByFeature[feature] && !(isPresorted && this.listByFeature[feature] >= 0);
  }
}
