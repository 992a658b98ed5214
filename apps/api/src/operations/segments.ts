import type { KeyFindingRequest, Period, QueryOptions } from '@leafwise/tree-core';
import {
  breakdownSegment,
  type Condition,
  completeQuery,
  computeTimeline,
  contrastSegment,
  type DiscoverRequest,
  type Drift,
  describeCondition,
  discover,
  keyFindings,
  type ParsedQuery,
  type SegmentCard,
  type TargetOptions,
} from '@leafwise/tree-core';
import { computeSegmentDrift, testBreakdown, type WeightOptions } from '@leafwise/tree-core/internal';
import { defineOperation, type TableContext } from './define-operation.ts';
import { findConditionError, parseSelection, type SegmentSelection } from './selection.ts';

export type SegmentResult = SegmentCard & Pick<ParsedQuery, 'parts' | 'by' | 'versus' | 'notices'>;
type SegmentInput = TargetOptions & { readonly within: Condition };

interface DriftInput extends TargetOptions {
  readonly segments: readonly { readonly name?: string; readonly condition: Condition }[];
  readonly currentWeights: WeightOptions;
}

export interface DatasetDrift extends Drift {
  /** The segments that are invalid for the old table, and so have no baseline. */
  readonly invalidSegments: readonly { readonly name?: string; readonly problem: string }[];
}

function computeDatasetDrift(
  context: TableContext,
  { segments, currentWeights, ...options }: DriftInput,
): DatasetDrift {
  const before = context.getTable('Drift');
  const problems = segments.map(({ condition }) => findConditionError(before, condition));
  const validSegments = segments.filter((_, index) => problems[index] === null);
  return {
    ...computeSegmentDrift(before, context.getSecondTable('Drift'), validSegments, options, currentWeights),
    invalidSegments: problems.flatMap((problem, index) => (problem ? { name: segments[index].name, problem } : [])),
  };
}

export const SEGMENT_OPERATIONS = {
  parseSelection: defineOperation(
    { queue: 'interactive', reads: 'table' },
    ({ getSchema }, selection: SegmentSelection) => parseSelection(getSchema(), selection).condition,
  ),
  findConditionError: defineOperation({ queue: 'interactive', reads: 'table' }, ({ getSchema }, condition: Condition) =>
    findConditionError(getSchema(), condition),
  ),
  completeQuery: defineOperation(
    { queue: 'interactive', reads: 'table' },
    ({ getSchema, table }, { text, cursor, ...options }: QueryOptions & { text: string; cursor?: number }) => {
      const completions = completeQuery(getSchema(), text, cursor, options);
      return table ? completions : completions.map((completion) => ({ ...completion, count: null }));
    },
  ),
  segmentCard: defineOperation(
    { queue: 'interactive', reads: 'source' },
    async (
      { source },
      { selection, ...options }: TargetOptions & { selection: SegmentSelection },
    ): Promise<SegmentResult> => {
      const { condition, parts, by, versus, notices } = parseSelection(source.schema, {
        ...selection,
        target: options.target,
      });
      const card = await source.segmentCard(condition, options);
      return { ...card, parts, by, versus, notices: [...notices, ...card.notices] };
    },
  ),
  contrastSegment: defineOperation(
    { queue: 'analysis', reads: 'table' },
    ({ getTable }, { within, ...options }: SegmentInput) => contrastSegment(getTable('A contrast'), within, options),
  ),
  breakdownSegment: defineOperation(
    { queue: 'analysis', reads: 'table' },
    ({ getTable }, { within, by, ...options }: SegmentInput & { by: string; groups?: number }) =>
      breakdownSegment(getTable('A breakdown'), within, by, options),
  ),
  testBreakdown: defineOperation(
    { queue: 'analysis', reads: 'table' },
    ({ getTable }, { within, by, ...options }: SegmentInput & { by: string; groups?: number }) =>
      testBreakdown(getTable('A log-rank test'), within, by, options),
  ),
  computeTimeline: defineOperation(
    { queue: 'analysis', reads: 'table' },
    ({ getTable }, { within, by, ...options }: SegmentInput & { by: string; period?: Period }) =>
      computeTimeline(getTable('A timeline'), within, by, options),
  ),
  compareSegments: defineOperation(
    { queue: 'interactive', reads: 'source' },
    ({ source }, { within, selection, ...options }: SegmentInput & { selection: SegmentSelection }) =>
      source.compareSegments(
        within,
        parseSelection(source.schema, { ...selection, target: options.target }).condition,
        options,
      ),
  ),
  segmentInModel: defineOperation(
    { queue: ({ kind }) => (kind === 'tree' ? 'interactive' : 'analysis'), reads: 'source' },
    ({ source, model }, { within, weight, weightType }: WeightOptions & { within: Condition }) =>
      source.segmentInModel({ ...model, settings: { ...model.settings, weight, weightType } }, within),
  ),
  discover: defineOperation(
    { queue: 'background', reads: 'table' },
    ({ getTable, execution }, request: DiscoverRequest) => discover(getTable('Subgroup discovery'), request, execution),
  ),
  keyFindings: defineOperation(
    { queue: 'background', reads: 'table', isCached: true },
    ({ getTable }, request: KeyFindingRequest) => keyFindings(getTable('A summary of findings'), request),
  ),
  describeCondition: defineOperation({ queue: 'interactive', reads: 'table' }, ({ getSchema }, condition: Condition) =>
    describeCondition(condition, findConditionError(getSchema(), condition) ? undefined : getSchema()),
  ),
  computeSegmentDrift: defineOperation({ queue: 'analysis', reads: 'table' }, computeDatasetDrift),
};
