import { restoreLabels } from '../../model/feature-labels.ts';
import type { TreeModel } from '../../model/model.ts';
import { collapseToLeaf, createLeaf, flattenTree, type MutableNode, toMutableNodes } from '../../model/mutable-node.ts';
import { MAX_DEPTH } from '../../model/settings.ts';
import type { Tree } from '../../model/tree.ts';
import { getBranchCount, getPath, type Split } from '../../model/tree.ts';
import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { createSample, getSampleSize, type Sample } from '../../split/input/sample.ts';
import { Splitter } from '../../split/splitter.ts';
import type { Table } from '../../table/table.ts';
import { getTargetLength } from '../../table/target-column.ts';
import { hasScoreTask } from '../../task/registry.ts';
import { createBranchStatsComputer } from '../../tree/grow/branch-stats.ts';
import type { GrowerConfig } from '../../tree/grow/grower.ts';
import { assertNodeExists, getNodeSample } from '../../tree/grow/node-sample.ts';
import { recomputeNodeStats } from '../../tree/grow/node-stats.ts';
import { fitTree } from '../base/fit-tree.ts';
import { createGrowerConfig } from '../base/grower-config.ts';
import type { TrainingContext } from '../base/learner.ts';
import { getRootTraits } from '../base/root-traits.ts';
import { snapSplitToData } from '../base/snap-thresholds.ts';
import { createTreeModel } from '../base/tree-model.ts';
import { createTrainingContext } from '../create-context.ts';
import { collapseNodes } from '../pruning-path.ts';
import { restoreTrainingContext } from '../restore-context.ts';
import { growByScores } from '../scores/grow-by-scores.ts';
import { ScoreSearch, selectStructureRows } from '../scores/score-search.ts';
import type { TreeRequest } from '../train.ts';
import {
  assertAscendingRuns,
  assignMissingBranch,
  createExplicitSplit,
  getEditFeature,
  selectManualSplit,
} from './manual-split.ts';
import {
  annotateNode,
  collapseUnlessLocked,
  findUnlockedSubtrees,
  type SplitEdit,
  type TreeEdit,
} from './tree-edit.ts';

/** A single-leaf tree for manual growth. The request's settings rank its candidates and control `grow` edits. */
export function startTree(table: Table, request: TreeRequest, execution: ExecutionOptions = {}): TreeModel {
  const context = createTrainingContext(table, request, execution);
  const root = createLeaf([]);
  if (!hasScoreTask(context.target))
    recomputeNodeStats(root, createGrowerConfig(context), createSample(context.rows, context.weights));
  return { ...createTreeModel(context, flattenTree(root, context.target.task), 0), isEdited: true };
}

function findSplit(
  context: TrainingContext,
  config: GrowerConfig,
  sample: Sample,
  edit: SplitEdit,
  execution: ExecutionOptions,
): Split {
  const splitter = new Splitter(config, getSampleSize(sample), execution.team);
  const { rows, criterion } = splitter;
  rows.load(sample);
  const feature = getEditFeature(context.features, edit);
  const explicitSplit = feature === null ? null : createExplicitSplit(context.features, feature, edit);
  if (explicitSplit && config.constraints?.directions[explicitSplit.feature])
    assertAscendingRuns(context.features, explicitSplit);
  if (explicitSplit)
    return assignMissingBranch(
      explicitSplit,
      createBranchStatsComputer(config.binnedFeatures, rows)(explicitSplit),
      context.target,
      config.params,
      edit.missingBranch,
    );
  const candidates = rows.isPure
    ? null
    : splitter.findCandidates(feature === null ? splitter.allFeatures : [feature], null, null);
  const traits = feature === null ? getRootTraits(context, config, execution.team) : config.traits;
  const search = candidates && { params: config.params, traits, criterion, candidates, unit: rows.scale.unit };
  return snapSplitToData(selectManualSplit(context, feature, search), config, context.rows);
}

/** The limits on depth and leaves are relative to the node; otherwise a leaf at the limit could never be grown. */
function growSubtree(
  mutableNode: MutableNode,
  depth: number,
  context: TrainingContext,
  config: GrowerConfig,
  { rows, weights, start, end }: Sample,
  execution: ExecutionOptions,
): number {
  if (start === end) return 0;
  const weightByRow = weights && allocateSharedFloat64(getTargetLength(context.targetColumn));
  for (let index = start; weights && weightByRow && index < end; index++) weightByRow[rows[index]] = weights[index];
  const nodeContext = { ...context, rows: rows.subarray(start, end), weights: weightByRow };
  const { structure, shrinkage } = fitTree(
    nodeContext,
    { ...config, maxDepth: Math.min(config.maxDepth, MAX_DEPTH - depth) },
    execution,
  );
  const [grown] = toMutableNodes(structure);
  const name = mutableNode.note?.name;
  Object.assign(mutableNode, grown, name === undefined ? {} : { note: { ...grown.note, name } });
  return shrinkage;
}

/** Applies an edit to the tree of a score task. Only its structure rows choose a threshold or a missing branch. */
function editByScores(
  context: TrainingContext,
  tree: Tree,
  { subtrees }: PendingEdit,
  edit: TreeEdit,
  execution: ExecutionOptions,
): void {
  const rows = selectStructureRows(context);
  const search = new ScoreSearch(context, rows, execution.team);
  for (const { node, depth, mutableNode } of subtrees) {
    const sample = getNodeSample(tree, node, search.config, createSample(rows, context.weights));
    if (edit.kind !== 'split') {
      collapseToLeaf(mutableNode);
      growByScores(search, mutableNode, sample, depth);
      continue;
    }
    const feature = getEditFeature(context.features, edit) ?? search.findBestSplit(sample)?.split.feature;
    search.loadBestScores(sample, feature === undefined ? undefined : [feature]);
    const column = feature === undefined ? undefined : context.features[feature].name;
    mutableNode.split = findSplit(search.scoreContext, search.config, sample, { ...edit, column }, execution);
    mutableNode.children = Array.from({ length: getBranchCount(mutableNode.split) }, () => createLeaf([]));
  }
}

/** An edit that needs the training rows: the mutable tree, and the subtrees to split or regrow in it. */
export interface PendingEdit {
  readonly root: MutableNode;
  /** The fields to set on the finished model. */
  readonly marks: Pick<TreeModel, 'isEdited' | 'threshold'>;
  readonly subtrees: readonly { readonly node: number; readonly depth: number; readonly mutableNode: MutableNode }[];
}

/** Validates an edit and collapses what it replaces. Returns the finished model if the edit needs no rows. */
export function beginEdit(model: TreeModel, edit: TreeEdit): TreeModel | PendingEdit {
  if (edit.kind === 'lock' || edit.kind === 'name') return annotateNode(model, edit);
  assertNodeExists(model.tree, edit.node);
  const mutableNodes = toMutableNodes(model);
  const edited = mutableNodes[edit.node];
  if (edit.kind !== 'grow') collapseUnlessLocked(edited);
  if (edit.kind === 'prune') return { ...collapseNodes(model, (node) => node === edit.node), isEdited: true };
  if (edit.kind === 'split' && edit.column !== undefined) edited.note = { ...edited.note, isManual: true };
  const subtrees = (edit.kind === 'grow' ? findUnlockedSubtrees(edited) : [edited]).map((mutableNode) => {
    const node = mutableNodes.indexOf(mutableNode);
    return { node, depth: getPath(model.tree, node).length - 1, mutableNode };
  });
  if (edit.kind === 'split' && subtrees[0].depth >= MAX_DEPTH)
    throw new LeafwiseError(
      'LIMIT_EXCEEDED',
      `Node ${edit.node} is at the maximum depth of ${MAX_DEPTH} and cannot be split.`,
    );
  const regrowsWholeTree = edit.kind === 'grow' && subtrees[0]?.node === 0;
  return {
    root: mutableNodes[0],
    subtrees,
    marks: { ...(!regrowsWholeTree && { isEdited: true }), ...(model.threshold && { threshold: model.threshold }) },
  };
}

/**
 * Returns the tree after one edit, with renumbered nodes; `savedModel` is not modified. `table` must be the training table.
 * An invalid edit throws `BAD_EDIT`.
 */
export function editTree(
  savedModel: TreeModel,
  table: Table,
  edit: TreeEdit,
  execution: ExecutionOptions = {},
): TreeModel {
  const model = restoreLabels(savedModel, table);
  const pending = beginEdit(model, edit);
  if ('tree' in pending) return pending;
  const context = restoreTrainingContext(model, table, execution.team);
  const finishEdit = (shrinkage: number): TreeModel => ({
    ...createTreeModel(context, flattenTree(pending.root, model.target.task), shrinkage),
    ...pending.marks,
  });
  if (hasScoreTask(context.target)) {
    editByScores(context, model.tree, pending, edit, execution);
    return finishEdit(0);
  }
  const config = createGrowerConfig(context);
  let { shrinkage } = model;
  for (const { node, depth, mutableNode } of pending.subtrees) {
    const sample = getNodeSample(model.tree, node, config, createSample(context.rows, context.weights));
    if (edit.kind === 'split') {
      mutableNode.split = findSplit(context, config, sample, edit, execution);
      mutableNode.children = Array.from({ length: getBranchCount(mutableNode.split) }, () => createLeaf([]));
      recomputeNodeStats(mutableNode, config, sample);
      continue;
    }
    const selectedShrinkage = growSubtree(mutableNode, depth, context, config, sample, execution);
    // The tree has one shrinkage, and a subtree's size was validated with its own; less would overfit it.
    shrinkage = node === 0 ? selectedShrinkage : Math.max(shrinkage, selectedShrinkage);
  }
  return finishEdit(shrinkage);
}
