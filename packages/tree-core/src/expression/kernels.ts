import { MILLISECONDS_PER_DAY } from '../table/cells.ts';
import type { Call, FunctionName } from '../table/expression.ts';
import { getConstants } from './value-labels.ts';

// Every value is a double: a label is its code, a condition is 0 or 1, and NaN is missing. Inputs are finite or NaN, and
// so are outputs: `value + (value - value)` turns an infinity into NaN and -0 into 0 without a branch.

/** Fills `output`, which may be the same array as `first`. */
export type Kernel = (output: Float64Array, first: Float64Array, second: Float64Array, third: Float64Array) => void;

const MILLISECONDS_PER_HOUR = 3_600_000;

/** For a function whose own cost exceeds that of the indirect call. */
function createMapKernel(compute: (value: number) => number): Kernel {
  return (output, values) => {
    for (let row = 0; row < output.length; row++) {
      const value = compute(values[row]);
      output[row] = value + (value - value);
    }
  };
}

export function createLookupKernel(resultByCode: ArrayLike<number>, firstCode = 0): Kernel {
  const results = Float64Array.from(resultByCode);
  return (output, codes) => {
    for (let row = 0; row < output.length; row++)
      output[row] = Number.isNaN(codes[row]) ? Number.NaN : results[(codes[row] - firstCode) | 0];
  };
}

const isLess: Kernel = (output, left, right) => {
  for (let row = 0; row < output.length; row++) output[row] = +(left[row] < right[row]) + left[row] * 0 * right[row];
};

const isAtMost: Kernel = (output, left, right) => {
  for (let row = 0; row < output.length; row++) output[row] = +(left[row] <= right[row]) + left[row] * 0 * right[row];
};

/** The March-based year and month of an instant (Hinnant, "chrono-Compatible Low-Level Date Algorithms"). */
function computeMonthsSinceMarchOfYearZero(instant: number): number {
  const days = Math.floor(instant / MILLISECONDS_PER_DAY) + 719_468;
  const era = Math.floor(days / 146_097);
  const dayOfEra = (days - era * 146_097) | 0;
  const yearOfEra =
    ((dayOfEra - ((dayOfEra / 1460) | 0) + ((dayOfEra / 36_524) | 0) - ((dayOfEra / 146_096) | 0)) / 365) | 0;
  const dayOfYear = dayOfEra - (365 * yearOfEra + (yearOfEra >> 2) - ((yearOfEra / 100) | 0));
  return (era * 400 + yearOfEra) * 12 + (((5 * dayOfYear + 2) / 153) | 0);
}

function computeModulo(value: number, divisor: number): number {
  return value - divisor * Math.floor(value / divisor);
}

function computeMonth(instant: number): number {
  return computeModulo(computeMonthsSinceMarchOfYearZero(instant) + 2, 12) + 1;
}

/** The functions that have no constants or labels. One with more than two operands is applied from left to right. */
export const KERNELS = {
  '+': (output, left, right) => {
    for (let row = 0, { length } = output; row < length; row++) {
      const value = left[row] + right[row];
      output[row] = value + (value - value);
    }
  },
  '-': (output, left, right) => {
    for (let row = 0, { length } = output; row < length; row++) {
      const value = left[row] - right[row];
      output[row] = value + (value - value);
    }
  },
  '*': (output, left, right) => {
    for (let row = 0, { length } = output; row < length; row++) {
      const value = left[row] * right[row];
      output[row] = value + (value - value);
    }
  },
  '/': (output, left, right) => {
    for (let row = 0, { length } = output; row < length; row++) {
      const value = left[row] / right[row];
      output[row] = value + (value - value);
    }
  },
  negate: (output, values) => {
    for (let row = 0; row < output.length; row++) output[row] = 0 - values[row];
  },
  abs: (output, values) => {
    for (let row = 0; row < output.length; row++) output[row] = Math.abs(values[row]);
  },
  sqrt: (output, values) => {
    for (let row = 0; row < output.length; row++) output[row] = Math.sqrt(values[row]);
  },
  log: createMapKernel(Math.log),
  min: (output, left, right) => {
    for (let row = 0; row < output.length; row++) output[row] = Math.min(left[row], right[row]);
  },
  max: (output, left, right) => {
    for (let row = 0; row < output.length; row++) output[row] = Math.max(left[row], right[row]);
  },
  coalesce: (output, values, fallbacks) => {
    for (let row = 0; row < output.length; row++)
      output[row] = Number.isNaN(values[row]) ? fallbacks[row] : values[row];
  },
  if: (output, conditions, values, others) => {
    for (let row = 0; row < output.length; row++)
      output[row] = conditions[row] === 1 ? values[row] : others[row] + conditions[row];
  },
  '=': (output, left, right) => {
    for (let row = 0; row < output.length; row++)
      output[row] = +(left[row] === right[row]) + left[row] * 0 * right[row];
  },
  '!=': (output, left, right) => {
    for (let row = 0; row < output.length; row++)
      output[row] = +(left[row] !== right[row]) + left[row] * 0 * right[row];
  },
  '<': isLess,
  '<=': isAtMost,
  '>': (output, left, right, unused) => isLess(output, right, left, unused),
  '>=': (output, left, right, unused) => isAtMost(output, right, left, unused),
  and: (output, left, right) => {
    for (let row = 0; row < output.length; row++)
      output[row] = left[row] === 0 || right[row] === 0 ? 0 : left[row] * right[row];
  },
  or: (output, left, right) => {
    for (let row = 0; row < output.length; row++)
      output[row] = left[row] === 1 || right[row] === 1 ? 1 : left[row] + right[row];
  },
  not: (output, values) => {
    for (let row = 0; row < output.length; row++) output[row] = 1 - values[row];
  },
  is_missing: (output, values) => {
    for (let row = 0; row < output.length; row++) output[row] = +Number.isNaN(values[row]);
  },
  to_number: (output, values) => output.set(values),
  days_between: (output, from, to) => {
    for (let row = 0; row < output.length; row++) output[row] = (to[row] - from[row]) / MILLISECONDS_PER_DAY;
  },
  year: createMapKernel((instant) => Math.floor((computeMonthsSinceMarchOfYearZero(instant) + 2) / 12)),
  quarter: createMapKernel((instant) => Math.ceil(computeMonth(instant) / 3)),
  month: createMapKernel(computeMonth),
  // 1970-01-01 was a Thursday.
  weekday: createMapKernel((instant) => computeModulo(Math.floor(instant / MILLISECONDS_PER_DAY) + 3, 7) + 1),
} satisfies Partial<Record<FunctionName, Kernel>>;

/** How every target computes `round`, so that all agree to the last bit. */
export interface Rounding {
  /** The magnitude is multiplied by `multiplier` and divided by `divisor`. One of them is 1. */
  readonly multiplier: number;
  readonly divisor: number;
  /** From this magnitude on, a double has no digits to drop. */
  readonly limit: number;
}

export function getRounding(call: Call): Rounding {
  const [digits = 0] = getConstants<number>(call);
  const [multiplier, divisor] = [digits, -digits].map((exponent) => Number(`1e${Math.max(exponent, 0)}`));
  return { multiplier, divisor, limit: (2 ** 52 / multiplier) * divisor };
}

/** Halves round away from zero, as in a spreadsheet. */
export function createRoundKernel({ multiplier, divisor, limit }: Rounding): Kernel {
  return createMapKernel((value) =>
    Math.abs(value) >= limit
      ? value
      : (Math.sign(value) * Math.floor((Math.abs(value) * multiplier) / divisor + 0.5) * divisor) / multiplier,
  );
}

/** The length of an hour in the unit of the operand of `hour`: a date, or a time in seconds. */
export function getHourLength({ operands }: Call): number {
  return operands[0].type === 'date' ? MILLISECONDS_PER_HOUR : 3600;
}

export function createHourKernel(hourLength: number): Kernel {
  return createMapKernel((value) => computeModulo(Math.floor(value / hourLength), 24));
}

export function createBandsKernel(thresholds: readonly number[]): Kernel {
  const bounds = Float64Array.from(thresholds);
  return (output, values) => {
    for (let row = 0; row < output.length; row++) {
      let band = 0;
      for (let index = 0; index < bounds.length; index++) band += +(values[row] >= bounds[index]);
      output[row] = band + (values[row] - values[row]);
    }
  };
}
