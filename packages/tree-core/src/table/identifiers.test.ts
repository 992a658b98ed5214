import { expect, test } from 'vitest';
import { numericColumn } from './create-table.ts';
import { isIdentifier } from './identifiers.ts';
import { createRowRange } from './rows.ts';

test.each([50, 30_000])(
  'detects %i distinct integers as an identifier in any order, unless one is repeated or fractional',
  (count) => {
    const detect = (name, cells) => isIdentifier(numericColumn(name, cells), createRowRange(count));
    const ascending = Array.from({ length: count }, (_, row) => row);
    for (const cells of [ascending, ascending.map((row) => (row * 7919) % count)]) {
      expect([detect('id', cells), detect('USERID', cells), detect('age', cells)]).toEqual([true, true, false]);
      const sparse = cells.map((cell) => cell * 10);
      expect([detect('id', sparse), detect('PAID', sparse)]).toEqual([true, false]);
      for (const last of [cells[count - 2], -0, count + 0.5, null])
        expect(detect('id', cells.with(-1, last))).toBe(false);
    }
  },
);
