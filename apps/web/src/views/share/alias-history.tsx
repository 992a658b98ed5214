import { Anchor, Button, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { DataTable } from '../../ui/data-table.tsx';
import { DeleteDialog, FormDialog } from '../../ui/dialogs.tsx';
import { formatTimestamp } from '../../ui/format.ts';
import { Section } from '../../ui/layout.tsx';
import { useSession } from '../../workspace/session.ts';
import { buildViewHref } from '../../workspace/workspace.ts';

export const MODEL_ALIAS = graphql(`
  fragment ModelAlias on ModelAlias {
    name step
    model { id reference name version dataset { id } }
    history { step isRollback rollbackStep modelName version createdAt model { id name dataset { name } } }
  }
`);
const ROLL_BACK = graphql(
  `mutation RollbackModelAlias($alias: String!, $step: Int) { rollbackModelAlias(alias: $alias, step: $step) { step } }`,
);
const DELETE_ALIAS = graphql(`mutation DeleteModelAlias($alias: String!) { deleteModelAlias(alias: $alias) }`);

export type ModelAlias = ResultOf<typeof MODEL_ALIAS>;
type Entry = ModelAlias['history'][number];

function EntryModel({ entry: { model, modelName } }: { entry: Entry }): ReactNode {
  if (!model) return `${modelName} (deleted)`;
  if (!model.dataset) return model.name;
  return (
    <Anchor component={Link} inherit href={buildViewHref('share', { dataset: model.dataset.name, model: model.id })}>
      {model.name}
    </Anchor>
  );
}

export function AliasHistory({ alias, onChange }: { alias: ModelAlias; onChange: () => void }): ReactNode {
  const { name, step, history } = alias;
  const { canWrite } = useSession();
  const [dialog, setDialog] = useState<'rollback' | 'delete' | null>(null);
  const closeDialog = (): void => setDialog(null);
  const previous = history.find((entry) => entry.step === history[0].rollbackStep);
  const actions = canWrite && (
    <>
      <Button size="xs" variant="default" disabled={!previous?.model} onClick={() => setDialog('rollback')}>
        Roll back
      </Button>
      <Button size="xs" variant="default" onClick={() => setDialog('delete')}>
        Delete alias
      </Button>
    </>
  );
  return (
    <Section title="History" actions={actions}>
      <DataTable
        label="History of the alias"
        items={history}
        pageSize={5}
        isSelected={(entry) => entry.step === step}
        columns={[
          { title: 'Step', cell: (entry) => entry.step },
          { title: 'Change', cell: ({ isRollback }) => (isRollback ? 'Rollback' : 'Promotion') },
          { title: 'Model', cell: (entry) => <EntryModel entry={entry} /> },
          { title: 'Version', cell: ({ version }) => version },
          { title: 'Time', cell: ({ createdAt }) => formatTimestamp(createdAt) },
        ]}
      />
      {dialog === 'rollback' && previous?.model && (
        <FormDialog
          title={`Roll back “${name}”?`}
          submitLabel="Roll back"
          onSubmit={() => runMutation(ROLL_BACK, { alias: name, step }).finally(onChange)}
          onClose={closeDialog}
        >
          <Text>
            It will serve version {previous.version} of {previous.model.name} at once.
          </Text>
        </FormDialog>
      )}
      {dialog === 'delete' && (
        <DeleteDialog
          title={`Delete “${name}”?`}
          onDelete={() => runMutation(DELETE_ALIAS, { alias: name }).finally(onChange)}
          onClose={closeDialog}
        >
          Requests for this alias will fail, and its history is deleted. Its models are kept.
        </DeleteDialog>
      )}
    </Section>
  );
}
