import { readFile } from 'node:fs/promises';
import type { ImportOptions } from '@leafwise/tree-core';
import {
  type Feature,
  gainImportance,
  importModel,
  LeafwiseError,
  type Model,
  parseModel,
  partialDependence,
  type Table,
  type TrainRequest,
} from '@leafwise/tree-core';
import {
  assertConvertibleFormat,
  bindFeatures,
  completeRetraining,
  createOptionError,
  createRetrainRequest,
  detectModelLibrary,
  findColumn,
  findSchemaConflict,
  getUsedFeatures,
  hasOnlyWholeDays,
  listDefinitions,
  listInputColumns,
  listRawColumns,
  type Notation,
  restoreLabels,
} from '@leafwise/tree-core/internal';
import { saveModel } from '../storage/model-files.ts';
import type { TableContext } from './define-operation.ts';
import { defineOperation, type OperationContext } from './define-operation.ts';
import { type ModelSummary, summarizeModel } from './model-summary.ts';

export type ModelFeature = Feature & {
  readonly notation?: Notation;
  readonly isUsed: boolean;
  readonly hasTime: boolean;
  readonly labelCount: number;
};

export interface TrainInput {
  readonly request: TrainRequest;
  readonly modelFile: string;
}

interface RetrainInput {
  readonly modelFile: string;
  /** If false, the dataset's current derived columns are used, so one that was deleted stays so. */
  readonly hasOwnDefinitions: boolean;
}

const MAX_LISTED_LABELS = 1000;

export async function storeModel({ getPath }: OperationContext, file: string, model: Model): Promise<ModelSummary> {
  await saveModel(getPath(file), model);
  return summarizeModel(model);
}

function hasTimeOfDay({ name, type }: Feature, schema: Table | undefined): boolean {
  const column = schema && findColumn(schema, name);
  return type === 'date' && !(column?.type === 'date' && hasOnlyWholeDays(column.values));
}

function toModelFeature(feature: Feature, isUsed: boolean, schema: Table | undefined): ModelFeature {
  return {
    ...feature,
    labels: feature.labels.slice(0, MAX_LISTED_LABELS),
    labelCount: feature.labelCount ?? feature.labels.length,
    isUsed,
    notation: feature.input?.notation,
    hasTime: hasTimeOfDay(feature, schema),
  };
}

function listInputs({ model: savedModel, schema }: TableContext): ModelFeature[] {
  const model = schema ? restoreLabels(savedModel, schema) : savedModel;
  const usedNames = new Set(listInputColumns(model).map(({ name }) => name));
  return listRawColumns(model, model.features).map((input) => toModelFeature(input, usedNames.has(input.name), schema));
}

/** Throws unless the trees and segments of `model` can be evaluated on the dataset that it is imported into. */
function assertImportable(model: Model, schema: Table): void {
  bindFeatures(model, schema);
  const conflict = findSchemaConflict(model, schema);
  if (!conflict) return;
  const message = `${conflict.message} Correct the type of the column, then import the model again.`;
  throw new LeafwiseError('COLUMN_TYPE', message, { column: conflict.column });
}

/** A file of another library is converted, with the dataset's rows if they are in memory. */
function readUploadedModel(bytes: Uint8Array, options: ImportOptions, table: Table | undefined): Model {
  if (detectModelLibrary(bytes)) return importModel(bytes, options, table);
  assertConvertibleFormat(bytes);
  const [option] = Object.keys(options);
  if (option) throw createOptionError(option, 'applies only to a LightGBM, XGBoost or ONNX file.');
  return parseModel(new TextDecoder().decode(bytes));
}

export const MODEL_OPERATIONS = {
  train: defineOperation({ queue: 'training', reads: 'source' }, async (context, { request, modelFile }: TrainInput) =>
    storeModel(context, modelFile, await context.source.train(request, context.execution)),
  ),
  retrain: defineOperation(
    {
      queue: 'training',
      reads: 'source',
      addsModelColumns: ({ hasOwnDefinitions }: RetrainInput) => hasOwnDefinitions,
    },
    async (context, { modelFile, hasOwnDefinitions }: RetrainInput) => {
      const { source, model, execution } = context;
      const retrained = await source.train(createRetrainRequest(model, source.schema), execution);
      return { ...(await storeModel(context, modelFile, completeRetraining(retrained, model))), hasOwnDefinitions };
    },
  ),
  importModel: defineOperation(
    { queue: 'background', reads: 'table' },
    async (
      context,
      { uploadFile, modelFile, options }: { uploadFile: string; modelFile: string; options: ImportOptions },
    ) => {
      const model = readUploadedModel(await readFile(context.getPath(uploadFile)), options, context.table);
      if (context.schema) assertImportable(model, context.schema);
      return { ...(await storeModel(context, modelFile, model)), hasOwnDefinitions: true };
    },
  ),
  listFeatures: defineOperation(
    { queue: 'interactive', reads: 'table' },
    ({ model: savedModel, schema }): ModelFeature[] => {
      // A manual split needs all labels of the training table.
      const model = schema ? restoreLabels(savedModel, schema) : savedModel;
      const usedFeatures = new Set(getUsedFeatures(model));
      return model.features.map((feature, index) => toModelFeature(feature, usedFeatures.has(index), schema));
    },
  ),
  listInputs: defineOperation({ queue: 'interactive', reads: 'table' }, listInputs),
  listDefinitions: defineOperation({ queue: 'interactive', reads: 'model' }, ({ model }) => listDefinitions(model)),
  findSchemaConflict: defineOperation(
    { queue: 'interactive', reads: 'table', isCached: true },
    ({ model, getSchema }) => findSchemaConflict(model, getSchema())?.message ?? null,
  ),
  listNotices: defineOperation({ queue: 'interactive', reads: 'model', isCached: true }, ({ model }) => model.notices),
  gainImportance: defineOperation({ queue: 'analysis', reads: 'model' }, ({ model }) => gainImportance(model)),
  partialDependence: defineOperation(
    { queue: 'background', reads: 'table', isCached: true },
    ({ model, getTable }, column: string) => partialDependence(model, getTable('Partial dependence'), column),
  ),
};
