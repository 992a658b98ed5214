import type { Condition } from '../../condition/condition.ts';
import type { Feature, InputSchema, Model } from '../../model/model.ts';
import type { LearnerOptions, LearnerSettings } from '../../model/settings.ts';
import type { TreeStructure } from '../../model/tree-builder.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import type { SplitterParams } from '../../split/criterion/splitter-params.ts';
import type { BinnedFeature } from '../../split/input/binned-feature.ts';
import type { SplitTarget } from '../../split/input/split-target.ts';
import type { RowDependence } from '../../table/dependent-folds.ts';
import type { Rows } from '../../table/table.ts';
import type { Target, TargetColumn, Task } from '../../table/target-column.ts';
import type { WeightedRows } from './weights.ts';

export type PruningMethod = NonNullable<LearnerOptions['prune']>;

/** Everything that is specific to one algorithm. */
export interface Learner {
  readonly tasks: readonly Task[];
  /** The options that it reads, besides `COMMON_OPTIONS`. */
  readonly options: readonly (keyof LearnerOptions)[];
  /** Its differences from CART. */
  readonly splitter?: Partial<SplitterParams>;
  /** Overrides `splitter.minLeaf`. */
  readonly minLeafByTask?: Readonly<Partial<Record<Task, number>>>;
  /** Likewise, as a fraction of the training rows. */
  readonly minLeafFraction?: number;
  /** If set, every numeric column that `bins` does not name is cut into at most this many bins of similar size. */
  readonly binCount?: number;
  /** `none` by default. */
  readonly pruning?: PruningMethod;
  /** Whether it splits on identifier columns, as the textbook algorithms do. */
  readonly keepsIdentifiers?: boolean;
  /** Whether it takes a column of bands as ordered without `ordinal`. The textbook algorithms do not. */
  readonly ordersBands?: boolean;
  /** Whether it excludes columns that restate the target. Other learners only name them. */
  readonly excludesRestatements?: boolean;
  /** Whether `costs` weights the classes during growth. Otherwise costs affect only the predicted class. */
  readonly growsWithCosts?: boolean;
  /** Whether `balance`, too, affects only the predicted class. */
  readonly ignoresClassWeights?: boolean;
  /** Applied to each grown tree before pruning. */
  readonly simplifyTree?: (structure: TreeStructure) => TreeStructure;
  fit(context: TrainingContext, execution: ExecutionOptions): Model;
}

export const COMMON_OPTIONS = [
  'algorithm',
  'task',
  'ignore',
  'include',
  'ordinal',
  'class',
  'treatment',
  'control',
  'goal',
  'treatmentCost',
  'adjust',
  'event',
  'horizon',
  'bins',
  'weight',
  'weightType',
  'balance',
  'costs',
  'holdBack',
  'groupColumn',
  'timeColumn',
  'seed',
] as const;
export const GROWTH_OPTIONS = ['maxDepth', 'minLeaf', 'maxLeaves', 'minGain'] as const;

/** A request that is validated against its table: the input of a learner. */
export interface TrainingContext extends WeightedRows {
  readonly learner: Learner;
  readonly settings: LearnerSettings;
  readonly target: Target;
  readonly targetColumn: TargetColumn;
  readonly splitTarget: SplitTarget;
  readonly features: readonly Feature[];
  readonly input?: InputSchema;
  readonly binnedFeatures: readonly BinnedFeature[];

  /** The groups and times that the options name; see `getRowDependence`. */
  readonly dependence: RowDependence;
  /** The training rows of the root, where `rows` may be those of a node. */
  readonly allRows: Rows;
  /** The rows that the `holdBack` option excludes from training. */
  readonly heldBack: Rows;
  /** The features that alone nearly determine the target. */
  readonly suspectFeatures: readonly number[];
  /** The decision costs, including those that `balance` implies. */
  readonly costs: readonly number[] | null;
  readonly within: Condition;
  readonly notices: readonly string[];
}

/** The fields that every kind of model takes from its training context. */
export function getModelBase(
  context: TrainingContext,
): Pick<Model, 'features' | 'input' | 'target' | 'settings' | 'within' | 'costs' | 'notices'> {
  const { features, input, target, settings, within, costs, notices } = context;
  return { features, input, target, settings, within, costs, notices };
}

/** The method that `prune` selects, else the one that `alpha` implies, else the learner's default. */
export function getPruningMethod(learner: Learner, { prune, alpha }: LearnerOptions): PruningMethod {
  return prune ?? (alpha === undefined ? (learner.pruning ?? 'none') : 'cost-complexity');
}
