import type { MonotonicConstraints } from '../../model/monotonic/constraints.ts';
import { SUM } from '../../task/regression/layout.ts';
import type { SumLayout } from '../input/split-target.ts';

/** The range of the values within a subtree of a boosting round. */
export interface ValueBounds {
  readonly lower: number;
  readonly upper: number;
}

export const NO_BOUNDS: ValueBounds = { lower: -Infinity, upper: Infinity };

/**
 * Accepts a binary split only if the values of its branches are in the order that the feature's direction requires, and
 * within the node's bounds. A value is `sum / (weight + l2Regularization)`.
 */
export class SplitConstraint {
  /** The index of the sum whose mean is constrained. */
  readonly statIndex: number;
  /** That of the current feature. */
  direction = 0;
  private lower = -Infinity;
  private upper = Infinity;
  private weight = 0;
  private sum = 0;
  private readonly directions: readonly number[];
  private readonly l2Regularization: number;

  constructor({ directions, output }: MonotonicConstraints, { classes }: SumLayout, l2Regularization: number) {
    this.directions = directions;
    this.statIndex = classes ? output : SUM;
    this.l2Regularization = l2Regularization;
  }

  setNode(stats: Float64Array, weight: number, { lower, upper }: ValueBounds): void {
    this.lower = lower;
    this.upper = upper;
    this.weight = weight;
    this.sum = stats[this.statIndex];
  }

  setFeature(feature: number): void {
    this.direction = this.directions[feature];
  }

  /** A split of present from missing values has no direction. */
  isFeasible(leftWeight: number, leftSum: number, isPresenceSplit = false): boolean {
    const { lower, upper, l2Regularization } = this;
    const left = leftSum / (leftWeight + l2Regularization);
    const right = (this.sum - leftSum) / (this.weight - leftWeight + l2Regularization);
    const isOrdered = isPresenceSplit || this.direction * (right - left) >= 0;
    return isOrdered && left >= lower && left <= upper && right >= lower && right <= upper;
  }
}
