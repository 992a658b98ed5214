import { numericColumn, tableFromColumns } from '@leafwise/tree-core';
import { createRandom } from '@leafwise/tree-core/internal';
import { expect, test } from 'vitest';
import { createChunk, getValue } from '../raw/chunk.ts';
import { serializeTable } from './write-table.ts';

const random = createRandom(1);
const randomFraction = () => (random.nextInt(2 ** 26) + random.nextInt(2 ** 27) / 2 ** 27) / 2 ** 26;
const randomMagnitude = () => (randomFraction() - 0.5) * 10 ** (random.nextInt(28) - 9);
const listNeighbors = (value) => [-2, -1, 0, 1, 2].map((steps) => value * (1 + steps * 2 ** -53));
const VALUES = [
  ...Array.from({ length: 60_000 }, randomMagnitude),
  ...Array.from({ length: 30_000 }, () => Math.fround(randomMagnitude())),
  ...Array.from({ length: 30_000 }, () => Number(randomMagnitude().toPrecision(1 + random.nextInt(16)))),
  ...Array.from({ length: 90 }, (_, index) =>
    [2 ** (index - 30), Number(`1e${index - 30}`), (index + 1) / 10].flatMap(listNeighbors),
  ).flat(),
];

test('writes every number as `String` does', async () => {
  const fragments = [];
  for await (const fragment of serializeTable(tableFromColumns([numericColumn('x', VALUES)]), 'csv'))
    fragments.push(fragment);
  const lines = Buffer.concat(fragments).toString().split('\n').slice(1);
  expect(VALUES.filter((value, row) => lines[row] !== String(value))).toEqual([]);
});

test('parses every long decimal as `Number` does, including halfway cases', () => {
  const halfway = Array.from({ length: 1000 }, () => `${2 ** 52 + random.nextInt(2 ** 30)}.5`).flatMap((text) => [
    text,
    `${text}0001`,
    `${text.slice(0, -1)}49999`,
  ]);
  const texts = [
    ...halfway,
    ...VALUES.map((value) => value.toPrecision(16 + random.nextInt(8))).filter((text) => text.includes('.')),
  ];
  const chunk = createChunk(texts);
  expect(texts.filter((text, row) => getValue(chunk, row) !== Number(text))).toEqual([]);
});
