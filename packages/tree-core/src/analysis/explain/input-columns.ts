import { getConditionColumns } from '../../condition/condition.ts';
import type { Feature, Model } from '../../model/model.ts';
import { listUsedFeatures } from '../../model/predict/bind-features.ts';
import { listRawColumns } from '../../model/predict/derived-features.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { formatNames } from '../../runtime/names.ts';
import type { Table } from '../../table/table.ts';

// The rule for extra and absent columns in a request to predict.

export interface InputOptions {
  /** Reject an input that lacks a column which the model needs. */
  readonly requireColumns?: boolean;
}

/** The features, the sources of the derived ones, and the columns of the model's segment. */
export function listAcceptedColumns(model: Model): Feature[] {
  const segmentColumns = getConditionColumns(model.within);
  const accepted = [
    ...model.features,
    ...(model.input?.columns ?? []).filter(({ name }) => segmentColumns.includes(name)),
    ...(model.input?.sources ?? []),
  ];
  return [...new Map(accepted.map((feature) => [feature.name, feature])).values()];
}

/** The raw columns that predictions depend on and `table` lacks. Its columns must have the model's spelling. */
export function listAbsentColumns(model: Model, table: Table): string[] {
  const names = new Set(table.columns.map(({ name }) => name));
  const absentFeatures = listUsedFeatures(model).filter(({ name }) => !names.has(name));
  return listRawColumns(model, absentFeatures).flatMap(({ name }) => (names.has(name) ? [] : name));
}

/**
 * An extra column is ignored, and an absent one is unknown. Both at once are rejected, because a misspelled name or an
 * input for another model looks like that.
 */
export function assertInputColumns(
  absentNames: readonly string[],
  extraNames: readonly string[],
  { requireColumns = false }: InputOptions = {},
): void {
  if (absentNames.length === 0 || (extraNames.length === 0 && !requireColumns)) return;
  const extras = extraNames.length > 0 ? ` The model has no column ${formatNames(extraNames)}.` : '';
  const message = `The model needs ${formatNames(absentNames)}, which the input lacks.${extras}`;
  throw new LeafwiseError('UNKNOWN_COLUMN', message, {
    column: absentNames[0],
    columns: absentNames,
    extraColumns: extraNames,
  });
}
