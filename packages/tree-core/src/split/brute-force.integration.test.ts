import { describe, expect, it } from 'vitest';
import {
  categoryColumn,
  gainCurve,
  numericColumn,
  serializeModel,
  splitAt,
  type TreeModel,
  tableFromColumns,
  train,
} from '../index.ts';
import { bindFeatures } from '../model/predict/bind-features.ts';
import { findBranch } from '../model/predict/traverse.ts';
import { isLeaf } from '../model/tree.ts';
import { createRandom } from '../statistics/random.ts';
import { takeRows } from '../table/rows.ts';

type Row = { cells: (number | string | null)[]; y: number; weight: number };

/** Weight times impurity, computed from the definitions. */
function computeWeightedImpurity(rows: Row[], criterion: string) {
  const total = rows.reduce((sum, row) => sum + row.weight, 0);
  if (criterion === 'variance') {
    const mean = rows.reduce((sum, row) => sum + row.weight * row.y, 0) / total;
    return rows.reduce((sum, row) => sum + row.weight * (row.y - mean) ** 2, 0);
  }
  const fractions: number[] = [];
  for (const row of rows) fractions[row.y] = (fractions[row.y] ?? 0) + row.weight / total;
  return (
    total *
    fractions.reduce(
      (sum, fraction) => sum + (criterion === 'gini' ? fraction * (1 - fraction) : -fraction * Math.log(fraction)),
      0,
    )
  );
}

function* enumerateSplits(rows: Row[], column: number): Generator<(row: Row) => boolean> {
  const values = [...new Set(rows.map((row) => row.cells[column]))];
  if (values.some((value) => typeof value === 'string')) {
    for (let subsetMask = 1; subsetMask < 2 ** (values.length - 1); subsetMask++)
      yield (row) => ((subsetMask >> values.indexOf(row.cells[column])) & 1) === 1;
    return;
  }
  for (const value of values.filter((value) => value !== null)) {
    for (const missingLeft of values.includes(null) ? [true, false] : [true])
      yield (row) => (row.cells[column] === null ? missingLeft : row.cells[column] <= value);
  }
}

function findMinImpurity(rows: Row[], criterion: string, minLeaf: number) {
  let minImpurity = Infinity;
  for (let column = 0; column < rows[0].cells.length; column++) {
    for (const goesLeft of enumerateSplits(rows, column)) {
      const sides = [rows.filter(goesLeft), rows.filter((row) => !goesLeft(row))];
      if (sides.some((side) => side.length === 0 || side.reduce((sum, row) => sum + row.weight, 0) < minLeaf)) continue;
      minImpurity = Math.min(
        minImpurity,
        computeWeightedImpurity(sides[0], criterion) + computeWeightedImpurity(sides[1], criterion),
      );
    }
  }
  return minImpurity;
}

function generateCase(seed: number, rowCount: number) {
  const random = createRandom(seed);
  const criterion = (['gini', 'entropy', 'variance'] as const)[seed % 3];
  const classCount = [2, 2, 3, 5, 12][random.nextInt(5)];
  const missingFraction = [0, 0.1, 0.6][random.nextInt(3)];
  const weightKind = random.nextInt(3);
  const signal = random.nextFloat() * random.nextInt(2);
  const draws = [
    () => random.nextFloat(),
    () => random.nextInt(5),
    () => (random.nextInt(3) === 0 ? 0 : 1 / (random.nextFloat() + 1e-6) ** 2),
    () => 'abcdef'[random.nextInt(6)],
  ];
  const rows: Row[] = Array.from({ length: rowCount }, () => {
    const cells = draws.map((draw) => draw());
    const level = signal * Number(cells[0]) + (1 - signal) * random.nextFloat();
    return {
      cells: cells.map((cell) => (random.nextFloat() < missingFraction ? null : cell)),
      y: criterion === 'variance' ? 1e3 + level ** (seed % 2 ? 1 : -0.5) : Math.floor(level * classCount),
      weight: [1, 1 + random.nextInt(4), 1 + random.nextFloat() * 3][weightKind],
    };
  });
  const table = tableFromColumns([
    ...draws.map((_, column) =>
      (column === 3 ? categoryColumn : numericColumn)(
        `x${column}`,
        rows.map((row) => row.cells[column]),
      ),
    ),
    (criterion === 'variance' ? numericColumn : categoryColumn)(
      'y',
      rows.map((row) => row.y),
    ),
    numericColumn(
      'w',
      rows.map((row) => row.weight),
    ),
  ]);
  const minLeaf = [1, 1, 3, Math.ceil(rowCount / 8)][random.nextInt(4)];
  return {
    rows,
    table,
    request: { target: 'y', algorithm: 'cart', criterion, minLeaf, weight: 'w', weightType: 'frequency' } as const,
  };
}

function checkEveryNode(seed: number, rowCount: number, maxDepth: number) {
  const { rows, table, request } = generateCase(seed, rowCount);
  const model = train(table, { ...request, maxDepth });
  const { featureValues } = bindFeatures(model, table);
  const pending = [{ node: 0, depth: 0, members: [...rows.keys()] }];
  for (const { node, depth, members: memberRows } of pending) {
    const nodeRows = memberRows.map((row) => rows[row]);
    if (depth === maxDepth) continue;
    const minImpurity = findMinImpurity(nodeRows, request.criterion, request.minLeaf);
    if (isLeaf(model.tree, node)) {
      expect(
        minImpurity === Infinity || new Set(nodeRows.map((row) => row.y)).size === 1,
        `seed ${seed}, leaf ${node}`,
      ).toBe(true);
      continue;
    }
    const sides = [0, 1].map((branch) =>
      memberRows.filter((row) => findBranch(model.tree, node, featureValues[model.tree.feature[node]][row]) === branch),
    );
    const impurity = sides.reduce(
      (sum, side) =>
        sum +
        computeWeightedImpurity(
          side.map((row) => rows[row]),
          request.criterion,
        ),
      0,
    );
    expect(Math.abs(impurity - minImpurity), `seed ${seed}, node ${node}`).toBeLessThanOrEqual(
      1e-9 * computeWeightedImpurity(nodeRows, request.criterion),
    );
    pending.push(
      ...sides.map((side, branch) => ({ node: model.tree.firstChild[node] + branch, depth: depth + 1, members: side })),
    );
  }
}

const listSplits = ({ tree }: TreeModel) => Array.from({ length: tree.nodeCount }, (_, node) => splitAt(tree, node));

describe('the splitter', () => {
  it('finds the optimal split at every node of small tables with ties, missing values, weights and many classes', () => {
    for (let seed = 0; seed < 300; seed++) checkEveryNode(seed, 2 + (seed % 60), 6);
  });

  it('finds the optimal split on tables large enough for histograms, gain bounds and sibling subtraction', () => {
    for (let seed = 0; seed < 15; seed++) checkEveryNode(seed, 2200, 2);
  });

  it('finds the same threshold inside large bins as a scan of sorted rows', () => {
    for (let seed = 0; seed < 6; seed++) {
      const random = createRandom(seed);
      const x = Array.from({ length: 120_000 }, () => Math.round(random.nextFloat() * 1e5));
      const y = x.map(
        (value) => random.nextInt(2 + (seed % 3)) * Number(random.nextFloat() > (seed > 2 ? value / 1e7 : 0)),
      );
      const table = tableFromColumns([numericColumn('x', x), categoryColumn('y', y)]);
      const bestPoint = gainCurve(table, 'x', { target: 'y' }).reduce((best, point) =>
        point.gain > best.gain ? point : best,
      );
      expect(
        listSplits(train(table, { target: 'y', algorithm: 'cart', criterion: 'entropy', maxDepth: 1 }))[0].cuts,
      ).toEqual([bestPoint.threshold]);
    }
  });

  it('is invariant to row order', () => {
    for (let seed = 0; seed < 24; seed++) {
      const { table, request } = generateCase(seed, seed < 18 ? 150 : 9000);
      const order = createRandom(seed).shuffle(Int32Array.from({ length: table.rowCount }, (_, row) => row));
      for (const nodeRows of [request, { ...request, algorithm: 'auto' }])
        expect(listSplits(train(takeRows(table, order), nodeRows)), `seed ${seed}`).toEqual(
          listSplits(train(table, nodeRows)),
        );
    }
  });

  it('treats an integer weight as repeated rows', () => {
    for (let seed = 0; seed < 12; seed++) {
      const { table, request } = generateCase(seed, 400);
      const copies = Array.from({ length: table.rowCount }, (_, row) => 1 + (row % 3));
      const unweighted = tableFromColumns(table.columns.slice(0, -1));
      const weighted = train(tableFromColumns([...unweighted.columns, numericColumn('w', copies)]), request);
      const repeated = takeRows(unweighted, Int32Array.from(copies.flatMap((count, row) => Array(count).fill(row))));
      expect(listSplits(train(repeated, { ...request, weight: undefined }))).toEqual(listSplits(weighted));
    }
  });

  it('is deterministic', () => {
    const { table, request } = generateCase(4, 3000);
    expect(serializeModel(train(table, { ...request, algorithm: 'auto' }))).toBe(
      serializeModel(train(table, { ...request, algorithm: 'auto' })),
    );
  });
});
