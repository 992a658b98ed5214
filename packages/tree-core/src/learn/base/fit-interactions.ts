import { flattenTree, toMutableNodes } from '../../model/mutable-node.ts';
import { findLeafIndices } from '../../model/predict/traverse.ts';
import type { Split } from '../../model/tree.ts';
import { computeNodeDepths, countLeaves, listLeaves } from '../../model/tree.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { computeSampleStats } from '../../split/input/node-rows.ts';
import { createSample } from '../../split/input/sample.ts';
import type { Interaction, InteractionSample } from '../../split/interaction-search.ts';
import { findInteraction } from '../../split/interaction-search.ts';
import { Splitter } from '../../split/splitter.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { computeRowHashes, separateCopies, sortKeys } from '../../table/row-hashes.ts';
import { filterRows } from '../../table/rows.ts';
import { getTask } from '../../task/registry.ts';
import type { GrowerConfig } from '../../tree/grow/grower.ts';
import { Partitioner } from '../../tree/grow/partitioner.ts';
import { computeNodeRisks } from '../../tree/prune/weakest-link.ts';
import type { FittedTree } from './fit-tree.ts';
import { fitTree } from './fit-tree.ts';
import type { TrainingContext } from './learner.ts';
import { getPruningMethod } from './learner.ts';
import { getRowDependence, listHashSources } from './row-dependence.ts';
import { getTrainingValues } from './training-values.ts';

/** For all leaves of a tree together, so that noise gets a split once in a thousand trees. */
const SIGNIFICANCE_LEVEL = 0.001;
const MIN_LEAF_ROWS = 40;
/** Only a leaf with this fraction of the tree's remaining impurity can improve the tree by much. */
const MIN_IMPURITY_FRACTION = 0.1;
/** A leaf is searched on a sample that bounds the rows times the pairs of features. */
const MAX_PAIR_ROWS = 2 ** 22;
const MAX_SAMPLE_ROWS = 2000;

/** At most `maxCount` of the rows, with one row of each group, independent of the order of the rows. */
function drawSample(context: TrainingContext, maxCount: number): InteractionSample {
  const { targetColumn, weights: weightByRow, settings } = context;
  const { groups } = getRowDependence(context);
  const hashes = computeRowHashes(listHashSources(context), context.rows, settings.seed);
  const seenGroups = new Set<number>();
  const sampled: number[] = [];
  for (const position of sortKeys(separateCopies(hashes)).positions) {
    const row = context.rows[position];
    if (groups && seenGroups.has(groups[row])) continue;
    if (groups) seenGroups.add(groups[row]);
    if (sampled.push(row) === maxCount) break;
  }
  const rows = Int32Array.from(sampled);
  const task = getTask(targetColumn);
  const [output] = task.listSearchOutputs(
    Float64Array.from(computeSampleStats(context.splitTarget, createSample(rows, weightByRow))),
  );
  return { rows, values: Float64Array.from(rows, (row) => task.getRowValue(targetColumn, output, row)) };
}

/** The split of `feature` that is best among `rows`. */
function findConditionalSplit(
  config: GrowerConfig,
  weights: Float64Array | null,
  { feature, rows }: Interaction,
): Split | undefined {
  const splitter = new Splitter(config, rows.length);
  splitter.rows.load(createSample(rows, weights));
  return splitter.findCandidates([feature], null, null, 0)[0]?.toSplit();
}

/**
 * `fitTree`, followed by a lookahead at its least pure leaves. A greedy search cannot see two features that matter only
 * together, as in exclusive or. If a pair is significant, the leaf is split on one, and each side is fitted again.
 */
export function fitTreeWithInteractions(
  context: TrainingContext,
  config: GrowerConfig,
  execution: ExecutionOptions,
): FittedTree {
  const fitted = fitTree(context, config, execution);
  const { binnedFeatures, rows, weights, settings, learner, table } = context;
  const pairCount = (binnedFeatures.length * (binnedFeatures.length - 1)) / 2;
  const maxSampleRows = Math.min(MAX_SAMPLE_ROWS, Math.floor(MAX_PAIR_ROWS / pairCount));
  const isValidated = getPruningMethod(learner, settings) === 'validated' && settings.alpha === undefined;
  if (!isValidated || pairCount < 1 || maxSampleRows < MIN_LEAF_ROWS) return fitted;
  const { tree } = fitted.structure;
  const depths = computeNodeDepths(tree);
  const risks = computeNodeRisks(tree, config.params.criterion);
  const minRisk = MIN_IMPURITY_FRACTION * computeSum(listLeaves(tree).map((leaf) => risks[leaf]));
  const leaves = listLeaves(tree).filter(
    (leaf) => risks[leaf] > minRisk && tree.cover[leaf] >= MIN_LEAF_ROWS && depths[leaf] + 2 <= config.maxDepth,
  );
  if (leaves.length === 0) return fitted;
  const nodes = toMutableNodes(fitted.structure);
  const leafByRow = findLeafIndices(tree, getTrainingValues(binnedFeatures), table.rowCount, undefined, rows);
  let [leafCount, shrinkage] = [countLeaves(tree), fitted.shrinkage];
  for (const leaf of leaves) {
    const leafContext = { ...context, rows: filterRows(rows, (row) => leafByRow[row] === leaf) };
    const interaction = findInteraction(binnedFeatures, drawSample(leafContext, maxSampleRows));
    if (!interaction || interaction.pValue * leaves.length > SIGNIFICANCE_LEVEL) continue;
    // Without a main effect, the order of the sides is noise.
    if (config.constraints?.directions[interaction.feature]) continue;
    const split = findConditionalSplit({ ...config, constraints: null }, weights, interaction);
    if (!split) continue;
    const sample = createSample(leafContext.rows, weights);
    const sides = new Partitioner(config, leafContext.rows.length)
      .partition(sample, split)
      .map((side) => side.rows.slice(side.start, side.end).sort());
    if (sides.some((side) => side.length < Math.max(1, config.params.minLeaf))) continue;
    const sideConfig = { ...config, maxDepth: config.maxDepth - depths[leaf] - 1 };
    const subtrees = sides.map((side) =>
      fitTreeWithInteractions({ ...context, rows: side }, sideConfig, { team: execution.team }),
    );
    const addedCount = computeSum(subtrees.map(({ structure }) => countLeaves(structure.tree))) - 1;
    if (addedCount < sides.length || leafCount + addedCount > config.maxLeaves) continue;
    leafCount += addedCount;
    if (tree.nodeCount === 1) shrinkage = Math.max(...subtrees.map((subtree) => subtree.shrinkage));
    Object.assign(nodes[leaf], { split, children: subtrees.map(({ structure }) => toMutableNodes(structure)[0]) });
  }
  return leafCount === countLeaves(tree) ? fitted : { structure: flattenTree(nodes[0], tree.task), shrinkage };
}
