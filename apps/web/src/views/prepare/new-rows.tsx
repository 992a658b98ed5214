import { Button, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { DataTable } from '../../ui/data-table.tsx';
import { DeleteDialog } from '../../ui/dialogs.tsx';
import { formatNumber } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { NoticeList, QueryBoundary } from '../../ui/states.tsx';
import { useSession } from '../../workspace/session.ts';
import { useWorkspace } from '../../workspace/workspace.ts';
import { JoinOrigin, REFRESH_DATASET } from './join-origin.tsx';
import { RowUpload } from './row-upload.tsx';
import { useTableChange } from './use-table-change.tsx';

const DATASET_FILES = graphql(`
  query DatasetFiles($dataset: String!) {
    dataset(name: $dataset) {
      filename rowCount origin { source table } notices { message }
      appendedFiles { id filename rowCount appendedAt notices { message } }
    }
  }
`);
const REMOVE_FILE = graphql(
  `mutation RemoveAppendedFile($dataset: String!, $file: ID!) { job: removeAppendedFile(dataset: $dataset, file: $file) { id } }`,
);

function DatasetFiles(): ReactNode {
  const dataset = useWorkspace().dataset.name;
  const { canWrite } = useSession();
  const change = useTableChange();
  const result = useGraphqlQuery(DATASET_FILES, { dataset });
  const [removed, setRemoved] = useState<{ id: string; filename: string } | null>(null);
  const origin = result.data?.dataset.origin;
  const refreshButton = canWrite && origin && (
    <Button
      variant="default"
      size="xs"
      disabled={change.isPending}
      onClick={() => change.start(() => runMutation(REFRESH_DATASET, { dataset }))}
    >
      Refresh from {origin.source}
    </Button>
  );
  return (
    <Panel title="Where the rows come from" actions={refreshButton}>
      {change.status}
      <QueryBoundary result={result} height={80}>
        {({ dataset: { appendedFiles, ...base } }) => {
          const rowCount = appendedFiles.reduce((count, file) => count - file.rowCount, base.rowCount);
          return (
            <DataTable
              label="Files"
              items={[{ ...base, id: null, appendedAt: null, rowCount }, ...appendedFiles]}
              columns={[
                {
                  title: 'File',
                  cell: ({ filename, notices }) => (
                    <Stack gap={2}>
                      <Text fw={500}>{filename}</Text>
                      <NoticeList notices={notices.map(({ message }) => message)} />
                    </Stack>
                  ),
                },
                { title: 'Rows', numeric: true, cell: (file) => formatNumber(file.rowCount) },
                appendedFiles.length > 0 && {
                  title: 'Appended',
                  width: 190,
                  cell: ({ appendedAt }) =>
                    appendedAt &&
                    new Date(appendedAt).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'short' }),
                },
                appendedFiles.length > 0 &&
                  canWrite && {
                    title: 'Change',
                    width: 90,
                    cell: ({ id, filename }) =>
                      id && (
                        <Button
                          size="compact-xs"
                          variant="default"
                          aria-label={`Remove ${filename}`}
                          disabled={change.isPending}
                          onClick={() => setRemoved({ id, filename })}
                        >
                          Remove
                        </Button>
                      ),
                  },
              ]}
            />
          );
        }}
      </QueryBoundary>
      {removed && (
        <DeleteDialog
          title={`Remove “${removed.filename}”?`}
          onClose={() => setRemoved(null)}
          onDelete={async () => change.start(() => runMutation(REMOVE_FILE, { dataset, file: removed.id }))}
        >
          Its rows leave the dataset. Existing models keep their table.
        </DeleteDialog>
      )}
    </Panel>
  );
}

export function NewRows(): ReactNode {
  const { dataset } = useWorkspace();
  const { canWrite } = useSession();
  return (
    <>
      {canWrite && !dataset.isAttached && <RowUpload />}
      <JoinOrigin />
      <DatasetFiles />
    </>
  );
}
