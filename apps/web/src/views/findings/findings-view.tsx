'use client';

import { Anchor, Button, Group, Stack, Text } from '@mantine/core';
import { SearchX } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { Page, Panel } from '../../ui/layout.tsx';
import { EmptyState, Notice, QueryBoundary } from '../../ui/states.tsx';
import { RequireTarget } from '../../workspace/require-target.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';

const KEY_FINDINGS = graphql(
  `query KeyFindings($dataset: String!, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType) {
    dataset(name: $dataset) { keyFindings(target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) { sentence query description } }
  }`,
);

function FindingList(): ReactNode {
  const { scope, getViewHref } = useWorkspace();
  return (
    <QueryBoundary result={useGraphqlQuery(KEY_FINDINGS, scope)} height={420}>
      {({ dataset: { keyFindings } }) =>
        keyFindings.length === 0 ? (
          <EmptyState icon={SearchX} title="Nothing stands out">
            No group differs from the rest by more than chance would explain in a table of this size.
          </EmptyState>
        ) : (
          <Stack component="ol" aria-label="Findings" m={0} p={0} style={{ listStyle: 'none' }}>
            {keyFindings.map(({ sentence, query, description }, index) => (
              <li key={query}>
                <Panel title={`${index + 1}. ${description}`}>
                  <Group justify="space-between" wrap="nowrap" gap="xl">
                    <Text size="md">{sentence}</Text>
                    <Anchor component={Link} href={getViewHref('segments', { q: query })} style={{ flex: 'none' }}>
                      Open this segment
                    </Anchor>
                  </Group>
                </Panel>
              </li>
            ))}
          </Stack>
        )
      }
    </QueryBoundary>
  );
}

function Findings(): ReactNode {
  const { dataset, scope, model, getViewHref } = useWorkspace();
  const treeLink = model && (
    <Button component={Link} href={getViewHref('tree')}>
      See the {model.kind === 'tree' ? 'tree' : 'model'}
    </Button>
  );
  return (
    <Page
      title={`What matters most for ${scope.target}`}
      hint="Each finding allows for the search that found it. None shows a cause."
      actions={treeLink}
    >
      {dataset.isAttached ? (
        <Notice>
          Findings need the rows, which stay in the warehouse. Import the table, or read the leaves of the tree.
        </Notice>
      ) : (
        <FindingList />
      )}
    </Page>
  );
}

export function FindingsView(): ReactNode {
  return (
    <RequireTarget>
      <Findings />
    </RequireTarget>
  );
}
