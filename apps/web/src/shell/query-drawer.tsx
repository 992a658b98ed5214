import { Accordion, Anchor, Drawer, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { stringifyDocument } from 'urql';
import { activeQueries } from '../api/use-graphql-query.ts';
import { CodeBlock } from '../ui/code-block.tsx';

/** Operations of the application shell, which are listed after those of the view. */
const SHELL_OPERATIONS = new Set([
  'Server',
  'Workspace',
  'TrainingJobs',
  'TargetTask',
  'JobEnd',
  'JobRequest',
  'JobProgress',
]);

function listQueries(): { id: string; name: string; text: string; variables: string }[] {
  return [...activeQueries]
    .map(([id, { document, variables }]) => {
      const text = stringifyDocument(document);
      return { id, name: /query (\w+)/.exec(text)?.[1] ?? '', text, variables: JSON.stringify(variables, null, 2) };
    })
    .sort((a, b) => Number(SHELL_OPERATIONS.has(a.name)) - Number(SHELL_OPERATIONS.has(b.name)));
}

export function QueryDrawer({ onClose }: { onClose: () => void }): ReactNode {
  const [queries] = useState(listQueries);
  return (
    <Drawer opened onClose={onClose} position="right" size="lg" title="The GraphQL behind this view">
      <Text c="dimmed" mb="sm">
        Everything on screen came from these queries. Paste one into the{' '}
        <Anchor href="/graphql" target="_blank" underline="always">
          API explorer
        </Anchor>{' '}
        or your own program.
      </Text>
      <Accordion defaultValue={queries[0]?.id}>
        {queries.map(({ id, name, text, variables }) => (
          <Accordion.Item key={id} value={id}>
            <Accordion.Control>{name}</Accordion.Control>
            <Accordion.Panel>
              <Stack gap="xs">
                <CodeBlock label="query" text={text} maxHeight={420} />
                <CodeBlock label="variables" text={variables} />
              </Stack>
            </Accordion.Panel>
          </Accordion.Item>
        ))}
      </Accordion>
    </Drawer>
  );
}
