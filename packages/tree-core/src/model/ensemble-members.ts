import { LeafwiseError } from '../runtime/errors.ts';
import { getClasses, getClassIndex } from '../task/registry.ts';
import { MEAN } from '../task/regression/layout.ts';
import type { EnsembleMember, EnsembleModel, Model, TreeModel } from './model.ts';
import type { LearnerSettings } from './settings.ts';
import { countLeaves, type Tree } from './tree.ts';

/** The leaf count of a tree, or the total over an ensemble; null for naive Bayes. */
export function countModelLeaves(model: Model): number | null {
  if (model.kind === 'naive-bayes') return null;
  return model.kind === 'tree'
    ? countLeaves(model.tree)
    : model.members.reduce((sum, { tree }) => sum + countLeaves(tree), 0);
}

/**
 * One tree of an ensemble as a standalone model, for display. Its counts are its training weights. A boosted tree
 * predicts an increment of one score, so that increment is its target.
 */
export function extractMemberModel(model: EnsembleModel, index: number, requestedClass?: string): TreeModel {
  const member = model.members[index];
  if (!member)
    throw new LeafwiseError(
      'NOT_FOUND',
      `The ensemble has no tree ${index}; its trees are 0 to ${model.members.length - 1}.`,
    );
  const { features, target, settings, within, origin, input } = model;
  const common = {
    kind: 'tree',
    isMember: true,
    origin,
    input,
    features,
    settings,
    within,
    costs: null,
    notices: [],
    notes: [],
    shrinkage: 0,
  } as const;
  if (origin) return { ...common, ...selectImportedOutput(model, member, requestedClass) };
  if (!isGradientBoosted(settings)) return { ...common, target, tree: member.tree };
  const stats = member.tree.stats.map((value, offset) =>
    offset % member.tree.statCount === MEAN ? member.tree.estimates[(offset - MEAN) / member.tree.statCount] : value,
  );
  const tree: Tree = { ...member.tree, stats, counts: stats };
  const label = getClasses(target).at(member.firstOutput);
  const name = `step in ${label === undefined ? target.name : `the score of ${label}`}`;
  return {
    ...common,
    settings: { ...settings, task: 'regression', criterion: undefined },
    target: { task: 'regression', name },
    tree,
  };
}

/** One output of an imported tree: the only one, that of `requestedClass`, or the last. It has no statistics. */
function selectImportedOutput(
  { target, link, members }: EnsembleModel,
  { tree, firstOutput }: EnsembleMember,
  requestedClass?: string,
): Pick<TreeModel, 'target' | 'tree'> {
  const { outputCount } = tree;
  const output =
    outputCount > 1 && requestedClass !== undefined ? getClassIndex(target, requestedClass) : outputCount - 1;
  const label = getClasses(target).at(firstOutput + output);
  const scoreName =
    label === undefined ? `${link === 'exp' ? 'the log of ' : ''}${target.name}` : `the score of ${label}`;
  const stepName = members.length > 1 || link !== 'identity' ? `step in ${scoreName}` : scoreName;
  const estimates = tree.cover.map((_, node) => tree.estimates[node * outputCount + output]);
  return {
    target: {
      task: 'regression',
      name: label !== undefined && link === 'identity' ? `probability of ${label}` : stepName,
    },
    tree: { ...tree, outputCount: 1, estimates },
  };
}

/** Whether the members of a model with these settings are regression trees fitted to gradients. */
export function isGradientBoosted({ algorithm }: LearnerSettings): boolean {
  return algorithm === 'boost';
}
