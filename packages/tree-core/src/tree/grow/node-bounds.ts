import type { ValueBounds } from '../../split/criterion/split-constraint.ts';
import { MEAN, WEIGHT } from '../../task/regression/layout.ts';

/**
 * Divides a node's bounds between the two branches of a constrained split, at the midpoint of their values, as LightGBM
 * does. `stats` are the branches' node statistics of gradients.
 *
 * Only boosting has bounds: without them each round would fit the same residual that no monotonic function can. They would
 * keep every leaf of a single tree on its side of the first constrained split's midpoint, so such a tree is pooled instead.
 */
export function divideBounds(
  { lower, upper }: ValueBounds,
  direction: number,
  stats: readonly (readonly number[])[],
  l2Regularization: number,
): ValueBounds[] {
  const [left, right] = stats.map((branch) => (branch[MEAN] * branch[WEIGHT]) / (branch[WEIGHT] + l2Regularization));
  const midpoint = (left + right) / 2;
  const ascending = [
    { lower, upper: midpoint },
    { lower: midpoint, upper },
  ];
  return direction > 0 ? ascending : ascending.reverse();
}
