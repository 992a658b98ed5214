import { formatOrdinalEntry, namesOrdinalColumn } from '@leafwise/tree-core/internal';
import { Button, Group, NativeSelect, Skeleton, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { ApiError } from '../../api/api-error.ts';
import { runMutation } from '../../api/client.ts';
import { graphql, type Options } from '../../api/graphql.ts';
import { useAsyncAction } from '../../api/use-async-action.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { JobBoundary } from '../../jobs/job-boundary.tsx';
import { type FinishedJob, getJobError, useIsRunning } from '../../jobs/job-status.ts';
import { ColumnFlags, TYPE_NAMES } from '../../table/column-flags.tsx';
import { OPTION_KEY_BY_TYPE, ReadingSettings } from '../../table/reading-settings.tsx';
import { useColumnSearch } from '../../table/use-column-search.tsx';
import { DataTable } from '../../ui/data-table.tsx';
import { formatColumnValue, formatNumber } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { ErrorMessage, NoticeList, QueryBoundary } from '../../ui/states.tsx';
import { useSession } from '../../workspace/session.ts';
import { useWorkspace } from '../../workspace/workspace.ts';
import { LabelOrderDialog } from './label-order.tsx';

const READ_OPTIONS = graphql(
  `query ReadOptions($dataset: String!) { dataset(name: $dataset) { format readOptions sheets notices { column message } } }`,
);
const COLUMN_SUMMARIES = graphql(`
  query ColumnSummaries($dataset: String!) {
    dataset(name: $dataset) { profile(labels: 4, weight: "") { columns { name type notation missing distinct min max flags frequencies { label } } } }
  }
`);
const REREAD_DATASET = graphql(
  `mutation RereadDataset($dataset: String!, $options: ReadOptions!) { job: rereadDataset(dataset: $dataset, options: $options) { id } }`,
);

/** The options with `labels` as the order of `column`, or with no order for it. */
function setLabelOrder(options: Options, column: string, labels: readonly string[] | null): Options {
  const others = ((options.ordinal ?? []) as string[]).filter((entry) => !namesOrdinalColumn(entry, [column]));
  return { ...options, ordinal: labels ? [...others, formatOrdinalEntry(column, labels)] : others };
}

/** The options without the column that `error` reports as absent; null if `error` is of another kind. */
function omitAbsentColumn(options: Options, { code, details }: ApiError): Options | null {
  const key = String(details.option);
  const columns = options[key];
  if (code === 'UNKNOWN_COLUMN' && key === 'ordinal') return setLabelOrder(options, String(details.column), null);
  if (code !== 'UNKNOWN_COLUMN' || !Array.isArray(columns) || !columns.includes(details.column)) return null;
  return { ...options, [key]: columns.filter((name) => name !== details.column) };
}

function setColumnType(options: Options, column: string, type: string): Options {
  const lists = Object.entries(OPTION_KEY_BY_TYPE).map(([optionType, key]) => {
    const others = ((options[key] ?? []) as string[]).filter((name) => name !== column);
    return [key, optionType === type ? [...others, column] : others];
  });
  return { ...setLabelOrder(options, column, null), ...Object.fromEntries(lists) };
}

/** Shows the inferred column types and read options. Changing either parses the original file again. */
export function ColumnTypes(): ReactNode {
  const { dataset } = useWorkspace();
  const { canWrite, clearCache } = useSession();
  const result = useGraphqlQuery(READ_OPTIONS, { dataset: dataset.name });
  const profile = useGraphqlQuery(COLUMN_SUMMARIES, { dataset: dataset.name });
  const summaries = new Map(profile.data?.dataset.profile.columns.map((columnType) => [columnType.name, columnType]));
  const [job, setJob] = useState<{ id: string; options: Options }>();
  const isRunning = useIsRunning(job?.id);
  const [draft, setDraft] = useState<Options | null>(null);
  const [orderedColumn, setOrderedColumn] = useState<string | null>(null);
  const { runAction, isPending } = useAsyncAction();
  const { matches, searchInput, noMatchMessage } = useColumnSearch(
    // A derived column has the type of its expression, which is edited in Prepare.
    dataset.columns.filter(({ expression }) => expression === null),
  );
  const storedOptions = (result.data?.dataset.readOptions ?? {}) as Options;
  const isDisabled = !canWrite || isPending || result.isFetching || isRunning;

  function rereadDataset(options: Options): void {
    runAction(async () =>
      setJob({ id: (await runMutation(REREAD_DATASET, { dataset: dataset.name, options })).job.id, options }),
    );
  }

  function handleJobEnd(finishedJob: FinishedJob): void {
    const error = getJobError(finishedJob);
    // Another sheet or header row has other columns. The corrections of those that it lacks no longer apply.
    const remainingOptions = job && error && omitAbsentColumn(job.options, error);
    if (remainingOptions) {
      setJob(undefined);
      rereadDataset(remainingOptions);
    }
    if (error) return;
    setDraft(null);
    clearCache();
  }

  function describeValues(name: string, orderedLabels: readonly string[] | null): string {
    if (orderedLabels) return orderedLabels.join(' < ');
    const { type = 'text', notation, min, max, frequencies = [], distinct = 0 } = summaries.get(name) ?? {};
    if (min != null)
      return `${formatColumnValue(min, { type, notation })} to ${formatColumnValue(max, { type, notation })}`;
    return frequencies.map(({ label }) => label).join(', ') + (distinct > frequencies.length ? ', …' : '');
  }

  const settingsButton = canWrite && (
    <Button
      variant="default"
      size="xs"
      aria-expanded={draft !== null}
      onClick={() => setDraft(draft ? null : storedOptions)}
    >
      Reading settings
    </Button>
  );
  return (
    <Panel
      title="Columns"
      hint="Change a type, and the file is read again."
      actions={
        <>
          {searchInput}
          {settingsButton}
        </>
      }
    >
      <QueryBoundary result={result}>
        {({ dataset: { format, notices, sheets } }) => (
          <Stack gap="sm">
            {draft && (
              <form
                onSubmit={(event) => {
                  event.preventDefault();
                  rereadDataset(draft);
                }}
              >
                <ReadingSettings
                  values={draft}
                  onChange={setDraft}
                  sheets={sheets}
                  isSourceTable={format === 'source' || format === 'join'}
                  columns={dataset.columns.flatMap(({ name, expression }) => (expression === null ? name : []))}
                />
                <Button type="submit" mt="md" disabled={isDisabled}>
                  Read the file again
                </Button>
              </form>
            )}
            {profile.error && <ErrorMessage error={profile.error} onRetry={profile.refetch} />}
            {job && <JobBoundary id={job.id} onEnd={handleJobEnd} />}
            <NoticeList
              notices={[
                ...(sheets.length > 1
                  ? [`The workbook’s sheets are ${sheets.join(', ')}. Choose one in the reading settings.`]
                  : []),
                ...notices
                  .filter(({ column }) => !dataset.columns.some(({ name }) => name === column))
                  .map(({ message }) => message),
              ]}
            />
            <DataTable
              label="Column types"
              items={matches}
              columns={[
                { title: 'Column', width: '24%', cell: ({ name }) => <Text fw={500}>{name}</Text> },
                {
                  title: 'Type',
                  width: 140,
                  cell: ({ name, type }) => (
                    <NativeSelect
                      size="xs"
                      aria-label={`Type of ${name}`}
                      data={Object.entries(TYPE_NAMES).map(([value, label]) => ({ value, label }))}
                      value={type}
                      disabled={isDisabled}
                      onChange={({ target }) => rereadDataset(setColumnType(storedOptions, name, target.value))}
                    />
                  ),
                },
                {
                  title: 'Values',
                  cell: ({ name, type, orderedLabels }) => (
                    <Stack gap={2}>
                      {profile.isFetching ? (
                        <Skeleton h={12} w={160} opacity={0.5} />
                      ) : (
                        <Group gap="xs" wrap="nowrap" justify="space-between">
                          <Text lineClamp={1}>{describeValues(name, orderedLabels)}</Text>
                          {type === 'category' && canWrite && (
                            <Button
                              variant="subtle"
                              size="compact-xs"
                              flex="none"
                              aria-label={`Order the values of ${name}`}
                              disabled={isDisabled}
                              onClick={() => setOrderedColumn(name)}
                            >
                              Order
                            </Button>
                          )}
                        </Group>
                      )}
                      <ColumnFlags flags={summaries.get(name)?.flags ?? []} />
                      <NoticeList
                        notices={notices.filter(({ column }) => column === name).map(({ message }) => message)}
                      />
                    </Stack>
                  ),
                },
                {
                  title: dataset.isAttached ? 'Distinct, about' : 'Distinct',
                  numeric: true,
                  cell: ({ name }) => formatNumber(summaries.get(name)?.distinct),
                },
                { title: 'Missing', numeric: true, cell: ({ name }) => formatNumber(summaries.get(name)?.missing) },
              ]}
            />
            {noMatchMessage}
            {orderedColumn !== null && (
              <LabelOrderDialog
                column={orderedColumn}
                isOrdered={dataset.columns.some(({ name, orderedLabels }) => name === orderedColumn && orderedLabels)}
                onClose={() => setOrderedColumn(null)}
                onSave={(labels) => {
                  rereadDataset(setLabelOrder(storedOptions, orderedColumn, labels));
                  setOrderedColumn(null);
                }}
              />
            )}
          </Stack>
        )}
      </QueryBoundary>
    </Panel>
  );
}
