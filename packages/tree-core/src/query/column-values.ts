import type { Column, NumericColumn } from '../table/table.ts';
import { getSpanText, ParseError, type Span, type TokenStream } from './token-stream.ts';

const sortedValueCache = new WeakMap<Float64Array, WeakRef<Float64Array>>();

/** The present values in ascending order. `span` is the phrase that needs them. */
export function getSortedValues(stream: TokenStream, { values }: NumericColumn, span: Span): Float64Array {
  if (stream.table.isSchema)
    throw new ParseError(
      `"${getSpanText(stream, span)}" needs the rows, which are in a warehouse. Write the value.`,
      span,
    );
  const sorted = sortedValueCache.get(values)?.deref() ?? values.filter((value) => !Number.isNaN(value)).sort();
  sortedValueCache.set(values, new WeakRef(sorted));
  return sorted;
}

const amountCache = new WeakMap<Float64Array, boolean>();

/** Whether a row can have none of the column: its least value is 0, and no value is missing. */
export function isAmountColumn(column: Column): boolean {
  return (
    column.type === 'number' &&
    amountCache.getOrInsertComputed(
      column.values,
      (values) => values.includes(0) && values.every((value) => value >= 0),
    )
  );
}
