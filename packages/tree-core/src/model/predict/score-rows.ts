import { gatherCodes } from '../../runtime/gather.ts';
import { applySoftmax } from '../../statistics/softmax.ts';
import type { Rows } from '../../table/table.ts';
import { decideClass } from '../../task/classification/decision.ts';
import { getOutputCount, getScoreTask, hasScoreTask } from '../../task/registry.ts';
import { getDecisionCosts } from '../decision-threshold.ts';
import type { EnsembleMember, EnsembleModel, Model, TreeModel } from '../model.ts';
import { LEAF, mayDistributeRows, type Tree } from '../tree.ts';
import type { BoundFeatures } from './bind-features.ts';
import { computeBayesScores } from './naive-bayes.ts';
import { averageEstimates } from './reachable-leaves.ts';
import { distributeRow, findLeafIndices } from './traverse.ts';

/** The leaf of a row that C4.5 distributes over several leaves. */
export const NO_LEAF = -1;

export interface Scores {
  /** Class probabilities in the order of `model.target.classes`, or the predicted number. */
  readonly estimates: Float64Array;
  /** The index of the prediction in `listChoices`; null if it is a number. */
  readonly classes: Int32Array | null;
  /** The leaf reached, or `NO_LEAF`; null unless the model is a single tree. */
  readonly leaves: Int32Array | null;
}

export function decideClasses(model: Model, estimates: Float64Array, classes: Int32Array): Int32Array {
  const { target } = model;
  const classCount = getOutputCount(model);
  const choose = hasScoreTask(target) && getScoreTask(target).choose;
  if (choose) {
    classes.set(classes.map((_, row) => choose(target, estimates.subarray(row * classCount, (row + 1) * classCount))));
    return classes;
  }
  const costs = getDecisionCosts(model);
  for (let row = 0; row < classes.length; row++)
    classes[row] = decideClass(costs, estimates, row * classCount, classCount);
  return classes;
}

function addOutput(
  { tree, weight, firstOutput }: EnsembleMember,
  output: number,
  nodes: Int32Array,
  scores: Float64Array,
  outputCount: number,
  selectedRows: Rows | undefined,
): void {
  const { estimates, outputCount: memberOutputCount } = tree;
  for (let index = 0, count = (selectedRows ?? nodes).length; index < count; index++) {
    const row = selectedRows ? selectedRows[index] : index;
    scores[row * outputCount + firstOutput + output] += weight * estimates[nodes[row] * memberOutputCount + output];
  }
}

/** Adds the member's estimate at each row's node to that row's scores. */
export function addMemberScores(
  member: EnsembleMember,
  nodes: Int32Array,
  scores: Float64Array,
  outputCount: number,
  selectedRows?: Rows,
): void {
  for (let output = 0; output < member.tree.outputCount; output++)
    addOutput(member, output, nodes, scores, outputCount, selectedRows);
}

/** The raw scores of an ensemble, before its link function. */
export function computeEnsembleScores(
  model: EnsembleModel,
  featureValues: BoundFeatures['featureValues'],
  rowCount: number,
): Float64Array {
  const outputCount = model.base.length;
  const scores = new Float64Array(rowCount * outputCount);
  for (let offset = 0; offset < scores.length; offset++) scores[offset] = model.base[offset % outputCount];
  const nodes = new Int32Array(rowCount);
  for (const member of model.members)
    addMemberScores(member, findLeafIndices(member.tree, featureValues, rowCount, nodes), scores, outputCount);
  return scores;
}

function blendLeaves(
  model: TreeModel,
  featureValues: BoundFeatures['featureValues'],
  row: number,
  startNode: number,
  estimates: Float64Array,
): void {
  const { tree } = model;
  const { outputCount } = tree;
  // The median of a blend is not a weighted sum.
  if (tree.task === 'survival') {
    const fractions = new Map<number, number>();
    distributeRow(tree, featureValues, row, startNode, (leaf, fraction) => fractions.set(leaf, fraction));
    estimates.set(averageEstimates(model, fractions), row * outputCount);
    return;
  }
  distributeRow(tree, featureValues, row, startNode, (leaf, fraction) => {
    for (let output = 0; output < outputCount; output++)
      estimates[row * outputCount + output] += fraction * tree.estimates[leaf * outputCount + output];
  });
}

function copyEstimates(nodes: Int32Array, { estimates: byNode, outputCount }: Tree, estimates: Float64Array): void {
  for (let row = 0, offset = 0; row < nodes.length; row++) {
    const from = Math.imul(nodes[row], outputCount);
    estimates[offset++] = byNode[from];
    if (outputCount === 1) continue;
    estimates[offset++] = byNode[from + 1];
    for (let output = 2; output < outputCount; output++) estimates[offset++] = byNode[from + output];
  }
}

function scoreWithTree(
  model: TreeModel,
  featureValues: BoundFeatures['featureValues'],
  leaves: Int32Array,
  { estimates, classes }: Scores,
): void {
  const { tree } = model;
  copyEstimates(findLeafIndices(tree, featureValues, leaves.length, leaves), tree, estimates);
  const mayDistribute = mayDistributeRows(tree);
  for (let row = 0; mayDistribute && row < leaves.length; row++) {
    if (tree.feature[leaves[row]] === LEAF) continue;
    estimates.fill(0, row * tree.outputCount, (row + 1) * tree.outputCount);
    blendLeaves(model, featureValues, row, leaves[row], estimates);
    leaves[row] = NO_LEAF;
  }
  if (!classes) return;
  if (mayDistribute || tree.nodeCount > leaves.length) decideClasses(model, estimates, classes);
  else
    gatherCodes(
      decideClasses(model, tree.estimates, new Int32Array(tree.nodeCount)),
      leaves,
      0,
      classes,
      0,
      leaves.length,
    );
}

/** Fills `scores`, whose arrays are sized for exactly the rows in `values`. */
export function scoreRows(model: Model, featureValues: BoundFeatures['featureValues'], scores: Scores): void {
  const outputCount = getOutputCount(model);
  const { estimates, classes, leaves } = scores;
  const rowCount = estimates.length / outputCount;
  if (model.kind === 'tree') {
    scoreWithTree(model, featureValues, leaves ?? new Int32Array(rowCount), scores);
    return;
  }
  estimates.set(
    model.kind === 'ensemble'
      ? computeEnsembleScores(model, featureValues, rowCount)
      : computeBayesScores(model, featureValues, rowCount),
  );
  const link = model.kind === 'ensemble' ? model.link : 'softmax';
  if (link === 'softmax') applySoftmax(estimates, outputCount);
  if (link === 'exp') for (let row = 0; row < rowCount; row++) estimates[row] = Math.exp(estimates[row]);
  if (classes) decideClasses(model, estimates, classes);
}
