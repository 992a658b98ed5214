import { randomUUID } from 'node:crypto';
import { createOptionError } from '@leafwise/tree-core/internal';
import { toLookupKey, validateName } from '../config/names.ts';
import { createNotFoundError } from '../errors.ts';
import type { ModelSummary } from '../operations/model-summary.ts';
import type { AliasEntryRow, ModelRow, Transaction } from '../storage/database.ts';
import { findDatasetById } from './datasets.ts';
import type { Services } from './services.ts';

export interface StoredModel extends ModelRow, ModelSummary {
  readonly canUndo: boolean;
  readonly canRedo: boolean;
  /** What `getModel` takes to return this model again: `id`, or `ID@VERSION` for a pinned version. */
  readonly reference: string;
}

export interface ModelFields extends Pick<ModelRow, 'datasetId' | 'tableFile' | 'modelFile'> {
  readonly name?: string;
  /** Without `name`, the model gets this one, with a number appended if it is taken. */
  readonly getDefaultName?: (summary: ModelSummary) => string;
  readonly summary: ModelSummary;
}

export function toModel(row: ModelRow): StoredModel {
  // Release 0.1.0 did not record which edits changed a tree.
  const summary = { isEdited: row.step > 0, ...JSON.parse(row.summary) };
  return { ...summary, ...row, canUndo: row.step > row.firstStep, canRedo: row.step < row.lastStep, reference: row.id };
}

/** The version of a model that `entry` pins, which later edits do not change. */
export function toPinnedModel(row: ModelRow, { version, modelFile, summary }: AliasEntryRow): StoredModel {
  const model = toModel({ ...row, version, modelFile, summary });
  return { ...model, canUndo: false, canRedo: false, reference: `${row.id}@${version}` };
}

/** `reference` is a model id, or `ID@VERSION` for a version in the history of an alias. */
export async function resolveModel(db: Transaction, reference: string): Promise<StoredModel> {
  const [, id, version] = /^(.*?)(?:@(\d{1,9}))?$/s.exec(toLookupKey(reference)) ?? [];
  const row = await db.model.findUnique({ where: { id } });
  if (row && version === undefined) return toModel(row);
  const entry = row && (await db.aliasEntry.findFirst({ where: { modelId: id, version: Number(version) } }));
  if (row && entry) return toPinnedModel(row, entry);
  throw createNotFoundError('model', reference);
}

export async function findModelById({ store }: Services, id: string | null): Promise<StoredModel | null> {
  const row = id === null ? null : await store.db.model.findUnique({ where: { id: toLookupKey(id) } });
  return row && toModel(row);
}

export function getModel({ store }: Services, reference: string): Promise<StoredModel> {
  return resolveModel(store.db, reference);
}

/** Exactly one of `id` and `alias` is required. `idOption` is the caller's name for `id`. */
export function getRequestedModel(
  services: Services,
  { id, alias }: { readonly id?: string; readonly alias?: string },
  idOption: string,
): Promise<StoredModel> {
  if (id !== undefined && alias !== undefined)
    throw createOptionError(idOption, 'cannot be combined with `alias`.', 'alias');
  if (alias !== undefined) return services.aliases.getModel(alias);
  if (id !== undefined) return getModel(services, id);
  throw createOptionError(idOption, 'or `alias` is required.', 'alias');
}

/** The summary that release 0.1.0 stored for a balanced model lacks the notice that parsing its file adds. */
export async function getModelNotices({ workers }: Services, model: StoredModel): Promise<readonly string[]> {
  return model.settings.balance ? workers.run('listNotices', model, null) : model.notices;
}

export async function isStale(services: Services, model: ModelRow): Promise<boolean> {
  const dataset = await findDatasetById(services, model.datasetId);
  return dataset !== null && dataset.tableFile !== model.tableFile;
}

async function generateModelName(
  tx: Transaction,
  { datasetId, summary, getDefaultName }: ModelFields,
): Promise<string> {
  const stem =
    getDefaultName?.(summary) ??
    `${summary.target.name.replace(/\p{Cc}+/gu, ' ').slice(0, 150)} by ${summary.algorithm}`;
  const existingNames = new Set(
    (await tx.model.findMany({ where: { datasetId }, select: { name: true } })).map(({ name }) => name),
  );
  let name = stem;
  for (let suffix = 2; existingNames.has(name); suffix++) name = `${stem} ${suffix}`;
  return name;
}

export async function insertModel(tx: Transaction, model: ModelFields): Promise<StoredModel> {
  const { datasetId, tableFile, modelFile } = model;
  if (datasetId !== null && (await tx.dataset.count({ where: { id: datasetId } })) === 0)
    throw createNotFoundError('dataset', datasetId);
  const revision = { modelFile, summary: JSON.stringify(model.summary) };
  const name = model.name ?? (await generateModelName(tx, model));
  const revisions = { create: { step: 0, ...revision } };
  const data = { id: randomUUID(), name, datasetId, tableFile, ...revision, revisions };
  return toModel(await tx.model.create({ data }));
}

/** Stores the model that `writeModel` writes, outside a job. */
export function createModel(
  { store }: Services,
  fields: Omit<ModelFields, 'modelFile' | 'summary'>,
  writeModel: (modelFile: string) => Promise<ModelSummary>,
): Promise<StoredModel> {
  const name = fields.name === undefined ? undefined : validateName(fields.name);
  return store.withPendingFiles(async (createFilename) => {
    const modelFile = createFilename('model');
    const summary = await writeModel(modelFile);
    return store.transaction((tx) => {
      store.assertFileExists(fields.tableFile);
      return insertModel(tx, { ...fields, name, modelFile, summary });
    });
  });
}
