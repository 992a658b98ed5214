import { computeSum } from '../../statistics/impurity.ts';
import { computeChiSquareTail } from '../../statistics/significance.ts';
import { getColumn } from '../../table/lookup.ts';
import { createRowRange } from '../../table/rows.ts';
import type { Table } from '../../table/table.ts';
import { computeEffectiveScale, type WeightOptions, type WeightType } from '../../table/weighting.ts';
import { getTableWeighting } from '../../task/read-target.ts';
import { countGroupRows, sumGroupWeights } from '../../task/target-stats.ts';
import { groupColumn, type ProfileScope, type ValueGroup } from './grouping.ts';

export interface CrossTab {
  readonly rowColumn: string;
  readonly columnColumn: string;
  readonly rows: readonly ValueGroup[];
  readonly columns: readonly ValueGroup[];
  /** Set if the counts and totals are weights. */
  readonly weightType: WeightType | null;
  /** `counts[row][column]`. Missing values form their own group. */
  readonly counts: readonly (readonly number[])[];
  readonly rowTotals: readonly number[];
  readonly columnTotals: readonly number[];
  readonly total: number;
  /** Pearson's test of independence, with no continuity correction; null unless both sides have two groups. */
  readonly test: IndependenceTest | null;
}

export interface IndependenceTest {
  readonly chiSquare: number;
  readonly degrees: number;
  readonly pValue: number;
  readonly cramersV: number;
  /** More than a fifth of the expected counts are below five, so the p-value is approximate (Cochran 1954). */
  readonly isSparse: boolean;
}

const DEFAULT_BIN_COUNT = 10;

function testIndependence(
  { counts, rowTotals, columnTotals, total }: Omit<CrossTab, 'test'>,
  effectiveScale: number,
): IndependenceTest | null {
  const degrees = (rowTotals.length - 1) * (columnTotals.length - 1);
  if (total === 0 || degrees === 0) return null;
  const expected = rowTotals.flatMap((rowTotal) => columnTotals.map((columnTotal) => (rowTotal * columnTotal) / total));
  const chiSquare =
    effectiveScale * computeSum(counts.flat().map((count, cell) => (count - expected[cell]) ** 2 / expected[cell]));
  return {
    chiSquare,
    degrees,
    pValue: computeChiSquareTail(chiSquare, degrees),
    cramersV: Math.sqrt(chiSquare / (effectiveScale * total) / (Math.min(rowTotals.length, columnTotals.length) - 1)),
    isSparse: expected.filter((count) => count * effectiveScale < 5).length * 5 > expected.length,
  };
}

/** The contingency table of two columns. Numbers and dates are binned, and empty groups are omitted. */
export function computeCrossTab(
  table: Table,
  rowName: string,
  columnName: string,
  scope: ProfileScope & WeightOptions = {},
): CrossTab {
  const weighting = getTableWeighting(table, scope);
  const sides = [getColumn(table, rowName), getColumn(table, columnName)];
  const [rowGrouping, columnGrouping] = sides.map((column) =>
    groupColumn(column, { ...scope, bins: scope.bins ?? DEFAULT_BIN_COUNT }),
  );
  const columnCount = columnGrouping.groups.length;
  const cellCount = rowGrouping.groups.length * columnCount;
  const cellByRow = rowGrouping.groupByRow;
  for (let index = 0; index < cellByRow.length; index++)
    cellByRow[index] = cellByRow[index] * columnCount + columnGrouping.groupByRow[index];
  const cells = weighting
    ? sumGroupWeights(cellByRow, cellCount, weighting.values, scope.rows)
    : countGroupRows(cellByRow, cellCount);
  const allCounts = rowGrouping.groups.map((_, row) =>
    Array.from(cells.subarray(row * columnCount, (row + 1) * columnCount)),
  );
  const rowTotals = allCounts.map(computeSum);
  const columnTotals = columnGrouping.groups.map((_, column) => computeSum(allCounts.map((row) => row[column])));
  const hasRow = (_: unknown, row: number): boolean => rowTotals[row] > 0;
  const hasColumn = (_: unknown, column: number): boolean => columnTotals[column] > 0;
  const counted = {
    rowColumn: sides[0].name,
    columnColumn: sides[1].name,
    rows: rowGrouping.groups.filter(hasRow),
    columns: columnGrouping.groups.filter(hasColumn),
    counts: allCounts.filter(hasRow).map((row) => row.filter(hasColumn)),
    rowTotals: rowTotals.filter(hasRow),
    columnTotals: columnTotals.filter(hasColumn),
    total: computeSum(rowTotals),
    weightType: weighting?.type ?? null,
  };
  const effectiveScale =
    weighting?.type === 'sampling'
      ? computeEffectiveScale(weighting.values, scope.rows ?? createRowRange(table.rowCount))
      : 1;
  return { ...counted, test: testIndependence(counted, effectiveScale) };
}
