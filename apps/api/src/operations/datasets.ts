import {
  omitColumnOptions,
  openTable,
  parseTable,
  type ReadNotice,
  type ReadOptions,
  type ReadResult,
  saveTable,
  selectColumns,
} from '@leafwise/table-io';
import type { ColumnType, Expression, JoinReport, Table, TargetOptions } from '@leafwise/tree-core';
import {
  createOptionError,
  getTableWeighting,
  isNumeric,
  matchName,
  type Notation,
} from '@leafwise/tree-core/internal';
import type { TableSurvey } from '@leafwise/warehouse';
import type { TableName } from '../config/catalog.ts';
import type { Attachment } from '../storage/attachment.ts';
import { saveAttachment } from '../storage/attachment.ts';
import { defineOperation, type OperationContext } from './define-operation.ts';
import { readUpload, type Upload } from './read-upload.ts';
import type { TableSteps } from './table-steps.ts';
import {
  applySteps,
  applyStepsToStoredTable,
  listColumnDefinitions,
  omitDerivedColumns,
  restoreDerivedColumns,
} from './table-steps.ts';

/** A table of the catalog. */
export interface SourceTable extends Omit<Upload, 'file'> {
  readonly file?: undefined;
  readonly origin: TableName;
  readonly isAttached: boolean;
}

/** The conventions that a replacing file was read with, which it may be too ambiguous to show by itself. */
export type Replacement = Pick<ReadOptions, 'decimal' | 'dateOrder'>;

/** An uploaded file or, with `isStoredTable`, the stored result of a join. */
export interface BaseFile extends Upload {
  readonly isStoredTable?: boolean;
  readonly replacement?: Replacement;
}

export interface StoredJoin {
  readonly leftId: string;
  readonly rightId: string;
  readonly exactKeys?: boolean;
  readonly report: JoinReport;
}

export type TableSummary = Pick<ImportResult, 'rowCount' | 'columns'>;

/** Stored as JSON in `Dataset.reading`. */
export interface ImportResult extends Omit<ReadResult, 'table' | 'format'> {
  readonly format: ReadResult['format'] | 'source' | 'join';
  readonly origin?: TableName;
  readonly join?: StoredJoin;
  /** Set if the original file has been replaced. */
  readonly replacement?: Replacement;
  readonly readOptions: ReadOptions;
  readonly rowCount: number;
  readonly columns: readonly {
    readonly name: string;
    readonly type: ColumnType;
    readonly notation?: Notation;
    readonly orderedLabels?: readonly string[];
    readonly expression?: string;
    readonly parsedExpression?: Expression;
  }[];
}

interface ImportInput extends Partial<Omit<TableSteps, 'options'>> {
  readonly from: BaseFile | SourceTable;
  readonly tableFile: string;
}

export function listColumns({ columns }: Table): ImportResult['columns'] {
  return columns.map((column) => ({
    name: column.name,
    type: column.type,
    notation: column.input?.notation,
    expression: column.derivation?.text,
    parsedExpression: column.derivation?.expression,
    orderedLabels: !isNumeric(column) && column.isOrdered ? column.labels : undefined,
  }));
}

export async function storeTable({ getPath }: OperationContext, file: string, table: Table): Promise<TableSummary> {
  await saveTable(getPath(file), table);
  return { rowCount: table.rowCount, columns: listColumns(table) };
}

async function importUpload(
  context: OperationContext,
  { replacement, ...upload }: BaseFile,
  steps: TableSteps,
  tableFile: string,
): Promise<ImportResult> {
  const { table, ...result } = await readUpload(context, upload, async (source, options) => {
    const { names, readColumns } = await parseTable(source, { ...replacement, ...options });
    // A replacing file need not have the columns that are ignored.
    const ignore = options.ignore?.filter((name) => !replacement || matchName(names, name) >= 0);
    return readColumns(selectColumns(names, { ...options, ignore }));
  });
  const summary = await storeTable(context, tableFile, await applySteps(context, table, steps));
  return { ...result, readOptions: upload.options, ...summary };
}

async function importJoinedTable(
  context: OperationContext,
  { file }: Upload,
  steps: TableSteps,
  tableFile: string,
): Promise<ImportResult> {
  const [key] = Object.entries(omitColumnOptions(steps.options)).find(([, value]) => value !== undefined) ?? [];
  if (key)
    throw createOptionError(
      key,
      'does not apply to a join. Set it on the dataset that has the column, then refresh this one.',
    );
  const table = await applyStepsToStoredTable(context, await openTable(context.getPath(file)), steps);
  return {
    format: 'join',
    sheets: [],
    sheet: null,
    notices: [],
    readOptions: steps.options,
    ...(await storeTable(context, tableFile, table)),
  };
}

/** Stores the survey of an attached table with exactly these derived columns, which its engine computes. */
export function storeAttachment(
  { connect, getPath }: OperationContext,
  file: string,
  { survey, ...origin }: Attachment,
  definitions: readonly string[],
  newDefinitions?: readonly string[],
): Promise<TableSummary> {
  const schema = omitDerivedColumns(survey.schema);
  restoreDerivedColumns(schema, definitions, newDefinitions);
  const save = async ({ survey: derived }: { survey: TableSurvey }): Promise<TableSummary> => {
    await saveAttachment(getPath(file), { ...origin, survey: derived });
    return { rowCount: derived.rowCount, columns: listColumns(derived.schema) };
  };
  const raw = { survey: { ...survey, schema } };
  return definitions.length === 0 ? save(raw) : connect(origin, { ...raw, derive: definitions }, save);
}

function importSourceTable(
  context: OperationContext,
  { origin, isAttached, options }: SourceTable,
  steps: TableSteps,
  tableFile: string,
): Promise<ImportResult> {
  return context.connect(origin, { read: options }, async ({ survey, load }) => {
    const summary = isAttached
      ? await storeAttachment(context, tableFile, { ...origin, survey }, listColumnDefinitions(steps.previous))
      : await storeTable(context, tableFile, await applySteps(context, await load(), steps));
    return {
      origin,
      format: 'source',
      sheets: [],
      sheet: null,
      readOptions: options,
      ...summary,
      notices: survey.notices.map((message): ReadNotice => ({ kind: 'type', column: null, message, option: null })),
    };
  });
}

export const DATASET_OPERATIONS = {
  importTable: defineOperation(
    { queue: 'background', reads: 'model', connects: ({ from }: ImportInput) => 'origin' in from },
    (context, { from, tableFile, appended = [], previous = [] }: ImportInput) => {
      const steps = { options: from.options, appended, previous };
      if ('origin' in from) return importSourceTable(context, from, steps, tableFile);
      return (from.isStoredTable ? importJoinedTable : importUpload)(context, from, steps, tableFile);
    },
  ),
  /** Validates a weight column, and returns its name and type; null if `options` has none. */
  getWeighting: defineOperation(
    { queue: 'interactive', reads: 'table', isCached: true },
    ({ getTable }, options: Partial<TargetOptions>) => {
      const weighting = getTableWeighting(getTable('A weight column'), options);
      return weighting ? { name: weighting.name, type: weighting.type } : null;
    },
  ),
  getTarget: defineOperation({ queue: 'interactive', reads: 'source' }, ({ source }, options: TargetOptions) =>
    source.getTarget(options),
  ),
};
