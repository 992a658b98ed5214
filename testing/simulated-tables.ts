import {
  type Condition,
  categoryColumn,
  numericColumn,
  type Table,
  type TargetSummary,
  tableFromColumns,
} from '@leafwise/tree-core';
import { createRandom, getTask, type Rate, selectRows } from '@leafwise/tree-core/internal';

/** Six numbers uniform on [0, 1), and two categories with four equally likely labels. */
export interface SimulatedFeatures {
  x: number[];
  g: string[];
}

/**
 * A seeded table in which `y` is "yes" with a known probability. `amount` is exponential with that probability as its
 * mean.
 */
export function simulateTable(
  rowCount: number,
  seed: number,
  getProbability: (features: SimulatedFeatures) => number,
): { table: Table; probabilities: number[] } {
  const random = createRandom(seed);
  const rows = Array.from({ length: rowCount }, () => ({
    x: Array.from({ length: 6 }, () => random.nextFloat()),
    g: Array.from({ length: 2 }, () => 'abcd'[random.nextInt(4)]),
  }));
  const probabilities = rows.map(getProbability);
  const table = tableFromColumns([
    ...[0, 1, 2, 3, 4, 5].map((index) =>
      numericColumn(
        `x${index}`,
        rows.map(({ x }) => x[index]),
      ),
    ),
    ...[0, 1].map((index) =>
      categoryColumn(
        `g${index}`,
        rows.map(({ g }) => g[index]),
      ),
    ),
    categoryColumn(
      'y',
      probabilities.map((probability) => (random.nextFloat() < probability ? 'yes' : 'no')),
    ),
    numericColumn(
      'amount',
      probabilities.map((probability) => -probability * Math.log(1 - random.nextFloat())),
    ),
  ]);
  return { table, probabilities };
}

/** The population rate of a segment, estimated from a large simulated table; NaN if the segment is empty. */
export function computePopulationRate(
  { table, probabilities }: ReturnType<typeof simulateTable>,
  condition: Condition,
): number {
  const rows = selectRows(table, condition);
  return rows.reduce((sum, row) => sum + probabilities[row], 0) / rows.length;
}

/** The estimated rate of "yes", or the mean of `amount`, with its interval. */
export function getEstimatedRate(summary: TargetSummary): Rate {
  const [rate, yesRate] = getTask(summary).listRates(summary);
  return yesRate ?? rate;
}
