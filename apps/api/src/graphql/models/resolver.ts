import { type DependencePoint, type Importance, LEARNER_OPTIONS, type LearnerOptions } from '@leafwise/tree-core';
import { createOptionError, resolveOptions, selectWarnings } from '@leafwise/tree-core/internal';
import { Ctx, ID, Resolver, Root } from 'type-graphql';
import { toLookupKey, validateName } from '../../config/names.ts';
import { createNotFoundError } from '../../errors.ts';
import type { ModelFeature } from '../../operations/models.ts';
import { assertNotAliased } from '../../services/alias-guard.ts';
import { createDatasetFilter, type Dataset, findDatasetById, getDataset } from '../../services/datasets.ts';
import {
  findModelById,
  getModel,
  getModelNotices,
  getRequestedModel,
  insertModel,
  isStale,
  type StoredModel,
  toModel,
} from '../../services/models.ts';
import type { Context } from '../../services/services.ts';
import { prepareTraining } from '../../services/training.ts';
import type { JobRow, ModelRow } from '../../storage/database.ts';
import { conditionArg, datasetArg, queryArg, targetArg } from '../arguments.ts';
import { DatasetType } from '../datasets/types.ts';
import { arg, field, mutation, query } from '../decorators.ts';
import { nullable } from '../define-type.ts';
import { formatUrl } from '../format-url.ts';
import { JobType, waitArg } from '../jobs/types.ts';
import type { ListRange } from '../paging.ts';
import { limitArg, loadPage, matchesSearch, offsetArg, searchArg } from '../paging.ts';
import { columnArg } from '../profiles/resolver.ts';
import {
  DependenceType,
  FeatureType,
  ImportanceType,
  learnerArg,
  ModelKindEnum,
  ModelType,
  modelArg,
  modelNameArg,
} from './types.ts';

const kindArg = arg('kind', nullable(ModelKindEnum), 'Filter by kind.');
const targetFilterArg = arg('target', nullable(String), 'Filter by the name of the target column.');

interface ModelFilter extends ListRange {
  readonly search?: string;
  readonly kind?: string;
  readonly target?: string;
}

type ModelQuery = { orderBy: ({ createdAt: 'desc' } | { id: 'asc' })[]; skip?: number; take?: number };

/** Newest first. The id breaks ties, so that pages do not overlap. */
function listModels(
  load: (query: ModelQuery) => Promise<ModelRow[] | null>,
  { search, kind, target, ...range }: ModelFilter,
): Promise<StoredModel[]> {
  const isMatch = (model: StoredModel): boolean =>
    matchesSearch(model.name, search) &&
    model.kind === (kind ?? model.kind) &&
    model.target.name === (target ?? model.target.name);
  return loadPage(
    async (page) => ((await load({ orderBy: [{ createdAt: 'desc' }, { id: 'asc' }], ...page })) ?? []).map(toModel),
    range,
    (search ?? kind ?? target) !== undefined && isMatch,
  );
}

@Resolver(() => DatasetType)
export class DatasetModelResolver {
  @field([ModelType], 'The models of the dataset, newest first.', 'list')
  models(
    @Root() { id }: Dataset,
    @Ctx() { store }: Context,
    @searchArg search?: string,
    @kindArg kind?: string,
    @targetFilterArg target?: string,
    @offsetArg offset?: number,
    @limitArg limit?: number,
  ): Promise<StoredModel[]> {
    const filter = { search, kind, target, offset, limit };
    return listModels((page) => store.db.dataset.findUnique({ where: { id } }).models(page), filter);
  }
}

@Resolver(() => ModelType)
export class ModelResolver {
  @query([ModelType], 'All models, newest first.', 'list')
  models(
    @Ctx() { store }: Context,
    @arg('dataset', nullable(String), 'Filter by dataset name or id.') datasetName?: string,
    @searchArg search?: string,
    @kindArg kind?: string,
    @targetFilterArg target?: string,
    @offsetArg offset?: number,
    @limitArg limit?: number,
  ): Promise<StoredModel[]> {
    const where = { dataset: createDatasetFilter(datasetName) };
    return listModels((page) => store.db.model.findMany({ where, ...page }), { search, kind, target, offset, limit });
  }

  @query(ModelType, 'A model by id, or the version that an alias serves. Fails with `NOT_FOUND` if it does not exist.')
  model(
    @Ctx() context: Context,
    @arg('id', nullable(ID), 'The model id, or a `reference`.') id?: string,
    @arg('alias', nullable(String), 'An alias, instead of `id`.') alias?: string,
  ): Promise<StoredModel> {
    return getRequestedModel(context, { id, alias }, 'id');
  }

  @mutation(JobType, 'Trains a model on a dataset or a segment of it. The result is `Job.model`.')
  async train(
    @Ctx() context: Context,
    @datasetArg datasetName: string,
    @targetArg target?: string,
    @learnerArg options?: LearnerOptions,
    @queryArg query?: string,
    @conditionArg condition?: unknown,
    @modelNameArg providedName?: string,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    const name = providedName === undefined ? undefined : validateName(providedName);
    const { datasetId, tableFile, request } = await prepareTraining(context, datasetName, target, options, {
      query,
      condition,
    });
    return context.jobs.start(wait, {
      kind: 'train',
      title: `Train ${resolveOptions(LEARNER_OPTIONS, request).algorithm} on ${request.target}`,
      request: { target: request.target, options, query, condition },
      datasetId,
      inputFile: tableFile,
      operation: 'train',
      target: { tableFile },
      async execute(run, createFilename) {
        const modelFile = createFilename('model');
        const fields = { name, datasetId, tableFile, modelFile, summary: await run({ request, modelFile }) };
        return { commit: async (tx) => ({ modelId: (await insertModel(tx, fields)).id }) };
      },
    });
  }

  @mutation(
    JobType,
    "Trains a new model with the target, settings and segment of a model, on a dataset's current rows. Manual edits are not repeated. The result is `Job.model`.",
  )
  async retrain(
    @Ctx() context: Context,
    @modelArg id: string,
    @arg('dataset', nullable(String), 'The dataset name. Default: that of the model.') datasetName?: string,
    @arg('name', nullable(String), "The model name. Default: the original's, with `retrained`.") providedName?: string,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    const name = providedName === undefined ? undefined : validateName(providedName);
    const model = await getModel(context, id);
    const dataset = await (datasetName === undefined
      ? findDatasetById(context, model.datasetId)
      : getDataset(context, datasetName));
    if (!dataset) throw createOptionError('dataset', 'is required, because the model was imported without one.');
    const { id: datasetId, tableFile } = dataset;
    const hasOwnDefinitions = model.hasOwnDefinitions === true || datasetId !== model.datasetId;
    const getDefaultName = (): string => `${model.name.replace(/, retrained( \d+)?$/, '').slice(0, 180)}, retrained`;
    return context.jobs.start(wait, {
      kind: 'train',
      title: `Retrain ${model.name}`,
      request: { target: model.target.name, options: model.settings, query: model.within?.query, model: id },
      datasetId,
      inputFile: tableFile,
      operation: 'retrain',
      target: { tableFile, modelFile: model.modelFile },
      async execute(run, createFilename) {
        const modelFile = createFilename('model');
        const fields = {
          name,
          getDefaultName,
          datasetId,
          tableFile,
          modelFile,
          summary: await run({ modelFile, hasOwnDefinitions }),
        };
        return { commit: async (tx) => ({ modelId: (await insertModel(tx, fields)).id }) };
      },
    });
  }

  @mutation(ModelType, 'Renames a model.')
  async renameModel(
    @Ctx() context: Context,
    @modelArg id: string,
    @arg('name', String, 'The new name.') name: string,
  ): Promise<StoredModel> {
    const data = { name: validateName(name) };
    await context.store.transaction((tx) => tx.model.updateMany({ where: { id: toLookupKey(id) }, data }));
    context.aliases.clearCache();
    context.changes.publish(id);
    return getModel(context, id);
  }

  @mutation(
    ID,
    'Deletes a model with its edit history, and returns its id. Fails with `CONFLICT` while an alias serves it.',
  )
  async deleteModel(@Ctx() { jobs, changes, store }: Context, @modelArg id: string): Promise<string> {
    const modelId = toLookupKey(id);
    // The first check keeps a rejected deletion from cancelling jobs.
    await assertNotAliased(store.db, { id: modelId });
    const { count } = await jobs.deleteAndCancel([{ modelId }], async (tx) => {
      await assertNotAliased(tx, { id: modelId });
      return tx.model.deleteMany({ where: { id: modelId } });
    });
    if (count === 0) throw createNotFoundError('model', id);
    changes.publish(id);
    return id;
  }

  @field(nullable(DatasetType), 'Null for a model imported without a dataset.', 'plain')
  dataset(@Root() model: StoredModel, @Ctx() context: Context): Promise<Dataset | null> {
    return findDatasetById(context, model.datasetId);
  }

  @field(
    Boolean,
    'Whether the rows or columns of the dataset changed after training. The model still uses its training table.',
    'plain',
  )
  isStale(@Root() model: StoredModel, @Ctx() context: Context): Promise<boolean> {
    return isStale(context, model);
  }

  @field(nullable(String), "Why the model does not apply to its dataset's current columns; null if it does.")
  async problem(@Root() model: StoredModel, @Ctx() context: Context): Promise<string | null> {
    const dataset = await findDatasetById(context, model.datasetId);
    if (dataset === null || dataset.tableFile === model.tableFile) return null;
    return context.workers.run(
      'findSchemaConflict',
      { modelFile: model.modelFile, tableFile: dataset.tableFile },
      null,
    );
  }

  @field([String], 'Decisions and warnings of the learner.', 'plain')
  notices(@Root() model: StoredModel, @Ctx() context: Context): Promise<readonly string[]> {
    return getModelNotices(context, model);
  }

  @field([String], 'The `notices` to show with every result of the model, such as possible target leakage.', 'plain')
  async warnings(@Root() model: StoredModel, @Ctx() context: Context): Promise<string[]> {
    return selectWarnings(await getModelNotices(context, model));
  }

  @field(String, 'The download URL of the model file.', 'plain')
  downloadUrl(@Root() { reference }: StoredModel): string {
    return formatUrl('/download/model', { model: reference });
  }

  @field(
    [FeatureType],
    'The raw columns that `predict` takes: the features, with each derived one replaced by its sources.',
  )
  inputs(@Root() { modelFile, tableFile }: StoredModel, @Ctx() { workers }: Context): Promise<ModelFeature[]> {
    return workers.run('listInputs', { modelFile, tableFile }, null);
  }

  @field([String], 'The derived columns that the model uses, each as `NAME = EXPRESSION` in raw columns.')
  definitions(@Root() { modelFile }: StoredModel, @Ctx() { workers }: Context): Promise<string[]> {
    return workers.run('listDefinitions', { modelFile }, null);
  }

  @field([FeatureType], 'The columns that the learner could split on, including derived ones.')
  features(@Root() { modelFile, tableFile }: StoredModel, @Ctx() { workers }: Context): Promise<ModelFeature[]> {
    return workers.run('listFeatures', { modelFile, tableFile }, null);
  }

  @field(
    [ImportanceType],
    "Each feature's fraction of the gain beyond chance, largest first. All 0 if there is no such gain.",
  )
  importance(@Root() { modelFile }: StoredModel, @Ctx() { workers }: Context): Promise<Importance[]> {
    return workers.run('gainImportance', { modelFile }, null);
  }

  @field([DependenceType], 'The partial dependence on one column, at its quantiles or most frequent labels.', 'long')
  partialDependence(
    @Root() model: StoredModel,
    @Ctx() { workers }: Context,
    @columnArg column: string,
  ): Promise<DependencePoint[]> {
    return workers.run('partialDependence', model, column);
  }
}

@Resolver(() => JobType)
export class JobModelResolver {
  @field(nullable(ModelType), 'The model that the job created or analyzed; null after its deletion.', 'plain')
  model(@Root() job: JobRow, @Ctx() context: Context): Promise<StoredModel | null> {
    return findModelById(context, job.modelId);
  }
}
