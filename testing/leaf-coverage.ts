import { leafSegments, predict, type TargetSummary, type TreeRequest, train } from '@leafwise/tree-core';
import { computeTreeStats, summarizeTarget } from '@leafwise/tree-core/internal';
import { getEstimatedRate, type SimulatedFeatures, simulateTable } from './simulated-tables.ts';

/** The true probability of "yes", which is also the mean of `amount`. */
export const TRUTHS: Readonly<Record<string, (features: SimulatedFeatures) => number>> = {
  smooth: ({ x }) => 1 / (1 + Math.exp(1 - 2.5 * x[0] + 1.5 * x[1] - x[2] * x[3] - 0.5 * x[4])),
  interaction: ({ x, g }) => 0.05 + 0.6 * x[0] * x[1] + (g[0] === 'a' ? 0.3 * x[2] : 0),
  steps: ({ x, g }) => (x[0] > 0.5 ? (g[0] === 'a' ? 0.7 : 0.35) : x[1] > 0.7 ? 0.25 : 0.1),
};

const POPULATION_ROW_COUNT = 200_000;
const populations = new Map<string, ReturnType<typeof simulateTable>>();

export interface Coverage {
  /** The fraction of leaves whose interval contains the true rate, averaged over the trees. */
  leaves: number;
  /** The same for the leaf with the highest observed rate. */
  topLeaf: number;
  /** `leaves` for the plain intervals. */
  plainLeaves: number;
  /** The mean width of the intervals divided by that of the plain ones; NaN if no leaf has a plain one. */
  widthRatio: number;
}

/** A missing interval is NaN, which covers nothing. */
function getInterval(summary: TargetSummary): { rate: number; low: number; high: number } {
  const { rate, low, high } = getEstimatedRate(summary);
  return { rate: rate ?? Number.NaN, low: low ?? Number.NaN, high: high ?? Number.NaN };
}

/** Trains on `treeCount` samples of a known truth, and compares each leaf's interval with its rate in the population. */
export function measureCoverage(truth: string, rowCount: number, request: TreeRequest, treeCount: number): Coverage {
  const population = populations.getOrInsertComputed(truth, () =>
    simulateTable(POPULATION_ROW_COUNT, 999, TRUTHS[truth]),
  );
  const coverage = { leaves: 0, topLeaf: 0, plainLeaves: 0, widthRatio: 0 };
  for (let seed = 1; seed <= treeCount; seed++) {
    const { table } = simulateTable(rowCount, seed, TRUTHS[truth]);
    const model = train(table, { ...request, ignore: [request.target === 'y' ? 'amount' : 'y'] });
    const [sums, counts] = [new Float64Array(model.tree.nodeCount), new Float64Array(model.tree.nodeCount)];
    predict(model, population.table).leaves?.forEach((leaf, row) => {
      sums[leaf] += population.probabilities[row];
      counts[leaf]++;
    });
    const { target, nodeStats, base } = computeTreeStats(model);
    const leaves = leafSegments(model)
      .filter(({ id, rowCount }) => counts[id] > 0 && rowCount > 0)
      .map((leaf) => ({
        adjusted: getInterval(leaf),
        plain: getInterval(summarizeTarget(target, nodeStats[leaf.id], base)),
        expected: sums[leaf.id] / counts[leaf.id],
        rowCount: leaf.rowCount,
      }))
      .sort((first, second) => second.adjusted.rate - first.adjusted.rate || second.rowCount - first.rowCount);
    const countCovered = (kind: 'adjusted' | 'plain', subset = leaves): number =>
      subset.filter((leaf) => leaf[kind].low <= leaf.expected && leaf.expected <= leaf[kind].high).length;
    const sumWidths = (kind: 'adjusted' | 'plain'): number =>
      leaves.reduce((sum, leaf) => sum + (Number.isNaN(leaf.plain.low) ? 0 : leaf[kind].high - leaf[kind].low), 0);
    coverage.leaves += countCovered('adjusted') / leaves.length / treeCount;
    coverage.topLeaf += countCovered('adjusted', leaves.slice(0, 1)) / treeCount;
    coverage.plainLeaves += countCovered('plain') / leaves.length / treeCount;
    coverage.widthRatio += sumWidths('adjusted') / sumWidths('plain') / treeCount;
  }
  return coverage;
}
