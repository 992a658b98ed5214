import { Button, Checkbox, CloseButton, Group, Select, Stack, Text, TextInput } from '@mantine/core';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { TableUpload } from '../../table/table-upload.tsx';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { createUniqueName } from '../../ui/unique-name.ts';
import { useDatasetParameter } from '../../workspace/renamed-dataset.ts';
import { useSession } from '../../workspace/session.ts';
import { buildViewHref, useWorkspace } from '../../workspace/workspace.ts';
import { JoinOrigin } from './join-origin.tsx';
import { JOIN_REPORT, JoinSummary } from './join-report.tsx';
import { useTableChange } from './use-table-change.tsx';

const RIGHT_DATASET = graphql(`
  query RightDataset($dataset: String!, $right: String!) {
    right: dataset(name: $right) { columns { name } }
    dataset(name: $dataset) { joinPreview(right: $right) { keys { left right } } }
  }
`);
const JOIN_PREVIEW = graphql(
  `query JoinPreview($dataset: String!, $right: String!, $on: [String!], $exactKeys: Boolean) {
    dataset(name: $dataset) { joinPreview(right: $right, on: $on, exactKeys: $exactKeys) { ...JoinReport } }
  }`,
  [JOIN_REPORT],
);
const JOIN_DATASETS = graphql(`
  mutation JoinDatasets($dataset: String!, $right: String!, $on: [String!]!, $exactKeys: Boolean, $name: String) {
    job: joinDatasets(left: $dataset, right: $right, on: $on, exactKeys: $exactKeys, name: $name) { id }
  }
`);

interface KeyDraft {
  readonly left: string | null;
  readonly right: string | null;
}

const EMPTY_KEY: KeyDraft = { left: null, right: null };

interface JoinFormProps {
  readonly right: string;
  readonly rightColumns: readonly string[];
  readonly initialKeys: readonly KeyDraft[];
}

function JoinForm({ right, rightColumns, initialKeys }: JoinFormProps): ReactNode {
  const { dataset, datasetNames } = useWorkspace();
  const { canWrite } = useSession();
  const router = useRouter();
  const change = useTableChange();
  const [keys, setKeys] = useState(initialKeys);
  const [exactKeys, setExactKeys] = useState(false);
  const [name, setName] = useState(() => createUniqueName(`${dataset.name} with ${right}`.slice(0, 190), datasetNames));
  const isComplete = keys.every((key) => key.left !== null && key.right !== null);
  const variables = { dataset: dataset.name, right, on: keys.map((key) => `${key.left}=${key.right}`), exactKeys };
  const preview = useGraphqlQuery(JOIN_PREVIEW, variables, { pause: !isComplete });
  const canJoin =
    isComplete && !preview.isFetching && !preview.error && Boolean(preview.data?.dataset.joinPreview?.matchedCount);

  function setLeftKey(index: number, left: string | null): void {
    const sameName = rightColumns.find((column) => column === left);
    setKeys(keys.with(index, { left, right: sameName ?? keys[index].right }));
  }

  function join(): void {
    change.start(
      () => runMutation(JOIN_DATASETS, { ...variables, name }),
      (job) => job.dataset && router.push(buildViewHref('prepare', { dataset: job.dataset.name })),
    );
  }

  return (
    <Stack>
      {[...keys.entries()].map(([index, key]) => {
        const title = index === 0 ? 'Key' : `Key ${index + 1}`;
        const selectProps = { placeholder: 'Choose a column', w: 260, searchable: true };
        return (
          <Group key={index} gap="xs" align="flex-end">
            <Select
              {...selectProps}
              label={`${title} in this dataset`}
              data={dataset.columns.map((column) => column.name)}
              value={key.left}
              onChange={(left) => setLeftKey(index, left)}
            />
            <Text pb={7}>=</Text>
            <Select
              {...selectProps}
              label={`${title} in the other`}
              data={rightColumns}
              value={key.right}
              onChange={(column) => setKeys(keys.with(index, { ...key, right: column }))}
            />
            {keys.length > 1 && (
              <CloseButton
                mb={4}
                aria-label={`Remove key ${index + 1}`}
                onClick={() => setKeys(keys.toSpliced(index, 1))}
              />
            )}
            {index === keys.length - 1 && (
              <Button variant="subtle" onClick={() => setKeys([...keys, EMPTY_KEY])}>
                Add a key
              </Button>
            )}
          </Group>
        );
      })}
      <Checkbox
        label="Exact keys"
        description="Do not match keys that differ in case, spacing or leading zeros."
        checked={exactKeys}
        onChange={({ target }) => setExactKeys(target.checked)}
      />
      {isComplete && (
        <QueryBoundary result={preview} height={140}>
          {({ dataset: { joinPreview } }) => joinPreview && <JoinSummary report={joinPreview} />}
        </QueryBoundary>
      )}
      {canWrite && (
        <Group gap="xs" align="flex-end">
          <TextInput
            label="Name of the joined dataset"
            w={340}
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
          <Button disabled={!canJoin || change.isPending} onClick={join}>
            Create the joined dataset
          </Button>
        </Group>
      )}
      {change.status}
    </Stack>
  );
}

function RightDataset({ right }: { right: string }): ReactNode {
  return (
    <QueryBoundary result={useGraphqlQuery(RIGHT_DATASET, { dataset: useWorkspace().dataset.name, right })}>
      {(data) => (
        <JoinForm
          right={right}
          rightColumns={data.right.columns.map(({ name }) => name)}
          initialKeys={data.dataset.joinPreview?.keys ?? [EMPTY_KEY]}
        />
      )}
    </QueryBoundary>
  );
}

export function JoinDatasets(): ReactNode {
  const { dataset, datasetNames } = useWorkspace();
  const { canWrite } = useSession();
  const [right, setRight] = useDatasetParameter('with');
  return (
    <>
      <Panel
        title="Join another dataset"
        hint={`Every row of ${dataset.name} gets the columns of the row with the same key. The result is a new dataset.`}
      >
        <Stack>
          <Select
            label="Other dataset"
            placeholder="Choose a dataset"
            maw={340}
            searchable
            data={datasetNames.filter((name) => name !== dataset.name)}
            value={right}
            onChange={setRight}
          />
          {right !== null && <RightDataset key={right} right={right} />}
          {right === null && canWrite && (
            <TableUpload title="Or drop the other table here" existingNames={datasetNames} onCreated={setRight} />
          )}
        </Stack>
      </Panel>
      <JoinOrigin />
    </>
  );
}
