import { LeafwiseError } from '@leafwise/tree-core';
import type { DateOrder, DecimalSeparator, InputFormat } from '@leafwise/tree-core/internal';
import {
  acceptsSerialDates,
  convertNumberToDate,
  getPercentExponent,
  listSentinels,
  parseNumber,
  resolveDate,
  resolveNumber,
  shiftDecimalPoint,
} from '@leafwise/tree-core/internal';
import { quoteCell } from '../notice.ts';
import { AMBIGUOUS_SEPARATOR_FLAG, COMMA_FLAG, DECIMALS_MASK, formatCell, STRING_CELL } from '../raw/chunk.ts';
import type { ReadContext } from '../read-context.ts';
import { inferMaxYear } from './century.ts';
import type { FormatConversion } from './convert-cells.ts';
import { type Conversion, INVALID_VALUE, orInvalid } from './convert-cells.ts';
import { getMissingMarkers } from './input-format.ts';
import { inferMonthNotation } from './notations.ts';
import type { TypeEvidence } from './type-evidence.ts';
import { countNumbers } from './value-counts.ts';

const MONTH_OR_WEEKDAY = /(?!utc|gmt)[a-z]{3}/i;

/** The separator and the date order are file-level defaults for a column whose own cells are ambiguous. */
export interface InferenceContext extends Pick<ReadContext, 'settings' | 'notices'> {
  readonly decimalSeparator: DecimalSeparator | null;
  /** Some column requires the decimal point. */
  readonly hasDecimalPoints: boolean;
  readonly dateOrder: DateOrder | null;
  readonly delimiter?: string;
}

export function getUnanimousValue<T>(choices: readonly (T | null)[]): T | null {
  const distinct = [...new Set(choices)].filter((choice) => choice !== null);
  return distinct.length === 1 ? distinct[0] : null;
}

export function createInferenceContext(
  evidenceByColumn: readonly TypeEvidence[],
  { settings, notices }: ReadContext,
  delimiter?: string,
): InferenceContext {
  const selectColumns = (count: 'numberCount' | 'dateCount'): TypeEvidence[] =>
    evidenceByColumn.filter((evidence) => evidence[count] >= evidence.presentCount * 0.9);
  const separators = selectColumns('numberCount').map((evidence) => evidence.decimalSeparator);
  return {
    settings,
    notices,
    delimiter,
    decimalSeparator: getUnanimousValue(separators),
    hasDecimalPoints: separators.includes('point'),
    dateOrder: getUnanimousValue(selectColumns('dateCount').map((evidence) => evidence.dateOrder)),
  };
}

/** The first cell that is the string at `stringIndex`, or a plain number with a bit of `formatMask`. */
function findFirstCell(
  { valueCounts }: TypeEvidence,
  stringIndex: number,
  formatMask: number,
): { text: string; location: string } {
  let start = 0;
  for (const [index, chunk] of valueCounts.column.chunks.entries()) {
    const row = chunk.formats.findIndex((format, offset) =>
      format === STRING_CELL
        ? valueCounts.chunkCodes[index][chunk.values[offset]] === stringIndex
        : (format & formatMask) !== 0,
    );
    if (row >= 0)
      return { text: formatCell(chunk, row).trim(), location: valueCounts.column.formatLocation(start + row) };
    start += chunk.formats.length;
  }
  return { text: '', location: '' };
}

/** Returns null if no cell of the file depends on the separator. */
export function resolveDecimalSeparator(evidence: TypeEvidence, context: InferenceContext): DecimalSeparator | null {
  const explicitSeparator = context.settings.decimal ?? evidence.decimalSeparator;
  if (explicitSeparator) return explicitSeparator;
  const ambiguousIndex = evidence.numbers.findIndex((number) => number !== null && number.point !== number.comma);
  if (
    ambiguousIndex < 0 &&
    countNumbers(evidence.valueCounts, (format) => (format & AMBIGUOUS_SEPARATOR_FLAG) !== 0) === 0
  )
    return context.decimalSeparator;
  const { name } = evidence.valueCounts.column;
  const { text, location } = findFirstCell(evidence, ambiguousIndex, AMBIGUOUS_SEPARATOR_FLAG);
  const hasPoint = text.normalize('NFKC').includes('.');
  const usesSemicolons = context.delimiter === ';';
  if (
    hasPoint &&
    (context.delimiter === ',' ||
      context.decimalSeparator === 'point' ||
      (!context.decimalSeparator && !usesSemicolons))
  )
    return 'point';
  // Spreadsheets delimit fields with semicolons in locales with a decimal comma, and with commas otherwise.
  const byDelimiter = usesSemicolons ? 'comma' : context.delimiter === ',' ? 'point' : null;
  const separator = context.decimalSeparator ?? (hasPoint ? 'point' : byDelimiter);
  const number = parseNumber(text);
  const subject = `${quoteCell(text)} in "${name}" (${location})`;
  if (!separator) {
    const message = `${subject} may be ${number?.point} or ${number?.comma}. Use \`decimal: point\` or \`decimal: comma\`.`;
    throw new LeafwiseError('AMBIGUOUS_FILE', message, { column: name, option: 'decimal' });
  }
  const other = separator === 'point' ? 'comma' : 'point';
  const message = `${subject} is read as ${number?.[separator]}. If it is ${number?.[other]}, use \`decimal: ${other}\`.`;
  context.notices.push({ kind: 'number-format', column: name, message, option: 'decimal' });
  return separator;
}

/** Whether a plain number is written with the separator that is not `separator`. */
function hasOtherSeparator(cellFormat: number, separator: DecimalSeparator): boolean {
  return (cellFormat & DECIMALS_MASK) > 0 && (cellFormat & COMMA_FLAG) !== (separator === 'comma' ? COMMA_FLAG : 0);
}

/** Converts cells in `format`. A string is valid if it has no unit or one of `units`. */
export function createFormatNumberConversion(
  { valueCounts, texts, parsedNumbers }: TypeEvidence,
  format: InputFormat,
  units: readonly string[],
): Conversion {
  const { decimal = 'point', isStrict } = format;
  const sentinels = listSentinels('number', format);
  const maskSentinel = (value: number): number => (sentinels.includes(value) ? Number.NaN : value);
  const exponent = getPercentExponent({ isFraction: valueCounts.column.isPercentFormatted }, format);
  const convertNumber = (value: number, cellFormat: number): number => {
    if (exponent !== 0 && !sentinels.includes(value)) return shiftDecimalPoint(value, exponent);
    if (!hasOtherSeparator(cellFormat, decimal)) return maskSentinel(value);
    if (cellFormat & AMBIGUOUS_SEPARATOR_FLAG) return maskSentinel(Math.round(value * 1000));
    return isStrict ? INVALID_VALUE : maskSentinel(value);
  };
  const otherCount = countNumbers(valueCounts, (cellFormat) => hasOtherSeparator(cellFormat, decimal));
  return {
    stringValues: parsedNumbers.map((number, index) => {
      if (texts[index] === null) return Number.NaN;
      return number ? maskSentinel(orInvalid(resolveNumber(number, format, units))) : INVALID_VALUE;
    }),
    convertNumber: sentinels.length > 0 || otherCount > 0 || exponent !== 0 ? convertNumber : null,
  };
}

export function createNumberConversion(evidence: TypeEvidence, context: InferenceContext): FormatConversion {
  const { valueCounts, parsedNumbers } = evidence;
  const decimal = resolveDecimalSeparator(evidence, context) ?? undefined;
  const isFraction = valueCounts.column.isPercentFormatted;
  const unit = (isFraction && evidence.unit === '%' ? '' : evidence.unit) || undefined;
  const format = { ...getMissingMarkers(context.settings), decimal, unit, isFraction };
  const conversion = createFormatNumberConversion(evidence, { ...format, isStrict: true }, [evidence.unit]);
  const isRejectedNumber = (cellFormat: number): boolean =>
    hasOtherSeparator(cellFormat, decimal ?? 'point') && !(cellFormat & AMBIGUOUS_SEPARATOR_FLAG);
  const isStrict =
    parsedNumbers.some((number, index) => number && conversion.stringValues[index] === INVALID_VALUE) ||
    countNumbers(valueCounts, isRejectedNumber) > 0;
  return { ...conversion, format: { ...format, isStrict } };
}

/** Returns null if no cell of the file depends on the order. */
export function resolveDateOrder(evidence: TypeEvidence, context: InferenceContext): DateOrder | null {
  const { name } = evidence.valueCounts.column;
  const ambiguousIndex = evidence.dates.findIndex((date) => date !== null && Math.abs(date.dmy - date.mdy) > 0);
  const order = context.settings.dateOrder ?? evidence.dateOrder ?? context.dateOrder;
  if (ambiguousIndex < 0 || context.settings.dateOrder) return order;
  const { text, location } = findFirstCell(evidence, ambiguousIndex, 0);
  const subject = `${quoteCell(text)} in "${name}" (${location})`;
  const isMixed = evidence.dateOrder !== null && evidence.dates.some((date) => order && Number.isNaN(date?.[order]));
  if (!order || isMixed) {
    const message = `${subject} may be day-first or month-first. Use \`dateOrder: dmy\` or \`dateOrder: mdy\`.`;
    throw new LeafwiseError('AMBIGUOUS_FILE', message, { column: name, option: 'dateOrder' });
  }
  const first = order === 'dmy' ? 'day' : 'month';
  const message = `${subject} is read ${first}-first, like other dates in the file. Set \`dateOrder\` to override.`;
  context.notices.push({ kind: 'date-order', column: name, message, option: 'dateOrder' });
  return order;
}

/** Converts cells in `format`. */
export function createFormatDateConversion(
  { valueCounts, texts, dates }: TypeEvidence,
  format: InputFormat,
): Conversion {
  const sentinels = listSentinels('date', format);
  const maskSentinel = (value: number): number => (sentinels.includes(value) ? Number.NaN : value);
  const convertNumber = (value: number): number => {
    if (format.missing?.includes(String(value))) return Number.NaN;
    return acceptsSerialDates(format) ? maskSentinel(orInvalid(convertNumberToDate(value))) : INVALID_VALUE;
  };
  const convertInstant = sentinels.length > 0 ? maskSentinel : null;
  return {
    stringValues: dates.map((date, index) => {
      if (texts[index] === null) return Number.NaN;
      return date ? maskSentinel(orInvalid(resolveDate(date, format))) : INVALID_VALUE;
    }),
    convertNumber: valueCounts.column.declaredType === 'instant' ? convertInstant : convertNumber,
  };
}

/** Plain numbers are converted to dates only if `isTypeSpecified`. */
export function createDateConversion(
  evidence: TypeEvidence,
  context: InferenceContext,
  isTypeSpecified: boolean,
): FormatConversion {
  const { valueCounts, texts, dates } = evidence;
  const hasNumbers = valueCounts.column.declaredType !== 'instant' && countNumbers(valueCounts) > 0;
  const format = {
    ...getMissingMarkers(context.settings),
    dateOrder: resolveDateOrder(evidence, context) ?? undefined,
    maxYear: inferMaxYear(evidence, context),
    notation: inferMonthNotation(evidence),
    hasSerialDates: hasNumbers && isTypeSpecified,
    hasNamedDates: texts.some((text, index) => text !== null && dates[index] && MONTH_OR_WEEKDAY.test(text)),
  };
  const conversion = createFormatDateConversion(evidence, { ...format, isStrict: true });
  const isStrict =
    (hasNumbers && !isTypeSpecified) ||
    dates.some((date, index) => date && conversion.stringValues[index] === INVALID_VALUE);
  return { ...conversion, format: { ...format, isStrict } };
}
