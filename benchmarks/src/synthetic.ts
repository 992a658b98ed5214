import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Column, Table } from '@leafwise/tree-core';
import { allocateSharedFloat64, allocateSharedInt32, createRandom } from '@leafwise/tree-core/internal';
import { getTempPath } from './paths.ts';

/** A generated table. With 0 classes the target is a number. */
export interface Shape {
  readonly rows: number;
  readonly columns: number;
  readonly classes: number;
}

/**
 * Column-major, with the target last. Features are normal and rounded to float32, so that scikit-learn sees the same
 * values. The target depends on six of them, with an interaction, a sine term and noise; classes are its quantiles.
 */
export function generateCells({ rows, columns, classes }: Shape): Float64Array {
  const random = createRandom(rows + columns);
  const drawNormal = (): number =>
    Math.sqrt(-2 * Math.log(1 - random.nextFloat())) * Math.cos(2 * Math.PI * random.nextFloat());
  const cells = new Float64Array(rows * (columns + 1));
  for (let index = 0; index < rows * columns; index++) cells[index] = Math.fround(drawNormal());
  const target = cells.subarray(rows * columns);
  for (let row = 0; row < rows; row++) {
    const x = (column: number): number => cells[column * rows + row];
    target[row] = x(0) + x(1) * x(2) + Math.sin(2 * x(3)) + 0.5 * x(4) - 0.4 * Math.abs(x(5)) + 0.7 * drawNormal();
  }
  if (classes === 0) return cells;
  const sorted = target.toSorted();
  const edges = Array.from({ length: classes - 1 }, (_, edge) => sorted[Math.floor(((edge + 1) * rows) / classes)]);
  for (let row = 0; row < rows; row++) target[row] = edges.filter((edge) => edge < target[row]).length;
  return cells;
}

/** The cells as raw float64, which every implementation reads. */
export function ensureCellFile(shape: Shape): string {
  const path = getTempPath(`${shape.rows}x${shape.columns}-${shape.classes}.f64`);
  if (!existsSync(path)) writeFileSync(path, generateCells(shape));
  return path;
}

export function createTableFromCells(cells: Float64Array, { rows, columns, classes }: Shape): Table {
  const createNumberColumn = (name: string, column: number): Column => {
    const values = allocateSharedFloat64(rows);
    values.set(cells.subarray(column * rows, (column + 1) * rows));
    return { name, type: 'number', values };
  };
  const codes = allocateSharedInt32(classes > 0 ? rows : 0);
  if (classes > 0) codes.set(cells.subarray(rows * columns));
  const labels = Array.from({ length: classes }, (_, label) => `c${label}`);
  const target: Column =
    classes > 0 ? { name: 'y', type: 'category', codes, labels } : createNumberColumn('y', columns);
  return {
    rowCount: rows,
    columns: [...Array.from({ length: columns }, (_, column) => createNumberColumn(`x${column}`, column)), target],
  };
}

export function readCellFile(path: string, shape: Shape): Table {
  return createTableFromCells(new Float64Array(readFileSync(path).buffer), shape);
}
