import { formatCount } from '@leafwise/tree-core/internal';
import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { BarRow, BarRows } from '../../charts/bar-list.tsx';
import { ValueBar } from '../../charts/value-bar.tsx';
import type { Segment } from '../../segment/use-segment.ts';
import { useSegmentMetric, useTaskRenderer } from '../../task/renderers.ts';
import { TARGET_STATISTICS } from '../../task/target-statistics.ts';
import type { SegmentMetric } from '../../task/task-renderer.ts';
import { markWeighted } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';
import { LOG_RANK, LogRankNote } from './log-rank-note.tsx';
import { OutcomeTimeline } from './timeline.tsx';
import { useGrouping } from './use-grouping.tsx';

const COLUMN_RANKING = graphql(`
  query ColumnRanking($dataset: String!, $query: String, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType) {
    dataset(name: $dataset) { segment(query: $query, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) { rank { attributes { name } } } }
  }
`);
const BREAKDOWN = graphql(
  `query Breakdown($dataset: String!, $query: String, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType, $by: String!) {
    dataset(name: $dataset) { segment(query: $query, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) { breakdown(by: $by) { label step ...TargetStatistics } logRank(by: $by) { ...LogRank } } }
  }`,
  [TARGET_STATISTICS, LOG_RANK],
);

interface GroupBarsProps {
  readonly segment: Segment;
  readonly by: string;
  readonly metric: SegmentMetric;
  readonly isPaused: boolean;
  readonly onRefine: (step: string) => void;
}

function GroupBars({ segment, by, metric, isPaused, onRefine }: GroupBarsProps): ReactNode {
  const result = useGraphqlQuery(BREAKDOWN, { ...useWorkspace().scope, query: segment.query, by }, { pause: isPaused });
  const { Overlay } = useTaskRenderer();
  return (
    <QueryBoundary result={result}>
      {(data) => {
        const { breakdown, logRank } = data.dataset.segment;
        const values = breakdown.map((group) => metric.getValue(group));
        const domain = metric.getDomain(breakdown);
        const bars = (
          <BarRows>
            {breakdown.map(({ label, step, rowCount }, index) => (
              <BarRow
                key={step}
                label={label}
                value={`${metric.format(values[index].value)} · ${formatCount(rowCount, 'row')}`}
                onClick={() => onRefine(step)}
              >
                <ValueBar
                  {...values[index]}
                  base={metric.getValue(segment.base).value}
                  color={metric.getColor(values[index].value, metric.getValue(segment.base).value)}
                  domain={domain}
                />
              </BarRow>
            ))}
          </BarRows>
        );
        return Overlay ? (
          <Stack>
            {bars}
            <Overlay segments={breakdown} />
            <LogRankNote test={logRank} />
          </Stack>
        ) : (
          bars
        );
      }}
    </QueryBoundary>
  );
}

export function Breakdown({ segment, onRefine }: { segment: Segment; onRefine: (step: string) => void }): ReactNode {
  const { scope, dataset } = useWorkspace();

  const ranking = useGraphqlQuery(COLUMN_RANKING, { ...scope, query: segment.query });
  const rankedNames = ranking.data?.dataset.segment.rank.attributes.map(({ name }) => name) ?? [];
  const columns = [
    ...new Set([
      ...rankedNames,
      ...dataset.columns
        .map(({ name }) => name)
        .filter((name) => ![scope.target, scope.outcome?.treatment, scope.outcome?.event].includes(name)),
    ]),
  ];
  const { by, isTimeline, isChosen, controls: groupingControls } = useGrouping(columns, segment.by);
  const isPaused = !isChosen && ranking.isFetching;
  const metric = useSegmentMetric(segment.base);
  const controls = (
    <>
      {groupingControls}
      {metric.control}
    </>
  );
  return (
    <Panel
      title={segment.by === null ? 'Narrow it down' : `${scope.target} by ${segment.by}`}
      hint={`${markWeighted(metric.title, segment.weightType !== null)} in each part. Click one.`}
      actions={controls}
    >
      {isTimeline && !isPaused ? (
        <OutcomeTimeline key={by} segment={segment} by={by} metric={metric} onRefine={onRefine} />
      ) : (
        <GroupBars segment={segment} by={by} metric={metric} isPaused={isPaused} onRefine={onRefine} />
      )}
    </Panel>
  );
}
