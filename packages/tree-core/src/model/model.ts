import type { Condition } from '../condition/condition.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import type { Expression } from '../table/expression.ts';
import type { FileLayout, InputFormat } from '../table/input-format.ts';
import type { Target } from '../table/target-column.ts';
import type { ModelOrigin } from './origin.ts';
import { LIBRARY_NAMES } from './origin.ts';
import type { LearnerSettings } from './settings.ts';
import type { Tree } from './tree.ts';

/** An input column of a model. Splits refer to it by index, and to its categories by index into `labels`. */
export interface Feature {
  readonly name: string;
  readonly type: 'number' | 'date' | 'category';
  readonly labels: readonly string[];
  /** `labels` ascend, and the learner splits them only into runs. */
  readonly isOrdered?: boolean;
  /** The number of labels in the training table, if `labels` omits those that no split lists. */
  readonly labelCount?: number;
  /** How a cell is read. Absent in a model of format 1. */
  readonly input?: InputFormat;
  /** Set if the feature is computed from the `sources` of the model's input. */
  readonly expression?: Expression;
  /** The minimum and maximum of a number or a date in the training table. */
  readonly range?: readonly [min: number, max: number];
  /** No training value was missing. Like the next field, this affects only the wording of conditions. */
  readonly isComplete?: boolean;
  /** The training values were a few consecutive integers. */
  readonly hasSmallIntegers?: boolean;
}

/** How the training file was read, apart from the formats of the features. It is the default for scoring. */
export interface InputSchema {
  readonly layout: FileLayout;
  /** The target, the weight and the columns of `within` that are not features. */
  readonly columns: readonly Feature[];
  /** The raw columns that an expression reads, whether or not they are features too. Absent if there are none. */
  readonly sources?: readonly Feature[];
}

/** The class `label` is predicted where its probability is at least `probability`. */
export interface DecisionThreshold {
  readonly label: string;
  readonly probability: number;
}

interface ModelBase {
  readonly features: readonly Feature[];
  /** Absent in a model of format 1. */
  readonly input?: InputSchema;
  readonly target: Target;
  readonly settings: LearnerSettings;
  /** The segment that the model was trained on; `TRUE_CONDITION` for a whole table. */
  readonly within: Condition;
  /** `costs[actual * classCount + predicted]`. If set, the class of minimum expected cost is predicted. */
  readonly costs: readonly number[] | null;
  /** It overrides `costs` in decisions. */
  readonly threshold?: DecisionThreshold;
  /** Set if another library trained the model. */
  readonly origin?: ModelOrigin;
  /** Decisions of the learner to report to the user. */
  readonly notices: readonly string[];
}

/** Metadata of a node. */
export interface NodeNote {
  readonly node: number;
  readonly name?: string;
  /** A locked split is kept when an ancestor is regrown. */
  readonly locked?: boolean;
  /** The user chose the column of the split. */
  readonly isManual?: boolean;
  /** Features whose best split at this node had the same score as the selected one. */
  readonly tiedWith?: readonly number[];
}

export interface TreeModel extends ModelBase {
  readonly kind: 'tree';
  readonly tree: Tree;
  readonly notes: readonly NodeNote[];
  /** The strength of hierarchical shrinkage, in rows; 0 for none. */
  readonly shrinkage: number;
  /** Set if edits have changed the structure, so that training with `settings` gives another tree. */
  readonly isEdited?: boolean;
  /** Set by `extractMemberModel`. */
  readonly isMember?: boolean;
}

/** Adds `weight * estimates[j]` of the leaf reached to score `firstOutput + j`. It never distributes rows. */
export interface EnsembleMember {
  readonly tree: Tree;
  readonly weight: number;
  readonly firstOutput: number;
}

/** One score per output: `base` plus every member in order, passed through `link`. */
export interface EnsembleModel extends ModelBase {
  readonly kind: 'ensemble';
  readonly base: readonly number[];
  readonly members: readonly EnsembleMember[];
  readonly link: 'identity' | 'softmax' | 'exp';
  /** The out-of-bag error rate or RMSE; null unless rows were bagged. */
  readonly outOfBagError: number | null;
  /** The gain of each feature on out-of-bag or held-out rows; absent if training had none. */
  readonly heldOutGains?: readonly number[];
  /** For bagged classifiers: the slope of the outcome on the out-of-bag probabilities. Below 1, they are too extreme. */
  readonly calibrationSlope?: number;
}

/**
 * For a categorical feature, `counts[label * classCount + class]`; for a numeric one, a normal distribution per class.
 */
export type Likelihood =
  | { readonly kind: 'counts'; readonly counts: readonly number[] }
  | { readonly kind: 'normal'; readonly means: readonly number[]; readonly deviations: readonly number[] };

export interface BayesModel extends ModelBase {
  readonly kind: 'naive-bayes';
  readonly classWeights: readonly number[];
  /** One per feature. */
  readonly likelihoods: readonly Likelihood[];
}

export type Model = TreeModel | EnsembleModel | BayesModel;

/** Throws `UNSUPPORTED` unless the model is a single tree. */
export function requireTree(model: Model): TreeModel {
  if (model.kind === 'tree') return model;
  throw new LeafwiseError(
    'UNSUPPORTED',
    `This operation requires a single tree, but the model is ${model.origin ? `an ensemble from ${LIBRARY_NAMES[model.origin.library]}` : model.settings.algorithm}.`,
  );
}

export function usesExp(model: Model): boolean {
  return model.kind === 'ensemble' && model.link === 'exp';
}
