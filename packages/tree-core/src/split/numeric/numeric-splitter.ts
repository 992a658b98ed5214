import { MAX_VALUE_BINS } from '../../table/binning/binning.ts';
import { computeDateThreshold, computeNumberThreshold } from '../../table/binning/threshold.ts';
import type { Criterion } from '../criterion/criterion.ts';
import type { SplitterParams } from '../criterion/splitter-params.ts';
import type { NumericFeature } from '../input/binned-feature.ts';
import type { Candidate } from '../selection/candidate.ts';
import { BestThreshold } from './best-threshold.ts';
import { computeC45Midpoint } from './c45-thresholds.ts';
import type { BinStats } from './scan-bins.ts';
import { createThresholdCandidate } from './threshold-candidate.ts';
import type { ThresholdScanner } from './threshold-scanner.ts';

/** Holds the best threshold of one numeric feature at the current node, and converts it to a candidate. */
export class NumericSplitter {
  readonly best = new BestThreshold();
  /** Whether a threshold may lie inside a bin. */
  readonly isMixed: boolean;
  readonly feature: number;
  readonly binnedFeature: NumericFeature;
  /** The offset of the feature's bins in a histogram. */
  private readonly offset: number;
  private readonly shared: { criterion: Criterion; params: SplitterParams; scanner: ThresholdScanner };

  constructor(
    feature: number,
    binnedFeature: NumericFeature,
    offset: number,
    shared: { criterion: Criterion; params: SplitterParams; scanner: ThresholdScanner },
  ) {
    this.feature = feature;
    this.binnedFeature = binnedFeature;
    this.offset = offset;
    this.shared = shared;
    this.isMixed = !binnedFeature.isExact && shared.params.isExact;
  }

  getBinStats(histogram: Float64Array): BinStats {
    return { histogram, offset: this.offset, edges: this.binnedFeature.edges };
  }

  /** Binning hides the exact threshold count. Adjacent thresholds are highly correlated, so a cap is harmless. */
  getCandidateCount(): number {
    const { criterion, params } = this.shared;
    if (this.binnedFeature.isExact || params.selection === 'c45') return this.best.candidateCount;
    return Math.max(1, Math.min(MAX_VALUE_BINS, criterion.size - 1));
  }

  /** `histogram` is read only if the threshold was found at a bin edge. */
  createCandidate(histogram: Float64Array): Candidate | null {
    if (!this.best.isFound) return null;
    const { criterion, params } = this.shared;
    return createThresholdCandidate(
      criterion,
      params,
      this.feature,
      this.best,
      this.getCandidateCount(),
      (low, high) =>
        Number.isNaN(high) ? this.computeThresholdAtEdge(histogram, low) : this.computeThreshold(low, high),
    );
  }

  private computeThreshold(low: number, high: number): number {
    if (this.shared.params.selection === 'c45') return computeC45Midpoint(low, high);
    return (this.binnedFeature.isDate ? computeDateThreshold : computeNumberThreshold)(low, high);
  }

  /** The threshold lies between the node's nearest values on each side of `edge`. */
  private computeThresholdAtEdge(histogram: Float64Array, edge: number): number {
    const { criterion, params, scanner } = this.shared;
    const { edges, isExact } = this.binnedFeature;
    if (!params.isExact && !isExact) return edge;
    const lowerBin = edges.indexOf(edge);
    let upperBin = lowerBin + 1;
    while (criterion.getWeight(histogram, this.offset + upperBin * criterion.statCount) <= 0) upperBin++;
    if (isExact) return this.computeThreshold(edge, edges[upperBin]);
    return this.computeThreshold(
      ...scanner.candidateRows.findAdjacentValues(this.feature, this.binnedFeature, lowerBin, upperBin),
    );
  }
}
