import { expect, it } from 'vitest';
import {
  categoryColumn,
  contributions,
  errorBySize,
  evaluate,
  fitFigures,
  gainImportance,
  LeafwiseError,
  leafSegments,
  numericColumn,
  parseModel,
  predict,
  pruningPath,
  rankAttributes,
  serializeModel,
  tableFromColumns,
  train,
  workedSteps,
} from '../index.ts';
import { ALGORITHMS } from '../model/settings.ts';
import { createRandom } from '../statistics/random.ts';

function generateEdgeCase(seed: number) {
  const random = createRandom(seed);
  const pick = <Item>(items: Item[]) => items[random.nextInt(items.length)];
  const rowCount = pick([1, 2, 3, 5, 12, 40, 150, 700]);
  const drawCells = (draw: () => unknown) => {
    const missingFraction = pick([0, 0, 0.3, 1]);
    return Array.from({ length: rowCount }, () => (random.nextFloat() < missingFraction ? null : draw()));
  };
  const draws = [
    () => 7,
    () => random.nextInt(3),
    () => random.nextFloat(),
    () => (random.nextFloat() - 0.5) * 1e300,
    () => random.nextFloat() * 1e-300,
    () => 1e15 + random.nextInt(4),
  ];
  const drawLabels = () => {
    const count = pick([1, 2, 5, 300]);
    return drawCells(() => `v${random.nextInt(count)}`);
  };
  const features = Array.from({ length: pick([0, 1, 3, 5]) }, (_, index) => {
    const kind = random.nextInt(5);
    if (kind === 0)
      return numericColumn(
        `x${index}`,
        drawCells(() => random.nextInt(1e4) * 86_400_000),
        'date',
      );
    return kind < 3 ? numericColumn(`x${index}`, drawCells(pick(draws))) : categoryColumn(`x${index}`, drawLabels());
  });
  const isRegression = random.nextInt(3) === 0;
  const classCount = pick([1, 2, 2, 4]);
  const drawTarget = pick([draws[0], draws[2], draws[5], () => Math.exp(40 * random.nextFloat())]);
  const target = Array.from({ length: rowCount }, (_, row) =>
    row > 0 && random.nextInt(10) === 0 ? null : isRegression ? drawTarget() : `c${random.nextInt(classCount)}`,
  );
  const weights = Array.from(
    { length: rowCount },
    pick([
      () => random.nextInt(3),
      () => random.nextFloat() / 100,
      () => (rowCount > 40 ? 4 : 1e6) ** random.nextInt(2),
    ]),
  );
  const table = tableFromColumns([
    ...features,
    (isRegression ? numericColumn : categoryColumn)('y', target),
    numericColumn('w', weights),
  ]);
  const options = [
    {},
    {},
    { weight: 'w' },
    { balance: true },
    { weight: 'w', balance: true },
    { costs: ['c0:c1=4'] },
    { maxLeaves: 3 },
    { minLeaf: 4 },
    { criterion: 'gain-ratio' },
    { criterion: 'gini' },
    { bins: ['x0:count:3'] },
    { holdBack: 0.3 },
  ];
  const prune = pick([undefined, undefined, 'validated', 'error-based', 'one-se', 'reduced-error']);
  return {
    table,
    request: {
      target: 'y',
      task: isRegression ? 'regression' : 'classification',
      ignore: ['w'],
      algorithm: ALGORITHMS[seed % ALGORITHMS.length],
      trees: 4,
      prune,
      ...pick(options),
    },
  };
}

/** The keys of the non-finite numbers in `result`, which JSON would serialize as null. */
function findNonFiniteKeys(result: unknown) {
  const keys: string[] = [];
  JSON.stringify(result, (key, value) => {
    if (typeof value === 'number' && !Number.isFinite(value)) keys.push(key);
    return value;
  });
  return keys;
}

function tryOperation<Result>(operation: () => Result): Result | null {
  try {
    return operation();
  } catch (error) {
    if (error instanceof LeafwiseError && error.code !== 'BAD_MODEL' && !error.message.includes('is not an option'))
      return null;
    throw error;
  }
}

it('returns finite results or a user error for every learner on tiny, empty, constant and extreme columns', () => {
  let trainedCount = 0;
  for (let seed = 0; seed < 1500; seed++) {
    const { table, request } = generateEdgeCase(seed);
    const description = `seed ${seed}, ${table.rowCount} rows, ${JSON.stringify(request)}`;
    expect(() => {
      const model = tryOperation(() => train(table, request));
      if (!model) return;
      trainedCount++;
      const { estimates, outputs: outputCount } = predict(model, table);
      expect(predict(parseModel(serializeModel(model)), table).estimates).toEqual(estimates);
      if (request.task === 'classification')
        expect(estimates.subarray(0, outputCount).reduce((sum, estimate) => sum + estimate)).toBeCloseTo(1, 9);
      const { target, task, ignore, weight, bins } = request;
      const results = {
        estimates: [...estimates],
        importance: gainImportance(model),
        fit: fitFigures(model, table),
        shares: tryOperation(() => contributions(model, table, 0)),
        ranking: tryOperation(() => rankAttributes(table, { target, task, ignore, weight, bins })),
        evaluation: tryOperation(() => evaluate(table, { ...request, folds: 3 })),
        tree: model.kind === 'tree' && [
          leafSegments(model, table),
          pruningPath(model),
          workedSteps(model, table, model.tree.nodeCount - 1),
          errorBySize(table, request),
        ],
      };
      expect(
        Object.entries(results)
          .flatMap(([name, result]) =>
            findNonFiniteKeys(result)
              .slice(0, 1)
              .map((key) => `${name}.${key}`),
          )
          .join(' '),
      ).toBe('');
    }, description).not.toThrow();
  }
  expect(trainedCount).toBeGreaterThan(900);
});
