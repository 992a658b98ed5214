import { xLogX } from '../../statistics/impurity.ts';
import { LOG_P_VALUE_TOLERANCE } from '../../statistics/log-tails.ts';
import type { Criterion } from '../criterion/criterion.ts';
import type { SplitterParams } from '../criterion/splitter-params.ts';
import type { Candidate } from './candidate.ts';

export interface SplitSelection {
  readonly candidate: Candidate;
  /** Other features whose best split has the same score. */
  readonly tiedWith: readonly number[];
}

/** Under `penalized`, the fraction of the best penalized gain that a feature needs to be ranked by gain ratio. */
export const NEAR_BEST_FRACTION = 0.6;
/** Under `penalized`, a feature with less than this fraction of the best root gain gets the maximum feature penalty. */
export const MIN_ROOT_GAIN_FRACTION = 0.1;
/** In nats. */
const MAX_FEATURE_PENALTY = 2;
/** Quinlan's tolerances in bits per row: for equal scores, and for "at least average" gain. */
const C45_TIE = 1e-6;
const C45_AVERAGE_MARGIN = 1e-3;
const PENALTY_FACTOR = 1.2;
const RELATIVE_TOLERANCE = 1e-12;

/** Sets the criterion to a node of `rowCount` rows, with its minimum branch size and tie tolerance. */
export function initializeCriterion(
  criterion: Criterion,
  params: SplitterParams,
  stats: Float64Array,
  rowCount: number,
): void {
  criterion.setNode(stats);
  const { weight, size } = criterion;
  // Gradient histograms hold hessians, not row counts, so each row is assumed to have the node's mean hessian.
  const minLeaf = params.isExact ? params.minLeaf : (params.minLeaf * weight) / rowCount;
  criterion.minSize = Math.max(minLeaf * (1 - 1e-7), size * RELATIVE_TOLERANCE * 100);
  criterion.tolerance =
    params.selection === 'c45' ? C45_TIE * Math.LN2 * weight : criterion.computeTolerance(RELATIVE_TOLERANCE);
}

/** C4.5 requires a tenth of the rows per class, up to 25, on each side of a numeric threshold. */
export function computeC45MinSize(criterion: Criterion, params: SplitterParams): number {
  return Math.max(params.minLeaf, Math.min(25, (0.1 * criterion.size) / criterion.statCount)) - C45_TIE;
}

/** The gain subtracted for each nat of multiple comparisons: slightly more than a nat of log-likelihood. */
export function computePenaltyPerNat(criterion: Criterion): number {
  return criterion.convertNats(PENALTY_FACTOR);
}

function computeGainRatio(gain: number, { branchWeights }: Candidate, weight: number): number {
  let distributedWeight = weight;
  let terms = 0;
  for (let branch = 0; branch < branchWeights.length; branch++) {
    distributedWeight -= branchWeights[branch];
    terms += xLogX(branchWeights[branch]);
  }
  const splitInformation = xLogX(weight) - terms - xLogX(distributedWeight);
  return splitInformation > 0 ? gain / splitInformation : 0;
}

/** The first candidate with the highest score, which is the earliest feature. */
function selectHighest(
  candidates: readonly Candidate[],
  scores: readonly number[],
  tolerance: number,
): SplitSelection | null {
  let best = -1;
  for (let index = 0; index < scores.length; index++) {
    if (scores[index] > (best < 0 ? -Infinity : scores[best] + tolerance)) best = index;
  }
  if (best < 0) return null;
  const tiedWith: number[] = [];
  for (let index = 0; index < scores.length; index++) {
    if (index !== best && scores[index] >= scores[best] - tolerance) tiedWith.push(candidates[index].feature);
  }
  return { candidate: candidates[best], tiedWith };
}

/** What split selection needs to know about a feature besides its best split. */
export interface FeatureTraits {
  readonly isNumeric: boolean;
  /** C4.5 excludes a feature with nearly as many labels as rows from the average gain. */
  readonly hasManyLabels: boolean;
  /** Under `penalized`, the nats subtracted from the feature's gain; undefined until the root is searched. */
  readonly featurePenalty?: number;
}

/**
 * In a deep node many features fit about equally well, and one that is informative at the root is more likely to
 * generalize. So each feature is penalized by how far its root gain is below the best.
 */
export function withFeaturePenalties(
  traits: readonly FeatureTraits[],
  rootCandidates: readonly Candidate[],
): FeatureTraits[] {
  const best = Math.max(...rootCandidates.map(({ gain }) => gain));
  const gainFractions = new Map(rootCandidates.map(({ feature, gain }) => [feature, gain / best]));
  return traits.map((trait, feature) => {
    const gainFraction = gainFractions.get(feature) ?? 0;
    return {
      ...trait,
      featurePenalty: MAX_FEATURE_PENALTY * (gainFraction >= MIN_ROOT_GAIN_FRACTION ? 1 - gainFraction : 1),
    };
  });
}

/** The fraction of the best gain below which a feature cannot be selected. */
export function getMinGainFraction({ selection }: SplitterParams): number {
  return selection === 'gain' ? 1 : selection === 'penalized' ? NEAR_BEST_FRACTION : 0;
}

/**
 * How far a penalized gain can be below the best and still be selected. Without gain ratios, only the feature penalty
 * closes a gap.
 */
export function computeMaxGainGap(criterion: Criterion, penaltyPerNat: number): number {
  return penaltyPerNat > 0 && !criterion.usesGainRatio
    ? MAX_FEATURE_PENALTY * penaltyPerNat + 1000 * criterion.tolerance
    : Infinity;
}

function getRatioTolerance({ selection }: SplitterParams): number {
  return selection === 'c45' ? C45_TIE : RELATIVE_TOLERANCE;
}

function scoreByGainRatio(
  criterion: Criterion,
  params: SplitterParams,
  candidates: readonly Candidate[],
  traits: readonly FeatureTraits[],
): number[] {
  const isC45 = params.selection === 'c45';
  const countsAll = !isC45 || traits.every((trait) => trait.hasManyLabels);
  const scores: number[] = [];
  let sum = 0;
  let averagedCount = 0;
  for (const { feature, gain, logCandidateCount } of candidates) {
    const isPenalized = isC45 && traits[feature].isNumeric;
    const netGain = isPenalized ? gain - logCandidateCount : gain;
    const isEligible = !isPenalized || netGain > criterion.tolerance;
    scores.push(isEligible ? netGain : -Infinity);
    if (!isEligible || (!countsAll && traits[feature].hasManyLabels)) continue;
    sum += netGain;
    averagedCount++;
  }
  if (averagedCount === 0) return scores.fill(-Infinity);
  const minGain =
    sum / averagedCount - (isC45 ? C45_AVERAGE_MARGIN * Math.LN2 * criterion.weight : criterion.tolerance);
  const tieTolerance = getRatioTolerance(params);
  for (let index = 0; index < scores.length; index++) {
    const ratio = scores[index] >= minGain ? computeGainRatio(scores[index], candidates[index], criterion.weight) : 0;
    scores[index] = ratio > tieTolerance ? ratio : -Infinity;
  }
  return scores;
}

function scorePenalized(
  criterion: Criterion,
  candidates: readonly Candidate[],
  traits: readonly FeatureTraits[],
): number[] {
  const penaltyPerNat = computePenaltyPerNat(criterion);
  const netGains = candidates.map(({ gain, logCandidateCount }) => gain - logCandidateCount * penaltyPerNat);
  const best = Math.max(...netGains);
  if (!(best > criterion.tolerance)) return netGains.fill(-Infinity);
  return candidates.map((candidate, index) => {
    if (netGains[index] < NEAR_BEST_FRACTION * best) return -Infinity;
    const netGain = netGains[index] - (traits[candidate.feature].featurePenalty ?? 0) * penaltyPerNat;
    return criterion.usesGainRatio ? computeGainRatio(netGain, candidate, criterion.weight) : netGain / best;
  });
}

/** Minus the natural logarithm of the Bonferroni-adjusted p-value. It is negative if the adjustment exceeds 1. */
export function computeSignificanceScore({ chaid, logCandidateCount }: Candidate): number {
  return -((chaid?.test.logPValue ?? 0) + logCandidateCount);
}

/** The score that each candidate is selected by; -Infinity if the selection rule excludes the candidate. */
export function scoreCandidates(
  criterion: Criterion,
  params: SplitterParams,
  candidates: readonly Candidate[],
  traits: readonly FeatureTraits[],
): number[] {
  if (params.selection === 'gain') return candidates.map(({ gain }) => gain);
  if (params.selection === 'significance')
    return candidates
      .map(computeSignificanceScore)
      .map((score) => (Math.min(1, Math.exp(-score)) <= params.significance ? score : -Infinity));
  return params.selection === 'penalized'
    ? scorePenalized(criterion, candidates, traits)
    : scoreByGainRatio(criterion, params, candidates, traits);
}

function getTieTolerance(criterion: Criterion, params: SplitterParams): number {
  if (params.selection === 'gain') return criterion.tolerance;
  if (params.selection === 'significance') return LOG_P_VALUE_TOLERANCE;
  return params.selection === 'penalized' ? RELATIVE_TOLERANCE * 100 : getRatioTolerance(params);
}

/**
 * Selects a node's split from `candidates`, which are in feature order; null makes it a leaf. The criterion must be set
 * to the whole node. `unit` is the unit of the fixed-point scale, or 1.
 */
export function selectSplit(
  criterion: Criterion,
  params: SplitterParams,
  candidates: readonly Candidate[],
  traits: readonly FeatureTraits[],
  unit: number,
): SplitSelection | null {
  const scores = scoreCandidates(criterion, params, candidates, traits);
  const selection = selectHighest(candidates, scores, getTieTolerance(criterion, params));
  if (!selection) return null;
  const { gain } = selection.candidate;
  if (gain <= criterion.tolerance && !params.allowsZeroGain) return null;
  return params.minGain > 0 && (gain + criterion.tolerance) * unit * unit < params.minGain * criterion.weight
    ? null
    : selection;
}
