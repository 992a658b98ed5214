import type { Column, NumericColumn, Table } from '@leafwise/tree-core';
import { allocateSharedInt32, createRandom, createRowRange, isNumeric, takeRows } from '@leafwise/tree-core/internal';
import { createTableFromCells, generateCells } from './synthetic.ts';

function generatePlainTable(rows: number, columns = 20): Table {
  const shape = { rows, columns, classes: 2 };
  return createTableFromCells(generateCells(shape), shape);
}

function generateMappedTable(rows: number, transform: (value: number) => number): Table {
  const table = generatePlainTable(rows);
  for (const { values } of table.columns.filter(isNumeric)) values.set(values.map(transform));
  return table;
}

function toCategoryColumn({ name, values }: NumericColumn, count: number): Column {
  const codes = allocateSharedInt32(values.length);
  codes.set(values.map((value) => Math.min(count - 1, count / (1 + Math.exp(-1.7 * value)))));
  return {
    name,
    type: 'category',
    codes,
    labels: Array.from({ length: count }, (_, code) => `v${String(code).padStart(4, '0')}`),
  };
}

/** Shapes that stress binning, sorting or caches. Each has about `20 * rows` cells, and x0 to x2 stay numeric. */
export const TABLE_SHAPES: Readonly<Record<string, (rows: number) => Table>> = {
  plain: generatePlainTable,
  'heavy tails': (rows) => generateMappedTable(rows, (value) => Math.exp(6 * value)),
  ties: (rows) => generateMappedTable(rows, (value) => Math.round(2 * value)),
  sorted(rows) {
    const table = generatePlainTable(rows);
    const [{ values }] = table.columns.filter(isNumeric);
    return takeRows(
      table,
      createRowRange(rows).sort((first, second) => values[first] - values[second]),
    );
  },
  '80% missing'(rows) {
    const random = createRandom(1);
    return generateMappedTable(rows, (value) => (random.nextFloat() < 0.8 ? Number.NaN : value));
  },
  '3,000 labels'(rows) {
    const table = generatePlainTable(rows);
    return {
      ...table,
      columns: table.columns.map((column, index) =>
        isNumeric(column) && index > 2 && index < 8 ? toCategoryColumn(column, 3000) : column,
      ),
    };
  },
  'distinct strings'(rows) {
    const { columns } = generatePlainTable(rows, 19);
    const labels = Array.from(
      { length: rows },
      (_, row) => `user.${(Math.imul(row, 0x9e3779b1) >>> 0).toString(36)}@example.org`,
    );
    return {
      rowCount: rows,
      columns: [...columns, { name: 'email', type: 'text', codes: createRowRange(rows), labels }],
    };
  },
  timestamps(rows) {
    const table = generatePlainTable(rows);
    const toDateColumn = ({ name, values }: NumericColumn): Column => {
      values.set(values.map((value) => Date.UTC(2020, 0) + 1000 * Math.round(value * 3e7)));
      return { name, type: 'date', values };
    };
    return {
      ...table,
      columns: table.columns.map((column, index) =>
        isNumeric(column) && index > 2 && index < 5 ? toDateColumn(column) : column,
      ),
    };
  },
  '2,000 columns': (rows) => generatePlainTable(Math.max(100, Math.round(rows / 100)), 2000),
};
