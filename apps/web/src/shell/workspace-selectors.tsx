import { formatCount } from '@leafwise/tree-core/internal';
import { Button, Select, Text } from '@mantine/core';
import { Database, Network, Plus } from 'lucide-react';
import { usePathname, useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { runMutation } from '../api/client.ts';
import { graphql } from '../api/graphql.ts';
import { getLearnerName } from '../training/learners.ts';
import { RetrainButton } from '../training/retrain-button.tsx';
import { formatTimestamp } from '../ui/format.ts';
import { ItemMenu } from '../ui/item-menu.tsx';
import { useSession } from '../workspace/session.ts';
import { buildViewHref, type Model, useWorkspace, type View } from '../workspace/workspace.ts';

const RENAME_MODEL = graphql(
  `mutation RenameModel($model: ID!, $name: String!) { renameModel(model: $model, name: $name) { id } }`,
);
const DELETE_MODEL = graphql(`mutation DeleteModel($model: ID!) { deleteModel(model: $model) }`);

const SELECT_PROPS = {
  variant: 'filled',
  miw: 0,
  styles: { input: { textOverflow: 'ellipsis', fontWeight: 500 }, option: { overflowWrap: 'anywhere' } },
  comboboxProps: { width: 340, position: 'bottom-start', shadow: 'md' },
} as const;

/** Rendered only in the open dropdown, because a browser's first date formatting takes tens of milliseconds. */
function ModelSummary({ model }: { model: Model | undefined }): ReactNode {
  if (!model) return null;
  const { algorithm, leafCount, memberCount, createdAt } = model;
  const size = memberCount ? formatCount(memberCount, 'tree') : leafCount && formatCount(leafCount, 'leaf', 'leaves');
  return [getLearnerName(algorithm), size, formatTimestamp(createdAt)].filter(Boolean).join(' · ');
}

export function WorkspaceSelectors(): ReactNode {
  const { dataset, datasetNames, model, openTrainingDialog } = useWorkspace();
  const { canWrite, clearCache } = useSession();
  const router = useRouter();
  const view = usePathname().slice(1) as View;
  const models = new Map(dataset.models.map((item) => [item.id, item]));

  async function deleteModel({ id }: Model): Promise<void> {
    await runMutation(DELETE_MODEL, { model: id });
    router.replace(buildViewHref(view, { dataset: dataset.name }));
    clearCache();
  }

  return (
    <>
      <Select
        {...SELECT_PROPS}
        aria-label="Dataset"
        flex="0 1 200px"
        leftSection={<Database size={15} />}
        data={datasetNames}
        value={dataset.name}
        onChange={(name) => name && router.push(buildViewHref(view, { dataset: name }))}
      />
      {model && (
        <Select
          {...SELECT_PROPS}
          aria-label="Model"
          flex="0 1 260px"
          leftSection={<Network size={15} />}
          data={dataset.models.map(({ id, name }) => ({ value: id, label: name }))}
          value={model.id}
          onChange={(id) => id && router.push(buildViewHref(view, { dataset: dataset.name, model: id }))}
          renderOption={({ option, checked }) => (
            <div>
              <Text fw={checked ? 600 : 400}>{option.label}</Text>
              <Text size="xs" opacity={0.8}>
                <ModelSummary model={models.get(option.value)} />
              </Text>
            </div>
          )}
        />
      )}
      {canWrite && model && (
        <ItemMenu
          itemType="model"
          name={model.name}
          deleteWarning="The model and its edit history are deleted, so no alias can be rolled back to it. Its dataset is kept."
          onRename={(name) => runMutation(RENAME_MODEL, { model: model.id, name }).then(clearCache)}
          onDelete={() => deleteModel(model)}
        />
      )}
      {canWrite && model?.isStale && !model.origin && <RetrainButton key={model.id} model={model} />}
      {canWrite && (
        <Button variant="default" flex="none" leftSection={<Plus size={15} />} onClick={() => openTrainingDialog()}>
          New model
        </Button>
      )}
    </>
  );
}
