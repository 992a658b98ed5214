import { Button, Group, Select } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useAsyncAction } from '../../api/use-async-action.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { JobBoundary } from '../../jobs/job-boundary.tsx';
import type { FinishedJob } from '../../jobs/job-status.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { createUniqueName } from '../../ui/unique-name.ts';
import { useSession } from '../../workspace/session.ts';

const SOURCES = graphql(`query Sources { sources { name } }`);
const TABLES = graphql(`query SourceTables { sources { name tables } }`);
const IMPORT_TABLE = graphql(`
  mutation ImportTable($source: String!, $table: String!, $name: String) { job: importTable(source: $source, table: $table, name: $name) { id } }
`);
const ATTACH_TABLE = graphql(`
  mutation AttachTable($source: String!, $table: String!, $name: String) { job: attachTable(source: $source, table: $table, name: $name) { id } }
`);

interface SourcePickerProps {
  readonly existingNames: readonly string[];
  readonly onCreated: (dataset: string) => void;
}

function TablePicker({ existingNames, onCreated }: SourcePickerProps): ReactNode {
  const { clearCache } = useSession();
  const { runAction, isPending } = useAsyncAction();
  const [sourceName, setSourceName] = useState<string | null>(null);
  const [table, setTable] = useState<string | null>(null);
  const [jobId, setJobId] = useState<string>();

  function handleJobEnd({ status, dataset }: FinishedJob): void {
    if (status !== 'succeeded' || !dataset) return;
    onCreated(dataset.name);
    clearCache();
  }

  return (
    <QueryBoundary result={useGraphqlQuery(TABLES, {})} height={60}>
      {({ sources }) => {
        const source = sources.find(({ name }) => name === sourceName) ?? sources[0];
        const isReady = table !== null && source.tables.includes(table);
        const variables = {
          source: source.name,
          table: table ?? '',
          name: createUniqueName(table ?? '', existingNames),
        };
        return (
          <>
            <Group align="flex-end" gap="xs">
              <Select
                label="Source"
                data={sources.map(({ name }) => name)}
                value={source.name}
                onChange={setSourceName}
              />
              <Select
                label="Table"
                placeholder="Choose a table"
                flex="1 1 200px"
                searchable
                data={source.tables}
                value={isReady ? table : null}
                onChange={setTable}
              />
              <Button
                disabled={!isReady || isPending}
                onClick={() => runAction(async () => setJobId((await runMutation(IMPORT_TABLE, variables)).job.id))}
              >
                Copy it in
              </Button>
              <Button
                variant="default"
                disabled={!isReady || isPending}
                onClick={() => runAction(async () => setJobId((await runMutation(ATTACH_TABLE, variables)).job.id))}
              >
                Leave it there
              </Button>
            </Group>
            {jobId && <JobBoundary id={jobId} onEnd={handleJobEnd} />}
          </>
        );
      }}
    </QueryBoundary>
  );
}

/** Renders nothing unless the server has configured sources. */
export function SourcePicker(props: SourcePickerProps): ReactNode {
  if (!useGraphqlQuery(SOURCES, {}).data?.sources.length) return null;
  return (
    <Panel
      title="Or take a table from a database"
      hint="Every view works on a copy. A table that stays in the database can be of any size, but a few views need its rows in memory."
    >
      <TablePicker {...props} />
    </Panel>
  );
}
