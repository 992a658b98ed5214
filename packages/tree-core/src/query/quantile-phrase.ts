import type { Condition } from '../condition/condition.ts';
import { isNumeric, type NumericColumn } from '../table/table.ts';
import { formatValue } from '../table/text/format-value.ts';
import { getSortedValues } from './column-values.ts';
import { BOTTOM, PERCENT, TOP } from './keywords.ts';
import { consumeColumn } from './names.ts';
import { createRange } from './range-phrase.ts';
import { consume, getSpanFrom, getSpanText, ParseError, type TokenStream, tryParse } from './token-stream.ts';
import { matchAt } from './tokens.ts';

interface Tail {
  readonly isTop: boolean;
  readonly amount: number;
  readonly isPercent: boolean;
}

function parseTail(stream: TokenStream): Tail | null {
  const isTop = consume(stream, TOP);
  if (!isTop && !consume(stream, BOTTOM)) return null;
  const start = stream.tokens[stream.position]?.start ?? stream.text.length;
  const digits = matchAt(/\d+(\.\d+)?\b/y, stream.text, start)?.[0];
  if (!digits) return null;
  while (stream.tokens[stream.position]?.start < start + digits.length) stream.position++;
  return { isTop, amount: Number(digits), isPercent: consume(stream, PERCENT) };
}

/** Rows that tie with the last one are included, so that the result does not depend on their order. */
function createTailRange(
  stream: TokenStream,
  first: number,
  column: NumericColumn,
  { isTop, amount, isPercent }: Tail,
): Condition {
  const span = getSpanFrom(stream, first);
  const values = getSortedValues(stream, column, span);
  const count = Math.ceil(isPercent ? (amount * values.length) / 100 : amount);
  if (count < 1 || count > values.length)
    throw new ParseError(
      `${column.name} has ${values.length} values, so this selects ${count < 1 ? 'none' : 'more than all'}.`,
      span,
    );
  const bound = { value: values[isTop ? values.length - count : count - 1], inclusive: true };
  const bounded = `${isTop ? 'at least' : 'at most'} ${formatValue(column, bound.value)}`;
  stream.notices.add(`"${getSpanText(stream, span)}" is ${bounded}, in the whole table and with ties.`);
  return isTop ? createRange(column, bound) : createRange(column, undefined, bound);
}

/** `top 10% of charges`, `lowest 100 by price`. */
export function parseTailThenColumn(stream: TokenStream): Condition | null {
  const first = stream.position;
  return tryParse(stream, () => {
    const tail = parseTail(stream);
    if (!tail) return null;
    consume(stream, [['of'], ['by'], ['in']]);
    const column = consumeColumn(stream);
    return column && isNumeric(column) && createTailRange(stream, first, column, tail);
  });
}

/** `in the top 10%`, after the name of `column`. */
export function parseTailOfColumn(stream: TokenStream, column: NumericColumn): Condition | null {
  return tryParse(stream, () => {
    consume(stream, [['the']]);
    const first = stream.position;
    const tail = parseTail(stream);
    return tail && createTailRange(stream, first, column, tail);
  });
}
