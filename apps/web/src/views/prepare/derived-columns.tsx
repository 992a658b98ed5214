import { quoteColumn } from '@leafwise/tree-core/internal';
import { Button, Group, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { TYPE_NAMES } from '../../table/column-flags.tsx';
import { DataTable } from '../../ui/data-table.tsx';
import { Panel } from '../../ui/layout.tsx';
import { useSession } from '../../workspace/session.ts';
import { useWorkspace } from '../../workspace/workspace.ts';
import { DefinitionEditor } from './definition-editor.tsx';
import { SuggestedColumns } from './suggested-columns.tsx';
import { useTableChange } from './use-table-change.tsx';

const DERIVE_COLUMN = graphql(`
  mutation DeriveColumn($dataset: String!, $definition: String!, $replaces: String) {
    job: deriveColumns(dataset: $dataset, definitions: [$definition], replaces: $replaces) { id }
  }
`);
const DELETE_COLUMN = graphql(
  `mutation DeleteDerivedColumn($dataset: String!, $column: String!) { job: deleteDerivedColumn(dataset: $dataset, column: $column) { id } }`,
);

const EMPTY_DRAFT: { text: string; replaces: string | null } = { text: '', replaces: null };

export function DerivedColumns(): ReactNode {
  const { dataset } = useWorkspace();
  const { canWrite } = useSession();
  const [draft, setDraft] = useState(EMPTY_DRAFT);
  const change = useTableChange();
  const derived = dataset.columns.filter(({ expression }) => expression !== null);

  function saveDraft(): void {
    const variables = { dataset: dataset.name, definition: draft.text, replaces: draft.replaces };
    // The next definition may have been started while this one was saved.
    const clearDraft = (): void =>
      setDraft((current) => (current === draft ? EMPTY_DRAFT : { ...current, replaces: null }));
    change.start(() => runMutation(DERIVE_COLUMN, variables), clearDraft);
  }

  function deleteColumn(column: string): void {
    if (draft.replaces === column) setDraft({ ...draft, replaces: null });
    change.start(() => runMutation(DELETE_COLUMN, { dataset: dataset.name, column }));
  }

  return (
    <>
      <Panel
        title={draft.replaces === null ? 'A new column' : `Edit ${draft.replaces}`}
        hint="A model remembers the formulas that it uses, so scoring and exports need only the raw columns."
      >
        <Stack gap="sm">
          <DefinitionEditor
            {...draft}
            isSaving={change.isPending}
            onChange={(text) => setDraft({ ...draft, text })}
            onSave={saveDraft}
            onCancel={() => setDraft(EMPTY_DRAFT)}
          />
          {change.status}
        </Stack>
      </Panel>
      {derived.length > 0 && (
        <Panel
          title="Derived columns"
          hint="Each may use those above it. They are computed again when rows are added or replaced."
        >
          <DataTable
            label="Derived columns"
            items={derived}
            isSelected={({ name }) => name === draft.replaces}
            columns={[
              { title: 'Column', width: '24%', cell: ({ name }) => <Text fw={500}>{name}</Text> },
              {
                title: 'Expression',
                cell: ({ expression }) => <code style={{ overflowWrap: 'anywhere' }}>{expression}</code>,
              },
              { title: 'Type', width: 110, cell: ({ type }) => TYPE_NAMES[type] },
              canWrite && {
                title: 'Change',
                width: 150,
                cell: ({ name, expression }) => (
                  <Group gap={6} wrap="nowrap">
                    <Button
                      size="compact-xs"
                      variant="default"
                      aria-label={`Edit ${name}`}
                      onClick={() => setDraft({ text: `${quoteColumn(name)} = ${expression}`, replaces: name })}
                    >
                      Edit
                    </Button>
                    <Button
                      size="compact-xs"
                      variant="default"
                      aria-label={`Delete ${name}`}
                      disabled={change.isPending}
                      onClick={() => deleteColumn(name)}
                    >
                      Delete
                    </Button>
                  </Group>
                ),
              },
            ]}
          />
        </Panel>
      )}
      {!dataset.isAttached && (
        <SuggestedColumns
          isDisabled={!canWrite || change.isPending}
          onAdd={(definition) => change.start(() => runMutation(DERIVE_COLUMN, { dataset: dataset.name, definition }))}
        />
      )}
    </>
  );
}
