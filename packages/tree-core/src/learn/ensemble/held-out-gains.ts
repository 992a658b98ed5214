import type { EnsembleMember } from '../../model/model.ts';
import type { Rows } from '../../table/table.ts';
import { getTargetValues } from '../../table/target-column.ts';
import type { GroundTruth } from '../../task/definition/row-predictions.ts';
import { getClasses } from '../../task/registry.ts';

/**
 * Adds to each feature the covariance, on rows that the member was not trained on, between the target and the steps
 * that the feature's splits make in the estimates (Li et al. 2019). Its expectation is 0 for a split on noise. `leaves`
 * and `weights` are indexed by row.
 */
export function addHeldOutGains(
  gains: number[],
  { tree, weight, firstOutput }: EnsembleMember,
  leaves: Int32Array,
  rows: Rows,
  { targetColumn, weights }: GroundTruth,
): void {
  const { nodeCount, outputCount, parent, estimates } = tree;
  const values = getTargetValues(targetColumn);
  const hasClasses = getClasses(targetColumn).length > 0;
  const sizes = new Float64Array(nodeCount);
  const sums = new Float64Array(nodeCount * outputCount);
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    const rowWeight = weights ? weights[row] : 1;
    const output = hasClasses ? values[row] - firstOutput : 0;
    sizes[leaves[row]] += rowWeight;
    if (output >= 0 && output < outputCount)
      sums[leaves[row] * outputCount + output] += hasClasses ? rowWeight : rowWeight * (values[row] - values[rows[0]]);
  }
  for (let node = nodeCount - 1; node > 0; node--) {
    sizes[parent[node]] += sizes[node];
    for (let output = 0; output < outputCount; output++)
      sums[parent[node] * outputCount + output] += sums[node * outputCount + output];
  }
  for (let node = 1; node < nodeCount; node++) {
    if (sizes[node] === 0) continue;
    const fraction = sizes[node] / sizes[parent[node]];
    for (
      let offset = node * outputCount, parentOffset = parent[node] * outputCount;
      offset < (node + 1) * outputCount;
      offset++, parentOffset++
    ) {
      const gain = (estimates[offset] - estimates[parentOffset]) * (sums[offset] - fraction * sums[parentOffset]);
      if (Number.isFinite(gain)) gains[tree.feature[parent[node]]] += weight * gain;
    }
  }
}
