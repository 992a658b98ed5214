import { randomUUID } from 'node:crypto';
import { extname } from 'node:path';
import { LeafwiseError } from '@leafwise/tree-core';
import { toLookupKey } from '../config/names.ts';
import { createNotFoundError } from '../errors.ts';
import type { ImportResult, SourceTable } from '../operations/datasets.ts';
import type { Upload } from '../operations/read-upload.ts';
import type { OperationInput } from '../operations/registry.ts';
import type { AppendedFile } from '../operations/table-steps.ts';
import { ATTACHMENT_EXTENSION } from '../storage/attachment.ts';
import type { DatasetRow, JobRow, Transaction } from '../storage/database.ts';
import type { CreateFilename } from '../storage/store.ts';
import { assertNotAliased } from './alias-guard.ts';
import { deleteFormerNames } from './former-names.ts';
import type { Services } from './services.ts';

export type Dataset = DatasetRow & ImportResult & { readonly appendedFiles: readonly AppendedFile[] };

export function toDataset(row: DatasetRow): Dataset {
  return { ...JSON.parse(row.reading), ...row, appendedFiles: JSON.parse(row.appended) };
}

const ID_PATTERN = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** `name` may also be an id, which takes precedence, so that no rename can redirect it. */
export async function getDataset({ store }: Services, name: string): Promise<Dataset> {
  const row =
    (ID_PATTERN.test(name) ? await store.db.dataset.findUnique({ where: { id: name } }) : null) ??
    (await store.db.dataset.findUnique({ where: { name: toLookupKey(name) } }));
  if (row) return toDataset(row);
  throw createNotFoundError('dataset', name);
}

/** A relation filter for the dataset with this name or id. */
export function createDatasetFilter(
  name: string | undefined,
): { OR: ({ id: string } | { name: string })[] } | undefined {
  return name === undefined ? undefined : { OR: [{ id: toLookupKey(name) }, { name: toLookupKey(name) }] };
}

/** Prisma batches the `findUnique` calls of one tick, so a list needs one query rather than one per item. */
export async function findDatasetById({ store }: Services, id: string | null): Promise<Dataset | null> {
  const row = id === null ? null : await store.db.dataset.findUnique({ where: { id } });
  return row && toDataset(row);
}

/** Reloads, within a transaction, a dataset that was looked up before it. */
export async function reloadDataset(tx: Transaction, { id, name }: DatasetRow): Promise<DatasetRow> {
  const row = await tx.dataset.findUnique({ where: { id } });
  if (row) return row;
  throw createNotFoundError('dataset', name);
}

export async function assertNameAvailable(tx: Transaction, name: string): Promise<void> {
  if ((await tx.dataset.count({ where: { name } })) === 0) return;
  const message = `A dataset named "${name}" already exists. Choose another name, or delete it.`;
  throw new LeafwiseError('NAME_TAKEN', message, { option: 'name' });
}

/** `filename` without its extension and any `.gz` suffix. */
export function getFileStem(filename: string): string {
  const uncompressed = filename.replace(/\.gz$/i, '');
  return uncompressed.slice(0, uncompressed.length - extname(uncompressed).length);
}

/** Writes a new table file. A source table has no upload, so its `uploadFile` is the table file too. */
export async function importTable(
  { workers }: Services,
  from: Upload | SourceTable,
  run: (input: OperationInput<'importTable'>) => Promise<ImportResult>,
  createFilename: CreateFilename,
): Promise<{ result: ImportResult; fields: Pick<DatasetRow, 'tableFile' | 'uploadFile' | 'reading'> }> {
  const tableFile = createFilename('origin' in from && from.isAttached ? ATTACHMENT_EXTENSION : 'table');
  const result = await run({ from, tableFile });
  await workers.tables.validateSize(tableFile);
  return { result, fields: { tableFile, uploadFile: from.file ?? tableFile, reading: JSON.stringify(result) } };
}

export function startImport(
  services: Services,
  name: string,
  from: Upload | SourceTable,
  wait?: boolean,
): Promise<JobRow> {
  const { filename, options } = from;
  return services.jobs.start(wait, {
    kind: 'import',
    title: `Read ${filename}`,
    request: { name, filename, options },
    inputFile: from.file,
    operation: 'importTable',
    target: {},
    async execute(run, createFilename) {
      const { fields } = await importTable(services, from, run, createFilename);
      return {
        async commit(tx) {
          await assertNameAvailable(tx, name);
          const { id } = await tx.dataset.create({ data: { id: randomUUID(), name, filename, ...fields } });
          return { datasetId: id };
        },
      };
    },
  });
}

export async function deleteDataset({ jobs, changes, store }: Services, { id }: Dataset): Promise<void> {
  // The first check keeps a rejected deletion from cancelling jobs.
  await assertNotAliased(store.db, { datasetId: id });
  const deletedModels = await jobs.deleteAndCancel([{ datasetId: id }, { testDatasetId: id }], async (tx) => {
    await assertNotAliased(tx, { datasetId: id });
    const models = await tx.model.findMany({ where: { datasetId: id }, select: { id: true } });
    // An evaluation that used this dataset as its test set keeps its metrics, but not the rows.
    await tx.job.updateMany({ where: { testDatasetId: id }, data: { testFile: null, outputFile: null } });
    await tx.dataset.deleteMany({ where: { id } });
    await deleteFormerNames(tx, id);
    return models;
  });
  for (const model of deletedModels) changes.publish(model.id);
}
