import { Button, Group, Stack, Text } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { formatNumber } from '../../ui/format.ts';
import { Panel, Section } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';

const SUGGESTED_COLUMNS = graphql(`
  query SuggestedColumns($dataset: String!, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType) {
    dataset(name: $dataset) { suggestedColumns(target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) { source label name definition gain } }
  }
`);

interface SuggestedColumnsProps {
  readonly isDisabled: boolean;
  readonly onAdd: (definition: string) => void;
}

/** Renders nothing for a table without dates or free text. */
export function SuggestedColumns({ isDisabled, onAdd }: SuggestedColumnsProps): ReactNode {
  const { scope, dataset } = useWorkspace();
  const result = useGraphqlQuery(SUGGESTED_COLUMNS, scope);
  const isLikely = dataset.columns.some(({ type }) => type === 'date' || type === 'text');
  if (result.data ? result.data.dataset.suggestedColumns.length === 0 : !isLikely) return null;
  const gainHint =
    scope.target === null
      ? 'Choose an outcome to see the gain of each.'
      : `The number is its gain for ${scope.target}.`;
  return (
    <Panel
      title="Suggested columns"
      hint={`The parts of a date, and whether a text contains a common word. One click adds one. ${gainHint}`}
    >
      <QueryBoundary result={result} height={72}>
        {({ dataset: { suggestedColumns } }) => (
          <Stack>
            {[...Map.groupBy(suggestedColumns, ({ source }) => source)].map(([source, suggestions]) => (
              <Section key={source} title={source}>
                <Group gap={6}>
                  {suggestions.map(({ label, name, definition, gain }) => (
                    <Button
                      key={name}
                      size="xs"
                      variant="default"
                      title={definition}
                      leftSection={<Plus size={13} />}
                      disabled={isDisabled || result.isFetching}
                      onClick={() => onAdd(definition)}
                    >
                      {label}{' '}
                      {gain !== null && (
                        <Text span size="xs" c="dimmed" ml={6}>
                          {gain < 1 ? gain.toFixed(4) : formatNumber(gain)}
                        </Text>
                      )}
                    </Button>
                  ))}
                </Group>
              </Section>
            ))}
          </Stack>
        )}
      </QueryBoundary>
    </Panel>
  );
}
