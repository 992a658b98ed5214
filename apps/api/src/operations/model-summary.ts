import type { ModelAlgorithm, ModelOrigin } from '@leafwise/tree-core';
import { describeCondition, type LearnerSettings, type Model, printQuery, type Target } from '@leafwise/tree-core';
import type { DecisionThreshold } from '@leafwise/tree-core/internal';
import { computeTreeDepth, countModelLeaves, getConjuncts, getModelAlgorithm } from '@leafwise/tree-core/internal';

/** The fields that a list of models shows. They are stored in the database, so that listing opens no model file. */
export interface ModelSummary {
  readonly kind: 'tree' | 'ensemble' | 'bayes';
  readonly algorithm: ModelAlgorithm;
  readonly origin?: Omit<ModelOrigin, 'gains'>;
  readonly target: Target;
  readonly settings: LearnerSettings;
  readonly within: { readonly query: string; readonly description: string } | null;
  readonly notices: readonly string[];
  readonly leafCount: number | null;
  readonly depth: number | null;
  readonly nodeCount: number | null;
  readonly memberCount: number | null;
  readonly outOfBagError: number | null;
  readonly isEdited: boolean;
  readonly threshold?: DecisionThreshold;
  /** The derived columns came with the model, and not from its dataset. */
  readonly hasOwnDefinitions?: boolean;
}

export function summarizeModel(model: Model): ModelSummary {
  const { target, settings, notices, origin } = model;
  return {
    kind: model.kind === 'naive-bayes' ? 'bayes' : model.kind,
    algorithm: getModelAlgorithm(model),
    origin: origin && { library: origin.library, objective: origin.objective, cover: origin.cover },
    target,
    settings,
    within:
      getConjuncts(model.within).length === 0
        ? null
        : { query: printQuery(model.within), description: describeCondition(model.within) },
    notices,
    leafCount: countModelLeaves(model),
    depth: model.kind === 'tree' ? computeTreeDepth(model.tree) : null,
    nodeCount: model.kind === 'tree' ? model.tree.nodeCount : null,
    memberCount: model.kind === 'ensemble' ? model.members.length : null,
    outOfBagError: model.kind === 'ensemble' ? model.outOfBagError : null,
    threshold: model.threshold,
    isEdited: model.kind === 'tree' && model.isEdited === true,
  };
}
