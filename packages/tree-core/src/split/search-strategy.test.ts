import { describe, expect, it } from 'vitest';
import { createMixedRequest, generateMixedTable } from '../../../../testing/mixed-table.ts';
import { categoryColumn, type Model, numericColumn, tableFromColumns, train } from '../index.ts';
import { countLeaves } from '../model/tree.ts';
import { createRandom } from '../statistics/random.ts';
import { binColumns } from '../table/binning/binning.ts';
import { createRowRange, takeRows } from '../table/rows.ts';

const formatStructure = (model: Model) =>
  (model.members ?? [model]).map(({ tree }) => [tree.feature, tree.keys, tree.keyBranch, tree.missingBranch].join(' '));

describe('search strategies', () => {
  it.each([
    ['y', 'c45', 4000],
    ['grade', 'c45', 4000],
    ['y', 'id3', 4000],
    ['level', 'cart', 3000],
    ['y', 'c45', 70_000],
  ])(
    'find the same tree with presorted indices as with per-node sorting, for %s with %s on %d rows',
    (target, algorithm, rows) => {
      const table = generateMixedTable(3, rows);
      const { ignore } = createMixedRequest(target);
      const request = { target, ignore: [...ignore, 'x7'], algorithm, prune: 'none', maxDepth: rows > 4000 ? 4 : 12 };
      const presorted = train(table, request);
      expect(countLeaves(presorted.tree)).toBeGreaterThan(12);
      // Best-first growth does not use presorted indices.
      expect(formatStructure(presorted)).toEqual(formatStructure(train(table, { ...request, maxLeaves: 1_000_000 })));
    },
  );

  it('find the same tree when distributed rows exhaust the presorted indices during growth', () => {
    const random = createRandom(5);
    const rows = [...createRowRange(16_000)];
    const label = rows.map(() => random.nextInt(400));
    const numbers = [0, 1, 2, 3, 4, 5].map(() => rows.map(() => random.nextFloat()));
    // The smaller branch, which is grown first, splits on `label`; the other splits on a numeric feature.
    const side = rows.map((row) => Number(row % 2 === 1 && row > 2000));
    const targetCodes = rows.map((row) =>
      side[row] ? label[row] % 2 : 2 + Number(numbers[0][row] > 0.5 && numbers[1][row] > 0.1),
    );
    const table = tableFromColumns([
      categoryColumn('side', side),
      categoryColumn(
        'label',
        rows.map((row) => (side[row] && random.nextInt(2) ? label[row] : null)),
      ),
      ...numbers.map((values, index) => numericColumn(`x${index}`, values)),
      categoryColumn('y', targetCodes),
    ]);
    const request = { target: 'y', algorithm: 'c45', prune: 'none', maxDepth: 4 };
    const presorted = train(table, request);
    expect(Math.max(...presorted.tree.childCount)).toBeGreaterThan(390);
    expect(formatStructure(presorted)).toEqual(formatStructure(train(table, { ...request, maxLeaves: 1_000_000 })));
  });

  it.each([
    ['y', { algorithm: 'cart' }],
    ['grade', { algorithm: 'cart', balance: true }],
    ['level', { algorithm: 'cart', minLeaf: 3 }],
    ['y', { algorithm: 'forest', trees: 2 }],
  ])('find the same tree from row-major and column-major bins, for %s with %j', (target, options) => {
    const table = generateMixedTable(4, 60_000);
    const request = { ...createMixedRequest(target), ...options };
    // The row-major matrix is not built for such a small fraction of a table.
    const rows = createRowRange(7001);
    expect(formatStructure(train(takeRows(table, rows), request))).toEqual(
      formatStructure(train(table, { ...request, rows })),
    );
  });
});

describe('binning', () => {
  it.each([1, 2, 254, 255, 256, 3000])('preserves the order of %d distinct values and is exact up to 255', (count) => {
    const random = createRandom(count);
    const distinct = Array.from({ length: count }, (_, index) => (index - (count >> 1)) / 8);
    const values = Float64Array.from({ length: 20_000 }, (_, row) =>
      row < 9000 ? [Number.NaN, 0, -0][row % 3] : distinct[row - 9000 < count ? row - 9000 : random.nextInt(count)],
    );
    const [{ bins, edges, isMixed, isExact }] = binColumns([values]);
    const isPlaced = (value: number, bin: number) =>
      Number.isNaN(value)
        ? bin === 0
        : bin > 0 && !(value <= edges[bin - 1]) && (isMixed[bin] ? value <= edges[bin] : value === edges[bin]);
    expect(values.findIndex((value, row) => !isPlaced(value, bins[row]))).toBe(-1);
    expect(isExact).toBe(count <= 255);
    if (isExact) expect([...edges.subarray(1)]).toEqual(distinct);
  });
});
