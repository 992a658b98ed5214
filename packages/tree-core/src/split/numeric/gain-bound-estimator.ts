import { ensureCapacity } from '../../runtime/capacity.ts';
import { SUM, WEIGHT } from '../../task/regression/layout.ts';
import { boundBinSquaredDeviations } from '../criterion/bin-bound.ts';
import type { Criterion } from '../criterion/criterion.ts';
import { ImpurityCriterion } from '../criterion/impurity-criterion.ts';
import type { NodeRows } from '../input/node-rows.ts';
import { POSITION_MASK, RANK_SHIFT } from './presorted-entry.ts';
import { countMissingInList, type PresortedIndices } from './presorted-indices.ts';
import type { BinStats } from './scan-bins.ts';

/**
 * A fast upper bound on the best gain of a numeric feature, so that most features need no full search. Requires
 * `criterion.hasScalarSum`. The loops maximize the between-group sum of squares (see `computeGainUpperBound`),
 * comparing cross products so that they divide only at a new maximum.
 */
export class GainBoundEstimator {
  private weight = 0;
  private sum = 0;
  private minWeight = 0;
  /** Per position: the row's weight, then its contribution to the sum. */
  private pairs = new Float64Array(0);
  private readonly criterion: ImpurityCriterion;

  constructor(criterion: ImpurityCriterion) {
    this.criterion = criterion;
  }

  /** Follows the criterion to its current node. `estimateFromPresorted` also needs `node`. */
  setNode(node: NodeRows | null): void {
    const { weight, stats, isClassImpurity, minSize, minClassWeight } = this.criterion;
    this.weight = weight;
    this.sum = stats[SUM];
    this.minWeight = minSize * minClassWeight * (1 - 1e-9);
    if (!node) return;
    const { count, increments, classCodes, weights } = node;
    this.pairs = ensureCapacity(this.pairs, 2 * count);
    const { pairs } = this;
    for (let position = 0; position < count; position++) {
      const increment = increments[position];
      pairs[2 * position] = isClassImpurity ? increment : weights[position];
      pairs[2 * position + 1] = isClassImpurity ? increment * classCodes[position] : increment;
    }
  }

  estimateFromBins({ histogram, offset, edges }: BinStats, hasMixedBins: boolean): number {
    const { isClassImpurity, statCount } = this.criterion;
    const missingWeight = this.criterion.getWeight(histogram, offset);
    const end = offset + edges.length * statCount;
    let maximum = 0;
    for (let pass = missingWeight > 0 ? 1 : 0; pass >= 0; pass--) {
      const weight = pass * missingWeight;
      const sum = pass * histogram[offset + SUM];
      if (!hasMixedBins) maximum = this.maximizeAtEdges(histogram, offset + statCount, end, weight, sum, maximum);
      else if (isClassImpurity)
        maximum = this.maximizeAtCorners(histogram, offset + statCount, end, weight, sum, maximum);
      else maximum = this.maximizeByVariance(histogram, offset + statCount, end, weight, sum, maximum);
    }
    return this.criterion.computeGainUpperBound(maximum);
  }

  estimateFromPresorted(presorted: PresortedIndices, list: number, count: number): number {
    const from = list * presorted.stride + presorted.offset;
    const missingCount = countMissingInList(presorted, list, count);
    const maximum = this.maximizeAtRows(presorted.entries, from, from + count, 0);
    return this.criterion.computeGainUpperBound(
      missingCount > 0 ? this.maximizeAtRows(presorted.entries, from + missingCount, from + count, maximum) : maximum,
    );
  }

  private maximizeAtEdges(
    histogram: Float64Array,
    from: number,
    to: number,
    weight: number,
    sum: number,
    maximum: number,
  ): number {
    const { weight: nodeWeight, sum: nodeSum, minWeight } = this;
    const { statCount } = this.criterion;
    const sumIsWeight = +this.criterion.isClassImpurity;
    for (let offset = from; offset < to; offset += statCount) {
      weight += histogram[offset] + sumIsWeight * histogram[offset + SUM];
      sum += histogram[offset + SUM];
      const centeredSum = sum * nodeWeight - nodeSum * weight;
      const weightProduct = weight * (nodeWeight - weight);
      if (
        centeredSum * centeredSum > maximum * weightProduct &&
        weight >= minWeight &&
        nodeWeight - weight >= minWeight
      )
        maximum = (centeredSum * centeredSum) / weightProduct;
    }
    return maximum;
  }

  /** Evaluates the edges, and the two corners of each bin where all rows of one class come first. */
  private maximizeAtCorners(
    histogram: Float64Array,
    from: number,
    to: number,
    weight: number,
    sum: number,
    maximum: number,
  ): number {
    const { weight: nodeWeight, sum: nodeSum } = this;
    let centeredSum = sum * nodeWeight - nodeSum * weight;
    maximum = updateMaximum(maximum, centeredSum, weight, nodeWeight);
    for (let offset = from; offset < to; offset += 2) {
      const negativeWeight = histogram[offset];
      const positiveWeight = histogram[offset + 1];
      maximum = updateMaximum(maximum, centeredSum - negativeWeight * nodeSum, weight + negativeWeight, nodeWeight);
      maximum = updateMaximum(
        maximum,
        centeredSum + positiveWeight * (nodeWeight - nodeSum),
        weight + positiveWeight,
        nodeWeight,
      );
      weight += negativeWeight + positiveWeight;
      sum += positiveWeight;
      centeredSum = sum * nodeWeight - nodeSum * weight;
      maximum = updateMaximum(maximum, centeredSum, weight, nodeWeight);
    }
    return maximum;
  }

  /** Evaluates the corners of `computeVarianceBound`. */
  private maximizeByVariance(
    histogram: Float64Array,
    from: number,
    to: number,
    weight: number,
    sum: number,
    maximum: number,
  ): number {
    const { weight: nodeWeight, sum: nodeSum, criterion } = this;
    for (let offset = from; offset < to; offset += criterion.statCount) {
      if (histogram[offset + WEIGHT] <= 0) continue;
      const sumSquaredDeviations = boundBinSquaredDeviations(criterion, histogram, offset);
      const previousWeight = weight;
      const previousCenteredSum = Math.abs(sum * nodeWeight - nodeSum * weight);
      weight += histogram[offset + WEIGHT];
      sum += histogram[offset + SUM];
      const centeredSum = Math.abs(sum * nodeWeight - nodeSum * weight);
      if (previousWeight > 0 && weight < nodeWeight) {
        const maxDeviation = (Math.sqrt(histogram[offset + WEIGHT] * sumSquaredDeviations) / 2) * nodeWeight;
        maximum = updateMaximum(
          updateMaximum(maximum, previousCenteredSum + maxDeviation, previousWeight, nodeWeight),
          centeredSum + maxDeviation,
          weight,
          nodeWeight,
        );
      } else
        maximum = Math.max(
          maximum,
          updateMaximum(
            updateMaximum(0, previousCenteredSum, previousWeight, nodeWeight),
            centeredSum,
            weight,
            nodeWeight,
          ) +
            sumSquaredDeviations * nodeWeight,
        );
    }
    return maximum;
  }

  private maximizeAtRows(entries: Int32Array, from: number, to: number, maximum: number): number {
    const { weight: nodeWeight, sum: nodeSum, minWeight, pairs } = this;
    let weight = 0;
    let sum = 0;
    for (let index = from, last = (to - 1) | 0; index < last; index++) {
      const entry = entries[index];
      const pair = (entry & POSITION_MASK) << 1;
      weight += pairs[pair];
      sum += pairs[pair | 1];
      const centeredSum = sum * nodeWeight - nodeSum * weight;
      const weightProduct = weight * (nodeWeight - weight);
      if (centeredSum * centeredSum <= maximum * weightProduct || (entry ^ entries[index + 1]) >>> RANK_SHIFT === 0)
        continue;
      if (weight >= minWeight && nodeWeight - weight >= minWeight)
        maximum = (centeredSum * centeredSum) / weightProduct;
    }
    return maximum;
  }
}

function updateMaximum(maximum: number, centeredSum: number, weight: number, nodeWeight: number): number {
  const weightProduct = weight * (nodeWeight - weight);
  return centeredSum * centeredSum > maximum * weightProduct && weightProduct > 0
    ? (centeredSum * centeredSum) / weightProduct
    : maximum;
}

/** Null for a criterion that has no such bound. */
export function createGainBoundEstimator(criterion: Criterion): GainBoundEstimator | null {
  return criterion instanceof ImpurityCriterion && criterion.hasScalarSum ? new GainBoundEstimator(criterion) : null;
}
