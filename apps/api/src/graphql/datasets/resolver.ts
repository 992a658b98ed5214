import { READ_OPTIONS, type ReadOptions } from '@leafwise/table-io/options';
import type { Target, Task } from '@leafwise/tree-core';
import type { OutcomeOptions } from '@leafwise/tree-core/internal';
import { createOptionError, resolveOptions, type Weighting, type WeightType } from '@leafwise/tree-core/internal';
import { Ctx, ID, Resolver, Root } from 'type-graphql';
import { toLookupKey, validateName } from '../../config/names.ts';
import { createNotFoundError } from '../../errors.ts';
import type { AppendedFile, TableSteps } from '../../operations/table-steps.ts';
import {
  assertNameAvailable,
  type Dataset,
  deleteDataset,
  findDatasetById,
  getDataset,
  reloadDataset,
  toDataset,
} from '../../services/datasets.ts';
import { findRenamedDatasetId, recordFormerName } from '../../services/former-names.ts';
import { getDatasetScope, resolveOptionalTarget, resolveTarget } from '../../services/scope.ts';
import type { Context } from '../../services/services.ts';
import { startReread } from '../../services/table-changes.ts';
import type { JobRow } from '../../storage/database.ts';
import { datasetArg, targetArg, taskArg, weightArg, weightTypeArg } from '../arguments.ts';
import { arg, field, mutation, query } from '../decorators.ts';
import { nullable } from '../define-type.ts';
import { JobType, waitArg } from '../jobs/types.ts';
import { outcomeArg, ReadInput } from '../options/types.ts';
import { limitArg, loadPage, matchesSearch, offsetArg, searchArg } from '../paging.ts';
import { TargetType, WeightTypeEnum } from '../task-types.ts';
import { AppendedFileType, DatasetType, WeightingType } from './types.ts';

@Resolver(() => DatasetType)
export class DatasetResolver {
  @query([DatasetType], 'All datasets, newest first.', 'list')
  async datasets(
    @Ctx() { store }: Context,
    @searchArg search?: string,
    @offsetArg offset?: number,
    @limitArg limit?: number,
  ): Promise<Dataset[]> {
    const rows = await loadPage(
      (range) => store.db.dataset.findMany({ orderBy: [{ createdAt: 'desc' }, { name: 'asc' }], ...range }),
      { offset, limit },
      search !== undefined && (({ name }) => matchesSearch(name, search)),
    );
    return rows.map(toDataset);
  }

  @query(DatasetType, 'A dataset by name or id. Fails with `NOT_FOUND` if it does not exist.')
  async dataset(
    @Ctx() context: Context,
    @arg('name', nullable(String), 'The dataset name.') name?: string,
    @arg('id', nullable(ID), 'The dataset id, which a rename does not change, instead of `name`.') id?: string,
  ): Promise<Dataset> {
    if (name !== undefined && id !== undefined) throw createOptionError('name', 'cannot be combined with `id`.', 'id');
    if (name !== undefined) return getDataset(context, name);
    if (id === undefined) throw createOptionError('name', 'or `id` is required.', 'id');
    const dataset = await findDatasetById(context, toLookupKey(id));
    if (dataset) return dataset;
    throw createNotFoundError('dataset', id);
  }

  @query(nullable(DatasetType), 'The dataset that was last renamed from `name`, for following old links.')
  async renamedDataset(
    @Ctx() context: Context,
    @arg('name', String, 'A former dataset name.') name: string,
  ): Promise<Dataset | null> {
    return findDatasetById(context, await findRenamedDatasetId(context, name));
  }

  @field(TargetType, 'The task and classes of a column when used as the target.')
  outcome(
    @Root() dataset: Dataset,
    @Ctx() { workers }: Context,
    @targetArg target?: string,
    @taskArg task?: Task,
    @outcomeArg outcome?: OutcomeOptions,
  ): Promise<Target> {
    return workers.run(
      'getTarget',
      dataset,
      resolveTarget(getDatasetScope(dataset), { ...outcome, target, task, weight: '' }),
    );
  }

  @field(nullable(WeightingType), 'The weights that an analysis with these arguments uses; null if it is unweighted.')
  async weighting(
    @Root() dataset: Dataset,
    @Ctx() { workers }: Context,
    @targetArg target?: string,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
  ): Promise<Omit<Weighting, 'values'> | null> {
    const options = resolveOptionalTarget(getDatasetScope(dataset), { target, weight, weightType });
    return options.weight === undefined ? null : workers.run('getWeighting', dataset, options);
  }

  @mutation(DatasetType, 'Sets the default weight column of a dataset. Existing models keep their weights.')
  async setWeight(
    @Ctx() context: Context,
    @datasetArg name: string,
    @arg('weight', nullable(String), 'A column of non-negative numbers; null clears the default.') column?: string,
    @arg('weightType', nullable(WeightTypeEnum), 'Default: `frequency` if all weights are integers.')
    weightType?: WeightType,
  ): Promise<Dataset> {
    const dataset = await getDataset(context, name);
    const weighting = await this.weighting(dataset, context, undefined, column ?? '', weightType);
    const data = { weight: weighting?.name ?? null, weightType: (weighting && weightType) ?? null };
    return context.store.transaction(async (tx) => {
      const { id } = await reloadDataset(tx, dataset);
      return toDataset(await tx.dataset.update({ where: { id }, data }));
    });
  }

  @mutation(DatasetType, 'Sets the default target of a dataset.')
  async setTarget(
    @Ctx() context: Context,
    @datasetArg name: string,
    @arg('target', nullable(String), 'The column name; null clears the default.') column?: string,
    @taskArg task?: Task,
  ): Promise<Dataset> {
    const dataset = await getDataset(context, name);
    const target =
      column === undefined ? null : await context.workers.run('getTarget', dataset, { target: column, task });
    const data = { target: target?.name ?? null, task: (target && task) ?? null };
    return context.store.transaction(async (tx) => {
      const { id } = await reloadDataset(tx, dataset);
      return toDataset(await tx.dataset.update({ where: { id }, data }));
    });
  }

  @mutation(DatasetType, 'Renames a dataset. Fails with `NAME_TAKEN` if the name is in use.')
  async renameDataset(
    @Ctx() context: Context,
    @datasetArg oldName: string,
    @arg('name', String, 'The new name.') newName: string,
  ): Promise<Dataset> {
    const name = validateName(newName);
    const dataset = await getDataset(context, oldName);
    return context.store.transaction(async (tx) => {
      const current = await reloadDataset(tx, dataset);
      if (current.name !== name) {
        await assertNameAvailable(tx, name);
        await recordFormerName(tx, current);
      }
      return toDataset(await tx.dataset.update({ where: { id: dataset.id }, data: { name } }));
    });
  }

  @mutation(
    JobType,
    'Rereads the original and the appended files with other options. On failure the dataset is unchanged. Existing models keep their training table, and set `isStale`.',
  )
  async rereadDataset(
    @Ctx() context: Context,
    @datasetArg name: string,
    @arg('options', ReadInput, 'Replaces all of `readOptions`.') options: ReadOptions,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    resolveOptions(READ_OPTIONS, options);
    return startReread(context, await getDataset(context, name), () => ({ options }), wait);
  }

  @mutation(JobType, 'Removes the rows of one appended file, by rereading the others.')
  async removeAppendedFile(
    @Ctx() context: Context,
    @datasetArg name: string,
    @arg('file', ID, 'The `id` of one of `appendedFiles`.') id: string,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    const removeFile = ({ appendedFiles }: Dataset): Partial<TableSteps> => {
      const appended = appendedFiles.filter(({ file }) => file !== id);
      if (appended.length < appendedFiles.length) return { appended };
      throw createNotFoundError('appended file', id);
    };
    return startReread(context, await getDataset(context, name), removeFile, wait);
  }

  @mutation(
    ID,
    'Deletes a dataset with its models, saved segments and jobs, and returns its id. Cancels its jobs. Fails with `CONFLICT` while an alias serves one of its models.',
  )
  async deleteDataset(@Ctx() context: Context, @datasetArg name: string): Promise<string> {
    const dataset = await getDataset(context, name);
    await deleteDataset(context, dataset);
    return dataset.id;
  }
}

@Resolver(() => AppendedFileType)
export class AppendedFileResolver {
  @field(ID, 'The argument of `removeAppendedFile`.', 'plain')
  id(@Root() { file }: AppendedFile): string {
    return file;
  }
}

@Resolver(() => JobType)
export class JobDatasetResolver {
  @field(nullable(DatasetType), 'The dataset that the job reads, or that an import created.', 'plain')
  dataset(@Root() job: JobRow, @Ctx() context: Context): Promise<Dataset | null> {
    return findDatasetById(context, job.datasetId);
  }
}
