import type { Derivation } from '@leafwise/tree-core';
import { type ColumnType, type Condition, printSql } from '@leafwise/tree-core';
import type { AggregateRequest, AggregateWindow, ColumnReference } from '@leafwise/tree-core/internal';
import {
  mapColumnTests,
  renderDoubleSql,
  renderExpressionSql,
  renderIdentifierSql,
} from '@leafwise/tree-core/internal';
import type { Engine } from './engines/engine.ts';
import { createSlotGrids } from './window-slots.ts';

type Dialect = Engine['dialect'];

export interface SourceColumn {
  readonly name: string;
  readonly type: ColumnType;
  readonly derivation?: Derivation;
}

export interface SqlTable extends Pick<Engine, 'dialect' | 'relation'> {
  readonly columns: readonly SourceColumn[];
}

export const isNumericColumn = ({ type }: SourceColumn): boolean => type === 'number' || type === 'date';

const getTextType = (dialect: Dialect): string => (dialect === 'postgresql' ? 'text' : 'varchar');

export function castToDouble(expression: string): string {
  return `CAST(${expression} AS double precision)`;
}

const EPOCH_SECONDS_SQL: Readonly<Record<Dialect, (column: string) => string>> = {
  postgresql: (column) => castToDouble(`extract(epoch FROM ${column})`),
  duckdb: (column) => `epoch(${column})`,
  trino: (column) => `to_unixtime(CAST(${column} AS timestamp(3) with time zone))`,
};

/** Converts a column to a finite double, epoch milliseconds or text with binary collation; otherwise NULL. */
function renderCellSql(column: SourceColumn, dialect: Dialect): string {
  const renderReference = ({ name, type }: ColumnReference): string =>
    renderCellSql({ name, type: type === 'label' ? 'text' : type }, dialect);
  const derived = column.derivation && renderExpressionSql(column.derivation.expression, dialect, renderReference);
  if (derived && isNumericColumn(column)) return derived;
  const name = derived ?? renderIdentifierSql(column.name, dialect);
  if (!isNumericColumn(column))
    return `NULLIF(CAST(${name} AS ${getTextType(dialect)})${dialect === 'postgresql' ? ' COLLATE "C"' : ''}, '')`;
  const value = column.type === 'date' ? `round(${EPOCH_SECONDS_SQL[dialect](name)} * 1000)` : castToDouble(name);
  return `CASE WHEN abs(${value}) <= ${renderDoubleSql(Number.MAX_VALUE, dialect)} THEN ${value} END`;
}

/** Aliases the columns as `c0`, `c1`, ..., so that their names cannot collide with those of the generated SQL. */
export function renderCellsSql({ columns, dialect, relation }: SqlTable): string {
  return `(SELECT ${columns.map((column, index) => `${renderCellSql(column, dialect)} AS c${index}`).join(', ')} FROM ${relation}) AS cells`;
}

export function getColumnAlias({ columns }: SqlTable, name: string): string {
  return `c${columns.findIndex((column) => column.name === name)}`;
}

/** Dates are compared as epoch milliseconds. */
function renderConditionSql(sqlTable: SqlTable, condition: Condition): string {
  const numericCondition = mapColumnTests(condition, (test) =>
    test.kind === 'range' ? { ...test, isDate: false } : test,
  );
  const getAlias = (name: string): string => getColumnAlias(sqlTable, name);
  return printSql(numericCondition, sqlTable.dialect, getAlias, ({ name }) => getAlias(name));
}

/** The rows that satisfy one of `nodes`, with the index of that condition as `node`. */
export function renderRoutedRowsSql(sqlTable: SqlTable, nodes: readonly Condition[], names: readonly string[]): string {
  const cases = nodes
    .map((condition, node) => `WHEN ${renderConditionSql(sqlTable, condition)} THEN ${node}`)
    .join(' ');
  const selected = [...new Set(names)].map((name) => `, ${getColumnAlias(sqlTable, name)}`).join('');
  // Without this optimization fence, PostgreSQL evaluates the CASE once per column of each row.
  const fence = sqlTable.dialect === 'postgresql' ? ' OFFSET 0' : '';
  return `(SELECT * FROM (SELECT CASE ${cases} END AS node${selected} FROM ${renderCellsSql(sqlTable)}${fence}) AS placed WHERE node IS NOT NULL) AS routed`;
}

/** One row per cell of the columns `names`: the column index `f`, and the value `v` or the label `l`. */
export function renderUnpivotSql(
  sqlTable: SqlTable,
  from: string,
  names: readonly string[],
  passthroughColumns: string,
): string {
  const { dialect, columns } = sqlTable;
  const numericNames = new Set(columns.filter(isNumericColumn).map(({ name }) => name));
  const lists = [
    names.map((_, index) => String(index)),
    names.map((name) => (numericNames.has(name) ? getColumnAlias(sqlTable, name) : NULL_DOUBLE)),
    names.map((name) =>
      numericNames.has(name) ? `CAST(NULL AS ${getTextType(dialect)})` : getColumnAlias(sqlTable, name),
    ),
  ].map((items) => `ARRAY[${items.join(', ')}]`);
  if (dialect === 'trino')
    return `(SELECT ${passthroughColumns}, f, v, l FROM ${from} CROSS JOIN UNNEST(${lists.join(', ')}) AS cell(f, v, l)) AS u`;
  return `(SELECT ${passthroughColumns}, unnest(${lists[0]}) AS f, unnest(${lists[1]}) AS v, unnest(${lists[2]}) AS l FROM ${from}) AS u`;
}

/**
 * The index of `v` on the grid of the relation `grid`. PostgreSQL fails if a product rounds to zero, which needs both
 * factors to be below 1.
 */
function renderGridIndexSql(grid: string, dialect: Dialect): string {
  const index = `floor((v - ${grid}.low) * ${grid}.scale)`;
  return dialect === 'postgresql'
    ? `CASE WHEN ${grid}.scale < 1 AND v - ${grid}.low < 1 THEN 0 ELSE ${index} END`
    : index;
}

/** Joins each unpivoted cell to the window `w` that contains it. */
function renderWindowJoinSql(
  { dialect }: SqlTable,
  cells: string,
  names: readonly string[],
  windows: readonly AggregateWindow[],
): string {
  const renderRange = ({ low, high, scale }: Pick<AggregateWindow, 'low' | 'high' | 'scale'>): string =>
    [low, high, scale].map((value) => renderDoubleSql(value, dialect)).join(', ');
  const renderKey = ({ node, column }: Pick<AggregateWindow, 'node' | 'column'>): string =>
    `${node}, ${names.indexOf(column)}`;
  const grids = createSlotGrids(windows);
  if (grids.length === windows.length) {
    const rows = windows.map(
      (window, id) => `(${id}, ${renderKey(window)}, ${renderRange(window)}, ${Number(window.isWholeColumn)})`,
    );
    return `${cells} JOIN (VALUES ${rows.join(', ')}) AS w(id, node, f, low, high, scale, whole) ON u.node = w.node AND u.f = w.f
WHERE (v IS NULL AND w.whole = 1) OR (v >= w.low AND v <= w.high)`;
  }
  const gridRows = grids.map((grid, index) => `(${index}, ${renderKey(grid)}, ${renderRange(grid)})`);
  const rows = grids.flatMap(({ members }, grid) =>
    members.map(({ id, slot }) => `(${id}, ${grid}, ${slot}, ${renderRange(windows[id])})`),
  );
  // A whole-column window is the only one of its column, so it cannot occur here.
  return `(SELECT g.grid, v, l, y,
CAST(CASE WHEN g.scale > 0 AND v >= g.low AND v <= g.high THEN ${renderGridIndexSql('g', dialect)} ELSE 0 END AS integer) AS slot
FROM ${cells} JOIN (VALUES ${gridRows.join(', ')}) AS g(grid, node, f, low, high, scale) ON u.node = g.node AND u.f = g.f) AS slotted
JOIN (VALUES ${rows.join(', ')}) AS w(id, grid, slot, low, high, scale) ON slotted.grid = w.grid AND slotted.slot = w.slot
WHERE v >= w.low AND v <= w.high`;
}

const NULL_DOUBLE = castToDouble('NULL');
const ZERO = castToDouble('0');
/** PostgreSQL fails if a square rounds to zero. */
const SQUARE_SQL = `CASE WHEN abs(y) < 1e-161 THEN ${ZERO} ELSE y * y END`;

/** For each kind of target: the class, sum and sum of squares to select, and the extra GROUP BY key. */
const TARGET_AGGREGATES = {
  'class-counts': { isCentered: false, selected: `y, ${ZERO}, ${ZERO}`, groupKey: ', y' },
  moments: { isCentered: true, selected: `${NULL_DOUBLE}, sum(y), sum(${SQUARE_SQL})`, groupKey: '' },
  none: { isCentered: false, selected: `${NULL_DOUBLE}, ${ZERO}, ${ZERO}`, groupKey: '' },
};

/**
 * A plain GROUP BY over the unpivoted cells, so a NULL key is always a missing value and never a rollup. It selects the
 * window, group, minimum, maximum, label, count, class, sum and sum of squares.
 */
export function renderAggregateSql(sqlTable: SqlTable, { nodes, windows, target }: AggregateRequest): string {
  const names = [...new Set(windows.map(({ column }) => column))];
  const routed = renderRoutedRowsSql(sqlTable, nodes, target ? [...names, target.name] : names);
  const { isCentered, selected, groupKey } = TARGET_AGGREGATES[target?.aggregates ?? 'none'];
  const centering = target && isCentered ? ` - (${renderDoubleSql(target.center, sqlTable.dialect)})` : '';
  const targetSql = target ? getColumnAlias(sqlTable, target.name) + centering : '0';

  return [
    `SELECT ${castToDouble('id')}, bin, min(v), max(v), l, ${castToDouble('count(*)')}, ${selected}`,
    `FROM (SELECT w.id, CASE WHEN w.scale = 0 THEN v ELSE ${renderGridIndexSql('w', sqlTable.dialect)} END AS bin, v, l, y`,
    `FROM ${renderWindowJoinSql(sqlTable, renderUnpivotSql(sqlTable, routed, names, `node, ${targetSql} AS y`), names, windows)}) AS binned`,
    `GROUP BY id, bin, l${groupKey}`,
  ].join('\n');
}
