import type { BranchReport, ChiSquare, GainPoint, Impurities, Ranking, SplitReport } from '@leafwise/tree-core';
import { Float, Int } from 'type-graphql';
import type { NodeSplit } from '../../operations/tree-nodes.ts';
import type { NodeCandidate, NodeSteps } from '../../operations/trees.ts';
import { ColumnTypeEnum } from '../datasets/types.ts';
import { defineEnumType, defineInterfaceType, defineObjectType, nullable } from '../define-type.ts';
import { WeightTypeEnum } from '../task-types.ts';

export const EntropyUnitEnum = defineEnumType('EntropyUnit', 'The unit of entropy.', ['bits', 'nats']);

const ImpuritiesInterface = defineInterfaceType<Impurities>(
  'Impurities',
  'Impurity measures of a set of rows. Those that do not apply to the task are null.',
  {
    weight: [Float, 'The row count, or the total weight of weighted rows.'],
    counts: [[Float], 'One count per class; empty for regression.'],
    entropy: [nullable(Float), 'The entropy of the class distribution.'],
    gini: [nullable(Float), 'The Gini impurity.'],
    mean: [nullable(Float), 'The target mean, for regression.'],
    variance: [nullable(Float), 'The target variance, for regression.'],
  },
);

const BranchType = defineObjectType<BranchReport>(
  'Branch',
  'One branch of a split.',
  { label: [String, 'A short description of the branch.'] },
  [ImpuritiesInterface],
);

const ChiSquareType = defineObjectType<ChiSquare>('ChiSquare', 'A test of independence of target and branch.', {
  statistic: [Float, 'The test statistic.'],
  degrees: [Int, 'The degrees of freedom.'],
  pValue: [Float, 'Not adjusted for multiple comparisons.'],
  adjustedPValue: [Float, 'Adjusted for the number of candidate thresholds or subsets.'],
});

const MeasuredSplitInterface = defineInterfaceType<SplitReport>(
  'MeasuredSplit',
  'A split on one column, with the statistics that determine its score.',
  {
    name: [String, 'The column name.'],
    type: [ColumnTypeEnum, 'The column type.'],
    gain: [Float, 'Information gain for classification; variance reduction for regression.'],
    remainder: [Float, 'The weighted mean entropy or variance of the branches.'],
    splitInfo: [Float, 'The entropy of the branch sizes.'],
    gainRatio: [Float, '`gain` divided by `splitInfo`.'],
    giniGain: [nullable(Float), 'The decrease in Gini impurity.'],
    varianceReduction: [nullable(Float), 'The decrease in variance.'],
    chiSquare: [ChiSquareType, 'The significance of the split.'],
    threshold: [nullable(Float), 'The threshold of a numeric split; milliseconds for a date.'],
    missing: [Float, 'The weight of the rows with a missing value that follow no single branch.'],
    branches: [[BranchType], 'The 64 branches of largest weight, in branch order.'],
    branchCount: [Int, 'The total number of branches.'],
    branchImpurity: [Float, 'The weighted mean impurity of the branches, by the measure of `formulas`.'],
    formulas: [[String], 'The calculation, one line per step.'],
  },
);

const RankedColumnType = defineObjectType<SplitReport>('RankedColumn', 'A column in a ranking.', {}, [
  MeasuredSplitInterface,
]);

export const SplitType = defineObjectType<NodeSplit>(
  'Split',
  'The split of a node. Branch indices are zero-based, in the order of its children.',
  {
    kind: [
      defineEnumType('SplitKind', 'By numeric thresholds, by groups of labels, or by present against missing.', [
        'cuts',
        'groups',
        'presence',
      ]),
      'The kind of split.',
    ],
    column: [String, 'The column name.'],
    cuts: [nullable([Float]), 'Branch `i` takes `cuts[i - 1] < value <= cuts[i]`; milliseconds for a date.'],
    groups: [nullable([[String]]), 'The labels of each branch.'],
    otherBranch: [nullable(Int), 'The branch of unlisted labels; null if such rows are distributed over all branches.'],
    missingBranch: [
      nullable(Int),
      'The branch of missing values; null if such rows are distributed over all branches.',
    ],
  },
);

const CandidateType = defineObjectType<NodeCandidate>(
  'Candidate',
  'The best split of a node on one column.',
  {
    score: [Float, "The decrease in the tree's impurity measure."],
    split: [nullable(SplitType), 'The thresholds or the groups of labels.'],
    penalty: [
      nullable(Float),
      'What the rule subtracts from `score`; null if it has no penalty, or for a manual split.',
    ],
    selectionScore: [nullable(Float), 'The value that the rule maximizes; null if the search did not find this split.'],
    isEligible: [Boolean, 'Whether its gain is high enough for the rule to consider it.'],
    isPreferred: [Boolean, 'Whether the rule selects it.'],
    chosen: [Boolean, "Whether this is the node's split."],
    tied: [Boolean, "Whether its score equals that of the node's split."],
  },
  [MeasuredSplitInterface],
);

export const RankingType = defineObjectType<Ranking>(
  'Ranking',
  'The columns ranked by gain on the target.',
  {
    target: [String, 'The target column.'],
    classes: [[String], 'The order of every `counts`; empty for regression.'],
    unit: [EntropyUnitEnum, 'The unit of entropy.'],
    rowCount: [Float, 'The number of rows used.'],
    weightType: [
      nullable(WeightTypeEnum),
      'Set if every `counts` and `weight` sums weights. Sampling weights are scaled to the effective sample size.',
    ],
    formula: [String, 'The calculation of the entropy or variance of all rows.'],
    attributes: [[RankedColumnType], 'In descending order of gain.'],
    notices: [[String], 'Excluded rows and columns, and other warnings.'],
  },
  [ImpuritiesInterface],
);

export const WorkedStepsType = defineObjectType<NodeSteps>(
  'WorkedSteps',
  'The best split of a node on each column, with its calculation.',
  {
    node: [Int, 'The node id.'],
    classes: [[String], 'The order of every `counts`; empty for regression.'],
    measure: [String, "The tree's impurity measure."],
    unit: [EntropyUnitEnum, 'The unit of entropy.'],
    formula: [String, "The calculation of the node's impurity."],
    rule: [String, "The learner's rule for selecting a candidate."],
    gainName: [String, 'The name of `score` in the formulas.'],
    scoreName: [String, 'The name of `selectionScore` in the formulas.'],
    isManual: [Boolean, "Whether the user chose the node's split."],
    decision: [String, 'What the rule selects, and how the tree differs from that.'],
    candidates: [[CandidateType], "The best split on each column, and the node's split, in descending order of score."],
  },
  [ImpuritiesInterface],
);

export const GainPointType = defineObjectType<GainPoint>('GainPoint', 'A candidate threshold of a numeric column.', {
  threshold: [Float, 'The threshold.'],
  gain: [Float, 'The gain among the rows with a value.'],
  shareBelow: [Float, 'The fraction of those rows at or below the threshold.'],
});
