import type { TreeEdit } from '@leafwise/tree-core';
import { LeafwiseError } from '@leafwise/tree-core';
import { toLookupKey } from '../config/names.ts';
import { createNotFoundError } from '../errors.ts';
import type { ModelSummary } from '../operations/model-summary.ts';
import type { ModelRow, Transaction } from '../storage/database.ts';
import { getModel, type StoredModel, toModel } from './models.ts';
import type { Context, Services } from './services.ts';

export const MAX_UNDO_STEPS = 100;

export function assertVersion({ version }: ModelRow, expectedVersion: number): void {
  if (version === expectedVersion) return;
  const message = `The tree was changed elsewhere: it is at version ${version}, not ${expectedVersion}. Reload it and retry.`;
  throw new LeafwiseError('CONFLICT', message, { version });
}

/** Updates a model with optimistic locking on its version. */
async function commitRevision(
  { store, changes }: Services,
  id: string,
  version: number,
  getUpdate: (tx: Transaction, row: ModelRow) => Promise<Partial<ModelRow>>,
): Promise<StoredModel> {
  const updated = await store.transaction(async (tx) => {
    const row = await tx.model.findUnique({ where: { id: toLookupKey(id) } });
    if (!row) throw createNotFoundError('model', id);
    assertVersion(row, version);
    return tx.model.update({ where: { id }, data: { ...(await getUpdate(tx, row)), version: version + 1 } });
  });
  changes.publish(id);
  return toModel(updated);
}

/** Stores the tree that `writeTree` writes as the next revision, and discards the redo history. */
export async function addRevision(
  services: Services,
  id: string,
  version: number,
  writeTree: (model: StoredModel, modelFile: string) => Promise<ModelSummary>,
): Promise<StoredModel> {
  const model = await getModel(services, id);
  if (model.reference !== model.id)
    throw new LeafwiseError(
      'BAD_EDIT',
      `The pinned version "${id}" is immutable. Edit the model by its id, or copy it.`,
    );
  assertVersion(model, version);
  return services.store.withPendingFiles(async (createFilename) => {
    const modelFile = createFilename('model');
    const revision = { modelFile, summary: JSON.stringify(await writeTree(model, modelFile)) };
    return commitRevision(services, id, version, async (tx, row) => {
      const step = row.step + 1;
      const firstStep = Math.max(row.firstStep, step - MAX_UNDO_STEPS);
      await tx.revision.deleteMany({
        where: { modelId: id, OR: [{ step: { gte: step } }, { step: { lt: firstStep } }] },
      });
      await tx.revision.create({ data: { modelId: id, step, ...revision } });
      return { ...revision, step, firstStep, lastStep: step };
    });
  });
}

export function applyEdit(context: Context, id: string, version: number, edit: TreeEdit): Promise<StoredModel> {
  const signal = edit.kind === 'grow' ? context.signal : undefined;
  return addRevision(context, id, version, (model, modelFile) =>
    context.workers.run('editTree', model, { edit, modelFile }, { signal }),
  );
}

export function moveRevision(
  services: Services,
  id: string,
  version: number,
  direction: 'undo' | 'redo',
): Promise<StoredModel> {
  return commitRevision(services, id, version, async (tx, row) => {
    const step = row.step + (direction === 'undo' ? -1 : 1);
    const revision = await tx.revision.findUnique({ where: { modelId_step: { modelId: id, step } } });
    if (!revision) throw new LeafwiseError('BAD_EDIT', `There is nothing to ${direction}.`);
    return { step, modelFile: revision.modelFile, summary: revision.summary };
  });
}
