import { formatCount } from '@leafwise/tree-core/internal';
import { Group, Stack } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import type { ReactNode } from 'react';
import type { Cell } from '../../api/graphql.ts';
import { graphql } from '../../api/graphql.ts';
import { useTaskRenderer } from '../../task/renderers.ts';
import type { TableColumn } from '../../ui/data-table.tsx';
import { DataTable } from '../../ui/data-table.tsx';
import { formatCell, formatNumber, formatPercent } from '../../ui/format.ts';
import { ColumnLayout, Section } from '../../ui/layout.tsx';
import { Stat } from '../../ui/stat.tsx';
import { NoticeList } from '../../ui/states.tsx';

export const PREDICTION_DIFFERENCE = graphql(`
  query PredictionDifference($model: ID!, $baseline: ID!, $dataset: String!) {
    model(id: $model) {
      comparePredictions(baseline: $baseline, dataset: $dataset) {
        rowCount changedCount meanDifference maxDifference notices
        transitions { before after rowCount }
        rows { row before after difference }
      }
    }
  }
`);

type Difference = ResultOf<typeof PREDICTION_DIFFERENCE>['model']['comparePredictions'];

const PAGE_SIZE = 5;
const CHANGE_COLUMNS: TableColumn<{ readonly before: Cell; readonly after: Cell }>[] = [
  { title: 'Served now', cell: ({ before }) => formatCell(before) },
  { title: 'This model', cell: ({ after }) => formatCell(after) },
];

export function PredictionDifference({ difference }: { difference: Difference }): ReactNode {
  const { rowCount, changedCount, meanDifference, maxDifference, transitions, rows, notices } = difference;
  const { hasProbabilities } = useTaskRenderer();
  const formatChange = (value: number): string =>
    hasProbabilities ? `${formatNumber(100 * value, 3)} points` : formatNumber(value);
  const note = hasProbabilities ? 'of a probability' : 'of an estimate';
  return (
    <Stack>
      <NoticeList notices={notices} />
      <Group gap="xl" align="start" role="status" aria-label="Difference in predictions">
        <Stat
          label="Changed predictions"
          value={formatNumber(changedCount)}
          note={`${formatPercent(changedCount / rowCount)} of ${formatCount(rowCount, 'row')}`}
        />
        <Stat label="Mean change" value={formatChange(meanDifference)} note={note} />
        <Stat label="Largest change" value={formatChange(maxDifference)} note={note} />
      </Group>
      <ColumnLayout>
        {transitions.length > 0 && (
          <Section title="Changed labels">
            <DataTable
              label="Changed labels"
              items={transitions}
              pageSize={PAGE_SIZE}
              columns={[
                ...CHANGE_COLUMNS,
                { title: 'Rows', numeric: true, cell: (item) => formatNumber(item.rowCount) },
              ]}
            />
          </Section>
        )}
        {rows.length > 0 && (
          <Section title="Largest changes">
            <DataTable
              label="Largest changes"
              items={rows}
              pageSize={PAGE_SIZE}
              columns={[
                { title: 'Row', cell: ({ row }) => formatNumber(row + 1) },
                ...CHANGE_COLUMNS,
                { title: 'Change', numeric: true, cell: (item) => formatChange(item.difference) },
              ]}
            />
          </Section>
        )}
      </ColumnLayout>
    </Stack>
  );
}
