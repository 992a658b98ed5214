import { randomUUID } from 'node:crypto';
import { type Condition, type Drift, LeafwiseError, printQuery, type Task } from '@leafwise/tree-core';
import type { OutcomeOptions, WeightType } from '@leafwise/tree-core/internal';
import { TRUE_CONDITION } from '@leafwise/tree-core/internal';
import { Ctx, ID, Resolver, Root } from 'type-graphql';
import { toLookupKey, validateName } from '../../config/names.ts';
import { createNotFoundError } from '../../errors.ts';
import { type Dataset, getDataset, reloadDataset, toDataset } from '../../services/datasets.ts';
import { getDatasetScope, resolveTarget, resolveWeights } from '../../services/scope.ts';
import type { SavedSegment, ScopedSegment } from '../../services/segments.ts';
import { listSavedSegments, querySegment, resolveCondition, toSavedSegment } from '../../services/segments.ts';
import type { Context } from '../../services/services.ts';
import type { Transaction } from '../../storage/database.ts';
import { conditionArg, datasetArg, queryArg, targetArg, taskArg, weightArg, weightTypeArg } from '../arguments.ts';
import { DatasetType } from '../datasets/types.ts';
import { arg, field, mutation } from '../decorators.ts';
import { nullable } from '../define-type.ts';
import { outcomeArg } from '../options/types.ts';
import { limitArg, loadPage, matchesSearch, offsetArg, searchArg } from '../paging.ts';
import { ConditionScalar } from '../scalars.ts';
import { DriftType } from './analysis-types.ts';
import { SavedSegmentType, SegmentType } from './types.ts';

const idArg = arg('id', ID, 'The saved segment id.');
export const againstArg = arg('against', String, 'The name of the newer dataset.');

async function assertSegmentNameAvailable(tx: Transaction, datasetId: string, name: string): Promise<void> {
  if ((await tx.savedSegment.count({ where: { datasetId, name } })) === 0) return;
  throw new LeafwiseError('NAME_TAKEN', `A saved segment named "${name}" already exists. Choose another name.`, {
    option: 'name',
  });
}

@Resolver(() => DatasetType)
export class DatasetSavedSegmentResolver {
  @field([SavedSegmentType], 'The saved segments, oldest first.', 'list')
  savedSegments(
    @Root() dataset: Dataset,
    @Ctx() context: Context,
    @searchArg search?: string,
    @offsetArg offset?: number,
    @limitArg limit?: number,
  ): Promise<SavedSegment[]> {
    return loadPage(
      () => listSavedSegments(context, dataset),
      { offset, limit },
      ({ name }) => matchesSearch(name, search),
    );
  }

  @field(DriftType, 'Compares the whole table, then each saved segment, with a newer dataset.')
  async drift(
    @Root() dataset: Dataset,
    @Ctx() context: Context,
    @againstArg against: string,
    @targetArg target?: string,
    @taskArg task?: Task,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
    @outcomeArg outcome?: OutcomeOptions,
  ): Promise<Drift> {
    const current = getDatasetScope(await getDataset(context, against));
    const saved = (await listSavedSegments(context, dataset)).map(({ name, condition }) => ({ name, condition }));
    const segments = [{ condition: TRUE_CONDITION }, ...saved];
    const options = resolveTarget(getDatasetScope(dataset), { ...outcome, target, task, weight, weightType });
    const currentWeights = weight === undefined ? resolveWeights(current, { target: options.target, weightType }) : {};
    const files = { ...dataset, secondTableFile: current.tableFile };
    return context.workers.run('computeSegmentDrift', files, { ...options, segments, currentWeights });
  }
}

@Resolver(() => SavedSegmentType)
export class SavedSegmentResolver {
  @mutation(SavedSegmentType, 'Saves a segment under a name.')
  async saveSegment(
    @Ctx() context: Context,
    @datasetArg datasetName: string,
    @arg('name', String, 'The segment name.') providedName: string,
    @queryArg query?: string,
    @conditionArg condition?: unknown,
  ): Promise<SavedSegment> {
    const name = validateName(providedName);
    const dataset = await getDataset(context, datasetName);
    const resolvedCondition =
      (await resolveCondition(context, getDatasetScope(dataset), { query, condition })) ?? TRUE_CONDITION;
    return context.store.transaction(async (tx) => {
      const { id: datasetId } = await reloadDataset(tx, dataset);
      await assertSegmentNameAvailable(tx, datasetId, name);
      const data = { id: randomUUID(), datasetId, name, condition: JSON.stringify(resolvedCondition) };
      return toSavedSegment(await tx.savedSegment.create({ data }), dataset);
    });
  }

  @mutation(SavedSegmentType, 'Renames a saved segment.')
  renameSegment(
    @Ctx() { store }: Context,
    @idArg id: string,
    @arg('name', String, 'The new name.') providedName: string,
  ): Promise<SavedSegment> {
    const name = validateName(providedName);
    return store.transaction(async (tx) => {
      const row = await tx.savedSegment.findUnique({ where: { id: toLookupKey(id) }, include: { dataset: true } });
      if (!row) throw createNotFoundError('saved segment', id);
      if (row.name !== name) await assertSegmentNameAvailable(tx, row.datasetId, name);
      return toSavedSegment(await tx.savedSegment.update({ where: { id }, data: { name } }), toDataset(row.dataset));
    });
  }

  @mutation(ID, 'Deletes a saved segment and returns its id.')
  async deleteSegment(@Ctx() { store }: Context, @idArg id: string): Promise<string> {
    const { count } = await store.cleanupTransaction((tx) =>
      tx.savedSegment.deleteMany({ where: { id: toLookupKey(id) } }),
    );
    if (count === 0) throw createNotFoundError('saved segment', id);
    return id;
  }

  @field(ConditionScalar, 'The structured condition.', 'plain')
  condition(@Root() saved: SavedSegment): Condition {
    return saved.condition;
  }

  @field(String, 'The condition as a query.', 'plain')
  query(@Root() saved: SavedSegment): string {
    return printQuery(saved.condition);
  }

  @field(String, 'The condition in plain English.', 'plain')
  description(@Root() { dataset, condition }: SavedSegment, @Ctx() { workers }: Context): Promise<string> {
    return workers.run('describeCondition', dataset, condition);
  }

  @field(nullable(String), 'Why the condition is invalid since the dataset was reread with other columns or types.')
  problem(@Root() { dataset, condition }: SavedSegment, @Ctx() { workers }: Context): Promise<string | null> {
    return workers.run('findConditionError', dataset, condition);
  }

  @field(nullable(SegmentType), 'The segment in the current table; null if `problem` is set.')
  async segment(
    @Root() saved: SavedSegment,
    @Ctx() context: Context,
    @targetArg target?: string,
    @taskArg task?: Task,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
    @outcomeArg outcome?: OutcomeOptions,
  ): Promise<ScopedSegment | null> {
    if ((await this.problem(saved, context)) !== null) return null;
    return querySegment(
      context,
      getDatasetScope(saved.dataset),
      { condition: saved.condition },
      { ...outcome, target, task, weight, weightType },
    );
  }
}
