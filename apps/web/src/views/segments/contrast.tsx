import { List, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';

const CONTRAST = graphql(`
  query Contrast($dataset: String!, $query: String, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType) {
    dataset(name: $dataset) { segment(query: $query, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) { contrast { column description beyondChance } } }
  }
`);

const MAX_DIFFERENCES = 4;

export function Contrast({ query }: { query: string }): ReactNode {
  return (
    <Panel title="What else sets it apart" hint="Its largest differences from the other rows.">
      <QueryBoundary result={useGraphqlQuery(CONTRAST, { ...useWorkspace().scope, query })}>
        {({ dataset }) => {
          const significant = dataset.segment.contrast
            .filter(({ beyondChance }) => beyondChance)
            .slice(0, MAX_DIFFERENCES);
          if (significant.length === 0)
            return <Text c="dimmed">On every other column, these rows look like the rest.</Text>;
          return (
            <List spacing={4}>
              {significant.map(({ column, description }) => (
                <List.Item key={column} style={{ overflowWrap: 'anywhere' }}>
                  {description}
                </List.Item>
              ))}
            </List>
          );
        }}
      </QueryBoundary>
    </Panel>
  );
}
