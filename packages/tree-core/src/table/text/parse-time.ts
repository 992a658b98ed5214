import type { TimeNotation } from '../input-format.ts';

/** A clock time or a duration: `6:03`, `6:03:20.5 pm`, `25:30:00`, `1 day, 2:03:04`. */
export const TIME_VALUE = /^(-?)(?:(\d+) days?,? )?(\d{1,9}):([0-5]\d)(?::([0-5]\d))?(?:[.,](\d+))? ?([ap]m)?$/i;

/**
 * The seconds that trimmed text denotes, or NaN. Two parts are hours and minutes, unless they have a fraction or
 * `notation` is `m:ss`.
 */
export function parseTime(text: string, notation?: TimeNotation): number {
  const match = TIME_VALUE.exec(text.replace(/[\u00a0\u202f]/, ' '));
  if (!match) return Number.NaN;
  const [, sign, days = '0', first, second, third, fraction, meridiem] = match;
  const isMinutesFirst = !third && !meridiem && (fraction !== undefined || notation === 'm:ss');
  const [hours, minutes, seconds] = (isMinutesFirst ? [0, first, second] : [first, second, third ?? 0]).map(Number);
  if (meridiem && hours > 12) return Number.NaN;
  const hour = meridiem ? (hours % 12) + (meridiem.toLowerCase() === 'pm' ? 12 : 0) : hours;
  // One conversion from text, so that a printed value parses back exactly.
  return Number(`${sign}${((Number(days) * 24 + hour) * 60 + minutes) * 60 + seconds}.${fraction ?? 0}`);
}

/** The inverse of `parseTime`. Seconds are printed whenever they are not 0. */
export function formatTime(value: number, notation: TimeNotation): string {
  const magnitude = Math.abs(value) < 1e-6 ? 0 : Math.abs(value);
  const pad = (part: number): string => String(Math.floor(part) % 60).padStart(2, '0');
  const sign = value < 0 ? '-' : '';
  const seconds = `:${pad(magnitude)}${/\.\d+$/.exec(String(magnitude))?.[0] ?? ''}`;
  if (notation === 'm:ss' && magnitude < 3600) return `${sign}${Math.floor(magnitude / 60)}${seconds}`;
  const hours = Math.floor(magnitude / 3600);
  const rest = `:${pad(magnitude / 60)}${notation.includes('ss') || seconds !== ':00' ? seconds : ''}`;
  if (!notation.endsWith('am') || value < 0 || hours > 23) return `${sign}${hours}${rest}`;
  return `${hours % 12 || 12}${rest} ${hours < 12 ? 'AM' : 'PM'}`;
}
