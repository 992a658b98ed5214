import { printExpression } from '../../expression/print-expression.ts';
import { quoteColumn } from '../../expression/quote.ts';
import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { formatNames, matchName } from '../../runtime/names.ts';
import { toCategoryColumn } from '../../table/create-table.ts';
import type { Expression } from '../../table/expression.ts';
import type { Column, Table } from '../../table/table.ts';
import { listTrees } from '../feature-labels.ts';
import type { Feature, Model } from '../model.ts';
import { LEAF } from '../tree.ts';
import { conformValues, getCodeByLabel, matchLabels } from './conform-column.ts';
import { deriveFeatures, listRawColumns, listRequiredColumns } from './derived-features.ts';

/** The code of a label that was absent from the training data. */
export const UNSEEN_CODE = -1;

export interface BoundFeatures {
  /**
   * One array per feature: numbers unchanged, labels as the model's codes, NaN for missing. Empty if the feature is
   * unused.
   */
  readonly featureValues: readonly Float64Array[];
  /** The indices of the features that may have `UNSEEN_CODE`. */
  readonly unseenFeatures: readonly number[];
}

/** The indices of the features that predictions depend on. */
export function getUsedFeatures(model: Model): number[] {
  if (model.kind === 'naive-bayes') return model.features.map((_, index) => index);
  const used = new Uint8Array(model.features.length);
  for (const tree of listTrees(model)) {
    for (let node = 0; node < tree.nodeCount; node++) if (tree.feature[node] !== LEAF) used[tree.feature[node]] = 1;
  }
  return [...used.keys()].filter((feature) => used[feature]);
}

export function listUsedFeatures(model: Model): Feature[] {
  return getUsedFeatures(model).map((index) => model.features[index]);
}

/** The derived features that predictions depend on. */
export function listDerivedFeatures(model: Model): (Feature & { readonly expression: Expression })[] {
  return listUsedFeatures(model).flatMap(({ expression, ...feature }) =>
    expression ? [{ ...feature, expression }] : [],
  );
}

/** `NAME = EXPRESSION` in raw columns, for each derived feature that is used and for a derived target or weight. */
export function listDefinitions(model: Model): string[] {
  return [...listUsedFeatures(model), ...(model.input?.columns ?? [])].flatMap(({ name, expression }) =>
    expression ? [`${quoteColumn(name)} = ${printExpression(expression)}`] : [],
  );
}

/** The raw columns that predictions depend on: the used features, with each derived one replaced by its sources. */
export function listInputColumns(model: Model): Feature[] {
  return listRawColumns(model, listUsedFeatures(model));
}

function bindLabels(feature: Feature, column: Column): { values: Float64Array; hasUnseen: boolean } {
  const category = toCategoryColumn(column);
  const { codes } = category;
  const codeByLabel = getCodeByLabel(feature.labels);
  const translated = Float64Array.from([null, ...matchLabels(feature, category)], (label) =>
    label === null ? Number.NaN : (codeByLabel.get(label) ?? UNSEEN_CODE),
  );
  const values = allocateSharedFloat64(codes.length);
  for (let row = 0; row < codes.length; row++) values[row] = translated[codes[row] + 1];
  return { values, hasUnseen: translated.includes(UNSEEN_CODE) };
}

/**
 * Matches a table to a model by column name and label, never by position, and computes the derived features. Throws if
 * a needed column is absent.
 */
export function bindFeatures(
  model: Model,
  rawTable: Table,
  needed: readonly number[] = getUsedFeatures(model),
): BoundFeatures {
  const features = needed.map((feature) => model.features[feature]);
  const table = deriveFeatures(model, rawTable, features);
  const names = table.columns.map((column) => column.name);
  const columnIndices = features.map(({ name }) => matchName(names, name));
  if (columnIndices.includes(-1)) {
    const absent = listRequiredColumns(model, table, features)
      .map(({ name }) => name)
      .filter((name) => matchName(names, name) < 0);
    const noun = absent.length === 1 ? 'column' : 'columns';
    const message = `The model needs the ${noun} ${formatNames(absent)}, which this table lacks.`;
    throw new LeafwiseError('UNKNOWN_COLUMN', message, { columns: absent });
  }
  const featureValues: Float64Array[] = new Array(model.features.length).fill(new Float64Array(0));
  const unseenFeatures: number[] = [];

  for (const [index, featureIndex] of needed.entries()) {
    const feature = model.features[featureIndex];
    const column = table.columns[columnIndices[index]];
    if (feature.type !== 'category') {
      featureValues[featureIndex] = conformValues(feature, column);

      continue;
    }
    const bound = bindLabels(feature, column);
    featureValues[featureIndex] = bound.values;
    if (bound.hasUnseen) unseenFeatures.push(featureIndex);
  }
  return { featureValues, unseenFeatures };
}

/** The index of a feature, matched by `matchName`. Throws `UNKNOWN_COLUMN`. */
export function getFeatureIndex(features: readonly Feature[], column: string): number {
  const names = features.map(({ name }) => name);
  const feature = matchName(names, column);
  if (feature >= 0) return feature;
  throw new LeafwiseError(
    'UNKNOWN_COLUMN',
    `The model has no column "${column}". Its columns are ${formatNames(names)}.`,
  );
}
