import { describe, expect, it } from 'vitest';
import { parseCsv, readSampleTable } from '../../../../testing/shared-data.ts';
import {
  assessModel,
  compareLearners,
  errorBySize,
  evaluate,
  gainImportance,
  tableFromRecords,
  train,
} from '../index.ts';
import { createRandom } from '../statistics/random.ts';
import { assignFolds } from '../table/folds.ts';
import { createRowRange } from '../table/rows.ts';
import { selectConfusionRows } from '../task/classification/metrics.ts';
import { NO_METRICS } from '../task/definition/metrics.ts';
import { getTargetColumn } from '../task/read-target.ts';
import { combine632Plus } from './resampling.ts';

function createNoisyTable(seed: number, rowCount: number, flipRate: number) {
  const random = createRandom(seed);
  return tableFromRecords(
    Array.from({ length: rowCount }, () => {
      const x = random.nextFloat();
      return { x, noise: random.nextFloat(), y: x > 0.5 !== random.nextFloat() < flipRate ? 'yes' : 'no' };
    }),
  );
}

describe('metrics', () => {
  // The tree predicts P(yes) = 0.25 for p and 0.75 for q.
  const model = train(parseCsv('x,y / p,no / p,no / p,no / p,yes / q,no / q,yes / q,yes / q,yes'), {
    target: 'y',
    algorithm: 'cart',
  });
  const test = parseCsv('x,y / p,no / p,no / p,yes / q,no / q,no / q,yes / q,yes / q,yes / q,yes / q,yes');

  it('match a manual computation for classification', () => {
    const result = assessModel(model, test);
    expect(result.confusion).toEqual([
      [2, 2],
      [1, 5],
    ]);
    expect([result.accuracy, result.baselineAccuracy]).toEqual([0.7, 0.6]);
    expect(result.kappa).toBeCloseTo((0.7 - 0.54) / 0.46, 12);
    expect(result.logLoss).toBeCloseTo(-(7 * Math.log(0.75) + 3 * Math.log(0.25)) / 10, 12);
    expect(result.brier).toBeCloseTo((7 * 0.125 + 3 * 1.125) / 10, 12);
    // Of 24 positive-negative pairs, 10 are concordant and 12 tied.
    expect(result.auc).toBeCloseTo(16 / 24, 12);
    expect(result.classes[1]).toMatchObject({ precision: 5 / 7, recall: 5 / 6, f1: 10 / 13 });
    expect(result.classes[1].curve[0].lift).toBeCloseTo(5 / 7 / 0.6, 12);
    expect(result.classes[1].calibration).toEqual([
      { predicted: 0.25, observed: 1 / 3, weight: 3 },
      { predicted: 0.75, observed: 5 / 7, weight: 7 },
    ]);
    expect([...selectConfusionRows(result.scored, getTargetColumn(test, { target: 'y' }), 0, 1)]).toEqual([3, 4]);
  });

  it('match a manual computation for regression', () => {
    const tree = train(parseCsv('x,y / 1,1.5 / 2,3.5'), { target: 'y', algorithm: 'cart' });
    const { rmse, mae, r2 } = assessModel(tree, parseCsv('x,y / 1,0.5 / 2,6.5'));
    expect([rmse, mae, r2]).toEqual([Math.sqrt(5), 2, 1 - 10 / 18]);
  });

  it('count an unseen class as an error and match the other classes by label', () => {
    expect(assessModel(model, parseCsv('x,y / q,yes / q,maybe')).confusion).toEqual([
      [0, 0, 0],
      [0, 1, 0],
      [0, 1, 0],
    ]);
  });
});

describe('resampling', () => {
  it('stratifies the folds by class', () => {
    const targetColumn = getTargetColumn(readSampleTable('drug200'), { target: 'Drug' });
    const folds = assignFolds(targetColumn, createRowRange(200), 10, 1);
    for (let label = 0; label < 5; label++) {
      const sizes = Array.from(
        { length: 10 },
        (_, fold) =>
          folds.filter((assignedFold, row) => assignedFold === fold && targetColumn.codes[row] === label).length,
      );
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }
  });

  it.each([{ folds: 5 }, { holdout: 0.5 }])(
    'scores an overfitted tree at chance level on noise with %j',
    (resampling) => {
      expect(
        Math.abs(
          evaluate(createNoisyTable(1, 2000, 0.5), { target: 'y', algorithm: 'cart', ...resampling }).accuracy - 0.5,
        ),
      ).toBeLessThan(0.05);
    },
  );

  it('estimates chance accuracy on noise by the .632+ bootstrap, and reports the out-of-bag metrics of its matrix', () => {
    const request = { target: 'y', algorithm: 'cart', bootstrap: 10 };
    const { accuracy, outOfBag, confusion, rowCount } = evaluate(createNoisyTable(2, 1000, 0.5), request);
    expect(outOfBag.accuracy).toBeCloseTo((confusion[0][0] + confusion[1][1]) / rowCount, 12);
    expect(Math.abs(accuracy - 0.5)).toBeLessThan(0.04);
  });

  it('weights the out-of-bag error by the relative overfitting rate', () => {
    const [outOfBag, training, noInformation] = [0.75, 1, 0.5].map((accuracy) => ({ ...NO_METRICS, accuracy }));
    expect(combine632Plus(outOfBag, training, noInformation).accuracy).toBeCloseTo(1 - (0.25 * 0.632) / 0.816, 12);
  });

  it.each(['auto', 'c45', 'boost', 'naive-bayes'])("does not leak a fold's test rows into %s", (algorithm) => {
    const foldOfRow = createRowRange(600).map((row) => row % 2);
    const [table, altered] = [createNoisyTable(3, 600, 0.2), createNoisyTable(3, 600, 0.2)];
    for (let row = 2; row < 600; row += 2) {
      altered.columns[0].values[row] = row;
      altered.columns[2].codes[row] = 0;
    }
    const getFirstEstimate = (assignedFold) =>
      evaluate(assignedFold, { target: 'y', algorithm, foldOfRow, trees: 10 }).scored.estimates[0];
    expect(getFirstEstimate(altered)).toBe(getFirstEstimate(table));
  });

  it.each(['ok,bad', '1,0'])('keeps probabilities aligned by class when a fold lacks a class (%s)', (names) => {
    const [common, rare] = names.split(',');
    const { scored: predictions, confusion } = evaluate(parseCsv(`x,y${` / 1,${common}`.repeat(9)} / 1,${rare}`), {
      target: 'y',
      folds: 5,
    });
    for (let row = 0; row < 10; row++)
      expect(predictions.estimates[2 * row] + predictions.estimates[2 * row + 1]).toBeCloseTo(1, 12);
    expect(confusion).toEqual([
      [0, 1],
      [0, 9],
    ]);
  });

  it('evaluates every learner on the same test rows', () => {
    const [first, second] = compareLearners(createNoisyTable(4, 200, 0.1), { target: 'y', holdout: 0.3 }, [
      { algorithm: 'id3' },
      { algorithm: 'naive-bayes' },
    ]);
    expect(first.scored.rows).toHaveLength(60);
    expect(first.scored.rows).toEqual(second.scored.rows);
  });

  it('rejects a foldOfRow whose length differs from the row count', () => {
    expect(() => evaluate(createNoisyTable(5, 20, 0), { target: 'y', foldOfRow: [0, 1] })).toThrow(
      /2 fold numbers; expected one for each of the 20 rows/,
    );
  });
});

describe('size and importance', () => {
  it('reports decreasing training error and a minimum of the validation error', () => {
    const sizes = errorBySize(createNoisyTable(6, 1000, 0.2), { target: 'y', algorithm: 'cart' });
    expect([sizes[0].leafCount, sizes[1].leafCount, sizes.at(-1).trainingError]).toEqual([1, 2, 0]);
    expect(sizes.at(-1).validationError).toBeGreaterThan(sizes[1].validationError + 0.05);
  });

  it('assigns no permutation importance to a noise feature that an overfitted tree splits on', () => {
    const table = createNoisyTable(7, 2000, 0.2);
    const [signal, noise] = evaluate(table, {
      target: 'y',
      algorithm: 'cart',
      folds: 5,
      permutation: true,
    }).permutationImportance;
    expect([signal.name, signal.importance > 0.2, Math.abs(noise.importance) < 0.05]).toEqual(['x', true, true]);
    expect(gainImportance(train(table, { target: 'y', algorithm: 'cart' }))[1].importance).toBeLessThan(0.05);
  });

  it('assigns zero importance in a single-leaf tree', () => {
    expect(gainImportance(train(parseCsv('x,y / 4,a / 4,a / 4,b'), { target: 'y', algorithm: 'cart' }))).toEqual([
      { name: 'x', importance: 0 },
    ]);
  });
});
