import type { Condition } from '../condition/condition.ts';
import { quoteValue } from '../expression/quote.ts';
import { hasComparableLabels } from '../table/ordinal.ts';
import type { CodedColumn } from '../table/table.ts';
import type { Comparison } from './keywords.ts';
import { AND, BETWEEN, COMPARISONS, TO, TRAILING_COMPARISONS } from './keywords.ts';
import { matchColumn, matchLabels } from './names.ts';
import { createSetCondition, parseLabel } from './set-phrase.ts';
import type { TokenStream } from './token-stream.ts';
import { consume, consumeComparison, createReplacements, getSpanFrom, ParseError, tryParse } from './token-stream.ts';

function parseCode(stream: TokenStream, column: CodedColumn): number | null {
  const labels = parseLabel(stream, column);
  return labels && column.labels.indexOf(labels[0]);
}

function selectCompared(labels: readonly string[], comparison: Comparison, code: number): readonly string[] {
  const boundary = comparison === '>' || comparison === '<=' ? code + 1 : code;
  return comparison.startsWith('>') ? labels.slice(boundary) : labels.slice(0, boundary);
}

function parseComparison(stream: TokenStream, column: CodedColumn): readonly string[] | null {
  const comparison = consumeComparison(stream, COMPARISONS);
  const code = comparison && parseCode(stream, column);
  return comparison && code !== null ? selectCompared(column.labels, comparison, code) : null;
}

function parseInterval(stream: TokenStream, column: CodedColumn): readonly string[] | null {
  const isBetween = consume(stream, BETWEEN);
  const start = stream.position;
  const first = parseCode(stream, column);
  if (first === null) return null;
  const last = tryParse(
    stream,
    () => (consume(stream, TO) || (isBetween && consume(stream, AND))) && parseLabel(stream, column),
  );
  if (!last) {
    const trailing = consumeComparison(stream, TRAILING_COMPARISONS);
    return trailing && !consume(stream, [['than']]) ? selectCompared(column.labels, trailing, first) : null;
  }
  const run = column.labels.slice(first, column.labels.indexOf(last[0]) + 1);
  if (run.length > 0) return run;
  const [from, to] = [column.labels[first], last[0]].map(quoteValue);
  const span = getSpanFrom(stream, start);
  throw new ParseError(`The range from ${from} to ${to} is reversed; write the lower label first.`, span, () =>
    createReplacements(span, [`${to} to ${from}`]),
  );
}

/**
 * A run of an ordered category: `>= "One year"`, `between March and June`, `medium or more`, `> low and < high`. A label
 * that is spelled like the whole phrase, such as `<1`, takes precedence.
 */
export function parseLabelRun(stream: TokenStream, column: CodedColumn): Condition | null {
  if (!hasComparableLabels(column)) return null;
  const labelEnd = stream.position + (matchLabels(stream, column)?.length ?? 0);
  return tryParse(stream, () => {
    const compared = tryParse(stream, () => parseComparison(stream, column));
    const run = compared ?? parseInterval(stream, column);
    if (!run || stream.position <= labelEnd) return null;
    const closing =
      compared &&
      !stream.isCanonical &&
      tryParse(stream, () => {
        const other = consume(stream, AND) && parseComparison(stream, column);
        return !matchColumn(stream) && other;
      });
    return createSetCondition(column, closing ? run.filter((label) => closing.includes(label)) : run);
  });
}
