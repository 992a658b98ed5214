import { formatCount } from '@leafwise/tree-core/internal';
import { Anchor, SimpleGrid, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { DataTable } from '../../ui/data-table.tsx';
import { formatColumnValue, formatNumber, formatPercent } from '../../ui/format.ts';
import { Stat } from '../../ui/stat.tsx';
import { Notice, QueryBoundary } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';

const COLUMN_STATISTICS = graphql(`
  query ColumnStatistics($dataset: String!, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType, $labels: Int) {
    dataset(name: $dataset) {
      profile(target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType, labels: $labels) {
        weightType
        columns {
          name type notation count missing distinct min q1 median mean q3 max deviation
          frequencies { label count weight percent validPercent cumulativePercent }
        }
      }
    }
  }
`);

/** The second is the most that the server lists. */
const [INITIAL_LABEL_COUNT, MAX_LABEL_COUNT] = [100, 1000];

/** A column's summary statistics and its frequency table. A number has the table only if it has few values. */
export function ColumnStatistics({ name }: { name: string }): ReactNode {
  const workspace = useWorkspace();
  const { scope } = workspace;
  const [labels, setLabels] = useState(INITIAL_LABEL_COUNT);
  return (
    <QueryBoundary result={useGraphqlQuery(COLUMN_STATISTICS, { ...scope, labels })}>
      {({ dataset }) => {
        const column = dataset.profile.columns.find((item) => item.name === name);
        if (!column) return <Text c="dimmed">The dataset has no such column.</Text>;
        const { type, count, missing, distinct, min, q1, median, mean, q3, max, deviation, frequencies } = column;
        const isWeighted = dataset.profile.weightType !== null && name !== scope.weight;
        const unlistedRowCount = frequencies.reduce((rest, frequency) => rest - frequency.count, count);
        // A warehouse estimates the distinct count, which a complete frequency table gives exactly.
        const isComplete = frequencies.length > 0 && unlistedRowCount === 0;
        const isEstimate = workspace.dataset.isAttached && type !== 'category' && !isComplete;
        const summary = {
          Least: min,
          'First quartile': q1,
          Median: median,
          Mean: mean,
          'Third quartile': q3,
          Greatest: max,
        };
        return (
          <Stack>
            {isWeighted && <Text c="dimmed">Quartiles, the mean, the deviation and percentages are weighted.</Text>}
            <SimpleGrid cols={3}>
              <Stat label="With a value" value={formatNumber(count)} />
              <Stat label="Missing" value={formatNumber(missing)} />
              <Stat
                label={isEstimate ? 'Distinct, about' : 'Distinct'}
                value={formatNumber(isComplete ? frequencies.length : distinct)}
              />
              {min !== null &&
                Object.entries(summary).map(([label, value]) => (
                  <Stat key={label} label={label} value={formatColumnValue(value, column)} />
                ))}
              {type === 'number' && (
                <Stat
                  label={`Standard deviation${column.notation ? ', in seconds' : ''}`}
                  value={formatNumber(deviation)}
                />
              )}
            </SimpleGrid>
            {frequencies.length > 0 && unlistedRowCount > 0 && min === null && (
              <Notice>
                These are the {formatNumber(frequencies.length)} most frequent of {formatCount(distinct, 'value')}. The
                others have {formatCount(unlistedRowCount, 'row')}.{' '}
                {labels < MAX_LABEL_COUNT && (
                  <Anchor component="button" underline="always" onClick={() => setLabels(MAX_LABEL_COUNT)}>
                    {distinct > MAX_LABEL_COUNT ? `List ${formatNumber(MAX_LABEL_COUNT)}` : 'List them all'}
                  </Anchor>
                )}
              </Notice>
            )}
            {frequencies.length > 0 && (
              <DataTable
                label="Frequencies"
                items={frequencies}
                columns={[
                  { title: 'Value', cell: (frequency) => frequency.label },
                  { title: 'Rows', numeric: true, cell: (frequency) => formatNumber(frequency.count) },
                  isWeighted && { title: 'Weight', numeric: true, cell: (frequency) => formatNumber(frequency.weight) },
                  { title: 'Of all', numeric: true, cell: (frequency) => formatPercent(frequency.percent / 100) },
                  {
                    title: 'Of known',
                    numeric: true,
                    cell: (frequency) => formatPercent(frequency.validPercent / 100),
                  },
                  {
                    title: 'Running total',
                    numeric: true,
                    cell: (frequency) => formatPercent(frequency.cumulativePercent / 100),
                  },
                ]}
              />
            )}
          </Stack>
        );
      }}
    </QueryBoundary>
  );
}
