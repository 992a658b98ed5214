import { allocateSharedFloat64 } from '../runtime/allocation.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import type { OptionSpecs, OptionValues } from '../runtime/options.ts';
import type { Column, NumericColumn, Rows } from './table.ts';

const MAX_TOTAL_WEIGHT = 1e15;

export const WEIGHT_OPTIONS = {
  weight: { type: 'text', placeholder: 'COL', help: 'A column of row weights.' },
  weightType: {
    type: 'choice',
    choices: ['frequency', 'sampling'],
    help: 'frequency: a weight of 2 counts the row twice. sampling: intervals use the effective sample size. Default: frequency if all weights are integers.',
  },
} as const satisfies OptionSpecs;

export type WeightOptions = OptionValues<typeof WEIGHT_OPTIONS>;
export type WeightType = NonNullable<WeightOptions['weightType']>;

export interface Weighting {
  readonly name: string;
  readonly type: WeightType;
  /** Indexed by row; never missing or negative. */
  readonly values: Float64Array;
}

function assertValidWeights({ name, values }: NumericColumn, rows: Rows): void {
  let total = 0;
  for (let index = 0; index < rows.length; index++) {
    const weight = values[rows[index]];
    total += weight;
    if (weight >= 0) continue;
    const problem = Number.isNaN(weight) ? 'missing' : `negative (${weight})`;
    const message = `The weight in "${name}" is ${problem} in row ${rows[index] + 1}.`;
    throw new LeafwiseError('BAD_OPTION', message, { option: 'weight' });
  }
  if (total === 0 && rows.length > 0) throw new LeafwiseError('EMPTY_TABLE', `Every weight in "${name}" is 0.`);
  if (total > MAX_TOTAL_WEIGHT)
    throw new LeafwiseError('LIMIT_EXCEEDED', `The weights in "${name}" sum to more than ${MAX_TOTAL_WEIGHT}.`);
}

/** Throws if one of `rows` has a missing or negative weight. Any other such row gets the weight 0. */
export function readWeighting(column: Column, weightType: WeightType | undefined, rows: Rows): Weighting {
  if (column.type !== 'number')
    throw new LeafwiseError('COLUMN_TYPE', `Weight column "${column.name}" has type ${column.type}; expected number.`);
  assertValidWeights(column, rows);
  const values = allocateSharedFloat64(column.values.length);
  let areIntegers = true;
  for (let row = 0; row < values.length; row++) {
    values[row] = Math.max(0, column.values[row]) || 0;
    areIntegers &&= Number.isInteger(values[row]);
  }
  return { name: column.name, type: weightType ?? (areIntegers ? 'frequency' : 'sampling'), values };
}

/** Kish's effective sample size of `rows`, divided by their total weight. */
export function computeEffectiveScale(weights: Float64Array, rows: Rows): number {
  const sumPowers = (power: number): number => rows.reduce((sum, row) => sum + weights[row] ** power, 0);
  return sumPowers(1) / sumPowers(2);
}

/** The notice that states how weights were interpreted. */
export function describeWeighting({ name, type }: Pick<Weighting, 'name' | 'type'>): string {
  return type === 'frequency'
    ? `"${name}" holds frequency weights: a weight of 2 counts the row twice. For survey weights, set \`weightType: sampling\`.`
    : `"${name}" holds sampling weights: intervals and tests use the effective sample size. For counts, set \`weightType: frequency\`.`;
}
