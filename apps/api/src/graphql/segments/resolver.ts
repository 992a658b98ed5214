import type { KeyFinding, LogRankTest, Period, Timeline } from '@leafwise/tree-core';
import {
  type BreakdownGroup,
  type Completion,
  type Contrast,
  type DiscoverRequest,
  type Discovery,
  type ModelView,
  printSql,
  type SegmentComparison,
  type SqlDialect,
  type Task,
} from '@leafwise/tree-core';
import type { OutcomeOptions, WeightType } from '@leafwise/tree-core/internal';
import {
  BREAKDOWN_OPTIONS,
  DISCOVER_OPTIONS,
  getClassIndex,
  hasScoreTask,
  KEY_FINDING_OPTIONS,
  resolveOptions,
  SQL_DIALECTS,
} from '@leafwise/tree-core/internal';
import type { GraphQLResolveInfo } from 'graphql';
import { Ctx, ID, Info, Int, Resolver, Root } from 'type-graphql';
import { type Dataset, getDataset } from '../../services/datasets.ts';
import { getDiscovery } from '../../services/job-results.ts';
import { getModel, type StoredModel } from '../../services/models.ts';
import { getDatasetScope, resolveTarget } from '../../services/scope.ts';
import type { ScopedSegment } from '../../services/segments.ts';
import { querySegment, resolveCondition } from '../../services/segments.ts';
import type { Context } from '../../services/services.ts';
import type { JobRow } from '../../storage/database.ts';
import { conditionArg, datasetArg, queryArg, targetArg, taskArg, weightArg, weightTypeArg } from '../arguments.ts';
import { DatasetType } from '../datasets/types.ts';
import { arg, field, mutation } from '../decorators.ts';
import { defineEnumType, nullable } from '../define-type.ts';
import { JobType, waitArg } from '../jobs/types.ts';
import { DiscoverInput, outcomeArg } from '../options/types.ts';
import { createRootFieldCache } from '../root-field-cache.ts';
import { LogRankType } from '../task-types.ts';
import {
  BreakdownGroupType,
  ComparisonType,
  ContrastType,
  DiscoveryType,
  KeyFindingType,
  ModelViewType,
  PeriodEnum,
  TimelineType,
} from './analysis-types.ts';
import { CompletionType, SegmentType } from './types.ts';

export const dialectArg = arg(
  'dialect',
  defineEnumType('SqlDialect', 'A SQL dialect.', SQL_DIALECTS),
  'The SQL dialect.',
);
const discoverArg = arg('options', nullable(DiscoverInput), 'Discovery options.');
type DiscoverOptions = Omit<DiscoverRequest, 'target'>;

const getCachedModel = createRootFieldCache<StoredModel>();

@Resolver(() => DatasetType)
export class DatasetSegmentResolver {
  @field(
    SegmentType,
    'The segment of a query or condition. An invalid query fails with `BAD_QUERY`, whose extensions have `start`, `end` and `suggestions`.',
  )
  segment(
    @Root() dataset: Dataset,
    @Ctx() context: Context,
    @queryArg query?: string,
    @conditionArg condition?: unknown,
    @targetArg target?: string,
    @taskArg task?: Task,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
    @outcomeArg outcome?: OutcomeOptions,
  ): Promise<ScopedSegment> {
    return querySegment(
      context,
      getDatasetScope(dataset),
      { query, condition },
      { ...outcome, target, task, weight, weightType },
    );
  }

  @field([CompletionType], 'Completions of a partial query, most likely first.')
  completions(
    @Root() dataset: Dataset,
    @Ctx() { workers }: Context,
    @arg('text', String, 'The partial query.') text: string,
    @arg('cursor', nullable(Int), 'The offset in UTF-16 code units. Default: the end.') cursor?: number,
  ): Promise<Completion[]> {
    return workers.run('completeQuery', dataset, {
      text,
      cursor,
      tableName: dataset.name,
      target: dataset.target ?? undefined,
    });
  }

  @field(
    [KeyFindingType],
    'Up to five significant subgroups that say different things about the target, each as a sentence.',
  )
  keyFindings(
    @Root() dataset: Dataset,
    @Ctx() { workers, signal }: Context,
    @arg('class', nullable(String), KEY_FINDING_OPTIONS.class.help) label?: string,
    @targetArg target?: string,
    @taskArg task?: Task,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
    @outcomeArg outcome?: OutcomeOptions,
  ): Promise<KeyFinding[]> {
    const request = resolveTarget(getDatasetScope(dataset), {
      class: label,
      ...outcome,
      target,
      task,
      weight,
      weightType,
    });
    return workers.run('keyFindings', dataset, request, { signal });
  }
}

@Resolver(() => SegmentType)
export class SegmentResolver {
  @field(String, 'The condition as a `WHERE` clause, without the keyword.', 'plain')
  sql(@Root() { condition }: ScopedSegment, @dialectArg dialect: SqlDialect): string {
    return printSql(condition, dialect);
  }

  @field([ContrastType], 'The differences from the other rows on the columns outside the condition, largest first.')
  contrast(@Root() { scope }: ScopedSegment, @Ctx() { workers }: Context): Promise<Contrast[]> {
    return workers.run('contrastSegment', scope, { ...resolveTarget(scope), within: scope.condition });
  }

  @field([BreakdownGroupType], 'The segment grouped by a column, by an expression, or by two of these.')
  breakdown(
    @Root() { scope }: ScopedSegment,
    @Ctx() { workers }: Context,
    @arg('by', String, 'Such as `plan`, `month(signup)`, `bands(tenure, 12, 24)` or `plan, region`.') by: string,
    @arg('groups', nullable(Int), BREAKDOWN_OPTIONS.groups.help) groups?: number,
  ): Promise<BreakdownGroup[]> {
    return workers.run('breakdownSegment', scope, { ...resolveTarget(scope), within: scope.condition, by, groups });
  }

  @field(
    nullable(LogRankType),
    'The test that the groups of `breakdown` have one survival curve; null for another target.',
  )
  logRank(
    @Root() { scope }: ScopedSegment,
    @Ctx() { workers }: Context,
    @arg('by', String, 'As in `breakdown`.') by: string,
    @arg('groups', nullable(Int), BREAKDOWN_OPTIONS.groups.help) groups?: number,
  ): Promise<LogRankTest | null> | null {
    if (scope.event === undefined) return null;
    return workers.run('testBreakdown', scope, { ...resolveTarget(scope), within: scope.condition, by, groups });
  }

  @field(TimelineType, 'The target in each calendar period of a date column, in UTC.')
  timeline(
    @Root() { scope }: ScopedSegment,
    @Ctx() { workers }: Context,
    @arg('by', String, 'The date column.') by: string,
    @arg('period', nullable(PeriodEnum), 'Default: the shortest that gives at most 100 periods of 20 rows on average.')
    period?: Period,
  ): Promise<Timeline> {
    return workers.run('computeTimeline', scope, { ...resolveTarget(scope), within: scope.condition, by, period });
  }

  @field(ComparisonType, 'Compares the segment with another, with intervals for the differences.')
  compare(
    @Root() { scope }: ScopedSegment,
    @Ctx() { workers }: Context,
    @queryArg query?: string,
    @conditionArg condition?: unknown,
  ): Promise<SegmentComparison> {
    const { condition: within, tableName } = scope;
    return workers.run('compareSegments', scope, {
      ...resolveTarget(scope),
      within,
      selection: { query, condition, tableName },
    });
  }

  @field(ModelViewType, "The leaves that the segment overlaps, and the model's estimate for it.")
  async inModel(
    @Root() { scope }: ScopedSegment,
    @Ctx() context: Context,
    @arg('model', ID, 'The model id.') id: string,
    @Info() { path }: GraphQLResolveInfo,
  ): Promise<ModelView> {
    const model = await getCachedModel(path, id, () => getModel(context, id));
    const { tableFile, condition: within, weight, weightType } = scope;
    return context.workers.run('segmentInModel', { ...model, tableFile }, { within, weight, weightType });
  }

  @field(
    DiscoveryType,
    'Runs subgroup discovery within the segment. The `discover` mutation does the same as a job, with progress.',
    'long',
  )
  discovery(
    @Root() { scope }: ScopedSegment,
    @Ctx() { workers, signal }: Context,
    @discoverArg options?: DiscoverOptions,
  ): Promise<Discovery> {
    const request = { ...options, ...resolveTarget(scope, options), within: scope.condition };
    return workers.run('discover', scope, request, { signal });
  }
}

@Resolver(() => JobType)
export class DiscoveryResolver {
  @mutation(JobType, 'Runs subgroup discovery on a dataset or a segment of it. The result is `Job.discovery`.')
  async discover(
    @Ctx() context: Context,
    @datasetArg name: string,
    @targetArg target?: string,
    @discoverArg options?: DiscoverOptions,
    @queryArg query?: string,
    @conditionArg condition?: unknown,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    resolveOptions(DISCOVER_OPTIONS, options ?? {});
    const dataset = await getDataset(context, name);
    const scope = getDatasetScope(dataset);
    const targetOptions = resolveTarget(scope, { ...options, target });
    const resolvedTarget = await context.workers.run('getTarget', scope, targetOptions);
    if (options?.class !== undefined && !hasScoreTask(resolvedTarget)) getClassIndex(resolvedTarget, options.class);
    const request = {
      ...options,
      ...targetOptions,
      within: await resolveCondition(context, scope, { query, condition, target: targetOptions.target }),
    };
    return context.jobs.start(wait, {
      kind: 'discover',
      title: `Find subgroups for ${request.target}`,
      request: { target: request.target, options, query, condition },
      datasetId: dataset.id,
      inputFile: dataset.tableFile,
      operation: 'discover',
      target: dataset,
      execute: async (run) => ({ result: await run(request) }),
    });
  }

  @field(nullable(DiscoveryType), 'The result of a `discover` job.')
  discovery(@Root() job: JobRow, @Ctx() context: Context): Promise<Discovery | null> {
    return getDiscovery(context, job);
  }
}
