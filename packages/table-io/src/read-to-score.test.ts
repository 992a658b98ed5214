import type { Feature } from '@leafwise/tree-core';
import { expect, it } from 'vitest';
import { createByteSource, getCellsByColumn } from '../../../testing/read-text.ts';
import { readTableToScore } from './read-to-score.ts';
import { serializeTable } from './write/write-table.ts';

const numericFeature = (name: string): Feature => ({ name, type: 'number', labels: [] });
const categoryFeature = (name: string, ...labels: string[]): Feature => ({ name, type: 'category', labels });
const readCells = async (text: string, ...features: Feature[]) =>
  getCellsByColumn((await readTableToScore(createByteSource(text), features)).table);

it('finds columns in any order or case, with the types of the model', async () => {
  const cells = await readCells(
    'extra,ZIP,na to k / x,10001,007',
    numericFeature('Na_to_K'),
    categoryFeature('zip', '00501', '10001'),
  );
  expect(Object.entries(cells)).toEqual([
    ['Na_to_K', [7]],
    ['zip', ['10001']],
  ]);
});

it('names the missing columns', async () => {
  await expect(readCells('a / 1', numericFeature('a'), numericFeature('A'), numericFeature('b'))).rejects.toThrow(
    /needs "A", "b"/,
  );
});

it.each([
  [['007', '012'], '7 / 007 / 8', ['007', '007', '8']],
  [['1', '2'], '1.0 / 2', ['1', '2']],
  [['false', 'true'], 'TRUE / no', ['true', 'false']],
  [['EU', 'NA'], 'NA / N/A / eu', ['NA', null, 'EU']],
  [['AA', 'Bb', 'bb'], 'aa / Bb', ['aa', 'Bb']],
])('matches spellings to the labels %s', async (labels, cells, expected) => {
  expect((await readCells(`x / ${cells}`, categoryFeature('x', ...labels))).x).toEqual(expected);
});

it('keeps one row for each row of the file', async () => {
  expect((await readCells('x\n\n0\n', numericFeature('x'))).x).toEqual([null, 0]);
  expect((await readCells('k,x / ,- / , / a,1 / b,2 / Total,3', numericFeature('x'))).x).toEqual([null, null, 1, 2, 3]);
});

it('reproduces the original text of the input', async () => {
  const text = 'x,id,price,day,note\n1.50,007,$5,01/02/2024,NA\n,12345678901234567891,"1,5",,"a ""b"""\n-0.0,3,,x,\n';
  const { input } = await readTableToScore(createByteSource(text), [numericFeature('x')]);
  let output = '';
  for await (const fragment of serializeTable(input(), 'csv')) output += Buffer.from(fragment);
  expect(output).toBe(text);
});
