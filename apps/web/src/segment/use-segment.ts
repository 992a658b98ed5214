import type { ResultOf } from 'gql.tada';
import { useState } from 'react';
import { graphql } from '../api/graphql.ts';
import { type QueryResult, useGraphqlQuery } from '../api/use-graphql-query.ts';
import { TARGET_STATISTICS } from '../task/target-statistics.ts';
import { useWorkspace } from '../workspace/workspace.ts';

const SEGMENT = graphql(
  `query Segment($dataset: String!, $query: String, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType) {
    dataset(name: $dataset) {
      segment(query: $query, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) {
        query description by versus notices ...TargetStatistics
        base { ...TargetStatistics }
        parts { start query description }
        emptiedBy { description rowsBefore }
      }
    }
  }`,
  [TARGET_STATISTICS],
);

export type Segment = ResultOf<typeof SEGMENT>['dataset']['segment'];

/** The segment on screen, and how it relates to the text in the query box. */
export interface SegmentState {
  readonly segment: Segment;
  /** Unless it is `current`, `segment` is that of an earlier text, and no action may use it. */
  readonly status: 'current' | 'pending' | 'refused';
}

/** Evaluates a segment query. While `query` does not parse, `data` is the last valid result. */
export function useSegment(query: string): QueryResult<Segment> {
  const result = useGraphqlQuery(SEGMENT, { ...useWorkspace().scope, query });
  const current = result.data?.dataset.segment;
  const [lastValid, setLastValid] = useState(current);
  if (current && current !== lastValid) setLastValid(current);
  return { ...result, data: current ?? lastValid };
}
