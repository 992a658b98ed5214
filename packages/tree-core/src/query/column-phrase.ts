import type { Condition } from '../condition/condition.ts';
import { negateCondition } from '../condition/simplify.ts';
import { quoteColumn, quoteValue } from '../expression/quote.ts';
import { formatNames } from '../runtime/names.ts';
import { getPresentRows } from '../table/bitmap/column-index.ts';
import { isTimeNotation } from '../table/input-format.ts';
import { findLabelsBySpelling } from '../table/label-index.ts';
import { hasComparableLabels } from '../table/ordinal.ts';
import { type CodedColumn, type Column, isNumeric, type NumericColumn } from '../table/table.ts';
import { getDisplayCell } from '../table/text/format-value.ts';
import { isAmountColumn } from './column-values.ts';
import {
  AND,
  BLANK,
  CLOSE,
  COMMA,
  COMPARISONS,
  EQUALS,
  IN,
  IS,
  IS_NOT,
  MISSING,
  NO,
  OR,
  PRESENT,
  SYMBOLS,
} from './keywords.ts';
import { matchColumn, matchLabels } from './names.ts';
import { parseLabelRun } from './ordered-phrase.ts';
import { parseTailOfColumn } from './quantile-phrase.ts';
import { complementPresent, createEqualityRange, createRange, parseRanges } from './range-phrase.ts';
import { createSetCondition, createUnknownLabelError, parseLabels } from './set-phrase.ts';
import { parseTextTest } from './text-phrase.ts';
import type { Suggestion } from './token-stream.ts';
import {
  consume,
  consumeComparison,
  createReplacements,
  getCurrentSpan,
  getSpanFrom,
  getSpanText,
  isAtEnd,
  isAtTermEnd,
  markIncompleteTest,
  matchPhrase,
  ParseError,
  peek,
  type TokenStream,
  tryParse,
  ValueParseError,
} from './token-stream.ts';
import { findAbsenceLabels, findImpliedLabels, isBooleanColumn } from './vocabulary.ts';

const OPERATOR_ORDER = [IS, IS_NOT, EQUALS, IN];

export function createBooleanTest(column: Column, truthValue: 'yes' | 'no'): Condition {
  return isNumeric(column)
    ? createEqualityRange(column, Number(truthValue === 'yes'))
    : createSetCondition(column, findImpliedLabels(column, truthValue));
}

/**
 * Consumes `is`, `not`, `=` and `in`, in that order. A label takes precedence over these keywords unless it is spelled
 * like one.
 */
function consumeOperator(
  stream: TokenStream,
  column: Column,
): { isNegated: boolean; hasOperator: boolean; isCopula: boolean } {
  const start = stream.position;
  const consumed = OPERATOR_ORDER.map((phrases) => {
    if (phrases === IS && peek(stream, () => consumeComparison(stream, COMPARISONS))) return false;
    const length = matchPhrase(stream, phrases);
    const label = length > 0 && !isNumeric(column) ? (matchLabels(stream, column)?.length ?? 0) : 0;
    const isLast =
      label === length &&
      !isNumeric(column) &&
      peek(stream, () => consume(stream, phrases) && !parseLabels(stream, column));
    return label <= length && !isLast && consume(stream, phrases);
  });
  const [isCopula, isNegated, ...others] = consumed;
  return { isNegated, hasOperator: stream.position > start, isCopula: isCopula && !others.includes(true) };
}

/**
 * `is missing` always tests for a missing value. In every other wording, a label such as `missing` or `unknown` takes
 * precedence.
 */
function parseMissing(stream: TokenStream, column: Column, isCopula: boolean): Condition | null {
  const missing: Condition = { kind: 'missing', column: column.name };
  const label = isNumeric(column) ? null : matchLabels(stream, column);
  const isKeyword = isCopula && matchPhrase(stream, MISSING) > 0 && (label?.length ?? 0) <= 1;
  if ((label && !isKeyword) || (stream.isCanonical && !isKeyword)) return null;
  if (consume(stream, PRESENT)) return negateCondition(missing);
  if (!consume(stream, BLANK)) return null;
  for (const value of isNumeric(column) ? [] : findLabelsBySpelling(column.labels, 'missing')) {
    stream.notices.add(
      `"is missing" picks empty cells. For the value, write ${quoteColumn(column.name)} = ${quoteValue(value)}.`,
    );
  }
  return missing;
}

/** A category whose labels are all numbers, such as 1, 2 and 3, can be compared numerically. */
function parseNumericLabels(stream: TokenStream, column: CodedColumn): Condition | null {
  if (column.type === 'text' || column.labels.some((label) => Number.isNaN(Number(label)))) return null;
  const range = parseRanges(stream, {
    name: column.name,
    type: 'number',
    values: Float64Array.from(column.labels, Number),
  });
  if (range?.kind !== 'range') return null;
  const { lower, upper } = range;
  const isInRange = (value: number): boolean =>
    (!lower || value > lower.value || (lower.inclusive && value === lower.value)) &&
    (!upper || value < upper.value || (upper.inclusive && value === upper.value));
  return createSetCondition(
    column,
    column.labels.filter((label) => isInRange(Number(label))),
  );
}

function parseValues(stream: TokenStream, column: Column): Condition | null {
  if (isNumeric(column))
    return (!stream.isCanonical && parseTailOfColumn(stream, column)) || parseRanges(stream, column);
  return (
    parseLabelRun(stream, column) ??
    parseLabels(stream, column) ??
    (stream.isCanonical ? null : tryParse(stream, () => parseNumericLabels(stream, column)))
  );
}

function formatMedianValue(column: NumericColumn): string {
  const step = Math.ceil(column.values.length / 101);
  const rows = Array.from({ length: Math.ceil(column.values.length / step) }, (_, index) => index * step)
    .filter((row) => !Number.isNaN(column.values[row]))
    .sort((first, second) => column.values[first] - column.values[second]);
  return String(rows.length > 0 ? getDisplayCell(column, rows[rows.length >> 1]) : 0);
}

/** Nothing is suggested, because any value would be one that the user did not ask for. */
function createMissingValueError(stream: TokenStream, column: Column, afterName: number): ParseError {
  const comparison = consumeComparison(stream, COMPARISONS);
  const isTestComplete = isAtEnd(stream) || [AND, OR, COMMA, CLOSE].some((phrases) => matchPhrase(stream, phrases) > 0);
  if (isNumeric(column)) {
    markIncompleteTest(stream, column, true);
    const foundText = isTestComplete ? '' : `, not "${getSpanText(stream, getCurrentSpan(stream))}"`;
    const kind = isTimeNotation(column.input?.notation) ? 'time' : column.type;
    const message = `${column.name} needs a ${kind} to compare with, such as ${formatMedianValue(column)}${foundText}.`;
    return new ValueParseError(message, isTestComplete ? getSpanFrom(stream, afterName - 1) : getCurrentSpan(stream));
  }
  const isUnordered = comparison && !hasComparableLabels(column);
  if (!isUnordered && !isTestComplete) return createUnknownLabelError(stream, column);
  const problem = isUnordered ? 'holds labels, which have no order to compare' : 'needs a value';
  const examples = column.labels.length > 0 ? ` Its values are ${formatNames(column.labels)}.` : '';
  return new ValueParseError(
    `${column.name} ${problem}.${examples}`,
    getSpanFrom(stream, comparison ? afterName : afterName - 1),
    () => (comparison ? suggestLabels({ ...stream, position: afterName }, column) : []),
  );
}

/** `income over 50K` may mean the label `>50K`. */
function suggestLabels(stream: TokenStream, column: CodedColumn): Suggestion[] {
  const first = stream.position;
  const comparison = consumeComparison(stream, COMPARISONS);
  const value = stream.tokens[stream.position++];
  const labels = value ? findLabelsBySpelling(column.labels, `${comparison}${getSpanText(stream, value)}`) : [];
  return labels.length > 0 ? createReplacements(getSpanFrom(stream, first), [`= ${quoteValue(labels[0])}`]) : [];
}

/** After a boolean column, a test may belong to the next term: `survived over 60`, `churn no internet service`. */
function belongsToNextColumn(stream: TokenStream, column: Column): boolean {
  const start = stream.position;
  return peek(stream, () => {
    if (consumeComparison(stream, SYMBOLS)) return false;
    if (consumeComparison(stream, COMPARISONS)) return true;
    if (
      !consume(
        stream,
        NO.map((word) => [word]),
      )
    )
      return false;
    const next = matchColumn(stream);
    const other = next?.referents[0];
    if (
      !next ||
      !other ||
      other === column ||
      !(isBooleanColumn(other) || (!isNumeric(other) && matchLabels({ ...stream, position: start }, other)))
    )
      return false;
    if (!isNumeric(column) && (matchLabels({ ...stream, position: start }, column)?.length ?? 0) > 1) return false;
    stream.position += next.length;
    consumeOperator(stream, other);
    if (parseValues(stream, other)) return false;
    const span = stream.tokens[start];
    const word = getSpanText(stream, span);
    throw new ParseError(`"${word}" may refer to ${column.name} or to ${other.name}. Add a comma.`, span, () =>
      createReplacements(span, [`and ${word}`, `${word} and`]),
    );
  });
}

/** The rows that have what a column names: more than 0, not `No` or `none`, or else not missing. */
function createPossessionTest(column: Column): Condition | null {
  if (isAmountColumn(column)) return createRange(column, { value: 0, inclusive: false });
  const labels = isNumeric(column) ? [] : findAbsenceLabels(column);
  if (!isNumeric(column) && labels.length > 0) return { ...createSetCondition(column, labels), negated: true };
  const [cells, hasZero] = isNumeric(column) ? [column.values, column.values.includes(0)] : [column.codes, false];
  return !hasZero && getPresentRows(column).count < cells.length
    ? negateCondition({ kind: 'missing', column: column.name })
    : null;
}

/**
 * Parses the test that follows a column name. A boolean column needs none, nor does one that `isPossessed`, as in `with
 * internet service`.
 */
export function parseColumnTest(stream: TokenStream, column: Column, isPossessed = false): Condition {
  const afterName = stream.position;
  const textTest =
    !stream.isCanonical && !isNumeric(column) && !matchLabels(stream, column) && parseTextTest(stream, column);
  if (textTest) return textTest;
  const possession = isPossessed && !isBooleanColumn(column) && isAtTermEnd(stream) && createPossessionTest(column);
  if (possession) return possession;
  const isStandalone = isBooleanColumn(column) && !stream.isCanonical;
  markIncompleteTest(stream, column, false);
  if (isStandalone && belongsToNextColumn(stream, column)) return createBooleanTest(column, 'yes');
  const { isNegated, hasOperator, isCopula } = consumeOperator(stream, column);
  markIncompleteTest(stream, column, true);
  if (stream.isCanonical && !hasOperator && !peek(stream, () => consumeComparison(stream, SYMBOLS))) {
    throw new ParseError(`An operator is missing after ${column.name}.`, getCurrentSpan(stream));
  }
  const missing = parseMissing(stream, column, isCopula);
  if (missing) return isNegated ? negateCondition(missing) : missing;
  const values = parseValues(stream, column);
  if (values) {
    const orMissing =
      !stream.isCanonical &&
      tryParse(stream, () => consume(stream, OR) && consume(stream, BLANK) && !matchColumn(stream));
    const test = isNegated ? complementPresent(values, column) : values;
    return orMissing && !isNegated
      ? { kind: 'or', conditions: [test, { kind: 'missing', column: column.name }] }
      : test;
  }
  const hasSymbol = stream.tokens.slice(afterName, stream.position).some((token) => token.kind === 'symbol');
  if (!isStandalone || hasSymbol || (hasOperator && isAtEnd(stream)))
    throw createMissingValueError(stream, column, afterName);
  stream.position = afterName;
  return createBooleanTest(column, 'yes');
}
