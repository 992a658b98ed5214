import { Button, Group, Select, Stack, TextInput } from '@mantine/core';
import { parseAsString, useQueryStates } from 'nuqs';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { useSegment } from '../../segment/use-segment.ts';
import { useSegmentMetric } from '../../task/renderers.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';
import { DRIVERS, Drivers, useDriverOptions } from './drivers.tsx';

const PERIOD_DRIVERS = graphql(
  `query PeriodDrivers($dataset: String!, $target: String, $options: DriverOptions, $periodColumn: String, $before: String!, $after: String!) {
    dataset(name: $dataset) { periodDrivers(before: $before, after: $after, periodColumn: $periodColumn, target: $target, options: $options) { ...Drivers } }
  }`,
  [DRIVERS],
);

const PARAMETERS = {
  periodColumn: parseAsString,
  before: parseAsString.withDefault(''),
  after: parseAsString.withDefault(''),
};

/** The drivers of the change between two periods of the current dataset. */
export function PeriodDrivers(): ReactNode {
  const { dataset } = useWorkspace();
  const [periods, setPeriods] = useQueryStates(PARAMETERS);
  const [draft, setDraft] = useState(periods);
  const base = useSegment('').data;
  const metric = useSegmentMetric(base);
  const isSet = periods.before !== '' && periods.after !== '';
  const result = useGraphqlQuery(
    PERIOD_DRIVERS,
    { dataset: dataset.name, ...useDriverOptions(metric), ...periods },
    { pause: !isSet || !base },
  );
  return (
    <Panel
      title="Or two periods of this table"
      hint="Name each by its values, such as 2024-01, March or < 2024-07."
      actions={isSet && metric.control}
    >
      <Stack>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            setPeriods(draft);
          }}
        >
          <Group align="flex-end">
            <Select
              label="Period column"
              searchable
              data={dataset.columns.map(({ name }) => name)}
              value={draft.periodColumn}
              onChange={(periodColumn) => setDraft({ ...draft, periodColumn })}
            />
            <TextInput
              label="Before"
              value={draft.before}
              onChange={({ target }) => setDraft({ ...draft, before: target.value })}
            />
            <TextInput
              label="After"
              value={draft.after}
              onChange={({ target }) => setDraft({ ...draft, after: target.value })}
            />
            <Button type="submit" disabled={draft.before.trim() === '' || draft.after.trim() === ''}>
              Explain the change
            </Button>
          </Group>
        </form>
        {isSet && (
          <QueryBoundary result={result}>
            {(data) => <Drivers analysis={data.dataset.periodDrivers} metric={metric} />}
          </QueryBoundary>
        )}
      </Stack>
    </Panel>
  );
}
