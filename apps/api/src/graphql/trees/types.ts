import type { HonestLeaf, LeafTable, NodeSegment, PruningStep, RankedLeaf } from '@leafwise/tree-core';
import type { RuleSet, SimplifiedRule, TreeSketch } from '@leafwise/tree-core/internal';
import { Float, Int } from 'type-graphql';
import type { RegionMap } from '../../operations/region-map.ts';
import type { NodeSolution, TreeSolution } from '../../operations/solutions.ts';
import type { TreeNode } from '../../operations/tree-nodes.ts';
import type { Member } from '../../operations/trees.ts';
import { defineObjectType, type Fields, nullable } from '../define-type.ts';
import { SplitType, WorkedStepsType } from '../profiles/rank-types.ts';
import { CellScalar, ConditionScalar } from '../scalars.ts';
import { CARD_INTERFACES, ESTIMATE_FIELDS, TotalsType } from '../segments/types.ts';
import { TargetType } from '../task-types.ts';

const NODE_FIELDS: Fields<NodeSegment> = {
  id: [Int, 'The node id. The root is 0, and an edit renumbers the nodes.'],
  name: [nullable(String), 'The user-assigned name.'],
  depth: [Int, 'The number of ancestors.'],
  weight: [
    Float,
    'With row weights, costs or balance, the total row weight of the rows with a target value. Otherwise the training weight, which includes fractional rows and excludes held-out rows.',
  ],
  ...ESTIMATE_FIELDS,
};

export const TreeNodeType = defineObjectType<TreeNode>(
  'TreeNode',
  'A tree node. Its `Card` fields count the rows of the table that satisfy its condition, and its intervals account for the search that selected it.',
  {
    ...NODE_FIELDS,
    parent: [nullable(Int), 'Null for the root.'],
    children: [[Int], 'From left to right.'],
    isLeaf: [Boolean, 'Whether it has no children.'],
    branchLabel: [nullable(String), 'The label of the edge from the parent, without the column name.'],
    split: [nullable(SplitType), 'Null for a leaf.'],
    locked: [Boolean, 'Whether regrowing keeps its split.'],
    tiedWith: [[String], 'The columns whose best split had the same score.'],
    totals: [
      [Float],
      'The training statistics: one weight per class, or the weight, mean and sum of squared deviations. For another task the layout is internal.',
    ],
    pruningCharge: [Float, 'The smallest `alpha` at which its split is pruned; 0 for a leaf.'],
  },
  CARD_INTERFACES,
);

export const TreeSketchType = defineObjectType<TreeSketch>(
  'TreeSketch',
  'A tree in columnar form, for rendering. Each list is indexed by node id and matches the `TreeNode` field of the same name.',
  {
    parent: [[nullable(Int)], 'Null for the root. Children are in order of id, from left to right.'],
    name: [[nullable(String)], 'The user-assigned names.'],
    branchLabel: [[nullable(String)], 'The label of the edge from the parent.'],
    splitColumn: [[nullable(String)], 'The split column; null for a leaf.'],
    locked: [[Boolean], 'Whether regrowing keeps the split.'],
    pruningCharge: [[Float], 'The smallest `alpha` at which the split is pruned.'],
    prediction: [[CellScalar], 'The predicted class or value.'],
    rowCount: [[Float], 'The number of rows.'],
    mean: [[nullable(Float)], 'The target mean, for regression.'],
    summaries: [nullable([TotalsType]), 'The effects or the survival; null for another target.'],
    classCounts: [[[Float]], 'The row counts, indexed by class and then by node id.'],
    weight: [nullable([Float]), 'The total weight; null without row weights. If it is set, `mean` is weighted.'],
    classWeights: [nullable([[Float]]), 'The total weights, indexed like `classCounts`; null without row weights.'],
  },
);

const RankedLeafType = defineObjectType<RankedLeaf<TreeNode>>('RankedLeaf', 'An entry of the leaf table.', {
  leaf: [TreeNodeType, 'The leaf.'],
  rate: [nullable(Float), 'The class probability, or the mean.'],
  low: [nullable(Float), 'The lower bound of the 95% interval.'],
  high: [nullable(Float), 'The upper bound of the 95% interval.'],
  lift: [nullable(Float), '`rate` divided by that of the whole table.'],
  cumulativeShare: [Float, 'The fraction of all rows, or of all weight, in this and the preceding leaves.'],
  cumulativeGain: [nullable(Float), 'Their fraction of the class count, or of the target sum.'],
});

export const LeafTableType = defineObjectType<LeafTable<TreeNode>>(
  'LeafTable',
  'Leaves sorted and filtered, with cumulative gains.',
  {
    label: [nullable(String), 'The class of `rate`; null for regression.'],
    rows: [[RankedLeafType], 'In the requested order.'],
    summary: [nullable(String), 'The cumulative gains in plain English.'],
  },
);

export const HonestLeafType = defineObjectType<HonestLeaf>(
  'HonestLeaf',
  'The training statistics of a leaf, with an estimate that is free of selection bias.',
  {
    ...NODE_FIELDS,
    method: [
      String,
      '`held-out`: counted on rows that the tree was not trained on. `resampled`: the training rate minus the optimism of resampled trees.',
    ],
    heldOut: [
      TotalsType,
      'The rate and interval by `method`. With `resampled` it is an adjusted training rate, not a count of held-out rows.',
    ],
    stability: [nullable(Float), 'The fraction of resampled trees that contain a similar segment.'],
  },
  CARD_INTERFACES,
);

export const PruningStepType = defineObjectType<PruningStep>(
  'PruningStep',
  'One subtree on the cost-complexity path.',
  {
    alpha: [Float, 'The smallest complexity parameter at which it is optimal.'],
    leafCount: [Int, 'The number of leaves.'],
    impurity: [Float, 'The weighted mean impurity of the leaves.'],
  },
);

const RuleType = defineObjectType<SimplifiedRule>('Rule', 'The rule of a leaf, without its redundant conditions.', {
  query: [String, 'The condition as a query.'],
  description: [String, 'The condition in plain English.'],
  prediction: [String, 'The predicted class.'],
  rowCount: [Float, 'The number of training rows that match, including those matched by earlier rules.'],
  correct: [Float, 'The number of those rows in the predicted class.'],
  pessimisticAccuracy: [Float, 'One minus the upper confidence limit of the error rate.'],
});

export const RuleSetType = defineObjectType<RuleSet>(
  'RuleSet',
  'An ordered list of rules. The first matching rule applies.',
  {
    rules: [[RuleType], 'Most accurate first.'],
    defaultClass: [String, 'The class of a row that matches no rule.'],
    accuracy: [Float, 'The training accuracy.'],
  },
);

export const MemberType = defineObjectType<Member>(
  'Member',
  'A tree of an ensemble. Its counts are its training weights.',
  {
    index: [Int, 'The zero-based index.'],
    weight: [Float, 'Its weight in the ensemble.'],
    target: [TargetType, 'A boosted tree predicts an increment of one score.'],
    leafCount: [Int, 'The number of leaves.'],
    depth: [Int, 'The maximum depth.'],
  },
);

const PointType = defineObjectType<RegionMap['points'][number]>('MapPoint', 'One row on a region map.', {
  row: [Int, 'The zero-based row index.'],
  x: [nullable(CellScalar), 'The value of the x column.'],
  y: [nullable(CellScalar), 'The value of the y column.'],
  outcome: [nullable(CellScalar), 'The target value.'],
  leaf: [nullable(Int), 'The leaf id; null for a row distributed over several leaves.'],
});

const RegionType = defineObjectType<RegionMap['regions'][number]>('Region', 'A leaf projected onto two columns.', {
  leaf: [TreeNodeType, 'The leaf.'],
  x: [ConditionScalar, 'Its conditions on the x column; an empty `and` if there are none.'],
  y: [ConditionScalar, 'Its conditions on the y column.'],
  isWhole: [Boolean, 'Whether it tests no other column. Otherwise it may overlap other regions.'],
});

export const RegionMapType = defineObjectType<RegionMap>(
  'RegionMap',
  'The leaves and a sample of rows, on two columns.',
  {
    points: [[PointType], 'A random sample with a fixed seed.'],
    regions: [[RegionType], 'One per leaf.'],
  },
);

const SolutionNodeType = defineObjectType<NodeSolution>('SolutionNode', 'One step of a worked solution.', {
  heading: [String, 'The step number, the node id and the condition.'],
  description: [String, 'The condition of the node, in words.'],
  isLeaf: [Boolean, 'Whether the node is a leaf.'],
  prediction: [CellScalar, 'The predicted class or value.'],
  conclusion: [String, 'The decision, with the prediction of a leaf or the steps that continue a split.'],
  steps: [WorkedStepsType, 'The candidate splits, with their calculations.'],
});

export const WorkedSolutionType = defineObjectType<TreeSolution>(
  'WorkedSolution',
  'The worked steps of a whole tree.',
  {
    method: [String, 'The impurity measure and the selection rule.'],
    nodes: [[SolutionNodeType], 'Depth-first, from left to right.'],
  },
);
