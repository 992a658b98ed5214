import { formatCount } from '@leafwise/tree-core/internal';
import { Box, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { ItemMenu } from '../../ui/item-menu.tsx';
import { useSession } from '../../workspace/session.ts';
import { buildViewHref } from '../../workspace/workspace.ts';
import styles from './home.module.css';

export const DATASET_TILE = graphql(`
  fragment DatasetTile on Dataset { name rowCount isSample columns { name } models { id target { name } } }
`);
const RENAME_DATASET = graphql(
  `mutation RenameDataset($dataset: String!, $name: String!) { renameDataset(dataset: $dataset, name: $name) { id } }`,
);
const DELETE_DATASET = graphql(`mutation DeleteDataset($dataset: String!) { deleteDataset(dataset: $dataset) }`);

export function DatasetTile({
  dataset: { name, rowCount, columns, models },
}: {
  dataset: ResultOf<typeof DATASET_TILE>;
}): ReactNode {
  const { canWrite, clearCache } = useSession();
  const [latestModel] = models;
  return (
    <div className={styles.tile}>
      <Box flex={1} miw={0}>
        <Link
          href={
            latestModel
              ? buildViewHref('tree', { dataset: name, model: latestModel.id })
              : buildViewHref('setup', { dataset: name })
          }
        >
          {name}
        </Link>
        <Text c="dimmed">
          {formatCount(rowCount, 'row')} · {formatCount(columns.length, 'column')}
        </Text>
        <Text size="xs" c="dimmed" mt="sm" truncate>
          {latestModel
            ? `${formatCount(models.length, 'model')} · explains ${latestModel.target.name}`
            : 'No outcome chosen yet'}
        </Text>
      </Box>
      {canWrite && (
        <ItemMenu
          itemType="dataset"
          name={name}
          deleteWarning="The dataset is deleted with its models, saved segments and results."
          onRename={(newName) => runMutation(RENAME_DATASET, { dataset: name, name: newName }).then(clearCache)}
          onDelete={() => runMutation(DELETE_DATASET, { dataset: name }).then(clearCache)}
        />
      )}
    </div>
  );
}
