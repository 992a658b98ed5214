import { expect, test } from 'vitest';
import { createTrainingContext } from '../../learn/create-context.ts';
import { createRandom } from '../../statistics/random.ts';
import { categoryColumn, numericColumn, tableFromColumns } from '../../table/create-table.ts';
import { createSample } from '../input/sample.ts';
import { Splitter } from '../splitter.ts';
import { ImpurityCriterion } from './impurity-criterion.ts';
import { CART_PARAMS } from './splitter-params.ts';

/** Has many local maxima, so neither bin pruning nor sorting labels by rate would find its optimum. */
function computeWavyGain(left, total) {
  const computeTerm = (negatives, positives) => 2 + Math.sin(1.7 * negatives) + Math.cos(2.3 * positives);
  return computeTerm(left[0], left[1]) + computeTerm(total[0] - left[0], total[1] - left[1]);
}

/** Copies the bookkeeping of the Gini criterion into a plain object, which the specialized scans do not recognize. */
function createNonConvexCriterion() {
  const gini = new ImpurityCriterion('gini', 2, null);
  const methods = Object.getOwnPropertyNames(ImpurityCriterion.prototype).map((name) => [name, gini[name]]);
  const computeGain = (left) => computeWavyGain(left, gini.stats);
  return { ...gini, ...Object.fromEntries(methods), isConvex: false, bound: null, computeGain };
}

function findBestGain(feature, classCodes) {
  const table = tableFromColumns([feature, categoryColumn('y', classCodes)]);
  const { binnedFeatures, splitTarget, rows } = createTrainingContext(table, { target: 'y', algorithm: 'cart' });
  const problem = { binnedFeatures, splitTarget, params: CART_PARAMS };
  const splitter = new Splitter(problem, rows.length, undefined, createNonConvexCriterion());
  splitter.rows.load(createSample(rows, null));
  return splitter.findCandidates([0], null, null)[0].gain;
}

const countClasses = (classCodes) => [0, 1].map((code) => classCodes.filter((other) => other === code).length);

test.each([40, 3000])('finds the optimal threshold of a non-convex criterion on %i rows', (rowCount) => {
  const random = createRandom(rowCount);
  const classCodes = Array.from({ length: rowCount }, () => random.nextInt(2));
  const total = countClasses(classCodes);
  const gains = classCodes.slice(1).map((_, row) => computeWavyGain(countClasses(classCodes.slice(0, row + 1)), total));
  expect(findBestGain(numericColumn('x', [...classCodes.keys()]), classCodes)).toBeCloseTo(Math.max(...gains), 9);
});

test('finds the optimal label subset of a non-convex criterion', () => {
  const random = createRandom(1);
  const labels = Array.from({ length: 300 }, () => random.nextInt(7));
  const classCodes = labels.map(() => random.nextInt(2));
  const gains = Array.from({ length: 2 ** 7 - 2 }, (_, index) => {
    const left = classCodes.filter((_, row) => ((index + 1) >> labels[row]) & 1);
    return computeWavyGain(countClasses(left), countClasses(classCodes));
  });
  expect(findBestGain(categoryColumn('x', labels), classCodes)).toBeCloseTo(Math.max(...gains), 9);
});
