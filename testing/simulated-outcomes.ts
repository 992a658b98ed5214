import { categoryColumn, numericColumn, type Table, tableFromColumns } from '@leafwise/tree-core';
import { createRandom } from '@leafwise/tree-core/internal';

const FEATURE_COUNT = 10;

/** Functions of a row's features, which are uniform on [0, 1). */
export interface TrialDesign {
  readonly getEffect: (x: number[]) => number;
  readonly getBaseline: (x: number[]) => number;
  readonly getPropensity?: (x: number[]) => number;
  /** The outcome is 0 or 1, instead of having standard normal noise. */
  readonly isBinary?: boolean;
}

export const TRIAL_DESIGNS = {
  constant: { getEffect: () => 0.5, getBaseline: (x) => 4 * x[0] + 3 * Number(x[1] > 0.5) + 2 * x[2] * x[3] },
  steps: {
    getEffect: (x) => (x[0] > 0.5 ? 1 : x[1] > 0.7 ? -0.6 : 0),
    getBaseline: (x) => 2 * x[2] + Number(x[3] > 0.5),
  },
  weakSteps: { getEffect: (x) => (x[0] > 0.5 ? 0.4 : 0) + (x[1] > 0.5 ? 0.3 : 0), getBaseline: (x) => 2 * x[2] },
  binarySteps: {
    getEffect: (x) => (x[0] > 0.6 ? 0.2 : x[1] < 0.25 ? -0.15 : 0),
    getBaseline: (x) => 0.2 + 0.4 * Number(x[2] > 0.5),
    isBinary: true,
  },
  confounded: {
    getEffect: () => 0,
    getBaseline: (x) => 4 * x[0] + 2 * x[1],
    getPropensity: (x) => 1 / (1 + Math.exp(3 - 4 * x[0] - 2 * x[1])),
  },
} satisfies Record<string, TrialDesign>;

export const TRIAL_OPTIONS = { target: 'y', treatment: 'arm', control: 'control' };
export const SURVIVAL_OPTIONS = { target: 'duration', event: 'event' };

function drawFeatures(
  rowCount: number,
  seed: number,
): { rows: number[][]; columns: Table['columns']; draw: () => number } {
  const draw = createRandom(seed).nextFloat;
  const rows = Array.from({ length: rowCount }, () => Array.from({ length: FEATURE_COUNT }, draw));
  const columns = rows[0].map((_, feature) =>
    numericColumn(
      `x${feature}`,
      rows.map((x) => x[feature]),
    ),
  );
  return { rows, columns, draw };
}

/** A table with the columns of `TRIAL_OPTIONS`, and the true effect in each row. */
export function simulateTrial(
  design: TrialDesign,
  rowCount: number,
  seed: number,
): { table: Table; effects: number[] } {
  const { getEffect, getBaseline, getPropensity = () => 0.5, isBinary } = design;
  const { rows, columns, draw } = drawFeatures(rowCount, seed);
  const isTreated = rows.map((x) => draw() < getPropensity(x));
  const outcomes = rows.map((x, row) => {
    const mean = getBaseline(x) + (isTreated[row] ? getEffect(x) : 0);
    return isBinary
      ? Number(draw() < mean)
      : mean + Math.sqrt(-2 * Math.log(1 - draw())) * Math.cos(2 * Math.PI * draw());
  });
  const arms = categoryColumn(
    'arm',
    isTreated.map((treated) => (treated ? 'treated' : 'control')),
  );
  return { table: tableFromColumns([...columns, arms, numericColumn('y', outcomes)]), effects: rows.map(getEffect) };
}

/** Exponential lifetimes, censored uniformly up to 40 and rounded up to a multiple of `resolution`. */
export function simulateDurations(
  getHazard: (x: number[]) => number,
  rowCount: number,
  seed: number,
  resolution = 1,
): { table: Table; hazards: number[] } {
  const { rows, columns, draw } = drawFeatures(rowCount, seed);
  const times = rows.map((x) =>
    [-Math.log(1 - draw()) / getHazard(x), 40 * draw()].map((time) => Math.ceil(time / resolution) * resolution),
  );
  const durations = numericColumn(
    'duration',
    times.map((pair) => Math.min(...pair)),
  );
  const events = numericColumn(
    'event',
    times.map(([lifetime, followUp]) => Number(lifetime <= followUp)),
  );
  return { table: tableFromColumns([...columns, durations, events]), hazards: rows.map(getHazard) };
}
