import { expect, it } from 'vitest';
import { classColor } from './class-color.ts';
import { layoutTree } from './tree-layout.ts';

const sizes = { nodeWidth: 10, nodeHeight: 5, siblingGap: 2, levelGap: 3 };

it('centers a parent over its children and sizes each level by its tallest node', () => {
  const { positions, width, height } = layoutTree(
    [
      { id: 7, parent: null, height: 9 },
      { id: 3, parent: 7 },
      { id: 1, parent: 7 },
    ],
    sizes,
  );
  expect([7, 3, 1].map((id) => [positions.get(id)?.x, positions.get(id)?.y])).toEqual([
    [11, 0],
    [5, 12],
    [17, 12],
  ]);
  expect([width, height]).toEqual([22, 17]);
});

it.each([
  ['deep', (id: number) => (id - 1) & ~1],
  ['bushy', (id: number) => (id - 1) >> 1],
])('lays out a %s tree of 10,000 leaves without overlap and within the bounds', (_, getParent) => {
  const nodes = Array.from({ length: 19_999 }, (_, id) => ({ id, parent: id === 0 ? null : getParent(id) }));
  const { positions, width } = layoutTree(nodes, sizes);
  const sorted = [...positions.values()].sort((first, second) => first.y - second.y || first.x - second.x);
  expect(sorted).toHaveLength(nodes.length);
  expect(
    sorted.filter(
      ({ x, y }, index) => x < 5 || x > width - 5 || (sorted[index - 1]?.y === y && x - sorted[index - 1].x < 11.99),
    ),
  ).toEqual([]);
});

it('assigns distinct colors to 26 classes', () => {
  expect(new Set(Array.from({ length: 26 }, (_, index) => classColor(index))).size).toBe(26);
});
