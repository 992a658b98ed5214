import { expect, test } from 'vitest';
import { deriveColumns } from '../../query/derive-columns.ts';
import { tableFromColumns, tableFromRecords } from '../../table/create-table.ts';
import { suggestDerivedColumns } from './suggest-columns.ts';

const ROWS = Array.from({ length: 240 }, (_, row) => ({
  signup: new Date(Date.UTC(2024, row % 12, 1 + (row % 28))),
  note: `Ticket ${row}: the ${row % 4 === 0 ? 'Refund' : 'delivery'} was ${row % 3 === 0 ? 'late' : 'fine'}`,
  churn: row % 4 === 0 ? 'yes' : 'no',
}));
const TABLE = tableFromRecords(ROWS);
/** The entropy of one yes in four. */
const ENTROPY = -0.25 * Math.log2(0.25) - 0.75 * Math.log2(0.75);

const listLabels = (suggestions, source) =>
  suggestions.filter((item) => item.source === source).map(({ label }) => label);

test('offers the varying parts of a date and the common words of a text, by gain', () => {
  const suggestions = suggestDerivedColumns(TABLE, { target: 'churn' });
  expect(listLabels(suggestions, 'signup').sort()).toEqual(['month', 'quarter', 'weekday']);
  // `ticket` is in every row, and `the` and `was` are function words.
  expect(listLabels(suggestions, 'note')).toEqual(['delivery', 'refund', 'fine', 'late']);
  const gains = Object.fromEntries(suggestions.map(({ label, gain }) => [label, gain]));
  expect(gains.month).toBeCloseTo(ENTROPY, 9);
  expect(gains.refund).toBeCloseTo(ENTROPY, 9);
  expect(gains.late).toBeCloseTo(0, 9);
});

test('omits a column that the table has, and avoids a name in use', () => {
  const table = deriveColumns(TABLE, ['m = month(signup)', 'signup_quarter = year(signup)']);
  const suggestions = suggestDerivedColumns(table).filter(({ source }) => source === 'signup');
  expect(suggestions.map(({ name, gain }) => [name, gain])).toEqual([
    ['signup_quarter_2', null],
    ['signup_weekday', null],
  ]);
  expect(
    deriveColumns(
      table,
      suggestions.map(({ definition }) => definition),
    ).columns,
  ).toHaveLength(7);
});

test('samples the same words of many texts in any row order', () => {
  const rows = Array.from({ length: 9000 }, (_, row) => ({
    note: `case ${row} ${'abcdefghijklmnopqrst'[row % 20].repeat(3)}`,
  }));
  const [forward, backward] = [rows, rows.toReversed()].map((records) => {
    const labels = records.map(({ note }) => note);
    const column = { name: 'note', type: 'text', labels, codes: Int32Array.from(labels.keys()) };
    return listLabels(suggestDerivedColumns(tableFromColumns([column])), 'note');
  });
  expect(forward).toHaveLength(16);
  expect(backward).toEqual(forward);
});
