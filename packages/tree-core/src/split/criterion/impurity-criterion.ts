import { xLogX } from '../../statistics/impurity.ts';
import type { ImpurityName } from '../../task/definition/task-definition.ts';
import { SQUARES, SUM, WEIGHT } from '../../task/regression/layout.ts';
import { canBinExceedGain } from './bin-bound.ts';
import type { Criterion, GainBound } from './criterion.ts';
import type { SplitConstraint } from './split-constraint.ts';

const IS_CLASS_IMPURITY: Record<ImpurityName, boolean> = { gini: true, entropy: true, variance: false };

/**
 * Gini impurity, entropy (in nats) and variance. They share one class, so that the hot loops stay monomorphic.
 *
 * The proxy of a set of rows is minus its weight times its impurity, plus a term that no split changes (scikit-learn's
 * proxy improvement). It is convex in the sums.
 */
export class ImpurityCriterion implements Criterion, GainBound {
  readonly isConvex = true;
  readonly bound: GainBound = this;
  /** Whether the sums are one weight per class. */
  readonly isClassImpurity: boolean;
  readonly isEntropy: boolean;
  /** Whether a weight and one sum determine the gain: a numeric target, gradients, or two classes as 0 and 1. */
  readonly hasScalarSum: boolean;
  readonly statCount: number;
  readonly degreesPerBranch: number;
  readonly usesGainRatio: boolean;
  readonly stats: Float64Array;
  weight = 0;
  size = 0;
  proxyImprovement = 0;
  minSize = 0;
  tolerance = 0;
  resolution = 0;
  constraint: SplitConstraint | null = null;
  readonly minClassWeight: number;
  private readonly sizePerWeight: Float64Array;
  private readonly isUnscaled: boolean;
  private boundSlope = 0;
  private boundIntercept = 0;
  private readonly l2Regularization: number;

  constructor(criterionName: ImpurityName, statCount: number, classWeights: Float64Array | null, l2Regularization = 0) {
    this.statCount = statCount;
    this.l2Regularization = l2Regularization;
    this.isClassImpurity = IS_CLASS_IMPURITY[criterionName];
    this.degreesPerBranch = this.isClassImpurity ? statCount - 1 : 1;
    this.usesGainRatio = this.isClassImpurity;
    this.isEntropy = criterionName === 'entropy';
    this.hasScalarSum = !this.isClassImpurity || statCount === 2;
    this.minClassWeight = classWeights ? Math.min(...classWeights) : 1;
    this.stats = new Float64Array(statCount);
    this.sizePerWeight = new Float64Array(statCount).map((_, statIndex) => 1 / (classWeights?.[statIndex] || 1));
    this.isUnscaled = this.sizePerWeight.every((size) => size === 1);
  }

  setNode(stats: Float64Array, excluded: Float64Array | null = null, offset = 0): void {
    for (let statIndex = 0; statIndex < this.statCount; statIndex++)
      this.stats[statIndex] = stats[statIndex] - (excluded ? excluded[offset + statIndex] : 0);
    this.weight = this.getWeight(this.stats, 0);
    this.size = this.getSize(this.stats, 0);
    this.proxyImprovement = this.computeProxy(this.stats, 0);
    if (!this.hasScalarSum) return;
    const { weight, isClassImpurity } = this;
    const sum = this.stats[SUM];
    const perSquare = this.isEntropy ? (weight * weight) / (sum * (weight - sum)) : isClassImpurity ? 2 : 1;
    this.boundSlope = sum * (weight - sum) > 0 || !isClassImpurity ? ((1 + 1e-9) * perSquare) / weight : 0;
    this.boundIntercept = isClassImpurity ? 0 : (sum * sum) / weight - this.proxyImprovement;
  }

  /**
   * A logarithm-free upper bound on the gain, if `hasScalarSum`. With `w` and `s` the weight and sum on the left, and `W`
   * and `S` those of the node, the argument is `(sW - Sw)² / (w (W - w))`: `W` times the decrease in the sum of squares.
   * The Gini gain is twice that decrease, and the entropy gain is at most chi-square.
   */
  computeGainUpperBound(betweenSumOfSquares: number): number {
    return betweenSumOfSquares * this.boundSlope + this.boundIntercept;
  }

  /** The inverse of `computeGainUpperBound`, allowing for rounding error. */
  computeMinSumOfSquares(gain: number): number {
    return (gain - this.tolerance - this.boundIntercept) / this.boundSlope;
  }

  getWeight(stats: Float64Array, offset: number): number {
    if (!this.isClassImpurity) return stats[offset + WEIGHT];
    if (this.statCount === 2) return stats[offset] + stats[offset + 1];
    let weight = 0;
    for (let statIndex = 0; statIndex < this.statCount; statIndex++) weight += stats[offset + statIndex];
    return weight;
  }

  getSize(stats: Float64Array, offset: number): number {
    if (this.isUnscaled) return this.getWeight(stats, offset);
    let size = 0;
    for (let statIndex = 0; statIndex < this.statCount; statIndex++)
      size += stats[offset + statIndex] * this.sizePerWeight[statIndex];
    return size;
  }

  /** The contribution of one class to the proxy. */
  computeTerm(classWeight: number): number {
    return this.isEntropy ? xLogX(classWeight) : classWeight * classWeight;
  }

  computeProxyFromTerms(terms: number, weight: number): number {
    if (this.isEntropy) return terms - xLogX(weight);
    return weight > 0 ? terms / (weight + this.l2Regularization) : 0;
  }

  sumTerms(stats: Float64Array, offset: number): number {
    if (!this.isClassImpurity) return stats[offset + SUM] * stats[offset + SUM];
    let terms = 0;
    for (let statIndex = 0; statIndex < this.statCount; statIndex++)
      terms += this.computeTerm(stats[offset + statIndex]);
    return terms;
  }

  computeProxy(stats: Float64Array, offset: number): number {
    return this.computeProxyFromTerms(this.sumTerms(stats, offset), this.getWeight(stats, offset));
  }

  /** Requires `hasScalarSum`. */
  computeScalarGain(weight: number, sum: number): number {
    return (
      this.computeScalarProxy(weight, sum) +
      this.computeScalarProxy(this.weight - weight, this.stats[SUM] - sum) -
      this.proxyImprovement
    );
  }

  private computeScalarProxy(weight: number, sum: number): number {
    return this.computeProxyFromTerms(
      this.computeTerm(sum) + (this.isClassImpurity ? this.computeTerm(weight - sum) : 0),
      weight,
    );
  }

  canReachGain(left: Float64Array, gainThreshold: number): boolean {
    return !this.hasScalarSum || this.canScalarReachGain(this.getWeight(left, 0), left[SUM], gainThreshold);
  }

  canBinExceedGain(left: Float64Array, histogram: Float64Array, offset: number, gainThreshold: number): boolean {
    return canBinExceedGain(this, left, histogram, offset, gainThreshold);
  }

  /** False only if `computeScalarGain` is below `gainThreshold`. It uses no logarithm and no division. */
  canScalarReachGain(weight: number, sum: number, gainThreshold: number): boolean {
    const centeredSum = sum * this.weight - this.stats[SUM] * weight;
    const weightProduct = weight * (this.weight - weight);
    return !(
      centeredSum * centeredSum * this.boundSlope <
      (gainThreshold - this.tolerance - this.boundIntercept) * weightProduct
    );
  }

  computeGain(left: Float64Array): number {
    if (!this.isClassImpurity) return this.computeScalarGain(left[WEIGHT], left[SUM]);
    let weight = 0;
    let leftTerms = 0;
    let rightTerms = 0;
    for (let statIndex = 0; statIndex < this.statCount; statIndex++) {
      weight += left[statIndex];
      leftTerms += this.computeTerm(left[statIndex]);
      rightTerms += this.computeTerm(this.stats[statIndex] - left[statIndex]);
    }
    return (
      this.computeProxyFromTerms(leftTerms, weight) +
      this.computeProxyFromTerms(rightTerms, this.weight - weight) -
      this.proxyImprovement
    );
  }

  computeTolerance(epsilon: number): number {
    const { weight, stats } = this;
    if (this.isClassImpurity) return epsilon * weight * (this.isEntropy ? Math.log(2 + weight) : 1);
    // Gradients have no sum of squares.
    return epsilon * (this.statCount > SQUARES ? stats[SQUARES] : this.proxyImprovement);
  }

  convertNats(nats: number): number {
    const { weight, stats } = this;
    if (this.isEntropy) return nats;
    if (this.isClassImpurity) return 2 * nats * (1 - this.proxyImprovement / weight);
    return (2 * nats * (stats[SQUARES] - (stats[SUM] * stats[SUM]) / stats[WEIGHT])) / weight;
  }

  listOrderingStats(): number[] {
    if (!this.isClassImpurity) return [SUM];
    const presentClasses: number[] = [];
    for (let code = 0; code < this.statCount; code++) if (this.stats[code] > 0) presentClasses.push(code);
    return presentClasses;
  }

  computeOrderingKey(stats: Float64Array, offset: number, statIndex: number): number {
    return stats[offset + statIndex] / (this.getWeight(stats, offset) + this.l2Regularization);
  }
}
