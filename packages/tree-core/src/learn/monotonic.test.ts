import { describe, expect, test } from 'vitest';
import { workedSteps } from '../analysis/rank/worked-steps.ts';
import { predict } from '../model/predict/predict.ts';
import { parseModel, serializeModel } from '../model/serialize/model-file.ts';
import { countLeaves } from '../model/tree.ts';
import { createRandom } from '../statistics/random.ts';
import { tableFromRecords } from '../table/create-table.ts';
import { fitTree } from './base/fit-tree.ts';
import { createGrowerConfig } from './base/grower-config.ts';
import { createTrainingContext } from './create-context.ts';
import { editTree } from './edit/edit-tree.ts';
import { pruneAtCharge, pruningPath } from './pruning-path.ts';
import { train } from './train.ts';

const GRADES = ['poor', 'fair', 'good', 'best'];
const TARGETS = {
  number: (score) => 1e6 + score,
  binary: (score) => (score > 1.2 ? 'a' : 'b'),
  multiclass: (score) => (score > 1.5 ? 'a' : score > 0.5 ? 'b' : 'c'),
};
const CONSTRAINTS = {
  ordinal: [`grade=${GRADES}`],
  monotonic: ['up=increasing', 'down=Decreasing', 'grade=increasing'],
};

/** Each effect follows its constraint overall, and has waves against it. */
function generateRecords(seed, targetKind, rowCount = 1500) {
  const random = createRandom(seed);
  return Array.from({ length: rowCount }, () => {
    const [up, free, noise] = [0, 1, 2].map(() => random.nextFloat());
    const [down, grade, group] = [30, 4, 5].map((count) => random.nextInt(count));
    const score =
      2 * up +
      Math.sin(12 * up) * free -
      down / 30 +
      (down % 3) / 5 +
      [0, 0.6, 0.3, 0.9][grade] +
      (group % 2) * (1 - 2 * up) +
      noise -
      0.5;
    return {
      up: random.nextInt(15) ? up : null,
      down,
      grade: GRADES[grade],
      group: `g${group}`,
      free,
      w: 1 + random.nextFloat(),
      y: TARGETS[targetKind](score),
    };
  });
}

/** The largest step against a constraint when each column is swept on random rows. */
function findLargestViolation(model, records) {
  const sweeps = {
    up: Array.from({ length: 120 }, (_, step) => step / 110 - 0.05),
    down: Array.from({ length: 32 }, (_, step) => 30 - step),
    grade: GRADES,
  };
  let violation = 0;
  for (const [column, values] of Object.entries(sweeps)) {
    const rows = records.slice(0, 60).flatMap((record) => values.map((value) => ({ ...record, [column]: value })));
    const { estimates, outputs } = predict(model, tableFromRecords(rows));
    for (let row = 1; row < rows.length; row++)
      if (row % values.length > 0)
        violation = Math.max(violation, estimates[(row - 1) * outputs] - estimates[row * outputs]);
  }
  return violation;
}

function trainConstrained(records, options) {
  const classOption = typeof records[0].y === 'string' && { class: 'a' };
  return train(tableFromRecords(records), { target: 'y', ...CONSTRAINTS, ...classOption, ...options });
}

const LEARNERS = [
  { algorithm: 'auto' },
  { algorithm: 'auto', weight: 'w', maxLeaves: 12 },
  { algorithm: 'cart', laplace: true },
  { algorithm: 'cart', prune: 'reduced-error', bins: ['free:count:3'] },
  { algorithm: 'forest', trees: 8 },
  { algorithm: 'boost', trees: 25, earlyStopping: false },
];

describe.each(Object.keys(TARGETS))('with a %s target', (targetKind) => {
  const records = generateRecords(1, targetKind);

  test.each(LEARNERS)('%j is monotonic only with the constraints', (options) => {
    const model = parseModel(serializeModel(trainConstrained(records, options)));
    expect(findLargestViolation(model, generateRecords(2, targetKind))).toBeLessThan(1e-12);
    expect(findLargestViolation(trainConstrained(records, { ...options, monotonic: [] }), records)).toBeGreaterThan(
      1e-3,
    );
  });

  test('pruning, a manual split against the direction and regrowth keep the constraints', () => {
    const table = tableFromRecords(records);
    const model = trainConstrained(records, { algorithm: 'auto' });
    const split = editTree(model, table, { kind: 'split', node: 1, column: 'up', cuts: [0.02, 0.15, 0.4, 0.65, 0.9] });
    const edited = [
      ...pruningPath(model)
        .slice(0, 4)
        .map(({ alpha }) => pruneAtCharge(model, alpha)),
      split,
      editTree(split, table, { kind: 'grow', node: split.tree.firstChild[1] + 2 }),
    ];
    for (const tree of edited) expect(findLargestViolation(tree, records)).toBeLessThan(1e-12);
  });

  test('the best split of an edit and of the worked steps is the constrained one', () => {
    const table = tableFromRecords(records);
    const model = trainConstrained(records, { algorithm: 'cart', maxDepth: 5, minLeaf: 20 });
    for (let node = 0; node < 20; node++) {
      if (model.tree.childCount[node] === 0) continue;
      expect(workedSteps(model, table, node).candidates.find(({ chosen }) => chosen).isPreferred).toBe(true);
      const { tree } = editTree(model, table, { kind: 'split', node });
      expect([tree.feature[node], tree.keys[tree.keyStart[node]]]).toEqual([
        model.tree.feature[node],
        model.tree.keys[model.tree.keyStart[node]],
      ]);
    }
  });
});

test.each(['balance', 'costs', 'error-based'])('a tree with %s is monotonic', (kind) => {
  const records = generateRecords(3, 'multiclass');
  const options = {
    balance: { balance: true },
    costs: { costs: ['a:b=6'] },
    'error-based': { algorithm: 'cart', prune: 'error-based' },
  }[kind];
  const model = trainConstrained(records, options);
  expect(countLeaves(model.tree)).toBeGreaterThan(4);
  expect(findLargestViolation(model, records)).toBeLessThan(1e-12);
});

/** The leaf sizes of an exhaustive search for the best threshold that orders its branches as constrained. */
function growByBruteForce(records, depth) {
  const total = records.reduce((sum, { y }) => sum + y, 0);
  let best = { gain: 1e-9 };
  for (const [column, direction] of depth > 0 ? Object.entries({ up: 1, down: -1, free: 0 }) : []) {
    const sorted = records.toSorted((a, b) => a[column] - b[column]);
    for (let count = 1, sum = sorted[0].y; count < sorted.length; sum += sorted[count++].y) {
      const [left, right] = [sum / count, (total - sum) / (sorted.length - count)];
      const gain = ((left - right) ** 2 * count * (sorted.length - count)) / sorted.length;
      const isFeasible = direction * (right - left) >= 0;
      if (isFeasible && gain > best.gain && sorted[count][column] > sorted[count - 1][column])
        best = { gain, sides: [sorted.slice(0, count), sorted.slice(count)] };
    }
  }
  if (!best.sides) return [records.length];
  return best.sides.flatMap((side) => growByBruteForce(side, depth - 1));
}

test.each([
  ['number', 400],
  ['number', 12_000],
  ['binary', 12_000],
])('CART finds the best feasible splits for a %s target on %i rows', (targetKind, rowCount) => {
  const records = generateRecords(4, targetKind, rowCount).map(({ up, down, free, y }) => ({
    up: up ?? 0.5,
    down,
    free,
    y: targetKind === 'binary' ? Number(y === 'a') : y - 1e6,
  }));
  const options = targetKind === 'binary' && { task: 'classification', class: '1' };
  const monotonic = CONSTRAINTS.monotonic.slice(0, 2);
  const request = { target: 'y', algorithm: 'cart', maxDepth: 4, minLeaf: 1, monotonic, ...options };
  const context = createTrainingContext(tableFromRecords(records), request);
  const { tree } = fitTree(context, createGrowerConfig(context), {}).structure;
  const leafSizes = [...tree.cover.filter((_, node) => tree.childCount[node] === 0)];
  expect(leafSizes.sort()).toEqual(growByBruteForce(records, 4).sort());
});

test('pools the two leaves that break a constraint, and no others', () => {
  const cells = [
    [0, 'p', 1],
    [0, 'q', 7],
    [1, 'p', 20],
    [1, 'q', 5],
  ];
  const records = cells.flatMap(([x, k, y]) => new Array(y === 5 ? 30 : 10).fill({ x, k, y }));
  const table = tableFromRecords(records);
  const start = train(table, {
    target: 'y',
    task: 'regression',
    algorithm: 'cart',
    maxDepth: 0,
    monotonic: ['x=increasing'],
  });
  const model = [
    [0, 'x'],
    [1, 'k'],
    [2, 'k'],
  ].reduce((tree, [node, column]) => editTree(tree, table, { kind: 'split', node, column }), start);
  const { estimates } = predict(model, tableFromRecords(cells.map(([x, k]) => ({ x, k }))));
  expect([...estimates]).toEqual([1, 5.5, 20, 5.5]);
});

test('gives one leaf where the only effect is against the constraint', () => {
  const records = Array.from({ length: 600 }, (_, x) => ({ x: x / 2, y: -x + 40 * Math.sin(x / 5) }));
  expect(
    train(tableFromRecords(records), { target: 'y', algorithm: 'cart', monotonic: ['x=increasing'] }).tree.nodeCount,
  ).toBe(1);
});

describe('the request', () => {
  const table = tableFromRecords(
    generateRecords(5, 'binary', 200).map((record, row) => ({
      ...record,
      rare: row % 5 ? 'x' : 'z',
      band: ['0-4', '5-9', '10+'][row % 3],
    })),
  );

  test('defaults to the rarer class, and takes bands as ordered', () => {
    const { settings, features } = train(table, { target: 'rare', algorithm: 'cart', monotonic: ['band=increasing'] });
    expect([settings.class, features.find(({ name }) => name === 'band').isOrdered]).toEqual(['z', true]);
  });

  test.each([
    [{ monotonic: ['group=increasing'] }, /"group=increasing", but the labels of "group" have no order/],
    [{ monotonic: ['up=sideways'] }, /COL=increasing or COL=decreasing, not "up=sideways"/],
    [{ monotonic: ['height=increasing'] }, /names "height", which is not one of the model's columns/],
    [{ monotonic: ['up=increasing', 'up=decreasing'] }, /names "up" twice/],
    [{ monotonic: ['up=increasing'], algorithm: 'c45' }, /cannot be kept by `algorithm: c45`/],
    [{ monotonic: ['up=increasing'], bins: ['up:count:3'] }, /`bins` on "up"/],
    [{ monotonic: ['up=increasing'], target: 'group' }, /needs `class` to name one of the classes of "group"/],
    [{ monotonic: ['up=increasing'], class: 'q' }, /"y" has no class "q"/],
  ])('%j is rejected', (options, message) => {
    expect(() => train(table, { target: 'y', ...options })).toThrow(message);
  });

  test('rejects manual groups that are not runs', () => {
    const model = train(table, { target: 'y', ...CONSTRAINTS, maxDepth: 0 });
    expect(() =>
      editTree(model, table, { kind: 'split', node: 0, column: 'grade', groups: [['poor', 'good']] }),
    ).toThrow(/consecutive runs/);
  });
});
