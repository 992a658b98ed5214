import { Anchor, List, Stack, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useTaskRenderer } from '../../task/renderers.ts';
import type { SegmentMetric } from '../../task/task-renderer.ts';
import { DataTable } from '../../ui/data-table.tsx';
import { formatNumber } from '../../ui/format.ts';
import { Section } from '../../ui/layout.tsx';
import { NoticeList } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';
import { Waterfall } from './waterfall.tsx';

export const DRIVERS = graphql(`
  fragment Drivers on DriverAnalysis {
    sentence beforeRate afterRate notices
    drivers { query sentence mixEffect rateEffect }
    remainder { contribution mixEffect rateEffect }
    columns { name psi beyondChance }
  }
`);

interface DriversProps {
  readonly analysis: ResultOf<typeof DRIVERS>;
  readonly metric: SegmentMetric;
}

export function Drivers({ analysis, metric }: DriversProps): ReactNode {
  const { sentence, drivers, remainder, columns, notices } = analysis;
  const { getViewHref } = useWorkspace();
  const { formatDifference } = useTaskRenderer();
  const shifted = columns.filter(({ beyondChance }) => beyondChance);
  const steps = [
    ...drivers.map((driver, index) => ({ ...driver, title: `Driver ${index + 1}` })),
    { ...remainder, title: 'The other rows' },
  ];
  return (
    <Stack gap="sm">
      <Text fw={500}>{sentence}</Text>
      {drivers.length === 0 ? (
        <Text c="dimmed">
          The search found no segment whose rate or share changed more than that of the other rows.
        </Text>
      ) : (
        <>
          <List type="ordered" spacing={4} size="sm">
            {drivers.map(({ query, sentence: driverSentence }) => (
              <List.Item key={query}>
                {driverSentence}{' '}
                <Anchor component={Link} href={getViewHref('segments', { q: query })} underline="always">
                  Open the segment
                </Anchor>
              </List.Item>
            ))}
          </List>
          <Waterfall {...analysis} steps={steps} metric={metric} formatEffect={formatDifference} />
        </>
      )}
      {shifted.length > 0 && (
        <Section
          title="Columns that shifted"
          hint="A population stability index above 0.25 is commonly taken as a large shift."
        >
          <DataTable
            label="Population stability"
            items={shifted}
            pageSize={5}
            columns={[
              { title: 'Column', cell: ({ name }) => name },
              { title: 'Stability index', numeric: true, cell: ({ psi }) => formatNumber(psi, 3) },
            ]}
          />
        </Section>
      )}
      <NoticeList notices={notices} />
    </Stack>
  );
}

/** The `DriverOptions` of the workspace's target and the class on screen. */
export function useDriverOptions(metric: SegmentMetric): {
  target: string | null;
  options: Record<string, string | null>;
} {
  const { dataset, scope } = useWorkspace();
  const { target, task, weight, weightType } = scope;
  // Without explicit weights, the server gives each dataset its own default.
  return {
    target,
    options: { task, class: metric.classLabel, ...(weight !== dataset.weight && { weight, weightType }) },
  };
}
