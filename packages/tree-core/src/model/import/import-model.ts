import { TRUE_CONDITION } from '../../condition/condition.ts';
import { createOptionError, LeafwiseError } from '../../runtime/errors.ts';
import { formatNames } from '../../runtime/names.ts';
import type { OptionSpecs, OptionValues } from '../../runtime/options.ts';
import { parseOptions, resolveOptions } from '../../runtime/options.ts';
import { formatCount } from '../../statistics/format.ts';
import { findColumn } from '../../table/lookup.ts';
import type { Column, Table } from '../../table/table.ts';
import { isNumeric } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import { NUMERIC_LABEL } from '../../table/text/match-label.ts';
import { parseBoolean } from '../../table/text/normalize.ts';
import type { EnsembleModel, Model } from '../model.ts';
import { bindFeatures, listUsedFeatures } from '../predict/bind-features.ts';
import { SETTING_SPECS } from '../settings.ts';
import { UNIFORM_COVER_WARNING } from '../warnings.ts';
import { bindTarget } from './bind-target.ts';
import { createFeatureConverter } from './convert-features.ts';
import { convertTrees } from './convert-trees.ts';
import { countTableRows } from './count-rows.ts';
import { assertConvertibleFormat, detectModelLibrary } from './detect-format.ts';
import { readLightGbm } from './lightgbm.ts';
import { readOnnx } from './onnx/read-onnx.ts';
import type { SourceInput, SourceModel } from './source-model.ts';
import { MAX_IMPORT_BYTES } from './source-model.ts';
import { readXgboost } from './xgboost.ts';

export const IMPORT_OPTIONS = {
  target: { type: 'text', placeholder: 'COL', help: 'The column that the model predicts. Default: target.' },
  features: {
    type: 'list',
    placeholder: 'A,B',
    help: "The column of each feature, in the model's order. Default: the names in the file.",
  },
  classes: {
    type: 'list',
    placeholder: 'A,B',
    help: "The label of each class, in the model's order. Default: those in the file, or else 0, 1 and so on.",
  },
} as const satisfies OptionSpecs;

export type ImportOptions = OptionValues<typeof IMPORT_OPTIONS>;

const DEFAULT_TARGET = 'target';

function readSourceModel(bytes: Uint8Array): SourceModel {
  assertImportSize(bytes.length);
  const library = detectModelLibrary(bytes);
  if (library === 'onnx') return readOnnx(bytes);
  if (library)
    return (library === 'lightgbm' ? readLightGbm : readXgboost)(new TextDecoder().decode(bytes).trimStart());
  assertConvertibleFormat(bytes);
  throw new LeafwiseError(
    'BAD_MODEL',
    'The file is not a LightGBM text model, an XGBoost JSON model or an ONNX model.',
  );
}

export function assertImportSize(byteLength: number): void {
  if (byteLength > MAX_IMPORT_BYTES)
    throw new LeafwiseError(
      'LIMIT_EXCEEDED',
      `A model file to import may have at most ${MAX_IMPORT_BYTES / 2 ** 20} MB.`,
    );
}

function findRepeatedName(names: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(name).size);
}

/** The names that `option` provides, or `stored` if it is not set. */
function resolveNames(
  option: 'features' | 'classes',
  stored: readonly string[],
  provided?: readonly string[],
): readonly string[] {
  if (provided && provided.length !== stored.length)
    throw createOptionError(
      option,
      `must have ${formatCount(stored.length, 'name')}, as the model has, not ${provided.length}.`,
    );
  const repeated = findRepeatedName(provided ?? stored);
  if (repeated === undefined) return provided ?? stored;
  throw createOptionError(
    option,
    provided ? `has "${repeated}" twice.` : `is required, because the file has the name "${repeated}" twice.`,
  );
}

/** For a file without feature names: the columns of `table` other than the target, if there are as many. */
function inferColumnNames(source: SourceModel, target: string, table?: Table): string[] | undefined {
  if (!table || source.hasColumnNames || source.columns.every(({ name }) => findColumn(table, name))) return undefined;
  const names = table.columns.filter((column) => column !== findColumn(table, target)).map(({ name }) => name);
  if (names.length === source.columns.length) return names;
  throw createOptionError(
    'features',
    `is required: the file does not name its ${formatCount(source.columns.length, 'feature')}, and the table has ${formatCount(names.length, 'column')} besides the target.`,
  );
}

/** pandas passes a boolean column as 0 and 1, so the file does not distinguish it from a number. */
function encodeBooleans(input: SourceInput, column: Column | undefined): SourceInput {
  if (input.encoding || !column || isNumeric(column) || column.labels.length === 0) return input;
  const truthValues = column.labels.map(parseBoolean);
  if (truthValues.includes(null)) return input;
  const { transform = (value: number) => value, missingValue } = input;
  const valueByLabel = new Map(
    [false, true].map((truth) => [
      column.labels[truthValues.indexOf(truth)] ?? String(truth),
      transform(Number(truth)),
    ]),
  );
  return { column: input.column, missingValue, encoding: { valueByLabel, otherValue: missingValue } };
}

/** Throws if a feature has only the integer codes of its categories, and the table only their labels. */
function assertDecodable(model: Model, table: Table): void {
  for (const { name, labels } of listUsedFeatures(model)) {
    const column = findColumn(table, name);
    if (!column || isNumeric(column) || labels.length === 0 || column.labels.length === 0) continue;
    if (labels.every((label) => NUMERIC_LABEL.test(label)) && !column.labels.some((label) => NUMERIC_LABEL.test(label)))
      throw new LeafwiseError(
        'COLUMN_TYPE',
        `The model file has only integer codes for the categories of "${name}", but the table has ${formatNames(column.labels)}. Provide the codes that the model was trained on.`,
        { column: name },
      );
  }
}

/**
 * Converts a LightGBM text model, an XGBoost JSON model or an ONNX tree ensemble. `table` has rows like the training
 * rows: it names unnamed features and classes, and supplies the node counts that ONNX omits. Throws `UNSUPPORTED` for a
 * model whose predictions cannot be reproduced, `BAD_MODEL` for a damaged file and `LIMIT_EXCEEDED`.
 */
export function importModel(bytes: Uint8Array, request: ImportOptions = {}, table?: Table): Model {
  const options = parseOptions(IMPORT_OPTIONS, request);
  const source = readSourceModel(bytes);
  const { target: targetName = DEFAULT_TARGET } = options;
  const inferredNames = options.features ? undefined : inferColumnNames(source, targetName, table);
  const names = resolveNames(
    'features',
    source.columns.map(({ name }) => name),
    options.features ?? inferredNames,
  );
  const tableColumns = names.map((name) => table && findColumn(table, name));
  const converter = createFeatureConverter({
    ...source,
    columns: source.columns.map((column, index) => ({ ...column, name: tableColumns[index]?.name ?? names[index] })),
    inputs: source.inputs.map((input) => encodeBooleans(input, tableColumns[input.column])),
  });
  if (options.classes && !source.classes) throw createOptionError('classes', 'does not apply to a regression model.');
  const { members, gains } = convertTrees(source, converter);
  const target: Target = source.classes
    ? { task: 'classification', name: targetName, classes: resolveNames('classes', source.classes, options.classes) }
    : { task: 'regression', name: targetName };
  const namingNotice = inferredNames
    ? `The file does not name its features, so they are taken to be the table's columns in order: ${formatNames(names)}.`
    : `The file does not name its features, so they are called ${formatNames(names)}. Name them with \`features\`.`;
  const model: EnsembleModel = {
    kind: 'ensemble',
    origin: { ...source.origin, ...(source.origin.library !== 'onnx' && { gains }) },
    features: converter.features,
    input: { layout: {}, columns: [] },
    target,
    settings: resolveOptions(SETTING_SPECS, { algorithm: 'boost' }),
    within: TRUE_CONDITION,
    costs: null,
    notices: [...source.notices, ...(source.hasColumnNames || options.features ? [] : [namingNotice])],
    base: source.base,
    members,
    link: source.link,
    outOfBagError: null,
  };
  if (table) assertDecodable(model, table);
  const named = table && options.target !== undefined ? bindTarget(model, table, options.target) : model;
  if (table) bindFeatures(named, table);
  if (source.origin.cover !== 'uniform') return named;
  if (table && table.rowCount > 0 && !table.isSchema) return countTableRows(named, table);
  return { ...named, notices: [...named.notices, UNIFORM_COVER_WARNING] };
}
