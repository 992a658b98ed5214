import { Stack } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql, type Options } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { TARGET_STATISTICS } from '../../task/target-statistics.ts';
import type { SegmentMetric } from '../../task/task-renderer.ts';
import { EmptyState, NoticeList, QueryBoundary } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';
import { SegmentTable } from './segment-table.tsx';

const DISCOVERY = graphql(
  `fragment Discovery on Discovery {
    notices base { ...TargetStatistics } segments { query description ...TargetStatistics heldOut { ...TargetStatistics } }
  }`,
  [TARGET_STATISTICS],
);
const DISCOVERED_SEGMENTS = graphql(
  `query DiscoveredSegments($id: ID!) { job(id: $id) { discovery { ...Discovery } } }`,
  [DISCOVERY],
);
const SEGMENT_DISCOVERY = graphql(
  `query SegmentDiscovery($dataset: String!, $query: String, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType, $options: DiscoverOptions) {
    dataset(name: $dataset) {
      segment(query: $query, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) { discovery(options: $options) { ...Discovery } }
    }
  }`,
  [DISCOVERY],
);

interface FindingsProps {
  readonly metric: SegmentMetric;
  readonly onOpen: (query: string) => void;
}

function FindingsTable({
  discovery,
  metric,
  onOpen,
}: FindingsProps & { discovery: ResultOf<typeof DISCOVERY> }): ReactNode {
  return (
    <Stack gap="sm">
      {discovery.segments.length === 0 ? (
        <EmptyState icon={SearchX} title="Nothing stands out">
          No group differs from the rest by more than chance would explain.
        </EmptyState>
      ) : (
        <SegmentTable<(typeof discovery.segments)[number]>
          label="Findings"
          items={discovery.segments}
          base={discovery.base}
          metric={metric}
          onOpen={onOpen}
          extraColumns={[
            discovery.segments.some(({ heldOut }) => heldOut) && {
              title: 'On unseen rows',
              numeric: true,
              cell: ({ heldOut }) => metric.format(heldOut && metric.getValue(heldOut).value),
            },
          ]}
        />
      )}
      <NoticeList notices={discovery.notices} />
    </Stack>
  );
}

/** The findings of a finished job. */
export function StoredFindings({ id, ...props }: FindingsProps & { id: string }): ReactNode {
  return (
    <QueryBoundary result={useGraphqlQuery(DISCOVERED_SEGMENTS, { id })}>
      {({ job: { discovery } }) => discovery && <FindingsTable {...props} discovery={discovery} />}
    </QueryBoundary>
  );
}

/** Searches in a query, which stores nothing and so needs no write access. */
export function QueriedFindings({
  query,
  options,
  ...props
}: FindingsProps & { query: string; options: Options }): ReactNode {
  return (
    <QueryBoundary result={useGraphqlQuery(SEGMENT_DISCOVERY, { ...useWorkspace().scope, query, options })}>
      {({ dataset }) => <FindingsTable {...props} discovery={dataset.segment.discovery} />}
    </QueryBoundary>
  );
}
