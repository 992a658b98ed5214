/** The value under each decimal separator (NaN if the text is invalid with it), and the unit. */
export interface ParsedNumber {
  readonly point: number;
  readonly comma: number;
  /** A currency, `%` or a unit such as `kg`; empty if there is none. */
  readonly unit: string;
  /** The power of ten of a suffix such as `K`, which the values include; 0 if there is none. */
  readonly exponent: number;
  /** For a bound, the side on which the true value lies: -1 for `<5`, 1 for `>5`, and 0 for `>=5` or `5+`. */
  readonly boundSide: number | null;
}

/** `m` is a million only beside a currency. */
export const MAGNITUDE_EXPONENTS: Readonly<Record<string, number>> = { k: 3, K: 3, m: 6, M: 6, B: 9, bn: 9 };
export const BOUND_PREFIX = /^([<>]=?|[≤≥]) ?/;

const CURRENCY = String.raw`(?:R|US|[ACS]|HK|NZ)?\p{Sc}|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|kr\.?|Rs\.?`;
const UNIT = String.raw` ?(?:${CURRENCY}|%|°[CF]?|[kmµμ]g|[kcm]m|ml|lbs?|ft|ms)| \p{L}[\p{L}/\d]{0,9}`;
export const DIGITS = String.raw`[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][+-]?\d+)?`;
const MAGNITUDE = `(?:${Object.keys(MAGNITUDE_EXPONENTS).join('|')})(?![A-Za-z])`;
const NUMBER_PATTERN = new RegExp(`^([+-]?) ?(${CURRENCY})? ?([+-]?)(${DIGITS})(-?)(${MAGNITUDE})?(${UNIT})?$`, 'u');
const BRACKETED = new RegExp(String.raw`^(${CURRENCY})? ?\(([^+-]+)\)$`, 'u');
/** Groups of three, or the Indian 12,34,567. */
export const WITH_POINT = /^(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?(e[+-]?\d+)?$/i;
export const WITH_COMMA = /^(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?(e[+-]?\d+)?$/i;
const MAX_NUMBER_LENGTH = 400;

function parseFinite(text: string, sign: number): number {
  const value = Number(text) * sign;
  return Number.isFinite(value) ? value : Number.NaN;
}

/** Parses trimmed text; returns null if it is not a number. */
export function parseNumber(text: string): ParsedNumber | null {
  if (text.length > MAX_NUMBER_LENGTH) return null;
  const normalized = /^[ -~]*$/.test(text) ? text : text.normalize('NFKC').replace(/[−–]/g, '-').replaceAll('’', "'");
  const comparison = BOUND_PREFIX.exec(normalized);
  const body = comparison ? normalized.slice(comparison[0].length) : normalized.replace(/\+$/, '');
  const match = NUMBER_PATTERN.exec(body.endsWith(')') ? body.replace(BRACKETED, '-$1$2') : body);
  if (!match) return null;
  const [, outerSign, prefix = '', innerSign, digits, trailingSign, magnitude = '', suffix = ''] = match;
  const signs = outerSign + innerSign + trailingSign;
  if (signs.length > 1) return null;
  const sign = signs === '-' ? -1 : 1;
  const unit = prefix + suffix.trim() || (magnitude === 'm' ? 'm' : '');
  const exponent = unit === 'm' ? 0 : (MAGNITUDE_EXPONENTS[magnitude] ?? 0);
  const scale = exponent > 0 ? `e${exponent}` : '';
  const point = WITH_POINT.test(digits) ? parseFinite(digits.replace(/[,' ]/g, '') + scale, sign) : Number.NaN;
  const comma = WITH_COMMA.test(digits)
    ? parseFinite(digits.replace(/[.' ]/g, '').replace(',', '.') + scale, sign)
    : Number.NaN;
  const boundSide = body === normalized ? null : Number(comparison?.[1] === '>') - Number(comparison?.[1] === '<');
  return Number.isNaN(point) && Number.isNaN(comma) ? null : { point, comma, unit, exponent, boundSide };
}

/** A double just beyond `bound` on `side`, by a formula that SQL evaluates identically. */
export function offsetBound(bound: number, side: number): number {
  return bound + side * (Math.abs(bound) / 2 ** 52 + 1e-300);
}

/** Whether conversion to a number would lose digits: a leading zero, or an unsafe integer. */
export function isDigitIdentifier(text: string): boolean {
  return /^0\d+$/.test(text) || (/^[+-]?\d{16,}$/.test(text) && !Number.isSafeInteger(Number(text)));
}

/** Currency and percent symbols may appear on only some cells; any other unit must be on most. */
export function isSymbolUnit(unit: string): boolean {
  return /[%\p{Sc}]/u.test(unit);
}
