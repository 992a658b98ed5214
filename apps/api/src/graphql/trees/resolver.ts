import type {
  Drift,
  EntropyUnit,
  HonestLeaf,
  LeafTable,
  OptionSpecs,
  PruningStep,
  TargetGroup,
} from '@leafwise/tree-core';
import {
  HONESTY_OPTIONS,
  MAX_SOLUTION_LEAVES,
  type RuleSet,
  resolveOptions,
  type TreeSketch,
  type WeightType,
} from '@leafwise/tree-core/internal';
import { Ctx, Float, Int, Resolver, Root } from 'type-graphql';
import type { RegionMap } from '../../operations/region-map.ts';
import type { TreeSolution } from '../../operations/solutions.ts';
import { SOLUTION_OPTIONS } from '../../operations/solutions.ts';
import type { NodeFilter, TreeNode } from '../../operations/tree-nodes.ts';
import type { HonestyOptions, LeafTableOptions, Member, NodeSteps } from '../../operations/trees.ts';
import { getDataset } from '../../services/datasets.ts';
import { getHonestLeaves } from '../../services/job-results.ts';
import { getModel, type StoredModel } from '../../services/models.ts';
import { getDatasetScope, getModelScope, resolveModelWeights, resolveTarget } from '../../services/scope.ts';
import { querySegment, type ScopedSegment } from '../../services/segments.ts';
import type { Context } from '../../services/services.ts';
import type { JobRow } from '../../storage/database.ts';
import { weightArg, weightTypeArg } from '../arguments.ts';
import { arg, field, mutation } from '../decorators.ts';
import { defineInputType, nullable } from '../define-type.ts';
import { formatUrl } from '../format-url.ts';
import { JobType, waitArg } from '../jobs/types.ts';
import { ModelType, modelArg } from '../models/types.ts';
import { HonestyInput, LeafTableInput } from '../options/types.ts';
import { limitArg, offsetArg, validateRange } from '../paging.ts';
import { EntropyUnitEnum, WorkedStepsType } from '../profiles/rank-types.ts';
import { binsArg, GROUPING_OPTIONS, labelsArg } from '../profiles/resolver.ts';
import { TargetGroupType } from '../profiles/types.ts';
import { DriftType } from '../segments/analysis-types.ts';
import { againstArg } from '../segments/saved-resolver.ts';
import { SegmentType } from '../segments/types.ts';
import {
  HonestLeafType,
  LeafTableType,
  MemberType,
  PruningStepType,
  RegionMapType,
  RuleSetType,
  TreeNodeType,
  TreeSketchType,
  WorkedSolutionType,
} from './types.ts';

type StoredMember = Member & { readonly modelFile: string };

const REGION_MAP_OPTIONS = {
  points: {
    type: 'integer',
    min: 0,
    max: 10_000,
    default: 2000,
    help: 'The maximum number of sampled rows. Default: 2,000.',
  },
} as const satisfies OptionSpecs;

const unitArg = arg('unit', nullable(EntropyUnitEnum), 'Default: bits.');
const alphaArg = arg(
  'alpha',
  nullable(Float),
  `${SOLUTION_OPTIONS.alpha.help} Node ids are then those of that subtree.`,
);
const NodeFilterInput = defineInputType<NodeFilter>('NodeFilter', 'Conditions that every returned node satisfies.', {
  isLeaf: [nullable(Boolean), 'Only leaves, or only splits.'],
  maxDepth: [nullable(Int), 'The maximum depth. That of the root is 0.'],
  subtree: [nullable(Int), 'Only this node and its descendants.'],
  column: [nullable(String), 'Only the splits on this column.'],
});
const nodeFilterArg = arg('filter', nullable(NodeFilterInput), 'Default: all nodes.');
const nodeArg = arg('node', Int, 'The node id.');

/** Classes are matched by label, because an imported model may order them differently from its dataset. */
function withNodeIntervals(segment: ScopedSegment, node: TreeNode): ScopedSegment {
  if (segment.task === 'regression' && node.task === 'regression')
    return { ...segment, low: node.low, high: node.high };
  if (segment.task === 'survival' && node.task === 'survival') return { ...segment, survival: node.survival };
  if (segment.task === 'treatment' && node.task === 'treatment') {
    const { effects, recommended, estimator, estimationRowCount } = node;
    return { ...segment, effects, recommended, estimator, estimationRowCount };
  }
  if (segment.task !== 'classification' || node.task !== 'classification') return segment;
  const nodeRates = new Map(node.classes.map((rate) => [rate.label, rate]));
  const classes = segment.classes.map((rate) => {
    const { low, high } = nodeRates.get(rate.label) ?? rate;
    return { ...rate, low, high };
  });
  return { ...segment, classes };
}

@Resolver(() => ModelType)
export class TreeResolver {
  @field([TreeNodeType], 'The nodes in order of id. A parent precedes its children.')
  nodes(
    @Root() model: StoredModel,
    @Ctx() { workers }: Context,
    @arg('ids', nullable([Int]), 'Return only these nodes.') ids?: number[],
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
    @nodeFilterArg filter?: NodeFilter,
    @offsetArg offset?: number,
    @limitArg limit?: number,
  ): Promise<TreeNode[]> {
    const selection = {
      ids: ids ? [...new Set(ids)] : ('all' as const),
      ...filter,
      ...validateRange({ offset, limit }),
    };
    return workers.run('listNodes', model, { ...selection, weight, weightType });
  }

  @field(TreeSketchType, 'The tree in columnar form, for rendering. Much faster than `nodes` for a large tree.')
  sketch(@Root() model: StoredModel, @Ctx() { workers }: Context): Promise<TreeSketch> {
    return workers.run('createTreeSketch', model, null);
  }

  @field([TreeNodeType], 'The leaves from left to right. `description` and `prediction` form a rule.')
  leaves(
    @Root() model: StoredModel,
    @Ctx() { workers }: Context,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
    @nodeFilterArg filter?: NodeFilter,
    @offsetArg offset?: number,
    @limitArg limit?: number,
  ): Promise<TreeNode[]> {
    return workers.run('listNodes', model, {
      ids: 'leaves',
      ...filter,
      ...validateRange({ offset, limit }),
      weight,
      weightType,
    });
  }

  @field(LeafTableType, 'The leaves sorted by rate, lift or size.')
  leafTable(
    @Root() model: StoredModel,
    @Ctx() { workers }: Context,
    @arg('options', nullable(LeafTableInput), 'The class, sort order and filters.') options: LeafTableOptions = {},
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
  ): Promise<LeafTable<TreeNode>> {
    return workers.run('leafTable', model, { ...options, weight, weightType });
  }

  @field(SegmentType, 'A node as a segment of the training table. Its own intervals are those of the node.')
  async segment(@Root() model: StoredModel, @Ctx() context: Context, @nodeArg node: number): Promise<ScopedSegment> {
    const { condition, weightOptions } = await context.workers.run('describeNode', model, node);
    const downloadParameters = { model: model.reference, node: String(node), version: String(model.version) };
    const segment = await querySegment(
      context,
      { ...getModelScope(model), ...weightOptions, downloadParameters },
      { condition },
    );
    const [treeNode] = await context.workers.run('listNodes', model, { ids: [node] });
    return withNodeIntervals(segment, treeNode);
  }

  @field(
    [TargetGroupType],
    "The distribution of a node's rows on its split column or, for a leaf, on its parent's. Empty for a single-leaf tree.",
  )
  async splitDistribution(
    @Root() model: StoredModel,
    @Ctx() { workers }: Context,
    @nodeArg node: number,
    @binsArg bins?: number,
    @labelsArg labels?: number,
    @arg('column', nullable(String), 'Another column to use instead.') otherColumn?: string,
  ): Promise<TargetGroup[]> {
    const { condition, column: splitColumn, weightOptions } = await workers.run('describeNode', model, node);
    const column = otherColumn ?? splitColumn;
    if (column === undefined) return [];
    const scope = getModelScope(model);
    return workers.run('computeTargetDistribution', scope, {
      column,
      ...resolveTarget(scope, weightOptions),
      ...resolveOptions(GROUPING_OPTIONS, { bins, labels }),
      within: condition,
    });
  }

  @field(WorkedStepsType, 'The ranked candidate splits of a node or leaf, with their calculations.')
  steps(
    @Root() model: StoredModel,
    @Ctx() { workers }: Context,
    @nodeArg node: number,
    @unitArg unit?: EntropyUnit,
    @arg('asLeaf', nullable(Boolean), "Disregard the node's split, as in a pruned tree.") asLeaf?: boolean,
  ): Promise<NodeSteps> {
    return workers.run('workedSteps', model, { node, unit, asLeaf });
  }

  @field(
    WorkedSolutionType,
    `The \`steps\` of every node of a tree with at most ${MAX_SOLUTION_LEAVES} leaves.`,
    'long',
  )
  solution(
    @Root() model: StoredModel,
    @Ctx() { workers }: Context,
    @unitArg unit?: EntropyUnit,
    @alphaArg alpha?: number,
  ): Promise<TreeSolution> {
    return workers.run('workedSolution', model, resolveOptions(SOLUTION_OPTIONS, { unit, alpha }));
  }

  @field(String, 'The URL of `solution` as one printable page.', 'plain')
  solutionUrl(@Root() { reference }: StoredModel, @unitArg unit?: EntropyUnit, @alphaArg alpha?: number): string {
    return formatUrl('/download/solution', { model: reference, ...resolveOptions(SOLUTION_OPTIONS, { unit, alpha }) });
  }

  @field(RuleSetType, 'The simplified C4.5 rule set of a classification tree.')
  ruleSet(@Root() model: StoredModel, @Ctx() { workers }: Context): Promise<RuleSet> {
    return workers.run('simplifyRules', model, null);
  }

  @field([PruningStepType], 'The nested subtrees of cost-complexity pruning, from the largest to the root.')
  pruningPath(@Root() { modelFile }: StoredModel, @Ctx() { workers }: Context): Promise<PruningStep[]> {
    return workers.run('pruningPath', { modelFile }, null);
  }

  @field(RegionMapType, 'The regions of the leaves on two columns, with a sample of rows.')
  regionMap(
    @Root() model: StoredModel,
    @Ctx() { workers }: Context,
    @arg('x', String, 'The column of the horizontal axis.') x: string,
    @arg('y', String, 'The column of the vertical axis.') y: string,
    @arg('points', nullable(Int), REGION_MAP_OPTIONS.points.help) points?: number,
  ): Promise<RegionMap> {
    return workers.run('createRegionMap', model, { x, y, ...resolveOptions(REGION_MAP_OPTIONS, { points }) });
  }

  @field(
    DriftType,
    "Compares each leaf between training and a newer dataset, which by default has its own weights, or else the model's.",
  )
  async drift(
    @Root() { modelFile, target }: StoredModel,
    @Ctx() context: Context,
    @againstArg against: string,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
  ): Promise<Drift> {
    const scope = getDatasetScope(await getDataset(context, against));
    const weightOptions = resolveModelWeights(scope, { target: target.name, weight, weightType });
    return context.workers.run('treeDrift', { tableFile: scope.tableFile, modelFile }, weightOptions);
  }

  @field(MemberType, 'One tree of an ensemble.')
  async member(
    @Root() { modelFile }: StoredModel,
    @Ctx() { workers }: Context,
    @arg('index', Int, 'From 0 to `memberCount - 1`.') index: number,
  ): Promise<StoredMember> {
    return { ...(await workers.run('getMember', { modelFile }, index)), modelFile };
  }
}

@Resolver(() => MemberType)
export class MemberResolver {
  @field([TreeNodeType], 'The nodes in order of id.')
  nodes(
    @Root() { modelFile, index }: StoredMember,
    @Ctx() { workers }: Context,
    @nodeFilterArg filter?: NodeFilter,
    @offsetArg offset?: number,
    @limitArg limit?: number,
  ): Promise<TreeNode[]> {
    return workers.run('listMemberNodes', { modelFile }, { index, ...filter, ...validateRange({ offset, limit }) });
  }

  @field(TreeSketchType, 'The tree in columnar form, for rendering.')
  sketch(@Root() { modelFile, index }: StoredMember, @Ctx() { workers }: Context): Promise<TreeSketch> {
    return workers.run('createMemberSketch', { modelFile }, index);
  }
}

@Resolver(() => JobType)
export class HonestyResolver {
  @mutation(
    JobType,
    'Estimates the out-of-sample rate and stability of each leaf. The result is `Job.honestLeaves`, for the `version` in `Job.request`.',
  )
  async checkLeaves(
    @Ctx() context: Context,
    @modelArg id: string,
    @arg('options', nullable(HonestyInput), 'Resampling options.') options?: HonestyOptions,
    @arg('heldOut', nullable(String), 'The name of a held-out dataset to compute the rates on.')
    heldOut?: string,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    const model = await getModel(context, id);
    const input = { ...resolveOptions(HONESTY_OPTIONS, options ?? {}), hasHeldOut: heldOut !== undefined };
    const heldOutDataset = heldOut === undefined ? undefined : await getDataset(context, heldOut);
    return context.jobs.start(wait, {
      kind: 'honestLeaves',
      title: `Check the leaves of ${model.name}`,
      request: { version: model.version, options, heldOut },
      datasetId: model.datasetId,
      modelId: model.id,
      inputFile: model.modelFile,
      testDatasetId: heldOutDataset?.id,
      operation: 'honestLeaves',
      target: { ...model, secondTableFile: heldOutDataset?.tableFile },
      execute: async (run) => ({ result: await run(input) }),
    });
  }

  @field(nullable([HonestLeafType]), 'The result of `checkLeaves`: the leaves from left to right.')
  honestLeaves(@Root() job: JobRow, @Ctx() context: Context): Promise<HonestLeaf[] | null> {
    return getHonestLeaves(context, job);
  }
}
