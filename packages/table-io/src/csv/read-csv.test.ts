import { csvFormatRows } from 'd3-dsv';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { createByteSource, getCellsByColumn, readText } from '../../../../testing/read-text.ts';
import { readTableToScore } from '../read-to-score.ts';
import { findLastRecordEnd } from './records.ts';

it('round-trips every cell written by d3-dsv', async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a0159-.,;" \né'), maxLength: 6 });
  const rows = fc.array(fc.tuple(cell, cell, cell), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(rows, async (expectedRows) => {
      const text = csvFormatRows([['a', 'b', 'c'], ...expectedRows.map(([a, b, c]) => [a, b, c]), ['x', 'x', 'x']]);
      const { input } = await readTableToScore(createByteSource(text), [], { delimiter: ',', headerRow: 1 });
      const { a, b, c } = getCellsByColumn(input());
      expect(expectedRows.map((_, row) => [a[row] ?? '', b[row] ?? '', c[row] ?? ''])).toEqual(expectedRows);
    }),
    { seed: 1, numRuns: 1500 },
  );
});

it('splits text only at record boundaries', () => {
  expect(findLastRecordEnd('1,2\n3,"a\nb', ',')).toBe(4);
  expect(findLastRecordEnd('1,2\n"a\nb","c\nd"', ',')).toBe(4);
  expect(findLastRecordEnd('1,2" pipe\n3,4\n5', ',')).toBe(14);
});

it('reads a large file identically on one and several threads, with correct line numbers', async () => {
  const createNote = (row: number) =>
    row % 90_000 === 0 ? '"two\nlines"' : row < 150_000 ? 'plain text' : '"quoted, text"';
  const text = `n,half,note\n${Array.from({ length: 300_000 }, (_, row) => `${row},${row / 2},${createNote(row)}\n`).join('')}`;
  for (const threads of [1, 3]) {
    const { cells } = await readText(text, { threads });
    expect(cells.n.length).toBe(300_000);
    expect(cells.n.every((value, row) => value === row && cells.half[row] === row / 2)).toBe(true);
    expect(cells.note.every((value, row) => value === createNote(row).replaceAll('"', ''))).toBe(true);
    await expect(readText(`${text}1,2\n`, { threads })).rejects.toThrow(/Line 300006 has 2 fields/);
  }
});
