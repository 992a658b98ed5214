import type { ReactNode } from 'react';
import { graphql } from '../api/graphql.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import { ROW_PAGE, type RowSource, RowTable } from './row-table.tsx';

const DATASET_ROWS = graphql(
  `query DatasetRows($dataset: String!, $page: PageOptions) {
    dataset(name: $dataset) { page: rows(page: $page) { ...RowPage } url: rowsUrl }
  }`,
  [ROW_PAGE],
);
const SEGMENT_ROWS = graphql(
  `query SegmentRows($dataset: String!, $query: String, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType, $page: PageOptions) {
    dataset(name: $dataset) {
      segment(query: $query, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) { description page: rows(page: $page) { ...RowPage } url: rowsUrl }
    }
  }`,
  [ROW_PAGE],
);

export function DatasetRows({ height }: { height?: number }): ReactNode {
  const { dataset } = useWorkspace();
  const useRows: RowSource = (page) => {
    const result = useGraphqlQuery(DATASET_ROWS, { dataset: dataset.name, page });
    return { ...result, data: result.data?.dataset };
  };
  return <RowTable useRows={useRows} height={height} />;
}

export function SegmentRows({ query }: { query: string }): ReactNode {
  const { scope } = useWorkspace();
  const useRows: RowSource = (page) => {
    const result = useGraphqlQuery(SEGMENT_ROWS, { ...scope, query, page });
    return { ...result, data: result.data?.dataset.segment };
  };
  return <RowTable key={query} useRows={useRows} height={330} />;
}
