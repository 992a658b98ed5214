import { formatCount } from '@leafwise/tree-core/internal';
import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTaskRenderer } from '../task/renderers.ts';
import type { StatisticsProps } from '../task/target-statistics.ts';
import { formatNumber, formatPercent } from '../ui/format.ts';

/** Shows a segment's row count and its target statistics, compared with the whole table. */
export function StatisticsCard({ statistics, base, peer }: Omit<StatisticsProps, 'isAllRows'>): ReactNode {
  const { Statistics, statisticsLegend } = useTaskRenderer();
  const { rowCount, missingTarget, weight, weightType } = statistics;
  const isAllRows = rowCount === base.rowCount;
  return (
    <Stack gap="sm">
      <Group gap={8} align="baseline" role="status">
        <Text size="xl" fw={600} data-testid="row-count">
          {formatCount(rowCount, 'row')}
        </Text>
        {!isAllRows && <Text c="dimmed">{formatPercent(rowCount / base.rowCount)} of all</Text>}
      </Group>
      {weightType && (
        <Text size="xs" c="dimmed" mt={-10}>
          Weighted: total {weightType} weight {formatNumber(weight)}
          {!isAllRows && `, ${formatPercent(weight / base.weight)} of all`}
        </Text>
      )}
      {rowCount > missingTarget && (
        <>
          <Statistics statistics={statistics} base={base} peer={peer} isAllRows={isAllRows} />
          <Text size="xs" c="dimmed">
            {statisticsLegend ?? `The whisker is the 95% interval${isAllRows ? '.' : '; ▾ marks the whole table.'}`}
          </Text>
        </>
      )}
      {missingTarget > 0 && (
        <Text size="xs" c="dimmed">
          Left out of the rates: {formatCount(missingTarget, 'row')} with no outcome.
        </Text>
      )}
    </Stack>
  );
}
