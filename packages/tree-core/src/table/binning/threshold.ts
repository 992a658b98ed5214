import { MILLISECONDS_PER_DAY } from '../cells.ts';

/** The midpoint, without overflow; `low` if no double lies between the two. */
export function computeMidpoint(low: number, high: number): number {
  const middle = low / 2 + high / 2;
  return middle > low && middle < high ? middle : low;
}

/**
 * A finite threshold with `low <= threshold < high`: the shortest decimal in the middle fifth of the gap, so that the
 * printed number is the stored number. Returns `low` if no double lies between the two.
 */
export function computeNumberThreshold(low: number, high: number): number {
  const middle = computeMidpoint(low, high);
  const maxDistance = high / 10 - low / 10;
  if (middle === low) return low;
  if (Math.abs(middle) <= maxDistance) return 0;
  // Any shorter decimal within `maxDistance` is also the nearest decimal with this many digits.
  let digits = Math.max(1, Math.floor(Math.log10(Math.abs(middle) / maxDistance)) - 1);
  for (; digits <= 17; digits++) {
    const threshold = roundToDigits(middle, digits);
    if (Math.abs(threshold - middle) <= maxDistance && threshold > low && threshold < high) return threshold;
  }
  return middle;
}

const POWERS_OF_TEN = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/**
 * Powers of ten up to 1e22 are exact, so one division gives the double nearest to the decimal without formatting it.
 */
function roundToDigits(value: number, digits: number): number {
  const decimals = digits - 1 - Math.floor(Math.log10(Math.abs(value)));
  if (digits > 15 || Math.abs(decimals) >= POWERS_OF_TEN.length) return Number(value.toPrecision(digits));
  const power = POWERS_OF_TEN[Math.abs(decimals)];
  return decimals >= 0 ? Math.round(value * power) / power : Math.round(value / power) * power;
}

const CALENDAR_STEPS = [MILLISECONDS_PER_DAY, 3_600_000, 60_000, 1000, 1];

/** The coarsest instant (a day, else an hour, and so on) between `low` and the midpoint. */
export function computeDateThreshold(low: number, high: number): number {
  for (const step of CALENDAR_STEPS) {
    const threshold = Math.floor((low + high) / 2 / step) * step;
    if (threshold >= low && threshold < high) return threshold;
  }
  return low;
}
