import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { copyValues, createChunk, formatCell, getValue, STRING_CELL } from './chunk.ts';

test('round-trips every value and its text, whichever cell first exceeds 32 bits', async () => {
  const edges = fc.constantFrom(
    '-0',
    '-0.00',
    '2147483647',
    '2147483648',
    '-21474836.48',
    '-21474836.49',
    '0.000000000012',
    'x',
    '',
  );
  const short = fc
    .tuple(fc.integer({ min: -99_999, max: 99_999 }), fc.nat(4))
    .map(([significand, decimals]) => (significand / 10 ** decimals).toFixed(decimals));
  await fc.assert(
    fc.property(fc.array(fc.oneof(edges, short, short, short)), (texts) => {
      const chunk = createChunk(texts);
      expect(texts.map((_, row) => formatCell(chunk, row))).toEqual(texts);
      const values = texts.map((text, row) =>
        chunk.formats[row] === STRING_CELL ? chunk.strings.indexOf(text) : Number(text),
      );
      expect(texts.map((_, row) => getValue(chunk, row))).toEqual(values);
      expect([...copyValues(chunk, new Float64Array(texts.length))]).toEqual(values);
    }),
    { seed: 1, numRuns: 500 },
  );
});
