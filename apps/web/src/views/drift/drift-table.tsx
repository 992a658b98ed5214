import { Badge, Stack, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { ValueBar } from '../../charts/value-bar.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import { TARGET_STATISTICS } from '../../task/target-statistics.ts';
import type { SegmentMetric } from '../../task/task-renderer.ts';
import { DataTable } from '../../ui/data-table.tsx';
import { formatPercent, markWeighted, truncateText } from '../../ui/format.ts';
import { NoticeList } from '../../ui/states.tsx';

export const DRIFT = graphql(
  `fragment Drift on Drift {
    missingColumns
    invalidSegments { name problem }
    newCategories { column labels labelCount }
    segments {
      name problem beyondChance
      before { description weightShare ...TargetStatistics }
      now { weightShare ...TargetStatistics }
      shareChange { beyondChance }
      outcomeChanges { label difference beyondChance }
    }
  }`,
  [TARGET_STATISTICS],
);

type Drift = ResultOf<typeof DRIFT>;

const MAX_LABELS = 8;

function ChangeBadge({ problem, shareChange, outcomeChanges }: Drift['segments'][number]): ReactNode {
  const changed = [
    outcomeChanges.some(({ beyondChance }) => beyondChance) && 'Outcome',
    shareChange?.beyondChance && 'Size',
  ].filter(Boolean);
  if (changed.length === 0) return <Text c="dimmed">{problem ?? 'Within chance'}</Text>;
  return (
    <Badge variant="filled" color="#8a4b00" tt="none" fz="xs" fw={500} miw="max-content">
      {changed.length === 2 ? 'Both' : changed[0]} changed
    </Badge>
  );
}

interface DriftTableProps {
  readonly label: string;
  readonly drift: Drift;
  readonly metric: SegmentMetric;
  readonly sortByChange?: boolean;
}

export function DriftTable({ label, drift, metric, sortByChange }: DriftTableProps): ReactNode {
  const { segments, invalidSegments, missingColumns, newCategories } = drift;
  const { formatDifference } = useTaskRenderer();
  const domain = metric.getDomain(segments.flatMap(({ before, now }) => (now ? [before, now] : before)));
  const beforeType = segments.at(0)?.before.weightType;
  const nowType = segments.find(({ now }) => now)?.now?.weightType;
  const isWeighted = Boolean(beforeType ?? nowType);
  const notices = [
    ...(isWeighted
      ? [`The earlier rows have ${beforeType ?? 'no'} weights, and the newer rows have ${nowType ?? 'no'} weights.`]
      : []),
    ...invalidSegments.map(({ name, problem }) => `“${name}” no longer fits this dataset and is left out. ${problem}`),
    ...(missingColumns.length > 0 ? [`The newer table lacks ${missingColumns.join(', ')}.`] : []),
    ...newCategories.map(
      ({ column, labels, labelCount }) =>
        `New in ${column}: ${labels.slice(0, MAX_LABELS).join(', ')}${labelCount > MAX_LABELS ? ', …' : '.'}`,
    ),
  ];
  return (
    <Stack gap="sm">
      <NoticeList notices={notices} />
      <DataTable
        label={label}
        items={sortByChange ? segments.toSorted((a, b) => Number(b.beyondChance) - Number(a.beyondChance)) : segments}
        columns={[
          { title: 'Segment', cell: ({ name, before }) => <Text miw={180}>{name ?? before.description}</Text> },
          {
            title: isWeighted ? 'Share of weight' : 'Share of rows',
            numeric: true,
            cell: ({ before, now }) => `${formatPercent(before.weightShare)} → ${formatPercent(now?.weightShare)}`,
          },
          {
            title: markWeighted(truncateText(metric.title, 30), isWeighted),
            numeric: true,
            cell: ({ before, now }) =>
              `${metric.format(metric.getValue(before).value)} → ${metric.format(now && metric.getValue(now).value)}`,
          },
          {
            title: 'Then above, now below',
            width: 170,
            cell: ({ before, now }) => (
              <Stack gap={3}>
                <ValueBar {...metric.getValue(before)} color="var(--border-strong)" domain={domain} />
                {now && <ValueBar {...metric.getValue(now)} color={metric.color} domain={domain} />}
              </Stack>
            ),
          },
          {
            title: 'Change',
            numeric: true,
            cell: ({ outcomeChanges }) =>
              formatDifference(outcomeChanges.find((change) => change.label === metric.classLabel)?.difference),
          },
          { title: 'Verdict', width: 140, cell: (segment) => <ChangeBadge {...segment} /> },
        ]}
      />
    </Stack>
  );
}
