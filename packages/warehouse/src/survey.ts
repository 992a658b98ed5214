import type { ReadOptions } from '@leafwise/table-io';
import { type Column, LeafwiseError, numericColumn, orderCategories, type Table } from '@leafwise/tree-core';
import type { ColumnStatistics } from '@leafwise/tree-core/internal';
import {
  bindSources,
  createOptionError,
  createSourceChangedError,
  findColumn,
  findFixedLabels,
  formatNames,
  getColumn,
  getExpressionScope,
  isNumeric,
  MILLISECONDS_PER_DAY,
  MISSING_CODE,
  parseOrdinalEntry,
  sortLabels,
} from '@leafwise/tree-core/internal';
import type { Engine } from './engines/engine.ts';
import { isCsvUrl } from './options.ts';
import { fetchAllRows, type Session } from './session.ts';
import {
  castToDouble,
  getColumnAlias,
  isNumericColumn,
  renderCellsSql,
  renderUnpivotSql,
  type SourceColumn,
} from './sql.ts';

export interface SurveyOptions {
  readonly ignore?: readonly string[];
  /** Columns to read as labels, regardless of their SQL type. */
  readonly categorical?: readonly string[];
  readonly text?: readonly string[];
  /** Ordered categories, as in `ReadOptions`. */
  readonly ordinal?: readonly string[];
  /** Columns that must have a numeric or date SQL type, because text is parsed only in a CSV. */
  readonly numeric?: readonly string[];
  readonly date?: readonly string[];
  /** Like `categorical`, but a name that the table lacks is ignored. */
  readonly categoricalIfPresent?: readonly string[];
  /** The other read options, which apply only to a CSV. */
  readonly readOptions?: ReadOptions;
}

/** Groups read options for the table at `url`. Throws `BAD_OPTION` if one is set that does not apply to it. */
export function toSurveyOptions(options: ReadOptions, url: string): SurveyOptions {
  const { ignore, categorical, text, ordinal, numeric, date, ...others } = options;
  const columnOptions = { ignore, categorical, text, ordinal, numeric, date };
  const provided = Object.entries(others).filter(([, value]) => !['', 'auto', 'false'].includes(String(value ?? '')));
  if (provided.length === 0) return columnOptions;
  if (isCsvUrl(url)) return { ...columnOptions, readOptions: Object.fromEntries(provided) };
  const message = "is for files. A warehouse table is read with its engine's types; convert it in a view.";
  throw createOptionError(provided[0][0], message);
}

/** The schema and column statistics of a table. It is plain data, and is valid until the table changes. */
export interface TableSurvey {
  readonly rowCount: number;
  readonly schema: Table;
  readonly columnStatistics: ReadonlyMap<string, ColumnStatistics>;
  readonly notices: readonly string[];
  /** The options that a CSV was read with, and must be read with again. */
  readonly readOptions?: ReadOptions;
}

/** Trino's arrays hold at most 254 items, and PostgreSQL selects at most 1,664 expressions. */
const MAX_SOURCE_COLUMNS = 230;
/** A column with more labels than this is free text. */
const MAX_SOURCE_LABELS = 10_000;

const DISTINCT_COUNT_SQL = {
  postgresql: (cell: string) => `count(DISTINCT ${cell})`,
  duckdb: (cell: string) => `approx_count_distinct(${cell})`,
  trino: (cell: string) => `approx_distinct(${cell})`,
};

const EXCLUSIONS = [
  ['other', 'of array, document or binary type'],
  ['denied', 'without the SELECT privilege'],
] as const;

type SelectedColumn = SourceColumn & { readonly isLong?: boolean };

function assertColumnCount(columnCount: number): void {
  if (columnCount <= MAX_SOURCE_COLUMNS) return;
  const message = `The table has ${columnCount} columns; the limit for a source is ${MAX_SOURCE_COLUMNS}.`;
  throw new LeafwiseError('LIMIT_EXCEEDED', `${message} Ignore some, or use a view.`);
}

function selectColumns(
  engine: Engine,
  {
    ignore = [],
    categorical = [],
    text = [],
    ordinal = [],
    numeric = [],
    date = [],
    categoricalIfPresent = [],
  }: SurveyOptions,
  notices: string[],
): SelectedColumn[] {
  const engineColumns = engine.columns;
  const emptyTable: Table = { rowCount: 0, columns: engineColumns.map(({ name }) => numericColumn(name, [])) };
  const present = categoricalIfPresent.filter((name) => findColumn(emptyTable, name));
  const engineNames = engineColumns.map(({ name }) => name);
  const ordinalNames = ordinal.map((entry) => engineNames[parseOrdinalEntry(entry, engineNames).columnIndex]);
  const [ignored, categoryNames, textNames, numberNames, dateNames] = [
    ignore,
    [...categorical, ...ordinalNames, ...present],
    text,
    numeric,
    date,
  ].map((names) => new Set(names.map((name) => getColumn(emptyTable, name).name)));
  const includedColumns = engineColumns.filter(({ name }) => !ignored.has(name));
  for (const [excludedKind, description] of EXCLUSIONS) {
    const names = includedColumns.filter(({ kind }) => kind === excludedKind).map(({ name }) => name);
    if (names.length > 0) notices.push(`Excluded columns ${description}: ${formatNames(names)}.`);
  }
  const columns = includedColumns.flatMap(({ name, kind }): SelectedColumn[] => {
    if (kind === 'other' || kind === 'denied') return [];
    if (textNames.has(name) || (kind === 'text' && !categoryNames.has(name))) return [{ name, type: 'text' }];
    if (kind === 'label' || categoryNames.has(name)) return [{ name, type: 'category' }];
    return [kind === 'long' ? { name, type: 'number', isLong: !numberNames.has(name) } : { name, type: kind }];
  });
  const mistypedColumn = columns.find(
    ({ name, type }) => (numberNames.has(name) && type !== 'number') || (dateNames.has(name) && type !== 'date'),
  );
  if (mistypedColumn) {
    const message = `"${mistypedColumn.name}" is a ${mistypedColumn.type} column in its engine, and warehouse values are not parsed. Cast it in a view.`;
    throw new LeafwiseError('COLUMN_TYPE', message, { column: mistypedColumn.name });
  }
  if (columns.length === 0) throw new LeafwiseError('EMPTY_TABLE', 'The table has no column that can be read.');
  assertColumnCount(columns.length);
  return columns;
}

interface ColumnScan extends SourceColumn {
  readonly statistics: ColumnStatistics;
  /** One non-integer value or time of day, if there is any. */
  readonly fraction: number | null;
}

/** Engines throw if a sum of squares overflows, so a column with larger values has no moments. */
const MAX_MOMENT_MAGNITUDE = 1e140;
const STATISTIC_COUNT = 7;

function getMaxMagnitude({ min, max }: Pick<ColumnStatistics, 'min' | 'max'>): number {
  return Math.max(-(min ?? 0), max ?? 0);
}

async function scanColumns(session: Session, columns: readonly SourceColumn[]): Promise<[number, ColumnScan[]]> {
  const sqlTable = { ...session, columns };
  const expressions = columns.flatMap((column) => {
    const cell = getColumnAlias(sqlTable, column.name);
    const counts = [`count(${cell})`, DISTINCT_COUNT_SQL[session.dialect](cell)];
    if (!isNumericColumn(column)) return [...counts, ...new Array(STATISTIC_COUNT - counts.length).fill('NULL')];
    const bounded = `CASE WHEN abs(${cell}) < ${MAX_MOMENT_MAGNITUDE} THEN ${cell} END`;
    const unit = column.type === 'date' ? MILLISECONDS_PER_DAY : 1;
    const fraction = `min(CASE WHEN floor(${cell} / ${unit}) * ${unit} <> ${cell} THEN ${cell} END)`;
    return [...counts, `min(${cell})`, `max(${cell})`, `avg(${bounded})`, `stddev_samp(${bounded})`, fraction];
  });
  const sql = `SELECT ${['count(*)', ...expressions].map(castToDouble).join(', ')} FROM ${renderCellsSql(sqlTable)}`;
  const [[rowCount, ...values]] = (await fetchAllRows(session, sql)) as (number | null)[][];
  const scans = columns.map(({ name, type, derivation }, index) => {
    const [count, distinct, min, max, mean, deviation, fraction] = values.slice(STATISTIC_COUNT * index);
    const hasMoments = getMaxMagnitude({ min, max }) < MAX_MOMENT_MAGNITUDE;
    const moments = hasMoments ? { mean, deviation } : { mean: null, deviation: null };
    const counts = { count: count ?? 0, distinct: Math.min(distinct ?? 0, count ?? 0) };
    return { name, type, derivation, fraction, statistics: { ...counts, min, max, ...moments } };
  });
  return [rowCount ?? 0, scans];
}

/** The sorted labels of each category column that may have at most `MAX_SOURCE_LABELS`. */
async function queryLabels(session: Session, columns: readonly ColumnScan[]): Promise<Map<string, string[]>> {
  const sqlTable = { ...session, columns };
  const names = columns
    .filter(({ type, statistics }) => type === 'category' && statistics.distinct <= 2 * MAX_SOURCE_LABELS)
    .map(({ name }) => name);
  const labels = names.map((): string[] => []);
  const sql = `SELECT ${castToDouble('f')}, l FROM ${renderUnpivotSql(sqlTable, renderCellsSql(sqlTable), names, '0 AS unused')} WHERE l IS NOT NULL GROUP BY f, l`;
  for (const [index, label] of names.length > 0 ? await fetchAllRows(session, sql) : [])
    labels[Number(index)].push(String(label));
  return new Map(names.map((name, index) => [name, sortLabels(labels[index])]));
}

/** The four rows of `AggregateSource.schema`. */
function createSchemaColumn(scan: ColumnScan, rowCount: number, labels: readonly string[] | undefined): Column {
  const { name, type, fraction } = scan;
  const { count, min, max } = scan.statistics;
  if (type === 'number' || type === 'date')
    return numericColumn(name, [min, max, count < rowCount ? null : min, fraction ?? min], type);
  const isCategory = labels && labels.length <= MAX_SOURCE_LABELS && (count < 20 || labels.length < 0.8 * count);
  if (!isCategory) return { name, type: 'text', labels: [], codes: new Int32Array(4).fill(MISSING_CODE) };
  const firstCode = labels.length > 0 ? 0 : MISSING_CODE;
  const codes = Int32Array.of(firstCode, labels.length - 1, count < rowCount ? MISSING_CODE : firstCode, firstCode);
  return { name, type: 'category', labels, codes };
}

function listStatistics(
  scans: readonly ColumnScan[],
  labels: ReadonlyMap<string, readonly string[]>,
): [string, ColumnStatistics][] {
  return scans.map(({ name, statistics }) => [
    name,
    { ...statistics, distinct: labels.get(name)?.length ?? statistics.distinct },
  ]);
}

/** Two queries: each column's counts and range, then the labels of the categories. */
export async function surveyTable(engine: Engine, session: Session, options: SurveyOptions): Promise<TableSurvey> {
  const notices = [...(engine.notices ?? [])];
  const selectedColumns = selectColumns(engine, options, notices);
  let [rowCount, scans] = await scanColumns(session, selectedColumns);
  const unsafeColumns = scans.filter(
    ({ statistics }, index) => selectedColumns[index].isLong && getMaxMagnitude(statistics) > Number.MAX_SAFE_INTEGER,
  );
  if (unsafeColumns.length > 0) {
    notices.push(`Read as labels, to keep every digit: ${formatNames(unsafeColumns.map(({ name }) => name))}.`);
    const retyped = scans.map(
      (scan): SourceColumn => (unsafeColumns.includes(scan) ? { ...scan, type: 'category' } : scan),
    );
    [rowCount, scans] = await scanColumns(session, retyped);
  }
  if (rowCount === 0) throw new LeafwiseError('EMPTY_TABLE', 'The table has no rows.');
  const labels = await queryLabels(session, scans);
  const columns = scans.map((scan) => createSchemaColumn(scan, rowCount, labels.get(scan.name)));

  return {
    rowCount,
    schema: orderCategories({ rowCount: 4, columns, isSchema: true }, options.ordinal),
    columnStatistics: new Map(listStatistics(scans, labels)),
    notices,
    readOptions: options.readOptions,
  };
}

/**
 * The survey of `schema`, which is that of `survey` with columns derived or dropped. The engine computes the new columns
 * in the two queries of `surveyTable`.
 */
export async function surveyDerivedColumns(session: Session, survey: TableSurvey, schema: Table): Promise<TableSurvey> {
  const added = schema.columns.filter((column) => !survey.schema.columns.includes(column));
  if (added.length === 0) return { ...survey, schema };
  assertColumnCount(schema.columns.length);
  const scope = getExpressionScope(survey.schema);
  const bound = added.map(({ name, type, derivation }) => ({
    name,
    type,
    derivation: derivation && { ...derivation, expression: bindSources(derivation.expression, scope) },
  }));
  const [rowCount, scans] = await scanColumns(session, bound);
  if (rowCount !== survey.rowCount)
    throw createSourceChangedError(`expected ${survey.rowCount} rows, found ${rowCount}`);
  const labels = await queryLabels(session, scans);
  const columns = schema.columns.map((column): Column => {
    const scan = scans[added.indexOf(column)];
    if (!scan?.derivation) return column;
    const { derivation } = scan;
    const surveyed = createSchemaColumn(scan, rowCount, labels.get(scan.name));
    if (isNumeric(column) || isNumeric(surveyed) || !findFixedLabels(derivation.expression))
      return { ...surveyed, derivation };
    const codes = surveyed.codes.map((code) => column.labels.indexOf(surveyed.labels[code]));
    return { ...column, codes, derivation };
  });
  const columnStatistics = new Map([...survey.columnStatistics, ...listStatistics(scans, labels)]);
  return { ...survey, schema: { ...schema, columns }, columnStatistics };
}
