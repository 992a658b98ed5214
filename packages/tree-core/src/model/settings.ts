import type { OptionSpecs, OptionValues, ResolvedOptions } from '../runtime/options.ts';
import { ORDINAL_OPTIONS } from '../table/ordinal.ts';
import { TARGET_OPTIONS } from '../task/definition/target-options.ts';
export const ALGORITHMS = [
  'auto',
  'id3',
  'c45',
  'cart',
  'chaid',
  'bagging',
  'forest',
  'adaboost',
  'boost',
  'naive-bayes',
] as const;
export type Algorithm = (typeof ALGORITHMS)[number];

/** A tree that reaches this depth has a notice. */
export const MAX_DEPTH = 500;
const UNBOUNDED = Number.MAX_SAFE_INTEGER;

/** The settings that a model stores. `LEARNER_OPTIONS` adds which learners read each. */
export const SETTING_SPECS = {
  algorithm: { type: 'choice', choices: ALGORITHMS, default: 'auto', help: 'The learner.' },
  ...TARGET_OPTIONS,
  ignore: { type: 'list', placeholder: 'A,B', help: 'Columns to exclude.' },
  include: {
    type: 'list',
    placeholder: 'A,B',
    help: 'Columns to use although they look like identifiers or restate the target.',
  },
  ...ORDINAL_OPTIONS,
  criterion: {
    type: 'choice',
    choices: ['entropy', 'gain-ratio', 'gini', 'variance'],
    help: 'The split criterion. The default depends on the learner.',
  },
  maxDepth: {
    type: 'integer',
    min: 0,
    max: MAX_DEPTH,
    help: 'The maximum number of splits between the root and a leaf.',
  },
  minLeaf: {
    type: 'integer',
    min: 1,
    max: UNBOUNDED,
    help: 'The minimum number of rows in a leaf.',
  },
  maxLeaves: {
    type: 'integer',
    min: 1,
    max: UNBOUNDED,
    help: 'The maximum number of leaves; the tree is then grown best first.',
  },
  minGain: {
    type: 'number',
    min: 0,
    max: UNBOUNDED,
    help: 'The minimum impurity decrease of a split at its node.',
  },
  prune: {
    type: 'choice',
    choices: ['none', 'validated', 'error-based', 'cost-complexity', 'one-se', 'reduced-error'],
    help: 'The pruning method. Default: validated for auto, error-based for c45, none for the others.',
  },
  alpha: {
    type: 'number',
    min: 0,
    max: UNBOUNDED,
    needs: { prune: ['validated', 'cost-complexity', 'one-se'] },
    help: 'A fixed complexity parameter for cost-complexity pruning, instead of validation.',
  },
  confidence: {
    type: 'number',
    min: 0.001,
    max: 0.5,
    default: 0.25,
    needs: { prune: ['error-based'] },
    help: 'The confidence factor of error-based pruning; lower prunes more.',
  },
  significance: {
    type: 'number',
    min: 0,
    max: 1,
    help: 'The p-value above which CHAID merges two labels, and makes no split. Default: 0.05.',
  },
  monotonic: {
    type: 'list',
    placeholder: 'COL=increasing,COL=decreasing',
    help: 'Numeric or ordinal columns with which the prediction may only rise, or only fall.',
  },

  laplace: {
    type: 'boolean',
    default: false,
    help: 'Add one to each class count in leaf probabilities.',
  },
  bins: {
    type: 'list',
    placeholder: 'COL:width:4,COL:count:4,COL:edges:30:50',
    help: 'Numeric columns to split multiway: into bins of equal width or count, or at the listed edges.',
  },
  balance: {
    type: 'boolean',
    default: false,
    help: 'Weight the classes equally in splits and predicted classes. Probabilities stay on the scale of the table.',
  },
  costs: {
    type: 'list',
    placeholder: 'ACTUAL:PREDICTED=COST',
    help: 'Misclassification costs, such as yes:no=5. Unlisted errors cost 1.',
  },
  holdBack: {
    type: 'number',
    min: 0,
    max: 0.9,
    help: 'The fraction of rows to hold out from training, for validation metrics during manual growth.',
  },
  groupColumn: {
    type: 'text',
    placeholder: 'COL',
    help: 'A column, such as a customer id, whose rows stay on one side of every validation. It is not split on.',
  },
  timeColumn: {
    type: 'text',
    placeholder: 'COL',
    help: 'A column of dates or numbers; every validation tests on later rows than it trains on. It is not split on.',
  },
  trees: {
    type: 'integer',
    min: 1,
    max: 5000,
    help: 'The number of bagged trees, or the maximum number of boosting rounds.',
  },
  columnsPerSplit: {
    type: 'integer',
    min: 1,
    max: UNBOUNDED,
    help: 'The number of columns sampled for each split.',
  },
  learningRate: {
    type: 'number',
    min: 0.0001,
    max: 1,
    help: 'The shrinkage factor of each boosting round.',
  },
  earlyStopping: {
    type: 'boolean',
    default: true,
    help: 'Choose the number of boosting rounds on held-out rows.',
  },
  smoothing: {
    type: 'number',
    min: 0,
    max: 1000,
    default: 1,
    help: 'The additive smoothing of naive Bayes counts.',
  },
  seed: { type: 'integer', min: 0, max: 2 ** 31 - 1, default: 1, help: 'The random seed.' },
} as const satisfies OptionSpecs;

export type LearnerOptions = OptionValues<typeof SETTING_SPECS>;
export type LearnerSettings = ResolvedOptions<typeof SETTING_SPECS>;
