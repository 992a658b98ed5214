import type { Model } from '@leafwise/tree-core';
import {
  type Column,
  type ColumnType,
  type Condition,
  deriveColumns,
  LeafwiseError,
  numericColumn,
  type OptionValues,
  orderCategories,
  type Table,
} from '@leafwise/tree-core';
import type { AggregateRow, AggregateSource, DataSource } from '@leafwise/tree-core/internal';
import {
  bindSources,
  createSourceChangedError,
  createSqlSource,
  deriveModelColumns,
  dropColumns,
  formatDate,
  getColumn,
  getExpressionScope,
  getTestColumn,
  isNumeric,
  mapColumnTests,
  partitionIgnored,
  partitionOrdinal,
  resolveOptions,
  selectBitset,
  TRUE_CONDITION,
} from '@leafwise/tree-core/internal';
import { collectRows } from './collect-rows.ts';
import type { ColumnHints, SqlRow } from './engines/engine.ts';
import { type Location, openEngine } from './location.ts';
import { createNodeBatcher } from './node-batcher.ts';
import { WAREHOUSE_OPTIONS } from './options.ts';
import { createSession, type Session, type StageStatistics, translateEngineError } from './session.ts';
import { castToDouble, getColumnAlias, renderAggregateSql, renderRoutedRowsSql, type SqlTable } from './sql.ts';
import { type SurveyOptions, surveyDerivedColumns, surveyTable, type TableSurvey } from './survey.ts';

export interface WarehouseOptions extends SurveyOptions, OptionValues<typeof WAREHOUSE_OPTIONS> {
  /** Cancels the running query in the engine. The operation then fails with `CANCELLED`. */
  readonly signal?: AbortSignal;
  /** A cached survey of the same table. An operation fails with `SOURCE_CHANGED` if it is stale. */
  readonly survey?: TableSurvey;
  /** Columns for the engine to compute, each `NAME = EXPRESSION`. They become a part of the table's `survey`. */
  readonly derive?: readonly string[];
  /** A model whose derived columns the engine computes too. */
  readonly model?: Model;
}

export interface WarehouseTable extends DataSource {
  readonly survey: TableSurvey;
  readonly costs: readonly StageStatistics[];
  /** Loads all rows into memory. */
  load(): Promise<Table>;
}

const MAX_IMPORTED_CELLS = 1_000_000_000;
const BATCH_CELLS = 500_000;

function toAggregateRow(
  [, group, low, high, label, count, targetValue, sum, squares]: SqlRow,
  window: number,
  target: Column | null,
): AggregateRow {
  const isDate = target?.type === 'date' && targetValue !== null;
  const classLabel = isDate ? formatDate(Number(targetValue)) : targetValue === null ? null : String(targetValue);
  return { window, group, low, high, label, classLabel, count, sum, squares } as AggregateRow;
}

function createWarehouseTable(session: Session, survey: TableSurvey, pullCells: number): WarehouseTable {
  const { schema, rowCount } = survey;
  const scope = getExpressionScope(schema);
  const sqlTable: SqlTable = { dialect: session.dialect, relation: session.relation, columns: scope.columns };
  const allNames = schema.columns.map(({ name }) => name);
  /** Validates the columns and types of a condition, and replaces its column names with those of the schema. */
  const resolveCondition = (condition: Condition): Condition => {
    selectBitset(schema, condition);
    return mapColumnTests(condition, (test) => {
      const column = getTestColumn(schema, test);
      const expression = schema.columns.includes(column) ? undefined : test.expression;
      return { ...test, column: column.name, expression: expression && bindSources(expression, scope) };
    });
  };
  const queryInBatches = createNodeBatcher();
  const fetchRowPages = (
    nodes: readonly Condition[],
    names: readonly string[],
    limit?: number,
  ): AsyncIterable<readonly SqlRow[]> => {
    const cells = names.map((name) => `${getColumnAlias(sqlTable, name)}, `).join('');
    const limitSql = limit === undefined ? '' : ` LIMIT ${Math.floor(limit)}`;
    return queryInBatches(nodes.length, (start, end) => {
      const routed = renderRoutedRowsSql(sqlTable, nodes.slice(start, end).map(resolveCondition), names);
      return session.fetchPages(`SELECT ${cells}${castToDouble(`node + ${start}`)} FROM ${routed}${limitSql}`, true);
    });
  };
  const fetchRows: AggregateSource['fetchRows'] = async (nodes, names, expectedCount) => {
    const templates = names.map((name) => getColumn(scope, name));
    const withNode = [...templates, numericColumn('node', [])];
    const { columns, rowCount: actualCount } = await collectRows(fetchRowPages(nodes, names), withNode, expectedCount);
    if (actualCount !== expectedCount)
      throw createSourceChangedError(`expected ${expectedCount} rows, found ${actualCount}`);
    const changedColumn = templates.find(
      (column, index) => column.type === 'category' && column.labels !== Reflect.get(columns[index], 'labels'),
    );
    if (changedColumn) throw createSourceChangedError(`"${changedColumn.name}" has a new value`);
    const node = columns[templates.length];
    return {
      table: { rowCount: actualCount, columns: columns.slice(0, -1) },
      nodeOfRow: new Int32Array(isNumeric(node) ? node.values : []),
    };
  };
  const source = createSqlSource({
    ...survey,
    pullCells,
    beginStage: session.beginStage,
    fetchRows,
    queryAggregates: (request) =>
      queryInBatches(request.nodes.length, async function* (start, end) {
        const target = request.target && getColumn(schema, request.target.name);
        const batchWindows = [...request.windows.entries()].filter(([, { node }]) => node >= start && node < end);
        if (batchWindows.length === 0) return;
        const windows = batchWindows.map(([, window]) => ({ ...window, node: window.node - start }));
        const nodes = request.nodes.slice(start, end).map(resolveCondition);
        const sql = renderAggregateSql(sqlTable, { ...request, nodes, windows });
        for await (const page of session.fetchPages(sql))
          yield page.map((row) => toAggregateRow(row, batchWindows[Number(row[0])][0], target));
      }),
    async *streamRows(condition = TRUE_CONDITION, limit = undefined) {
      let pages: (readonly SqlRow[])[] = [];
      let bufferedCount = 0;
      for await (const page of fetchRowPages([condition], allNames, limit)) {
        if (bufferedCount * allNames.length >= BATCH_CELLS) {
          yield collectRows(pages, schema.columns, bufferedCount);
          pages = [];
          bufferedCount = 0;
        }
        pages.push(page);
        bufferedCount += page.length;
      }
      yield collectRows(pages, schema.columns, bufferedCount);
    },
  });
  return {
    ...source,
    survey,
    costs: session.costs,
    async load() {
      if (rowCount * allNames.length > MAX_IMPORTED_CELLS) {
        const message = `The table has ${rowCount * allNames.length} cells; the limit for an import is ${MAX_IMPORTED_CELLS}.`;
        throw new LeafwiseError('LIMIT_EXCEEDED', `${message} Query it in place.`);
      }
      const { table } = await fetchRows(
        [TRUE_CONDITION],
        scope.columns.map(({ name }) => name),
        rowCount,
      );
      return dropColumns(table, schema.hiddenColumns?.map(({ name }) => name) ?? []);
    },
  };
}

function createColumnHints({ survey, ...options }: WarehouseOptions): ColumnHints {
  const { categorical = [], text = [], categoricalIfPresent = [], numeric = [], date = [], ignore = [] } = options;
  const { readOptions } = survey ?? options;
  if (!survey)
    return { categorical: [...categorical, ...text, ...categoricalIfPresent], numeric, date, ignore, readOptions };
  const columns = getExpressionScope(survey.schema).columns.filter(({ derivation }) => !derivation);
  const listNames = (...types: ColumnType[]): string[] =>
    columns.filter(({ type }) => types.includes(type)).map(({ name }) => name);
  return {
    categorical: listNames('category', 'text'),
    numeric: listNames('number'),
    date: listNames('date'),
    ignore: [],
    readOptions,
    only: columns.map(({ name }) => name),
  };
}

/** Opens a table for the duration of `operation`. Engine errors are thrown as `SOURCE_FAILED`. */
export async function withWarehouseTable<Result>(
  location: Location,
  options: WarehouseOptions,
  operation: (table: WarehouseTable) => Promise<Result>,
): Promise<Result> {
  const { signal, derive = [], model } = options;
  const { pullCells } = resolveOptions(WAREHOUSE_OPTIONS, options);
  const rethrow = (error: unknown): never => {
    throw translateEngineError(error, signal);
  };
  const { skipped, dropped } = partitionIgnored(options.ignore, derive);
  const ordinal = partitionOrdinal(options.ordinal, derive);
  const rawOptions = { ...options, ignore: skipped, ordinal: ordinal.raw };
  const engine = await openEngine(location, createColumnHints(rawOptions), signal).catch(rethrow);
  try {
    const session = createSession(engine, signal);
    const rawSurvey = options.survey ?? (await surveyTable(engine, session, rawOptions).catch(rethrow));
    const derived = dropColumns(deriveColumns(rawSurvey.schema, derive), dropped);
    const schema = model ? deriveModelColumns(derived, model) : derived;
    const survey =
      schema === rawSurvey.schema ? rawSurvey : await surveyDerivedColumns(session, rawSurvey, schema).catch(rethrow);
    const ordered =
      ordinal.derived.length > 0 ? { ...survey, schema: orderCategories(survey.schema, ordinal.derived) } : survey;
    return await operation(createWarehouseTable(session, ordered, pullCells));
  } finally {
    await engine.close();
  }
}
