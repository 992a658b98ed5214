import { LeafwiseError } from '@leafwise/tree-core';
import { toLookupKey, validateName } from '../config/names.ts';
import { createNotFoundError } from '../errors.ts';
import type { AliasEntryRow, Transaction } from '../storage/database.ts';
import type { Store } from '../storage/store.ts';
import { resolveModel, type StoredModel, toPinnedModel } from './models.ts';
import { assertVersion } from './revisions.ts';

type EntryFields = Omit<AliasEntryRow, 'alias' | 'step' | 'isCurrent' | 'createdAt'>;

/** Preconditions, which make a change fail with `CONFLICT` if another one came first. */
export interface AliasPreconditions {
  /** The alias's current step; 0 if it must not exist. */
  readonly step?: number;
  readonly version?: number;
}

function findCurrentEntry(db: Transaction, alias: string): Promise<AliasEntryRow | null> {
  return db.aliasEntry.findFirst({ where: { alias: toLookupKey(alias), isCurrent: true } });
}

export async function getCurrentEntry(db: Transaction, alias: string): Promise<AliasEntryRow> {
  const entry = await findCurrentEntry(db, alias);
  if (entry) return entry;
  throw createNotFoundError('alias', alias);
}

function assertStep(alias: string, current: AliasEntryRow | null, expectedStep: number | undefined): void {
  const step = current?.step ?? 0;
  if (expectedStep === undefined || step === expectedStep) return;
  const message = `The alias "${alias}" was changed elsewhere: it is at step ${step}, not ${expectedStep}. Reload it and retry.`;
  throw new LeafwiseError('CONFLICT', message, { step });
}

async function appendEntry(
  tx: Transaction,
  alias: string,
  current: AliasEntryRow | null,
  fields: EntryFields,
): Promise<AliasEntryRow> {
  await tx.aliasEntry.updateMany({ where: { alias, isCurrent: true }, data: { isCurrent: false } });
  return tx.aliasEntry.create({ data: { ...fields, alias, step: (current?.step ?? 0) + 1, isCurrent: true } });
}

/**
 * Aliases, each of which pins one version of a model. One process owns the database, so a prediction is served from a
 * cache. Every change clears it after its commit and before its response.
 */
export class AliasRegistry {
  private readonly cache = new Map<string, Promise<StoredModel>>();
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  /** Calls in the same tick get the same version, so the root fields of one query agree. */
  getModel(alias: string): Promise<StoredModel> {
    return this.cache.getOrInsertComputed(alias, () => {
      const loading = this.loadModel(alias);
      loading.catch(() => this.cache.get(alias) === loading && this.cache.delete(alias));
      return loading;
    });
  }

  private async loadModel(alias: string): Promise<StoredModel> {
    const where = { alias: toLookupKey(alias), isCurrent: true };
    const entry = await this.store.db.aliasEntry.findFirst({ where, include: { model: true } });
    if (entry?.model) return toPinnedModel(entry.model, entry);
    throw createNotFoundError('alias', alias);
  }

  clearCache(): void {
    this.cache.clear();
  }

  /** Creates or moves an alias. Setting the version that it serves adds no entry, so a request can be retried. */
  set(name: string, reference: string, expected: AliasPreconditions): Promise<AliasEntryRow> {
    const alias = validateName(name, 'alias');
    const write = async (tx: Transaction): Promise<AliasEntryRow> => {
      const [current, model] = [await findCurrentEntry(tx, alias), await resolveModel(tx, reference)];
      const { id: modelId, name: modelName, version, modelFile, summary } = model;
      assertVersion(model, expected.version ?? version);
      if (current?.modelId === modelId && current.version === version) return current;
      assertStep(alias, current, expected.step);
      const history = { rollbackStep: current?.step ?? null, isRollback: false };
      return appendEntry(tx, alias, current, { ...history, modelId, modelName, version, modelFile, summary });
    };
    return this.store.transaction(write).finally(() => this.clearCache());
  }

  /** Restores the version that the current one replaced. Repeated calls go further back. */
  rollBack(alias: string, expectedStep?: number): Promise<AliasEntryRow> {
    const write = async (tx: Transaction): Promise<AliasEntryRow> => {
      const current = await getCurrentEntry(tx, alias);
      assertStep(alias, current, expectedStep);
      const step = current.rollbackStep;
      if (step === null) throw new LeafwiseError('BAD_EDIT', `The alias "${alias}" has no earlier version.`);
      const { modelId, modelName, version, modelFile, summary, rollbackStep } = await tx.aliasEntry.findUniqueOrThrow({
        where: { alias_step: { alias, step } },
      });
      if (modelId === null)
        throw new LeafwiseError('NOT_FOUND', `The earlier model of the alias "${alias}", "${modelName}", was deleted.`);
      const fields = { rollbackStep, isRollback: true, modelId, modelName, version, modelFile, summary };
      return appendEntry(tx, alias, current, fields);
    };
    return this.store.transaction(write).finally(() => this.clearCache());
  }

  async delete(alias: string): Promise<void> {
    const { count } = await this.store
      .cleanupTransaction((tx) => tx.aliasEntry.deleteMany({ where: { alias: toLookupKey(alias) } }))
      .finally(() => this.clearCache());
    if (count === 0) throw createNotFoundError('alias', alias);
    await this.store.collectGarbage();
  }
}
