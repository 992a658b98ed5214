import type { MonotonicConstraints } from '../model/monotonic/constraints.ts';
import { allocateSharedFloat64 } from '../runtime/allocation.ts';
import type { Team } from '../runtime/executor.ts';
import { createMultiwayCandidate, findSubsetCandidate } from './categorical/categorical-candidates.ts';
import { LabelAccumulator, readLabelStats } from './categorical/label-stats.ts';
import { findRunCandidate } from './categorical/run-candidate.ts';
import { findChaidCandidate } from './chaid/chaid-candidate.ts';
import type { Criterion } from './criterion/criterion.ts';
import { createCriterion } from './criterion/registry.ts';
import type { ValueBounds } from './criterion/split-constraint.ts';
import { NO_BOUNDS, SplitConstraint } from './criterion/split-constraint.ts';
import type { SplitterParams } from './criterion/splitter-params.ts';
import { HistogramBuilder } from './histogram/histogram-builder.ts';
import { type BinMatrix, BinViews } from './input/bin-matrix.ts';
import type { BinnedFeature, CategoricalFeature } from './input/binned-feature.ts';
import { NodeRows } from './input/node-rows.ts';
import type { SplitTarget } from './input/split-target.ts';
import { createGainBoundEstimator, type GainBoundEstimator } from './numeric/gain-bound-estimator.ts';
import { NumericSplitter } from './numeric/numeric-splitter.ts';
import { type PresortedIndices, writePresortedList } from './numeric/presorted-indices.ts';
import { ThresholdScanner } from './numeric/threshold-scanner.ts';
import { SearchStrategy } from './search-strategy.ts';
import type { Candidate } from './selection/candidate.ts';
import {
  computeMaxGainGap,
  computePenaltyPerNat,
  getMinGainFraction,
  initializeCriterion,
  NEAR_BEST_FRACTION,
} from './selection/select-split.ts';

export interface SplitProblem {
  readonly binnedFeatures: readonly BinnedFeature[];
  readonly splitTarget: SplitTarget;
  readonly params: SplitterParams;
  readonly matrix?: BinMatrix;
  readonly constraints?: MonotonicConstraints | null;
}

/** With fewer rows per statistic than this, sorting a feature is faster than bounding its bins. */
const MIN_ROWS_PER_STAT_FOR_BOUNDS = 128;

/** Finds the best split on each feature of the node loaded in `rows`. One instance serves a whole tree. */
export class Splitter {
  readonly rows: NodeRows;
  readonly criterion: Criterion;
  readonly allFeatures: readonly number[];
  readonly histogramBuilder: HistogramBuilder;
  readonly strategy: SearchStrategy;
  private readonly boundEstimator: GainBoundEstimator | null;
  private readonly scanner: ThresholdScanner;
  /** These three arrays are indexed by feature and describe the current node. */
  private readonly numericSplitters: readonly (NumericSplitter | null)[];
  private readonly gainUpperBounds: Float64Array;
  private readonly isBinned: Uint8Array;
  private readonly labelAccumulator = new LabelAccumulator();
  private readonly scratch: Float64Array;
  private scratchHistogram: Float64Array | null = null;
  readonly problem: SplitProblem;
  /** Those of the loaded node. */
  bounds: ValueBounds = NO_BOUNDS;

  /** `criterion` replaces the one that `problem.params` names. */
  constructor(problem: SplitProblem, capacity: number, team?: Team, criterion?: Criterion) {
    this.problem = problem;
    const { binnedFeatures, splitTarget, params, matrix } = problem;
    this.rows = new NodeRows(splitTarget, capacity);
    const { sumCount: statCount, classes } = this.rows.layout;
    this.criterion = criterion ?? createCriterion(params, statCount, classes?.classWeights);
    this.criterion.constraint = problem.constraints
      ? new SplitConstraint(problem.constraints, this.rows.layout, params.l2Regularization)
      : null;

    this.allFeatures = [...binnedFeatures.keys()];
    const binViews = new BinViews(binnedFeatures, matrix);
    this.histogramBuilder = new HistogramBuilder(binnedFeatures, splitTarget, matrix, binViews, team);
    this.boundEstimator = createGainBoundEstimator(this.criterion);
    this.strategy = new SearchStrategy(binnedFeatures, params, this.criterion, this.boundEstimator !== null);
    this.scanner = new ThresholdScanner(this.criterion, params, this.rows, binViews);
    const shared = { criterion: this.criterion, params, scanner: this.scanner };
    this.numericSplitters = binnedFeatures.map((binnedFeature, feature) =>
      binnedFeature.kind === 'number'
        ? new NumericSplitter(feature, binnedFeature, this.histogramBuilder.firstBin[feature] * statCount, shared)
        : null,
    );
    this.gainUpperBounds = new Float64Array(binnedFeatures.length);
    this.isBinned = new Uint8Array(binnedFeatures.length);
    this.scratch = new Float64Array(statCount);
  }

  /** Sorts the loaded node by each presorted feature into `presorted`. */
  presort(presorted: PresortedIndices): void {
    for (const [list, feature] of this.strategy.presortedFeatures.entries()) {
      const numericSplitter = this.numericSplitters[feature];
      if (numericSplitter)
        writePresortedList(presorted, list, this.rows, numericSplitter.binnedFeature.values, this.scanner.sorter);
    }
  }

  /**
   * The candidates of `features`, in feature order. It may omit one whose gain is below `minGainFraction` of the best
   * and, with `applyMdlPenalty`, one whose gain is below C4.5's penalty. Pass `nodeHistogram` and `presorted` if the
   * node has them.
   */
  findCandidates(
    features: readonly number[],
    nodeHistogram: Float64Array | null,
    presorted: PresortedIndices | null,
    minGainFraction = getMinGainFraction(this.problem.params),
    applyMdlPenalty = false,
  ): Candidate[] {
    const { criterion, rows, gainUpperBounds, scanner } = this;
    const { binnedFeatures, params } = this.problem;
    const histogram = this.prepareHistogram(features, nodeHistogram, presorted);
    initializeCriterion(criterion, params, rows.stats, rows.count);
    criterion.constraint?.setNode(rows.stats, criterion.weight, this.bounds);
    const penaltyPerNat =
      params.selection === 'penalized' && minGainFraction === NEAR_BEST_FRACTION ? computePenaltyPerNat(criterion) : 0;
    const maxGainGap = computeMaxGainGap(criterion, penaltyPerNat);
    const tolerance = 2 * criterion.tolerance;
    const firstIndex = this.estimateGainBounds(features, histogram, presorted, minGainFraction);
    const candidates: Candidate[] = [];
    const unfinished: NumericSplitter[] = [];
    let bestGain = 0;
    for (let iteration = 0; iteration < features.length; iteration++) {
      const feature = features[iteration === 0 ? firstIndex : iteration === firstIndex ? 0 : iteration];
      const minRequiredGain = Math.max(minGainFraction * bestGain, bestGain - maxGainGap) - tolerance;
      if (gainUpperBounds[feature] < minRequiredGain) continue;
      criterion.constraint?.setFeature(feature);
      const binnedFeature = binnedFeatures[feature];
      const numericSplitter = this.numericSplitters[feature];
      const isFinal =
        !numericSplitter || this.searchNumeric(numericSplitter, histogram, presorted, minRequiredGain, applyMdlPenalty);
      const candidate =
        binnedFeature.kind === 'category'
          ? this.findCategoricalCandidate(feature, binnedFeature, histogram)
          : numericSplitter?.createCandidate(histogram);
      if (params.distributesMissing) initializeCriterion(criterion, params, rows.stats, rows.count);
      if (candidate) bestGain = Math.max(bestGain, candidate.gain - candidate.logCandidateCount * penaltyPerNat);
      if (!isFinal) unfinished.push(numericSplitter);
      else if (candidate) insertByFeature(candidates, candidate);
    }
    for (const numericSplitter of unfinished) {
      const { feature, binnedFeature, best } = numericSplitter;
      const minRequiredGain =
        Math.max(minGainFraction * bestGain, bestGain - maxGainGap) +
        penaltyPerNat * Math.log(numericSplitter.getCandidateCount());
      if (gainUpperBounds[feature] < minRequiredGain - tolerance) continue;
      criterion.constraint?.setFeature(feature);
      scanner.scanInsideBins(
        feature,
        binnedFeature,
        numericSplitter.getBinStats(histogram),
        Math.max(minRequiredGain, best.gain) - tolerance,
        best,
      );
      const candidate = numericSplitter.createCandidate(histogram);
      if (params.distributesMissing) initializeCriterion(criterion, params, rows.stats, rows.count);
      if (!candidate) continue;
      bestGain = Math.max(bestGain, candidate.gain - candidate.logCandidateCount * penaltyPerNat);
      insertByFeature(candidates, candidate);
    }
    return candidates;
  }

  /** Decides which features are searched by histogram, and returns a histogram that contains them. */
  private prepareHistogram(
    features: readonly number[],
    nodeHistogram: Float64Array | null,
    presorted: PresortedIndices | null,
  ): Float64Array {
    const { strategy, isBinned, rows } = this;
    const binned: number[] = [];
    for (const feature of features) {
      isBinned[feature] = +(nodeHistogram
        ? strategy.hasHistogram(feature)
        : strategy.shouldFillHistogram(feature, rows.count, !!presorted));
      if (isBinned[feature] && !nodeHistogram) binned.push(feature);
    }
    if (nodeHistogram) return nodeHistogram;
    this.scratchHistogram ??= allocateSharedFloat64(this.histogramBuilder.length);
    this.histogramBuilder.fill(this.scratchHistogram, rows, binned);
    return this.scratchHistogram;
  }

  /**
   * Sets each feature's gain bound. Returns the index of the highest, which is searched first so that it prunes the
   * rest.
   */
  private estimateGainBounds(
    features: readonly number[],
    histogram: Float64Array,
    presorted: PresortedIndices | null,
    minGainFraction: number,
  ): number {
    const { gainUpperBounds, rows } = this;
    const boundEstimator = minGainFraction > 0 && !this.problem.params.distributesMissing ? this.boundEstimator : null;
    boundEstimator?.setNode(presorted && rows);
    let firstIndex = 0;
    let maxBound = -Infinity;
    for (let index = 0; index < features.length; index++) {
      const feature = features[index];
      const numericSplitter = this.numericSplitters[feature];
      let gainUpperBound = Infinity;
      if (boundEstimator && numericSplitter) {
        if (this.isBinned[feature])
          gainUpperBound = boundEstimator.estimateFromBins(
            numericSplitter.getBinStats(histogram),
            numericSplitter.isMixed,
          );
        else if (presorted)
          gainUpperBound = boundEstimator.estimateFromPresorted(
            presorted,
            this.strategy.listByFeature[feature],
            rows.count,
          );
      }
      gainUpperBounds[feature] = gainUpperBound;
      if (gainUpperBound > maxBound && gainUpperBound < Infinity) {
        maxBound = gainUpperBound;
        firstIndex = index;
      }
    }
    return firstIndex;
  }

  /** Searches for a gain of at least `minRequiredGain`. Returns false if the bin interiors remain to be scanned. */
  private searchNumeric(
    numericSplitter: NumericSplitter,
    histogram: Float64Array,
    presorted: PresortedIndices | null,
    minRequiredGain: number,
    applyMdlPenalty: boolean,
  ): boolean {
    const { criterion, scanner, strategy } = this;
    const { feature, best, isMixed } = numericSplitter;
    criterion.resolution = strategy.resolutions[feature];
    if (this.isBinned[feature] && (!isMixed || this.rows.count >= MIN_ROWS_PER_STAT_FOR_BOUNDS * criterion.statCount)) {
      best.reset(minRequiredGain);
      scanner.scanEdges(numericSplitter.getBinStats(histogram), best);
      return !isMixed;
    }
    scanner.sortRows(numericSplitter.binnedFeature, presorted, strategy.listByFeature[feature]);
    best.reset(minRequiredGain, applyMdlPenalty);
    scanner.scanSorted(best);
    return true;
  }

  private findCategoricalCandidate(
    feature: number,
    binnedFeature: CategoricalFeature,
    histogram: Float64Array,
  ): Candidate | null {
    const { criterion, scratch, rows } = this;
    const { params } = this.problem;
    const { labelCount, intervals } = binnedFeature;
    const labels = this.isBinned[feature]
      ? readLabelStats(criterion, histogram, this.histogramBuilder.firstBin[feature] * criterion.statCount, labelCount)
      : this.labelAccumulator.accumulate(rows, binnedFeature.codes, labelCount);
    if (labels.codes.length < 2) return null;
    if (params.selection === 'significance')
      return findChaidCandidate(criterion, params, feature, labels, binnedFeature);
    if (!params.isMultiway && !intervals)
      return binnedFeature.isOrdered
        ? findRunCandidate(criterion, feature, labels, labelCount, scratch)
        : findSubsetCandidate(criterion, params, feature, labels, scratch);
    if (params.distributesMissing && labels.codes[0] < 0)
      criterion.setNode(rows.stats, labels.histogram, labels.starts[0]);
    return createMultiwayCandidate(
      criterion,
      params,
      feature,
      labels,
      { labelCount, thresholds: intervals?.thresholds },
      scratch,
    );
  }
}

function insertByFeature(candidates: Candidate[], candidate: Candidate): void {
  let index = candidates.length;
  for (candidates.push(candidate); index > 0 && candidates[index - 1].feature > candidate.feature; index--)
    candidates[index] = candidates[index - 1];
  candidates[index] = candidate;
}
