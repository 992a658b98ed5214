import { type Condition, createConjunction } from '../condition/condition.ts';
import { printQuery } from '../condition/print-query.ts';
import { simplifyCondition } from '../condition/simplify.ts';
import { formatNames } from '../runtime/names.ts';
import { type Column, isNumeric } from '../table/table.ts';
import { createBooleanTest } from './column-phrase.ts';
import { isAmountColumn } from './column-values.ts';
import {
  BARE_AGE_COMPARISONS,
  BLANK,
  COMPARISONS,
  type Comparison,
  MISSING,
  NO,
  NUMBER_WORDS,
  OR,
  ORDINALS,
  SYMBOLS,
} from './keywords.ts';
import { parseLiteral } from './literals.ts';
import { type ColumnValues, consumeColumn, matchColumn, matchLabels, type NameMatch } from './names.ts';
import { createComparisonRange, createEqualityRange, createRange, parseRanges } from './range-phrase.ts';
import { createSetCondition, parseLabel, parseLabelAlternatives } from './set-phrase.ts';
import {
  consume,
  consumeComparison,
  createReplacements,
  getSpanFrom,
  isAtTermEnd,
  ParseError,
  peek,
  type TokenStream,
  tryParse,
} from './token-stream.ts';
import { findAbsenceLabels, findAgeColumn, isBooleanColumn } from './vocabulary.ts';

// Tests that do not start with their column name.

const MIRRORED: Record<Comparison, Comparison> = { '<': '>', '<=': '>=', '>': '<', '>=': '<=' };
/** The maximum distance from the start of a range to its column name. */
const MAX_RANGE_TOKENS = 20;

/** The next number or date column, and its token index. */
function findNextNumericColumn(stream: TokenStream): { column: Column; position: number } | null {
  for (
    let position = stream.position + 1;
    position < Math.min(stream.tokens.length, stream.position + MAX_RANGE_TOKENS);
    position++
  ) {
    const column = matchColumn({ ...stream, position })?.referents[0];
    if (column) return isNumeric(column) ? { column, position } : null;
  }
  return null;
}

/** `30 <= Age < 40` and `35 < Age`. */
export function parseComparisonChain(
  stream: TokenStream,
  column: Column,
  consumeSubject = (): boolean => consumeColumn(stream) === column,
): Condition | null {
  const literal = parseLiteral(stream, column);
  const operator = literal && consumeComparison(stream, SYMBOLS);
  if (!literal || !operator || !consumeSubject()) return null;
  const second = tryParse(stream, () => {
    const next = consumeComparison(stream, SYMBOLS);
    const end = next?.[0] === operator[0] && parseLiteral(stream, column);
    return next && end ? [createComparisonRange(column, next, end)] : null;
  });
  return simplifyCondition(
    createConjunction([createComparisonRange(column, MIRRORED[operator], literal), ...(second ?? [])]),
  );
}

/** `more than 40 hours per week`, unless that column has a test of its own, as in `over 60 fare > 10`. */
function parseRangeThenColumn(stream: TokenStream, column: Column, position: number): Condition | null {
  // The name may be the unit within the range: `1 carat or more`.
  const enclosing = tryParse(stream, () => {
    const ranges = !isBooleanColumn(column) && parseRanges(stream, column);
    return stream.position > position + 1 && ranges;
  });
  if (enclosing) return enclosing;
  const before = { ...stream, tokens: stream.tokens.slice(stream.position, position), position: 0 };
  const ranges = isBooleanColumn(column) ? null : parseRanges(before, column);
  if (!ranges || before.position < before.tokens.length) return null;
  stream.position = position;
  consumeColumn(stream);
  const hasOwnTest = peek(
    stream,
    () => consume(stream, [['is'], ['='], ['!='], ['in']]) || parseRanges(stream, column),
  );
  return hasOwnTest ? null : ranges;
}

/** `older than 35`, `over 60`, `30 to 40 years old`, `30s`. */
function parseAge(stream: TokenStream): Condition | null {
  const column = findAgeColumn(stream.table);
  const decade = Number(/^([1-9]0)s$/.exec(stream.tokens[stream.position].text)?.[1]);
  if (column && decade && stream.tokens[stream.position - 1]?.text === 'their') {
    stream.position++;
    return createRange(column, { value: decade, inclusive: true }, { value: decade + 10, inclusive: false });
  }
  const start = stream.position;
  const isAgeWord = peek(stream, () => consumeComparison(stream, BARE_AGE_COMPARISONS)) !== null;
  const ranges = column && parseRanges(stream, column);
  const hasAgeWord = stream.tokens
    .slice(start, stream.position)
    .some(({ text }) => ['old', 'olds', 'older', 'younger'].includes(text));
  const hasCurrency = stream.tokens
    .slice(start, stream.position)
    .some(({ text }) => /^([$€£%]|dollars|euros|average|mean|median)$|\dk$/.test(text));
  return (isAgeWord || hasAgeWord) && !hasCurrency ? ranges : null;
}

export function parseLeadingRange(stream: TokenStream): Condition | null {
  const startsRange = peek(stream, () => {
    const hasWord =
      consumeComparison(stream, [...COMPARISONS, ...BARE_AGE_COMPARISONS]) || consume(stream, [['between']]);
    return (
      hasWord ||
      (!stream.isCanonical && NUMBER_WORDS.includes(stream.tokens[stream.position].text)) ||
      /^[-+−$€£.]?\d/.test(
        stream.text.slice(stream.tokens[stream.position].start, stream.tokens[stream.position].start + 2),
      )
    );
  });
  if (!startsRange) return null;
  const ahead = findNextNumericColumn(stream);
  const chain = ahead && tryParse(stream, () => parseComparisonChain(stream, ahead.column));
  if (chain || stream.isCanonical) return chain;
  return (
    (ahead && tryParse(stream, () => parseRangeThenColumn(stream, ahead.column, ahead.position))) ??
    tryParse(stream, () => parseAge(stream))
  );
}

/** `first class`, for a column of numbers. */
export function parseOrdinalThenColumn(stream: TokenStream): Condition | null {
  const rank = ORDINALS.findIndex((spellings) => spellings.includes(stream.tokens[stream.position].text)) + 1;
  return tryParse(stream, () => {
    stream.position++;
    const column = rank > 0 && consumeColumn(stream);
    if (!column) return null;
    if (isNumeric(column)) return column.type === 'number' && createEqualityRange(column, rank);
    return column.labels.includes(String(rank)) && createSetCondition(column, [String(rank)]);
  });
}

/** `missing age`. */
export function parseMissingThenColumn(stream: TokenStream, isLabel: boolean): Condition | null {
  return tryParse(stream, () => {
    const column = consume(stream, isLabel ? MISSING : BLANK) && consumeColumn(stream);
    return column ? { kind: 'missing' as const, column: column.name } : null;
  });
}

/** `high BP`, `high or low BP`. */
export function parseValueThenColumn(stream: TokenStream, value: NameMatch<ColumnValues> | null): Condition | null {
  for (const { column } of value?.referents ?? []) {
    const test = tryParse(stream, () => {
      const labels = [parseLabel(stream, column)];
      while (labels.at(-1) && consume(stream, OR)) labels.push(parseLabel(stream, column));
      const next = labels.at(-1) ? matchColumn(stream) : null;
      if (!next?.referents.includes(column)) return null;
      stream.position += next.length;
      return createSetCondition(
        column,
        labels.flatMap((label) => label ?? []),
      );
    });
    if (test) return test;
  }
  return null;
}

/** `no partner`. */
export function parseNoThenColumn(stream: TokenStream, value: NameMatch<ColumnValues> | null): Condition | null {
  const start = stream.position;
  return tryParse(stream, () => {
    const column = consume(stream, [[NO[0]]]) && matchColumn(stream) ? consumeColumn(stream) : null;
    const isShorter = value?.referents.length === 1 && value.length > stream.position - start;
    if (!column || isShorter) return null;
    if (isBooleanColumn(column) && isNumeric(column)) return createBooleanTest(column, 'no');
    if (isNumeric(column)) return isAmountColumn(column) && isAtTermEnd(stream) ? createEqualityRange(column, 0) : null;
    const labels =
      matchLabels({ ...stream, tokens: [stream.tokens[start]], position: 0 }, column)?.referents ??
      findAbsenceLabels(column);
    if (labels.length === 0) return null;
    // In a boolean column, a third label such as "No phone service" also means no.
    const others = column.labels.filter((label) => /^no\s/i.test(label));
    return createSetCondition(column, [...labels, ...(isBooleanColumn(column) ? others : [])]);
  });
}

/** A value that only one column has, with any alternatives from the same column: `Adelie or Gentoo`. */
export function parseBareValue(stream: TokenStream, value: NameMatch<ColumnValues>): Condition {
  const first = stream.position;
  const [{ column }] = value.referents;
  const label = value.referents.length === 1 ? parseLabel(stream, column) : null;
  if (label) return createSetCondition(column, parseLabelAlternatives(stream, column, label));
  stream.position += value.length;
  const span = getSpanFrom(stream, first);
  const names = value.referents.map((referent) => referent.column.name);
  throw new ParseError(`"${value.text}" is a value of several columns: ${formatNames(names)}. Name one.`, span, () =>
    createReplacements(
      span,
      value.referents.map((referent) => printQuery(createSetCondition(referent.column, referent.labels))),
    ),
  );
}
