import { selectRows } from '../../condition/select-rows.ts';
import { splitTrainingTable } from '../../evaluate/fit-metrics.ts';
import { readRowDependence } from '../../learn/base/row-dependence.ts';
import { train } from '../../learn/train.ts';
import { requireTree, type TreeModel } from '../../model/model.ts';
import { assertTrainedHere } from '../../model/origin.ts';
import { bindFeatures } from '../../model/predict/bind-features.ts';
import { deriveModelColumns } from '../../model/predict/derived-features.ts';
import { findLeafIndices, getRowNodes } from '../../model/predict/traverse.ts';
import { accumulateNodes } from '../../model/training-stats.ts';
import { listLeaves, type Tree } from '../../model/tree.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { type OptionSpecs, type OptionValues, parseOptions, resolveOptions } from '../../runtime/options.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { drawSeeds } from '../../statistics/random.ts';
import { DEFAULT_SIGNIFICANCE_LEVEL } from '../../statistics/significance.ts';
import { createFolds } from '../../table/dependent-folds.ts';
import type { Rows, Table } from '../../table/table.ts';
import { selectRowsWithTarget, type TargetColumn } from '../../table/target-column.ts';
import type { WeightOptions } from '../../table/weighting.ts';
import { WEIGHT_OPTIONS } from '../../table/weighting.ts';
import type { TargetStats, TargetSummary } from '../../task/definition/results.ts';
import { expandObservations, type Observations } from '../../task/observations.ts';
import { alignTargetColumn, resolveWeightOptions } from '../../task/read-target.ts';
import { assertImpurityTask, getImpurityTask, getTask } from '../../task/registry.ts';
import { getPresentWeight, scaleEffectiveStats, summarizeTarget, withIntervalsFrom } from '../../task/target-stats.ts';
import { computeTreeStats, leafSegments, type NodeSegment } from './node-segments.ts';

export const HONESTY_OPTIONS = {
  resamples: {
    type: 'integer',
    min: 1,
    max: 100,
    default: 5,
    help: 'The number of random half splits; a tree is grown on each half.',
  },
  seed: { type: 'integer', min: 0, max: 2 ** 31 - 1, default: 1, help: 'The random seed of the half splits.' },
} as const satisfies OptionSpecs;

/** The Jaccard index from which two segments count as the same. */
const MIN_MATCH_JACCARD = 0.75;
/** Enough rows to estimate an overlap. */
const MAX_MATCH_SAMPLE_ROWS = 100_000;
/** The approximate number of independent splits per feature; adjacent thresholds count as one. */
const EFFECTIVE_SPLITS_PER_FEATURE = 20;
/**
 * The splits nearest to a leaf cause most of its selection bias; that of a higher split is spread over many more rows.
 */
const MAX_PENALIZED_DEPTH = 2;

export type HonestLeaf = NodeSegment & {
  /**
   * `held-out`: counted on rows that the tree was not trained on. `resampled`: the training rates minus the optimism of
   * the best-matching nodes of resampled trees; counts are then expected values, and intervals are adjusted for the
   * search.
   */
  readonly method: 'held-out' | 'resampled';
  readonly heldOut: TargetSummary;
  /** The fraction of resampled trees with a matching node; null if there are too few rows to halve. */
  readonly stability: number | null;
};

interface LeafResamples {
  /** The fraction of trees with a matching node. */
  stability: number;
  /** Per tree: the rates of its best-matching node on its training rows, minus those on its held-out rows. */
  readonly optimisms: number[][];
}

interface Match {
  readonly node: number;
  readonly overlap: number;
}

/** For the rows of each leaf, the node of `otherTree` with the highest Jaccard index. */
function matchLeaves(
  leafRows: readonly (readonly number[])[],
  sample: Rows,
  otherTree: Tree,
  otherNodes: Int32Array,
): Match[] {
  const sizes = new Int32Array(otherTree.nodeCount);
  for (let index = 0; index < sample.length; index++) sizes[otherNodes[sample[index]]]++;
  for (let node = otherTree.nodeCount - 1; node > 0; node--) sizes[otherTree.parent[node]] += sizes[node];
  const intersections = new Int32Array(otherTree.nodeCount);
  return leafRows.map((rows) => {
    const touched: number[] = [];
    for (const row of rows) {
      for (let node = otherNodes[row]; node >= 0; node = otherTree.parent[node])
        if (intersections[node]++ === 0) touched.push(node);
    }
    let best = { node: 0, overlap: 0 };
    for (const node of touched) {
      const overlap = intersections[node] / (rows.length + sizes[node] - intersections[node]);
      if (overlap > best.overlap) best = { node, overlap };
      intersections[node] = 0;
    }
    return best;
  });
}

/** Subtracts the mean optimism from the training rates of a leaf (Efron 1983). */
function subtractOptimism(
  targetColumn: TargetColumn,
  leafStats: TargetStats,
  optimisms: readonly number[][],
): TargetStats {
  if (optimisms.length === 0 || getPresentWeight(targetColumn, leafStats) === 0)
    return { rowCount: 0, values: scaleEffectiveStats(targetColumn, leafStats, 0) };
  const { getRates, withRates } = getImpurityTask(targetColumn);
  const rates = getRates(leafStats.values, targetColumn).map(
    (rate, output) => rate - computeSum(optimisms.map((optimism) => optimism[output])) / optimisms.length,
  );
  return { ...leafStats, values: withRates(leafStats.values, rates) };
}

function groupRowsByLeaf(model: TreeModel, table: Table, sample: Rows): number[][] {
  const nodes = getRowNodes(model, table);
  const byNode = Array.from({ length: model.tree.nodeCount }, (): number[] => []);
  for (const row of sample) byNode[nodes[row]].push(row);
  return listLeaves(model.tree).map((leaf) => byNode[leaf]);
}

/** Grows a tree on each of two complementary halves, `seeds.length` times (Shah and Samworth 2013). */
function resampleLeaves(
  model: TreeModel,
  { table, targetColumn, rows }: Observations,
  seeds: readonly number[],
  execution: ExecutionOptions,
): LeafResamples[] {
  const stride = Math.ceil(rows.length / MAX_MATCH_SAMPLE_ROWS);
  const sample = rows.filter((_, index) => index % stride === 0);
  const leafRows = groupRowsByLeaf(model, table, sample);
  const results = leafRows.map((): LeafResamples => ({ stability: 0, optimisms: [] }));
  const include = model.features.map(({ name }) => name);
  const ignore = [...new Set(table.columns.map(({ name }) => name)).difference(new Set(include))];
  const { name: weight, type: weightType } = targetColumn.weighting ?? {};
  const { groups } = readRowDependence(table, model.settings, rows);
  for (const [round, seed] of seeds.entries()) {
    const [{ test, train: rest }] = createFolds({ targetColumn, rows, groups, rowOrder: seed }, 2);
    const halves = [test, rest];
    for (const [half, trainingRows] of halves.entries()) {
      const resampledModel = requireTree(
        train(
          table,
          { ...model.settings, ignore, include, weight, weightType, target: model.target.name, rows: trainingRows },
          { team: execution.team },
        ),
      );
      const nodes = findLeafIndices(
        resampledModel.tree,
        bindFeatures(resampledModel, table).featureValues,
        table.rowCount,
      );
      const sides = [trainingRows, halves[1 - half]].map((side) =>
        accumulateNodes(resampledModel.tree, targetColumn, nodes, side),
      );
      for (const [index, { node, overlap }] of matchLeaves(leafRows, sample, resampledModel.tree, nodes).entries()) {
        const result = results[index];
        result.stability += Number(overlap >= MIN_MATCH_JACCARD) / (2 * seeds.length);
        if (overlap === 0 || sides.some((nodeStats) => getPresentWeight(targetColumn, nodeStats[node]) === 0)) continue;
        const [trainingRates, heldOutRates] = sides.map((nodeStats) =>
          getTask(targetColumn).getRates(nodeStats[node].values, targetColumn),
        );
        result.optimisms.push(trainingRates.map((rate, code) => rate - heldOutRates[code]));
      }
      execution.onProgress?.((2 * round + half + 1) / (2 * seeds.length));
    }
  }
  return results;
}

/**
 * The training statistics of each leaf, with a rate corrected for selection bias and its stability.
 * Cross-validation does not remove the bias, because every fold contributed to selecting the leaf. So with a `heldOut`
 * table or `holdBack` rows, the intervals use only those rows. Otherwise they are the training intervals at a
 * Bonferroni level for the alternatives of the search, which is stricter for a less stable leaf.
 */
export function honestLeaves(
  model: TreeModel,
  rawTable: Table,
  options: OptionValues<typeof HONESTY_OPTIONS> & WeightOptions & { readonly heldOut?: Table } = {},
  execution: ExecutionOptions = {},
): HonestLeaf[] {
  assertTrainedHere(model, 'Checking leaves');
  assertImpurityTask(model.target, 'Checking leaves');
  const table = deriveModelColumns(rawTable, model);
  if (model.settings.holdBack) {
    const { train: trainingTable, heldBack } = splitTrainingTable(model, table);
    const heldOut = options.heldOut ?? (heldBack.rowCount > 0 ? heldBack : undefined);
    return honestLeaves(
      { ...model, settings: { ...model.settings, holdBack: undefined } },
      trainingTable,
      { ...options, heldOut },
      execution,
    );
  }
  const { resamples, seed } = parseOptions(HONESTY_OPTIONS, options, 'heldOut', ...Object.keys(WEIGHT_OPTIONS));
  const weightOptions = resolveOptions(WEIGHT_OPTIONS, options);
  const targetColumn = alignTargetColumn(
    model.target,
    table,
    resolveWeightOptions(table, model.settings, weightOptions),
  );
  const units = expandObservations(
    table,
    targetColumn,
    selectRowsWithTarget(targetColumn, selectRows(table, model.within)),
  );
  const resampled = units.rows.length >= 4 ? resampleLeaves(model, units, drawSeeds(seed, resamples), execution) : [];
  const training = computeTreeStats(model, table, weightOptions);
  const heldOutStats = options.heldOut && computeTreeStats(model, options.heldOut, weightOptions);
  return leafSegments(model, table, weightOptions).map((leaf, index): HonestLeaf => {
    const stability = index < resampled.length ? Number(resampled[index].stability.toFixed(6)) : null;
    if (heldOutStats)
      return {
        ...leaf,
        stability,
        method: 'held-out',
        heldOut: summarizeTarget(heldOutStats.target, heldOutStats.nodeStats[leaf.id], heldOutStats.base),
      };
    const leafStats = training.nodeStats[leaf.id];
    const comparisonCount =
      (EFFECTIVE_SPLITS_PER_FEATURE * model.features.length) **
      (Math.min(leaf.depth, MAX_PENALIZED_DEPTH) * (1 - (stability ?? 0)));
    const corrected = summarizeTarget(
      targetColumn,
      subtractOptimism(targetColumn, leafStats, resampled[index]?.optimisms ?? []),
      training.base,
    );
    const rates = { ...corrected, rowCount: leaf.rowCount, missingTarget: leaf.missingTarget };
    return {
      ...leaf,
      stability,
      method: 'resampled',
      heldOut: withIntervalsFrom(
        rates,
        summarizeTarget(targetColumn, leafStats, training.base, DEFAULT_SIGNIFICANCE_LEVEL / comparisonCount),
      ),
    };
  });
}
