import { readFile } from 'node:fs/promises';
import { type Feature, LeafwiseError, type Model, parseModel } from '@leafwise/tree-core';
import {
  alignTargetColumn,
  assertConvertibleFormat,
  deriveModelColumns,
  detectModelLibrary,
  getColumnTests,
  getTask,
  LIBRARY_NAMES,
  listInputColumns,
  matchName,
  selectWarnings,
  toFeature,
} from '@leafwise/tree-core/internal';
import type { Flags } from '../terminal/flags.ts';
import { reportNotices } from '../terminal/messages.ts';
import { reportRedefinitions } from './derive.ts';
import type { LoadedTable } from './read-file.ts';
import type { FeatureReading } from './table.ts';
import { loadFeatures } from './table.ts';

export const MODEL_HELP = 'A model file from `leafwise train --out` or `leafwise import --out`';

/** Also prints the warnings of the model, which qualify the output of every command. */
export async function loadModel(path: string): Promise<Model> {
  const bytes = await readFile(path);
  const library = detectModelLibrary(bytes);
  if (library)
    throw new LeafwiseError(
      'BAD_MODEL',
      `This is a model file of ${LIBRARY_NAMES[library]}. Convert it first: leafwise import FILE --out model.json`,
    );
  assertConvertibleFormat(bytes);
  const model = parseModel(bytes.toString());
  reportNotices({ notices: selectWarnings(model.notices) });
  return model;
}

/** Every column that a model refers to: in its segment, its weights, its target, its features and their sources. */
function listModelColumns({ features, input, target, settings, within }: Model): Feature[] {
  const columns: Feature[] = [
    ...getColumnTests(within)
      .filter(({ expression }) => !expression)
      .map((test): Feature => {
        const type = test.kind !== 'range' ? 'category' : test.isDate ? 'date' : 'number';
        return { name: test.column, type, labels: test.kind === 'set' ? test.values : [] };
      }),
    ...(settings.weight === undefined ? [] : [{ name: settings.weight, type: 'number', labels: [] } as const]),
    ...getTask(target)
      .toColumns(alignTargetColumn(target, { rowCount: 0, columns: [] }))
      .map((column) => ({ ...toFeature(column), input: undefined })),
    ...(input?.columns ?? []),
    ...features,
    ...(input?.sources ?? []),
  ];
  return [...new Map(columns.map((column) => [column.name, column])).values()];
}

/**
 * Loads a table with the column types, labels and input formats of `model`, and with its derived columns. Only the
 * `required` columns must be present. `otherColumns` are read too.
 */
export async function loadModelTable(
  file: string,
  flags: Flags,
  model: Model,
  required = listInputColumns(model),
  { otherColumns = [], ...reading }: Omit<FeatureReading, 'layout'> & { otherColumns?: readonly Feature[] } = {},
): Promise<LoadedTable> {
  const modelColumns = listModelColumns(model);
  const modelNames = modelColumns.map(({ name }) => name);
  const others = new Map(
    otherColumns.filter(({ name }) => matchName(modelNames, name) < 0).map((column) => [column.name, column]),
  );
  const optional = [...modelColumns, ...others.values()].filter(
    ({ name }) => !required.some((column) => column.name === name),
  );
  const loaded = await loadFeatures(file, flags, required, optional, { ...reading, layout: model.input?.layout });
  reportRedefinitions(loaded.table, model);
  return { ...loaded, table: deriveModelColumns(loaded.table, model) };
}
