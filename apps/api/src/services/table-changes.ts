import { randomUUID } from 'node:crypto';
import type { ReadNotice, ReadOptions } from '@leafwise/table-io';
import type { JoinOptions } from '@leafwise/tree-core';
import { LeafwiseError } from '@leafwise/tree-core';
import { createOptionError, mapColumnTests, matchName } from '@leafwise/tree-core/internal';
import { createNotFoundError } from '../errors.ts';
import type { JobSpec, RunOperation } from '../jobs/job-scheduler.ts';
import type { ImportResult, StoredJoin, TableSummary } from '../operations/datasets.ts';
import type { OperationTarget } from '../operations/define-operation.ts';
import type { Upload } from '../operations/read-upload.ts';
import type { OperationName } from '../operations/registry.ts';
import type { JoinInput, UPLOAD_MODES } from '../operations/table-changes.ts';
import type { AppendedFile, PreviousColumns, TableSteps } from '../operations/table-steps.ts';
import { listColumnDefinitions, mergeReadOptions } from '../operations/table-steps.ts';
import { ATTACHMENT_EXTENSION, isAttachment } from '../storage/attachment.ts';
import type { DatasetRow, JobRow, Transaction } from '../storage/database.ts';
import type { CreateFilename } from '../storage/store.ts';
import type { Dataset } from './datasets.ts';
import { assertNameAvailable, findDatasetById, importTable, reloadDataset, toDataset } from './datasets.ts';
import type { Services } from './services.ts';

type TableFields = Partial<Pick<DatasetRow, 'uploadFile' | 'filename'>> & {
  readonly tableFile: string;
  /** Only the keys that change. */
  readonly reading: Partial<ImportResult> & TableSummary;
  readonly appended?: readonly AppendedFile[];
  /** A column whose new name replaces the old one in the defaults and the saved segments. */
  readonly renamed?: { readonly from: string; readonly to: string };
};

interface TableChange<Name extends OperationName>
  extends Pick<JobSpec<Name>, 'kind' | 'title' | 'request' | 'operation' | 'inputFile'> {
  /** Writes the new table. `dataset` is current, and no other change can start until this one is stored. */
  write(
    dataset: Dataset,
    run: RunOperation<Name>,
    createFilename: CreateFilename,
  ): Promise<TableFields & { result?: object }>;
}

/** Keeps the default target and weight only if their columns still suit them. */
function updateDefaults(dataset: Dataset, { reading: { columns }, renamed }: TableFields): Partial<DatasetRow> {
  const [target, weight] = [dataset.target, dataset.weight].map((name) => (name === renamed?.from ? renamed.to : name));
  const oldType = dataset.columns.find(({ name }) => name === dataset.target)?.type;
  const newType = columns.find(({ name }) => name === target)?.type;
  const keepsWeight = columns.some(({ name, type }) => name === weight && type === 'number');
  return {
    ...(keepsWeight ? { weight } : { weight: null, weightType: null }),
    target: newType ? target : null,
    task: newType && newType === oldType ? dataset.task : null,
  };
}

async function renameInSavedSegments(
  tx: Transaction,
  datasetId: string,
  { from, to }: NonNullable<TableFields['renamed']>,
): Promise<void> {
  for (const { id, condition: text } of await tx.savedSegment.findMany({ where: { datasetId } })) {
    const renamed = mapColumnTests(JSON.parse(text), (test) => (test.column === from ? { ...test, column: to } : test));
    await tx.savedSegment.update({ where: { id }, data: { condition: JSON.stringify(renamed) } });
  }
}

/**
 * Runs a job that gives a dataset a new table file. One transaction switches to it, so a failure or a crash leaves the
 * old state whole. The previous file is retained for as long as a model or an evaluation references it.
 */
function startTableChange<Name extends OperationName>(
  services: Services,
  original: Dataset,
  wait: boolean | undefined,
  { write, ...spec }: TableChange<Name>,
): Promise<JobRow> {
  const { id } = original;
  return services.jobs.start(wait, {
    ...spec,
    datasetId: id,
    changesTable: true,
    target: {},
    async execute(run, createFilename) {
      const fields = await write(toDataset(await reloadDataset(services.store.db, original)), run, createFilename);
      const { tableFile, uploadFile, filename, appended, result } = fields;
      await services.workers.tables.validateSize(tableFile);
      return {
        result,
        async commit(tx): Promise<undefined> {
          const row = await reloadDataset(tx, original);
          const reading = JSON.stringify({ ...JSON.parse(row.reading), ...fields.reading });
          const data = { tableFile, uploadFile, filename, reading, appended: appended && JSON.stringify(appended) };
          await tx.dataset.update({ where: { id }, data: { ...data, ...updateDefaults(toDataset(row), fields) } });
          if (fields.renamed) await renameInSavedSegments(tx, id, fields.renamed);
        },
      };
    },
  });
}

function getSteps({ readOptions, appendedFiles, columns }: Dataset): TableSteps {
  return { options: readOptions, appended: appendedFiles, previous: columns };
}

/** Builds the table again from the files of a dataset, with the steps that `getChanges` overrides. */
export function startReread(
  services: Services,
  original: Dataset,
  getChanges: (dataset: Dataset) => Partial<TableSteps>,
  wait?: boolean,
): Promise<JobRow> {
  return startTableChange(services, original, wait, {
    kind: 'reread',
    title: `Read ${original.filename} again`,
    request: { options: getChanges(original).options ?? original.readOptions },
    operation: 'importTable',
    async write(dataset, run, createFilename) {
      const { uploadFile: file, filename, origin, join } = dataset;
      const { options, ...steps } = { ...getSteps(dataset), ...getChanges(dataset) };
      const from = origin
        ? { origin, isAttached: isAttachment(file), filename, options }
        : { file, filename, options, isStoredTable: join !== undefined, replacement: dataset.replacement };
      const { result, fields } = await importTable(
        services,
        from,
        (input) => run({ ...input, ...steps }),
        createFilename,
      );

      return { tableFile: fields.tableFile, uploadFile: fields.uploadFile, reading: result, appended: steps.appended };
    },
  });
}

/** The types of a dataset's columns apply to all of its files. */
function assertNoTypeOptions(options: ReadOptions): void {
  const key = (['categorical', 'numeric', 'date', 'text'] as const).find((name) => options[name]);
  if (key)
    throw createOptionError(
      key,
      'cannot be combined with `mode`. Change the type of the column in the dataset first.',
      'mode',
    );
}

/** What an append or a replacement read from its file. */
export interface RowChangeResult {
  readonly rowCount: number;
  readonly notices: readonly ReadNotice[];
}

export function assertRowsCanChange({ name, tableFile }: Dataset, options: ReadOptions): void {
  assertNoTypeOptions(options);
  if (isAttachment(tableFile))
    throw new LeafwiseError(
      'UNSUPPORTED',
      `The rows of "${name}" stay in its source. Change them there, then refresh the dataset.`,
    );
}

export function startRowChange(
  services: Services,
  original: Dataset,
  mode: (typeof UPLOAD_MODES)[number],
  upload: Upload,
): Promise<JobRow> {
  const { file, filename } = upload;
  return startTableChange(services, original, false, {
    kind: mode,
    title: mode === 'append' ? `Append ${filename}` : `Replace the rows with ${filename}`,
    request: { filename, options: upload.options },
    inputFile: file,
    operation: 'changeRows',
    async write(dataset, run, createFilename) {
      const { readOptions, appendedFiles, columns } = dataset;
      const { ordinal, ...fileOptions } = upload.options;
      const names = columns.map(({ name }) => name);
      const options = mergeReadOptions(
        readOptions,
        mode === 'append' ? (ordinal ? { ordinal } : {}) : upload.options,
        names,
      );
      const existingFiles = [{ file: dataset.uploadFile, filename: dataset.filename }, ...appendedFiles];
      const tableFile = createFilename('table');
      const {
        file: read,
        fileRowCount: rowCount,
        replacement,
        ...summary
      } = await run({ mode, upload, options, existingFiles, tableFile }, dataset);
      const result: RowChangeResult = { rowCount, notices: read.notices };
      if (mode === 'append') {
        const appended = [
          ...appendedFiles,
          { file, filename, options: fileOptions, ...result, appendedAt: new Date().toISOString() },
        ];
        return { tableFile, reading: { ...summary, readOptions: options }, appended, result };
      }
      const reading = { ...summary, ...read, replacement, readOptions: options, origin: undefined, join: undefined };
      return { tableFile, uploadFile: file, filename, reading, appended: [], result };
    },
  });
}

function getDerivedIndex(derived: PreviousColumns, name: string): number {
  const index = matchName(
    derived.map((column) => column.name),
    name,
  );
  if (index >= 0) return index;
  throw createNotFoundError('derived column', name);
}

/** Adds `newDefinitions`, at the position of the derived column `replaces`, which is removed, or else at the end. */
export function startDefinitionChange(
  services: Services,
  original: Dataset,
  newDefinitions: readonly string[],
  replaces: string | undefined,
  wait?: boolean,
): Promise<JobRow> {
  return startTableChange(services, original, wait, {
    kind: 'derive',
    title: 'Compute the derived columns',
    request: { definitions: newDefinitions, replaces },
    operation: 'changeDefinitions',
    async write(dataset, run, createFilename) {
      const derived = dataset.columns.filter(({ expression }) => expression !== undefined);
      const index = replaces === undefined ? derived.length : getDerivedIndex(derived, replaces);
      const definitions = listColumnDefinitions(derived).toSpliced(index, 1, ...newDefinitions);
      const attachmentFile = isAttachment(dataset.tableFile) ? dataset.tableFile : undefined;
      const tableFile = createFilename(attachmentFile ? ATTACHMENT_EXTENSION : 'table');
      const reading = await run({ definitions, newDefinitions, attachmentFile, tableFile }, dataset);
      const isEdit = replaces !== undefined && newDefinitions.length === 1;
      const renamed = isEdit
        ? { from: derived[index].name, to: reading.columns[dataset.columns.indexOf(derived[index])].name }
        : undefined;
      return { tableFile, reading, renamed, ...(dataset.origin && { uploadFile: tableFile }) };
    },
  });
}

async function getJoinTarget(
  services: Services,
  { leftId, rightId }: Pick<StoredJoin, 'leftId' | 'rightId'>,
): Promise<OperationTarget> {
  const [left, right] = await Promise.all([leftId, rightId].map((id) => findDatasetById(services, id)));
  if (left && right) return { tableFile: left.tableFile, secondTableFile: right.tableFile };
  throw new LeafwiseError('NOT_FOUND', `The ${left ? 'right' : 'left'} dataset of the join has been deleted.`);
}

async function writeJoin(
  services: Services,
  join: Omit<StoredJoin, 'report'>,
  options: Pick<JoinInput, 'on' | 'steps'>,
  run: RunOperation<'joinDatasets'>,
  createFilename: CreateFilename,
): Promise<TableFields & { uploadFile: string }> {
  const [baseFile, tableFile] = [createFilename('table'), createFilename('table')];
  const input = { ...options, exactKeys: join.exactKeys, baseFile, tableFile };
  const { report, ...summary } = await run(input, await getJoinTarget(services, join));
  return { tableFile, uploadFile: baseFile, reading: { ...summary, join: { ...join, report } } };
}

/** Creates a dataset that has the defaults and the derived columns of `left`. */
export function startJoin(
  services: Services,
  name: string,
  left: Dataset,
  right: Dataset,
  { on, exactKeys }: JoinOptions,
  wait?: boolean,
): Promise<JobRow> {
  return services.jobs.start(wait, {
    kind: 'join',
    title: `Join ${left.name} with ${right.name}`,
    request: { name, left: left.name, right: right.name, on, exactKeys },
    operation: 'joinDatasets',
    target: {},
    async execute(run, createFilename) {
      const join = { leftId: left.id, rightId: right.id, exactKeys };
      const { tableFile, uploadFile, reading } = await writeJoin(services, join, { on }, run, createFilename);
      await services.workers.tables.validateSize(tableFile);
      const result: ImportResult = {
        format: 'join',
        sheets: [],
        sheet: null,
        notices: [],
        readOptions: {},
        ...reading,
      };
      const defaults = updateDefaults(left, { tableFile, reading });
      const fields = {
        tableFile,
        uploadFile,
        reading: JSON.stringify(result),
        weightType: left.weightType,
        ...defaults,
      };
      return {
        async commit(tx) {
          await assertNameAvailable(tx, name);
          return {
            datasetId: (await tx.dataset.create({ data: { id: randomUUID(), name, filename: name, ...fields } })).id,
          };
        },
      };
    },
  });
}

/** Fetches the base rows again: from the source table, from the two datasets of a join, or from the original file. */
export function startRefresh(services: Services, original: Dataset, wait?: boolean): Promise<JobRow> {
  if (!original.join) return startReread(services, original, () => ({}), wait);
  return startTableChange(services, original, wait, {
    kind: 'reread',
    title: `Join ${original.name} again`,
    request: { options: original.readOptions },
    operation: 'joinDatasets',
    write(dataset, run, createFilename) {
      if (!dataset.join)
        throw new LeafwiseError('CONFLICT', `The rows of "${dataset.name}" were replaced, so it is no longer a join.`);
      return writeJoin(
        services,
        dataset.join,
        { on: dataset.join.report.keys, steps: getSteps(dataset) },
        run,
        createFilename,
      );
    },
  });
}
