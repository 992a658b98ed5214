import { OUTPUT_FORMATS } from '@leafwise/table-io';
import {
  type GainPoint,
  type OptionSpecs,
  printQuery,
  type Ranking,
  type RankRequest,
  type RowPage,
  type TableProfile,
  type TargetGroup,
  type Task,
} from '@leafwise/tree-core';
import type { CrossTab, OutcomeOptions, PageOptions, WeightType } from '@leafwise/tree-core/internal';
import { resolveOptions } from '@leafwise/tree-core/internal';
import { type ClassType, Ctx, Int, Resolver, Root } from 'type-graphql';
import { resolveOptionalTarget, resolveTarget, resolveWeights, type Scope } from '../../services/scope.ts';
import type { Context } from '../../services/services.ts';
import { queryArg, targetArg, taskArg, weightArg, weightTypeArg } from '../arguments.ts';
import { arg, field } from '../decorators.ts';
import { defineEnumType, nullable } from '../define-type.ts';
import { formatUrl } from '../format-url.ts';
import { outcomeArg, PageInput, RankInput } from '../options/types.ts';
import { GainPointType, RankingType } from './rank-types.ts';
import { CrossTabType, ProfileType, RowPageType, TargetGroupType } from './types.ts';

export const GROUPING_OPTIONS = {
  bins: { type: 'integer', min: 1, max: 200, help: 'The approximate number of bins. Default: 20.' },
  labels: { type: 'integer', min: 1, max: 1000, help: 'The maximum number of labels per column.' },
} as const satisfies OptionSpecs;

export const FileFormatEnum = defineEnumType(
  'FileFormat',
  'A file format for rows. CSV escapes text that a spreadsheet would run as a formula; xlsx stores it as text, and the others are lossless.',
  OUTPUT_FORMATS,
);
export const binsArg = arg('bins', nullable(Int), GROUPING_OPTIONS.bins.help);
export const labelsArg = arg('labels', nullable(Int), GROUPING_OPTIONS.labels.help);
export const columnArg = arg('column', String, 'The column name.');
export const pageArg = arg('page', nullable(PageInput), 'Default: the first 100 rows.');
const columnsArg = arg('columns', nullable([String]), 'The columns to return, in this order. Default: all.');
const rankArg = arg('options', nullable(RankInput), 'Ranking options.');
type RankOptions = Omit<RankRequest, 'target'>;

/** The fields that `Dataset` and `Segment` share. */
export function createRowsResolver<Owner>(ownerType: ClassType, getScope: (owner: Owner) => Scope): ClassType {
  @Resolver(() => ownerType)
  class RowsResolver {
    @field(RowPageType, 'One page of rows, optionally sorted.')
    rows(
      @Root() owner: Owner,
      @Ctx() { workers }: Context,
      @queryArg query?: string,
      @pageArg page?: PageOptions,
      @columnsArg columns?: string[],
    ): Promise<RowPage> {
      const scope = getScope(owner);
      return workers.run('segmentRows', scope, {
        within: scope.condition,
        query,
        tableName: scope.tableName,
        target: scope.target,
        page,
        columns,
      });
    }

    @field(String, 'The download URL of all rows.', 'plain')
    rowsUrl(
      @Root() owner: Owner,
      @arg('format', nullable(FileFormatEnum), 'Default: csv.') format?: string,
      @arg('sortBy', nullable(String), 'The column to sort by.') sortBy?: string,
      @arg('descending', nullable(Boolean), 'Sort in descending order.') descending?: boolean,
    ): string {
      const { downloadParameters, condition } = getScope(owner);
      const query = 'node' in downloadParameters ? undefined : printQuery(condition);
      return formatUrl('/download/rows', { ...downloadParameters, query, format, sortBy, descending });
    }

    @field(ProfileType, 'Statistics and flags of every column and, with a target, its relation to the target.')
    profile(
      @Root() owner: Owner,
      @Ctx() { workers }: Context,
      @targetArg target?: string,
      @taskArg task?: Task,
      @binsArg bins?: number,
      @labelsArg labels?: number,
      @weightArg weight?: string,
      @weightTypeArg weightType?: WeightType,
      @outcomeArg outcome?: OutcomeOptions,
      @columnsArg columns?: string[],
    ): Promise<TableProfile> {
      const scope = getScope(owner);
      return workers.run('profileTable', scope, {
        columns,
        ...resolveOptionalTarget(scope, { ...outcome, target, task, weight, weightType }),
        ...resolveOptions(GROUPING_OPTIONS, { bins, labels }),
        within: scope.condition,
      });
    }

    @field([TargetGroupType], 'The histogram or frequencies of a column, with target statistics per group.')
    distribution(
      @Root() owner: Owner,
      @Ctx() { workers }: Context,
      @columnArg column: string,
      @targetArg target?: string,
      @taskArg task?: Task,
      @binsArg bins?: number,
      @labelsArg labels?: number,
      @weightArg weight?: string,
      @weightTypeArg weightType?: WeightType,
      @outcomeArg outcome?: OutcomeOptions,
    ): Promise<TargetGroup[]> {
      const scope = getScope(owner);
      return workers.run('computeTargetDistribution', scope, {
        column,
        ...resolveTarget(scope, { ...outcome, target, task, weight, weightType }),
        ...resolveOptions(GROUPING_OPTIONS, { bins, labels }),
        within: scope.condition,
      });
    }

    @field(CrossTabType, 'The contingency table of two columns.')
    crossTab(
      @Root() owner: Owner,
      @Ctx() { workers }: Context,
      @arg('rows', String, 'The column that defines the rows.') rows: string,
      @arg('columns', String, 'The column that defines the columns.') columns: string,
      @binsArg bins?: number,
      @labelsArg labels?: number,
      @weightArg weight?: string,
      @weightTypeArg weightType?: WeightType,
    ): Promise<CrossTab> {
      const scope = getScope(owner);
      const options = {
        ...resolveOptions(GROUPING_OPTIONS, { bins, labels }),
        ...resolveWeights(scope, { weight, weightType }),
      };
      return workers.run('computeCrossTab', scope, { rows, columns, ...options, within: scope.condition });
    }

    @field(RankingType, 'The columns ranked by the gain of their best split on these rows.')
    rank(
      @Root() owner: Owner,
      @Ctx() { workers }: Context,
      @targetArg target?: string,
      @rankArg options?: RankOptions,
    ): Promise<Ranking> {
      const scope = getScope(owner);
      return workers.run('rankAttributes', scope, {
        ...options,
        ...resolveTarget(scope, { ...options, target }),
        within: scope.condition,
      });
    }

    @field([GainPointType], 'The gain at each threshold of a numeric column, downsampled to 500 points.')
    gainCurve(
      @Root() owner: Owner,
      @Ctx() { workers }: Context,
      @columnArg column: string,
      @targetArg target?: string,
      @rankArg options?: RankOptions,
    ): Promise<GainPoint[]> {
      const scope = getScope(owner);
      return workers.run('gainCurve', scope, {
        ...options,
        column,
        ...resolveTarget(scope, { ...options, target }),
        within: scope.condition,
      });
    }
  }
  return RowsResolver;
}
