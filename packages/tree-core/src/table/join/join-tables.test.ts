import { describe, expect, test } from 'vitest';
import { createRandom } from '../../statistics/random.ts';
import { getCell } from '../cells.ts';
import { categoryColumn, numericColumn, tableFromColumns, tableFromRecords } from '../create-table.ts';
import { getColumn } from '../lookup.ts';
import { joinTables, previewJoin } from './join-tables.ts';

const listCells = (table, name) =>
  Array.from({ length: table.rowCount }, (_, row) => getCell(getColumn(table, name), row));

/** The 0-based right row that each left key matches. */
function matchKeys(leftKeys, rightKeys, exactKeys = false) {
  const left = tableFromRecords(leftKeys.map((id) => ({ id })));
  const right = tableFromRecords(rightKeys.map((id, row) => ({ id, row })));
  return listCells(joinTables(left, right, { on: ['id'], exactKeys }).table, 'row');
}

describe('joinTables', () => {
  const left = tableFromRecords([
    { id: 'b', region: 'north' },
    { id: 'x', region: 'south' },
    { id: null, region: 'south' },
    { id: 'b', region: 'east' },
  ]);
  const right = tableFromRecords([
    { key: 'a', Region: 'N', spend: 1 },
    { key: 'b', Region: 'S', spend: 2 },
    { key: null, Region: 'S', spend: 3 },
    { key: null, Region: 'S', spend: 4 },
  ]);

  test('keeps the left rows, renames colliding columns and counts the matches', () => {
    const { table, report } = joinTables(left, right, { on: ['ID = key'] });
    expect(table.columns.map(({ name }) => name)).toEqual(['id', 'region', 'Region_right', 'spend']);
    expect(listCells(table, 'spend')).toEqual([2, null, null, 2]);
    expect(listCells(table, 'Region_right')).toEqual(['S', null, null, 'S']);
    expect(report).toMatchObject({
      keys: [{ left: 'id', right: 'key' }],
      matchedCount: 2,
      unmatchedCount: 2,
      missingKeyCount: 1,
      unusedRightCount: 3,
      unmatchedKeys: ['x'],
    });
    expect(previewJoin(left, right, { on: ['id=key'] })).toEqual(report);
  });

  test('names the side that lacks a key column', () => {
    expect(() => joinTables(left, right, { on: ['id'] })).toThrow('The right table has no key column "id"');
    expect(() => joinTables(left, right, { on: [] })).toThrow('`on` is required');
  });

  test('accepts a key name that contains an equals sign, and never reuses a suffixed name', () => {
    const table = tableFromRecords([{ 'a=b': 1, x: 2, x_right: 3 }]);
    expect(previewJoin(table, table, { on: ['a=b'] }).addedColumns).toEqual(['x_right_2', 'x_right_right']);
  });

  test('keeps the order of an ordered column', () => {
    const size = {
      name: 'size',
      type: 'category',
      labels: ['S', 'M', 'L'],
      codes: Int32Array.of(2, 0),
      isOrdered: true,
    };
    const sizes = tableFromColumns([categoryColumn('id', ['b', 'x']), size]);
    const { table } = joinTables(left, sizes, { on: ['id'] });
    expect(getColumn(table, 'size')).toMatchObject({ labels: ['S', 'M', 'L'], isOrdered: true });
    expect(listCells(table, 'size')).toEqual(['L', 'S', null, 'L']);
  });

  test.each([
    ['numbers with padded text', [7, 12, 3], ['0012', 'A1', '007'], [2, 0, null]],
    ['text with numbers', ['007', 'A1', '12.0'], [12, 7], [1, null, 0]],
    ['no integer beyond 2^53', ['9007199254740993'], [9007199254740992], [null]],
    ['fractions and signed zero', [-0, 0.5, 1e300], [0.5, 0, 7], [1, 0, null]],
    ['no fraction with a serial number', [1.5, 2], [1, 2], [null, 1]],
    ['dates with text', [new Date('2024-03-01')], ['pending', '1 March 2024'], [1]],
    [
      'other spellings',
      ['ann@X.com', 'A  1', '07', '8.0', 'ÉA', 'a-1'],
      ['8', '7', 'a 1', 'Ann@x.com', 'éa'],
      [3, 2, 1, 0, 4, null],
    ],
    ['case-sensitive identifiers exactly', ['aB', 'Ab', 'CD'], ['Ab', 'aB', 'cd'], [1, 0, null]],
  ])('matches %s', (_, leftKeys, rightKeys, expected) => {
    expect(matchKeys(leftKeys, rightKeys)).toEqual(expected);
  });

  test('reports inexact matches, which exactKeys disables', () => {
    const { notices } = previewJoin(left, tableFromRecords([{ id: 'B' }]), { on: ['id'] });
    expect(notices).toEqual([expect.stringMatching(/^2 rows matched .* "b" with "B"/)]);
    expect(matchKeys(['b', 'c'], ['B', 'c'], true)).toEqual([null, 1]);
    expect(matchKeys([7, 8], ['07', '8'], true)).toEqual([null, 1]);
  });

  test.each([
    [['a'], ['a', 'z', 'b', 'z'], /key "z" of "id" repeats in the right table, in rows 2 and 4\./],
    [[1], [5, 5, 5], /key "5" .* rows 1 and 2\. In all, 2 rows/],
    [[7], ['007', '7', 'x'], /key "007" .* \(as "7"\)/],
    [[7], ['x', 'x'], /key "x"/],
  ])('rejects a repeated right key: %j with %j', (leftKeys, rightKeys, message) => {
    expect(() => matchKeys(leftKeys, rightKeys)).toThrow(message);
  });

  test('rejects a date key with a number key', () => {
    expect(() => matchKeys([new Date(0)], [0])).toThrow(/contains dates, .* contains numbers/);
  });

  test('equals a nested-loop join on random tables with up to three keys', () => {
    const random = createRandom(3);
    for (let trial = 0; trial < 150; trial++) {
      const on = ['a', 'b', 'c'].slice(0, 1 + random.nextInt(3));
      const scale = [1, 0.25, 1e9][random.nextInt(3)];
      const drawKey = () => on.map(() => (random.nextInt(12) === 0 ? null : random.nextInt(7) * scale));
      const leftKeys = Array.from({ length: 60 }, drawKey);
      const rightKeys = [...new Map(Array.from({ length: 40 }, drawKey).map((key) => [String(key), key])).values()];
      const createTable = (keys) =>
        tableFromColumns([
          ...on.map((name, index) =>
            (random.nextInt(2) ? numericColumn : categoryColumn)(
              name,
              keys.map((key) => key[index]),
            ),
          ),
          numericColumn('row', [...keys.keys()]),
        ]);
      const expected = leftKeys
        .map((key) =>
          rightKeys.findIndex((other) => key.every((cell, index) => cell !== null && cell === other[index])),
        )
        .map((row) => (row < 0 ? null : row));
      const { table } = joinTables(createTable(leftKeys), createTable(rightKeys), { on });
      expect(listCells(table, 'row_right')).toEqual(expected);
    }
  });
});
