import { describe, expect, it } from 'vitest';
import { categoryColumn, numericColumn, splitAt, tableFromColumns, train } from '../index.ts';
import { createRandom } from '../statistics/random.ts';

type Row = { x: number | null; y: number; weight: number };

/** `sums` holds one weight per class, or the weight and the weighted sum of a regression target. Higher is better. */
function computeProxy(sums: number[], criterion: string) {
  if (criterion === 'variance') return sums[1] ** 2 / sums[0];
  const total = sums.reduce((sum, value) => sum + value, 0);
  const computeTerm = (value: number) =>
    criterion === 'gini' ? (value * value) / total : value > 0 ? value * Math.log(value / total) : 0;
  return sums.reduce((sum, value) => sum + computeTerm(value), 0);
}

/** Reference scan of the sorted rows, with the missing rows in each branch in turn. */
function findBestThreshold(rows: Row[], criterion: string, statCount: number, minLeaf: number) {
  const add = (sums: number[], { y, weight }: Row) => {
    if (criterion !== 'variance') sums[y] += weight;
    else [sums[0], sums[1]] = [sums[0] + weight, sums[1] + weight * y];
    return sums;
  };
  const computeSums = (subset: Row[]) => subset.reduce(add, new Array(statCount).fill(0));
  const getSize = (sums: number[]) =>
    criterion === 'variance' ? sums[0] : sums.reduce((sum, value) => sum + value, 0);
  const sorted = rows.filter(({ x }) => x !== null).sort((first, second) => first.x - second.x);
  const all = computeSums(rows);
  let best = { proxyImprovement: -Infinity, low: 0, high: 0 };
  for (const left of [computeSums(rows.filter(({ x }) => x === null)), computeSums([])]) {
    for (const [index, row] of sorted.entries()) {
      add(left, row);
      const right = all.map((sum, statIndex) => sum - left[statIndex]);
      const high = sorted[index + 1]?.x ?? Infinity;
      if (high === row.x || Math.min(getSize(left), getSize(right)) < minLeaf) continue;
      const value = computeProxy(left, criterion) + computeProxy(right, criterion);
      if (value > best.proxyImprovement + 1e-7) best = { proxyImprovement: value, low: row.x, high };
    }
  }
  return best;
}

describe('the threshold search inside bins', () => {
  it.each([...Array(18).keys()])('matches a full scan when the signal is weak (seed %d)', (seed) => {
    const random = createRandom(seed);
    const criterion = ['gini', 'entropy', 'variance'][seed % 3];
    const statCount = criterion === 'variance' || seed % 2 === 0 ? 2 : 4;
    const transform = [
      (uniform) => uniform,
      (uniform) => Math.round(uniform * 3000),
      (uniform) => 1 / (1e-9 + uniform) ** 3,
    ][random.nextInt(3)];
    const missingFraction = random.nextInt(2) * 0.3;
    const isWeighted = random.nextInt(2) === 1;
    const rows = Array.from({ length: 40_000 }, () => ({
      x: random.nextFloat() < missingFraction ? null : transform(random.nextFloat()),
      y: criterion === 'variance' ? random.nextFloat() ** 3 : random.nextInt(statCount),
      weight: isWeighted ? 1 + random.nextInt(3) : 1,
    }));
    const minLeaf = [1, 700, 9000][random.nextInt(3)];
    const getCells = (name: keyof Row) => rows.map((row) => row[name]);
    const table = tableFromColumns([
      numericColumn('x', getCells('x')),
      (criterion === 'variance' ? numericColumn : categoryColumn)('y', getCells('y')),
      ...(isWeighted ? [numericColumn('w', getCells('weight'))] : []),
    ]);
    const request = {
      target: 'y',
      algorithm: 'cart',
      criterion,
      minLeaf,
      maxDepth: 1,
      weight: isWeighted ? 'w' : undefined,
    };
    const split = splitAt(train(table, request).tree, 0);
    const { low, high } = findBestThreshold(rows, criterion, statCount, minLeaf);
    if (split.kind === 'presence') expect(high).toBe(Infinity);
    else expect([split.cuts[0] >= low, split.cuts[0] < high, high < Infinity]).toEqual([true, true, true]);
  });
});
