import type { RowPredictions } from '../task/definition/row-predictions.ts';

function concatenateArrays<Values extends Int32Array | Float64Array>(
  parts: readonly Values[],
  ArrayType: new (length: number) => Values,
): Values {
  const result = new ArrayType(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    result.set(part, offset);
    offset += part.length;
  }
  return result;
}

export function poolPredictions(parts: readonly RowPredictions[]): RowPredictions {
  const classes = parts.flatMap((part) => (part.classes ? [part.classes] : []));
  return {
    rows: concatenateArrays<Int32Array>(
      parts.map((part) => part.rows),
      Int32Array,
    ),
    estimates: concatenateArrays<Float64Array>(
      parts.map((part) => part.estimates),
      Float64Array,
    ),
    classes: classes.length > 0 ? concatenateArrays<Int32Array>(classes, Int32Array) : null,
  };
}
