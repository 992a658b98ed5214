import { categoryColumn, numericColumn, tableFromColumns } from '@leafwise/tree-core';
import { createRandom } from '@leafwise/tree-core/internal';

/**
 * High- and low-cardinality numeric and categorical features, all with missing values. The targets depend on all of
 * them.
 */
export function generateMixedTable(seed: number, rowCount: number, labelCount = 900) {
  const random = createRandom(seed);
  const draws = [
    () => random.nextFloat() * 2 - 1,
    () => 1 / (random.nextFloat() + 1e-4),
    () => random.nextInt(150),
    () => random.nextInt(4),
    () => Math.round(random.nextFloat() * 2000),
    () => random.nextInt(3),
    () => random.nextInt(40),
    () => random.nextInt(labelCount),
    () => random.nextInt(7),
  ];
  const cells = draws.map((draw) => Array.from({ length: rowCount }, () => (random.nextInt(12) === 0 ? null : draw())));
  const levels = Array.from({ length: rowCount }, (_, row) =>
    cells.reduce((sum, column) => sum + Math.sin(column[row] ?? 1), random.nextFloat()),
  );
  return tableFromColumns([
    ...cells.map((column, index) => (index < 5 ? numericColumn : categoryColumn)(`x${index}`, column)),
    categoryColumn(
      'y',
      levels.map((level) => (level > 2 ? 'high' : 'low')),
    ),
    categoryColumn(
      'grade',
      levels.map((level) => Math.max(0, Math.min(3, Math.floor(level)))),
    ),
    numericColumn('level', levels),
  ]);
}

/** A request for one of the three targets that ignores the other two. */
export function createMixedRequest(target: 'y' | 'grade' | 'level') {
  return { target, ignore: ['y', 'grade', 'level'].filter((name) => name !== target) };
}
