import type { PredictionDifference } from '@leafwise/tree-core';
import type { GraphQLResolveInfo } from 'graphql';
import { Ctx, ID, Info, Int, Resolver, Root } from 'type-graphql';
import { toLookupKey } from '../../config/names.ts';
import { getCurrentEntry } from '../../services/alias-registry.ts';
import { getDataset } from '../../services/datasets.ts';
import type { StoredModel } from '../../services/models.ts';
import { getModel, toPinnedModel } from '../../services/models.ts';
import type { Context } from '../../services/services.ts';
import type { AliasEntryRow } from '../../storage/database.ts';
import { datasetArg } from '../arguments.ts';
import { arg, field, mutation, query } from '../decorators.ts';
import { nullable } from '../define-type.ts';
import { ModelType, modelArg } from '../models/types.ts';
import { limitArg, loadPage, matchesSearch, offsetArg, searchArg } from '../paging.ts';
import { createRootFieldCache } from '../root-field-cache.ts';
import { AliasEntryType, aliasArg, ModelAliasType, PredictionDifferenceType } from './types.ts';

const stepArg = arg(
  'step',
  nullable(Int),
  'Fail with `CONFLICT` unless the alias is at this step. An alias that does not exist is at 0.',
);

async function findPinnedModel({ store }: Context, entry: AliasEntryRow): Promise<StoredModel | null> {
  const row = entry.modelId === null ? null : await store.db.model.findUnique({ where: { id: entry.modelId } });
  return row && toPinnedModel(row, entry);
}

/** Keyed by a constant: all aliases of one root field share one query. */
const getCachedHistories = createRootFieldCache<Map<string, AliasEntryRow[]>>();

@Resolver(() => ModelAliasType)
export class AliasResolver {
  @query([ModelAliasType], 'All aliases, by name.', 'list')
  modelAliases(
    @Ctx() { store }: Context,
    @arg('model', nullable(ID), 'Filter by the id of the served model.') modelId?: string,
    @searchArg search?: string,
    @offsetArg offset?: number,
    @limitArg limit?: number,
  ): Promise<AliasEntryRow[]> {
    const where = { isCurrent: true, modelId: modelId && toLookupKey(modelId) };
    return loadPage(
      (range) => store.db.aliasEntry.findMany({ where, orderBy: { alias: 'asc' }, ...range }),
      { offset, limit },
      search !== undefined && (({ alias }) => matchesSearch(alias, search)),
    );
  }

  @query(ModelAliasType, 'An alias by name. Fails with `NOT_FOUND` if it does not exist.')
  modelAlias(@Ctx() { store }: Context, @aliasArg alias: string): Promise<AliasEntryRow> {
    return getCurrentEntry(store.db, alias);
  }

  @mutation(
    ModelAliasType,
    'Atomically pins an alias to the current version of a model. Later edits do not change what it serves.',
  )
  setModelAlias(
    @Ctx() { aliases }: Context,
    @aliasArg alias: string,
    @modelArg reference: string,
    @arg('version', nullable(Int), 'Fail with `CONFLICT` unless the model is at this version.') version?: number,
    @stepArg step?: number,
  ): Promise<AliasEntryRow> {
    return aliases.set(alias, reference, { version, step });
  }

  @mutation(ModelAliasType, 'Restores the version that the current one replaced. Repeated calls go further back.')
  rollbackModelAlias(
    @Ctx() { aliases }: Context,
    @aliasArg alias: string,
    @stepArg step?: number,
  ): Promise<AliasEntryRow> {
    return aliases.rollBack(alias, step);
  }

  @mutation(String, 'Deletes an alias with its history, but no model, and returns its name.')
  async deleteModelAlias(@Ctx() { aliases }: Context, @aliasArg alias: string): Promise<string> {
    await aliases.delete(alias);
    return alias;
  }

  @field(String, 'The alias name.', 'plain')
  name(@Root() { alias }: AliasEntryRow): string {
    return alias;
  }

  @field(ModelType, 'The version that it serves.', 'plain')
  async model(@Root() entry: AliasEntryRow, @Ctx() context: Context): Promise<StoredModel> {
    return (await findPinnedModel(context, entry)) ?? context.aliases.getModel(entry.alias);
  }

  @field([AliasEntryType], 'Its changes, newest first.', 'list')
  async history(
    @Root() { alias, step }: AliasEntryRow,
    @Ctx() { store }: Context,
    @Info() { path }: GraphQLResolveInfo,
    @offsetArg offset?: number,
    @limitArg limit?: number,
  ): Promise<AliasEntryRow[]> {
    const histories = await getCachedHistories(path, '', async () =>
      Map.groupBy(await store.db.aliasEntry.findMany({ orderBy: { step: 'desc' } }), (entry) => entry.alias),
    );
    return loadPage(
      async () => histories.get(alias) ?? [],
      { offset, limit },
      (entry) => entry.step <= step,
    );
  }
}

@Resolver(() => AliasEntryType)
export class AliasEntryResolver {
  @field(nullable(ModelType), 'The pinned version; null if the model was deleted.', 'plain')
  model(@Root() entry: AliasEntryRow, @Ctx() context: Context): Promise<StoredModel | null> {
    return findPinnedModel(context, entry);
  }
}

const getCachedBaseline = createRootFieldCache<StoredModel>();

@Resolver(() => ModelType)
export class PredictionDifferenceResolver {
  @field(PredictionDifferenceType, 'How the predictions of this model differ from those of another.', 'long')
  async comparePredictions(
    @Root() { modelFile }: StoredModel,
    @Ctx() context: Context,
    @Info() { path }: GraphQLResolveInfo,
    @arg('baseline', ID, 'The `reference` of the other model, such as the one that an alias serves.') reference: string,
    @datasetArg name: string,
  ): Promise<PredictionDifference> {
    const [baseline, { tableFile }] = await Promise.all([
      getCachedBaseline(path, reference, () => getModel(context, reference)),
      getDataset(context, name),
    ]);
    return context.workers.run('comparePredictions', { tableFile, modelFile }, { baselineFile: baseline.modelFile });
  }
}
