import type { TreeModel } from '../../model/model.ts';
import { createLeaf, flattenTree } from '../../model/mutable-node.ts';
import type { LearnerSettings } from '../../model/settings.ts';
import { createOptionError } from '../../runtime/errors.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { createSample } from '../../split/input/sample.ts';
import type { Target } from '../../table/target-column.ts';
import { SCORE_TASKS } from '../../task/registry.ts';
import { collapseWhere, computeEffectiveAlphas, computeNodeRisks, isPrunedAt } from '../../tree/prune/weakest-link.ts';
import type { Learner, TrainingContext } from '../base/learner.ts';
import { createTreeModel } from '../base/tree-model.ts';
import { growByScores } from './grow-by-scores.ts';
import { ScoreSearch, selectStructureRows } from './score-search.ts';

/** The options of `auto` that have no meaning for a score task. */
export const UNSUPPORTED_SCORE_OPTIONS = ['criterion', 'minGain', 'laplace', 'monotonic', 'balance', 'costs'] as const;

/** Throws if a setting would be ignored. `alpha` is the only pruning, since a test stops the growth. */
export function assertScoreSettings(settings: LearnerSettings, { task }: Target): void {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  const hasOtherPruning = settings.prune !== undefined && settings.alpha === undefined;
  const option =
    UNSUPPORTED_SCORE_OPTIONS.find((key) => isSet(settings[key])) ?? (hasOtherPruning ? 'prune' : undefined);
  if (option) throw createOptionError(option, `does not apply to a ${task} target.`);
}

function fitScoreTree(context: TrainingContext, { team }: ExecutionOptions): TreeModel {
  const { target, weights, settings } = context;
  const rows = selectStructureRows(context);
  const root = createLeaf([]);
  growByScores(new ScoreSearch(context, rows, team), root, createSample(rows, weights));
  const grown = createTreeModel(context, flattenTree(root, target.task), 0);
  if (grown.tree.nodeCount === 1) {
    const subject = target.task === 'treatment' ? 'the effect' : 'survival';
    return {
      ...grown,
      notices: [...grown.notices, `No column changes ${subject} beyond chance, so the tree is one leaf.`],
    };
  }
  const { alpha } = settings;
  if (alpha === undefined) return grown;
  const nodeAlphas = computeEffectiveAlphas(grown.tree, computeNodeRisks(grown.tree, 'variance'));
  return createTreeModel(
    context,
    collapseWhere(grown, (node) => isPrunedAt(nodeAlphas[node], alpha)),
    0,
  );
}

/** What `auto` is for a score task. */
export const SCORE_LEARNER: Learner = {
  tasks: SCORE_TASKS,
  options: ['maxDepth', 'minLeaf', 'maxLeaves', 'alpha'],
  splitter: { allowsZeroGain: false },
  excludesRestatements: true,
  ordersBands: true,
  fit: fitScoreTree,
};
