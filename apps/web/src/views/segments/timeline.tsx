import { formatCount, PERIODS } from '@leafwise/tree-core/internal';
import { Group, NativeSelect, Text } from '@mantine/core';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { Chart } from '../../charts/chart.tsx';
import type { Segment } from '../../segment/use-segment.ts';
import { TARGET_STATISTICS } from '../../task/target-statistics.ts';
import type { SegmentMetric } from '../../task/task-renderer.ts';
import { formatInterval, truncateText } from '../../ui/format.ts';
import { QueryBoundary } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';

const TIMELINE = graphql(
  `query Timeline($dataset: String!, $query: String, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType, $by: String!, $period: Period) {
    dataset(name: $dataset) {
      segment(query: $query, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) {
        timeline(by: $by, period: $period) { period missing points { label step start ...TargetStatistics } }
      }
    }
  }`,
  [TARGET_STATISTICS],
);

interface TimelineProps {
  readonly segment: Segment;
  readonly by: string;
  readonly metric: SegmentMetric;
  readonly onRefine: (step: string) => void;
}

/** The outcome of a segment in each period of a date column, with its 95% interval. */
export function OutcomeTimeline({ segment, by, metric, onRefine }: TimelineProps): ReactNode {
  const { scope } = useWorkspace();
  const [period, setPeriod] = useQueryState('period', parseAsStringLiteral(PERIODS));
  const result = useGraphqlQuery(TIMELINE, { ...scope, query: segment.query, by, period });
  const timeline = result.data?.dataset.segment.timeline;
  const baseValue = metric.getValue(segment.base).value;
  const points = (timeline?.points ?? []).map((point) => ({
    ...point,
    ...metric.getValue(point),
    date: new Date(point.start),
  }));
  return (
    <>
      <QueryBoundary result={result} height={260}>
        {() => (
          <Chart<(typeof points)[number]>
            label={`${metric.title} in ${formatCount(points.length, timeline?.period ?? 'period')} of ${by}`}
            onSelect={({ step }) => onRefine(step)}
            getOptions={(Plot) => ({
              x: { label: truncateText(by, 60), type: 'utc', inset: 8 },
              y: { label: metric.title, grid: true, ticks: 5, tickFormat: metric.tickFormat },
              marks: [
                Plot.areaY(points, { x: 'date', y1: 'low', y2: 'high', fill: metric.color, fillOpacity: 0.15 }),
                Plot.ruleY([baseValue], { strokeDasharray: '5 4', stroke: 'var(--muted)' }),
                Plot.lineY(points, { x: 'date', y: 'value', stroke: metric.color }),
                Plot.dot(points, {
                  x: 'date',
                  y: 'value',
                  r: 3,
                  fill: metric.color,
                  tip: true,
                  title: ({ label, value, low, high, rowCount }) =>
                    `${label}\n${metric.format(value)} (${formatInterval(low, high, metric.format)})\n${formatCount(rowCount, 'row')}`,
                }),
              ],
            })}
          />
        )}
      </QueryBoundary>
      <Group justify="space-between" mt="xs">
        <Text size="xs" c="dimmed">
          The band is the 95% interval, and the dashed line is all rows.
          {timeline && timeline.missing > 0 && ` Without a date: ${formatCount(timeline.missing, 'row')}.`}
        </Text>
        <NativeSelect
          size="xs"
          aria-label="Period"
          data={PERIODS.map((value) => ({ value, label: `Each ${value}` }))}
          value={period ?? timeline?.period ?? 'month'}
          onChange={({ target }) => setPeriod(target.value as typeof period)}
        />
      </Group>
    </>
  );
}
