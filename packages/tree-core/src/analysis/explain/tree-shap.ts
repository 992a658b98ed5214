import type { EnsembleMember } from '../../model/model.ts';
import { findBranch } from '../../model/predict/traverse.ts';
import type { Tree } from '../../model/tree.ts';
import { FRACTIONAL_BRANCH, LEAF } from '../../model/tree.ts';

interface Quadrature {
  readonly points: number[];
  readonly weights: number[];
}

const quadratures = new Map<number, Quadrature>();

/** Gauss-Legendre quadrature on [0, 1], exact for polynomials of degree below `2 * count`. */
function createQuadrature(count: number): Quadrature {
  const rule: Quadrature = { points: [], weights: [] };
  for (let root = 0; root < count; root++) {
    let x = Math.cos((Math.PI * (root + 0.75)) / (count + 0.5));
    let slope = 1;
    for (let iteration = 0; iteration < 8; iteration++) {
      let [previous, value] = [1, x];
      for (let degree = 2; degree <= count; degree++)
        [previous, value] = [value, ((2 * degree - 1) * x * value - (degree - 1) * previous) / degree];
      slope = (count * (x * value - previous)) / (x * x - 1);
      x -= value / slope;
    }
    rule.points.push((x + 1) / 2);
    rule.weights.push(1 / ((1 - x * x) * slope * slope));
  }
  return rule;
}

/** What does not depend on the row, for the edge into each node. The root stands for no edge. */
interface TreeEdges {
  /** The nearest edge above that tests the same feature. */
  readonly previous: Int32Array;
  /** The edge's fraction of its parent's training weight. */
  readonly fractions: Float64Array;
  /** The product of `fractions` over the edges of this feature so far: what follows them if its value is unknown. */
  readonly zeroFractions: Float64Array;
  /** The most distinct features on a path. */
  readonly maxFeatureCount: number;
}

function listEdges({ nodeCount, parent, feature, cover, childCount }: Tree): TreeEdges {
  const previous = new Int32Array(nodeCount);
  const fractions = new Float64Array(nodeCount);
  const zeroFractions = new Float64Array(nodeCount).fill(1);
  const featureCounts = new Int32Array(nodeCount);
  let maxFeatureCount = 1;
  for (let node = 1; node < nodeCount; node++) {
    let edge = parent[node];
    while (edge > 0 && feature[parent[edge]] !== feature[parent[node]]) edge = parent[edge];
    previous[node] = edge;
    fractions[node] = cover[parent[node]] > 0 ? cover[node] / cover[parent[node]] : 1 / childCount[parent[node]];
    zeroFractions[node] = zeroFractions[edge] * fractions[node];
    featureCounts[node] = featureCounts[parent[node]] + Number(edge === 0);
    maxFeatureCount = Math.max(maxFeatureCount, featureCounts[node]);
  }
  return { previous, fractions, zeroFractions, maxFeatureCount };
}

/**
 * Adds a member's path-dependent Shapley values (Lundberg et al. 2020) to `values[row][feature][output]`, for `rowCount` rows.
 *
 * A Shapley weight is a beta integral, so a leaf's sum over coalitions is one integral over t of the product, over the
 * features of its path, of `zero + t * (one - zero)`. The products go down the tree and their sums over the leaves come back
 * up, which takes linear time per quadrature point (Yu et al. 2022). An edge contributes its slope `(one - zero) / factor`
 * less that of the previous edge of its feature, so that only the last one counts for each leaf.
 */
export function addShapleyValues(
  { tree, weight, firstOutput }: EnsembleMember,
  featureValues: readonly Float64Array[],
  rowCount: number,
  outputCount: number,
  values: Float64Array,
): void {
  const { nodeCount, parent, feature, firstChild, estimates, outputCount: treeOutputCount } = tree;
  const { previous, fractions, zeroFractions, maxFeatureCount } = listEdges(tree);
  const pointCount = Math.ceil(maxFeatureCount / 2);
  const { points, weights } = quadratures.getOrInsertComputed(pointCount, createQuadrature);
  const oneFractions = new Float64Array(nodeCount).fill(1);
  const branches = new Int32Array(nodeCount);
  const [products, inverses, slopes, sums] = Array.from({ length: 4 }, () => new Float64Array(nodeCount * pointCount));
  products.set(weights);
  inverses.fill(1, 0, pointCount);
  for (let row = 0; row < rowCount; row++) {
    for (let node = 0; node < nodeCount; node++) {
      if (feature[node] !== LEAF) branches[node] = findBranch(tree, node, featureValues[feature[node]][row]);
      if (node === 0) continue;
      const above = parent[node];
      const earlier = previous[node];
      const taken =
        branches[above] === FRACTIONAL_BRANCH ? fractions[node] : +(firstChild[above] + branches[above] === node);
      const zero = zeroFractions[node];
      oneFractions[node] = oneFractions[earlier] * taken;
      const gap = oneFractions[node] - zero;
      for (let point = 0; point < pointCount; point++) {
        const factor = zero + points[point] * gap;
        const inverse = factor > 0 ? 1 / factor : 0;
        products[node * pointCount + point] =
          products[above * pointCount + point] * factor * inverses[earlier * pointCount + point];
        inverses[node * pointCount + point] = inverse;
        slopes[node * pointCount + point] = gap * inverse;
      }
    }
    for (let output = 0; output < treeOutputCount; output++) {
      const offset = row * featureValues.length * outputCount + firstOutput + output;
      sums.fill(0);
      for (let node = nodeCount - 1; node > 0; node--) {
        const start = node * pointCount;
        const parentStart = parent[node] * pointCount;
        const previousStart = previous[node] * pointCount;
        const estimate = feature[node] === LEAF ? estimates[node * treeOutputCount + output] : 0;
        let integral = 0;
        for (let point = 0; point < pointCount; point++) {
          const sum = sums[start + point] + estimate * products[start + point];
          sums[parentStart + point] += sum;
          integral += sum * (slopes[start + point] - slopes[previousStart + point]);
        }
        values[offset + feature[parent[node]] * outputCount] += weight * integral;
      }
    }
  }
}
