import { Anchor, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { ValueBar } from '../../charts/value-bar.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import type { TargetStatistics } from '../../task/target-statistics.ts';
import type { SegmentMetric } from '../../task/task-renderer.ts';
import { DataTable, type TableColumn } from '../../ui/data-table.tsx';
import { formatInterval, formatLift, formatNumber, markWeighted, truncateText } from '../../ui/format.ts';

export interface ListedSegment extends TargetStatistics {
  readonly name?: string | null;
  readonly query: string;
  readonly description: string;
}

interface SegmentTableProps<Item> {
  readonly label: string;
  readonly items: readonly Item[];
  readonly base: TargetStatistics;
  readonly metric: SegmentMetric;
  readonly extraColumns?: readonly (TableColumn<NoInfer<Item>> | false)[];
  readonly onOpen: (query: string) => void;
}

/** The table shared by leaves, discovered segments and saved segments. */
export function SegmentTable<Item extends ListedSegment>({
  label,
  items,
  base,
  metric,
  extraColumns = [],
  onOpen,
}: SegmentTableProps<Item>): ReactNode {
  const { getValue } = metric;
  const { segmentColumns } = useTaskRenderer();
  const isWeighted = base.weightType !== null;
  const domain = metric.getDomain(items);
  return (
    <DataTable
      label={label}
      items={items}
      columns={[
        {
          title: 'Segment',
          cell: ({ name, description, query }) => (
            <>
              <Anchor
                component="button"
                ta="left"
                c="inherit"
                miw={220}
                fw={name ? 600 : 400}
                onClick={() => onOpen(query)}
              >
                {name ?? description}
              </Anchor>
              {name && name !== description && (
                <Text size="xs" c="dimmed">
                  {description}
                </Text>
              )}
            </>
          ),
        },
        { title: 'Rows', numeric: true, cell: ({ rowCount }) => formatNumber(rowCount) },
        isWeighted && { title: 'Weight', numeric: true, cell: ({ weight }) => formatNumber(weight) },
        {
          title: markWeighted(truncateText(metric.title, 30), isWeighted),
          numeric: true,
          cell: (item) => <b>{metric.format(getValue(item).value)}</b>,
        },
        {
          title: '95% interval',
          width: 170,
          cell: (item) => (
            <>
              <ValueBar
                {...getValue(item)}
                base={getValue(base).value}
                color={metric.getColor(getValue(item).value, getValue(base).value)}
                domain={domain}
              />
              <Text size="xs" c="dimmed" mt={2} style={{ whiteSpace: 'nowrap' }}>
                {formatInterval(getValue(item).low, getValue(item).high, metric.format)}
              </Text>
            </>
          ),
        },
        ...(segmentColumns ?? [
          { title: 'Lift', numeric: true, cell: (item: Item) => formatLift(getValue(item).lift) },
        ]),
        ...extraColumns,
      ]}
    />
  );
}
