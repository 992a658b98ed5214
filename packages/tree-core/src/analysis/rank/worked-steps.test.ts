import { describe, expect, it } from 'vitest';
import { parseCsv, readSampleTable } from '../../../../../testing/shared-data.ts';
import { editTree, parseModel, serializeModel, splitAt, startTree, train, workedSteps } from '../../index.ts';
import { isLeaf } from '../../model/tree.ts';
import { createRandom } from '../../statistics/random.ts';
import { formatCandidateName, listScoreColumns } from './candidate-table.ts';

const tennis = readSampleTable('play-tennis');
const target = tennis.columns.at(-1).name;
const random = createRandom(3);
const noisy = parseCsv(
  `a,b,c,y,amount / ${Array.from({ length: 600 }, () => {
    const [a, b, c] = [40, 7, 5].map((count) => Math.floor(random.nextFloat() * count));
    const signal = a / 40 + b / 9 + (c % 2) / 3 + random.nextFloat();
    return [a / 10, b, `c${c}`, signal > 1.5 ? 'yes' : 'no', Math.round(1000 * signal)];
  }).join(' / ')}`,
);

describe('worked steps', () => {
  it('shows only Gini values for CART, under the names that the formulas use', () => {
    const steps = workedSteps(train(tennis, { target, algorithm: 'cart' }), tennis, 0);
    // Overcast is pure, and the other 10 rows have a Gini impurity of 1/2.
    const [weightedGini, giniGain] = [5 / 14, 1 - (9 / 14) ** 2 - (5 / 14) ** 2 - 5 / 14];
    expect(listScoreColumns(steps).map(({ key, title }) => [title, steps.candidates[0][key]])).toEqual([
      ['Weighted Gini', expect.closeTo(weightedGini, 12)],
      ['Gini gain', expect.closeTo(giniGain, 12)],
    ]);
    expect(steps.candidates[0].formulas.at(-1)).toBe('Gini gain = 0.459184 − 0.357143 = 0.102041');
  });

  it.each([
    { algorithm: 'auto', target: 'y', ignore: ['amount'] },
    { algorithm: 'auto', target: 'y', ignore: ['amount'], criterion: 'gini' },
    { algorithm: 'auto', target: 'amount', ignore: ['y'] },
    { algorithm: 'c45', target: 'y', ignore: ['amount'] },
    { algorithm: 'id3', target: 'y', ignore: ['amount'], criterion: 'gain-ratio' },
  ])('gives the trained split the highest eligible score at every node, for %j', (request) => {
    const model = train(noisy, { ...request, prune: 'none', maxDepth: 4 });
    expect(model.tree.nodeCount).toBeGreaterThan(8);
    for (let node = 0; node < model.tree.nodeCount; node++) {
      if (isLeaf(model.tree, node)) continue;
      const { candidates } = workedSteps(model, noisy, node, node % 2 ? 'nats' : 'bits');
      const scores = candidates.filter(({ isEligible }) => isEligible).map(({ selectionScore }) => selectionScore);
      expect(candidates.find(({ chosen }) => chosen)).toMatchObject({
        isPreferred: true,
        selectionScore: expect.closeTo(Math.max(...scores), 9),
      });
      const resplit = editTree(model, noisy, { kind: 'split', node });
      expect(splitAt(resplit.tree, node)).toEqual(splitAt(model.tree, node));
    }
  });

  it('subtracts 1.2 nats per nat of thresholds tried for auto, and log₂ of their number for C4.5', () => {
    const getPenalty = (algorithm) =>
      workedSteps(train(noisy, { target: 'y', ignore: ['amount', 'a', 'c'], algorithm }), noisy, 0).candidates[0]
        .penalty;
    // The 7 values of b have 6 thresholds.
    expect(getPenalty('auto')).toBeCloseTo((1.2 * Math.log2(6)) / 600, 12);
    expect(getPenalty('c45')).toBeCloseTo(Math.log2(6) / 600, 12);
  });

  it('lowers every C4.5 threshold to a value of the table, also in a manual split', () => {
    const tree = startTree(noisy, { target: 'y', ignore: ['amount'], algorithm: 'c45' });
    const { threshold, branches } = workedSteps(tree, noisy, 0).candidates.find(({ name }) => name === 'a');
    expect(noisy.columns[0].values).toContain(threshold);
    expect(branches[0].label).toMatch(/^≤ \d(\.\d)?$/);
    expect(splitAt(editTree(tree, noisy, { kind: 'split', node: 0, column: 'a' }).tree, 0).cuts).toEqual([threshold]);
  });

  it('distinguishes a manual split from the choice of the rule, also after saving', () => {
    const edited = editTree(train(tennis, { target, algorithm: 'id3' }), tennis, {
      kind: 'split',
      node: 0,
      column: 'Wind',
    });
    const steps = workedSteps(parseModel(serializeModel(edited)), tennis, 0);
    expect(steps.candidates.map((candidate) => formatCandidateName(candidate, steps.isManual))).toEqual([
      'Outlook (best by the rule)',
      'Humidity',
      'Wind (split by hand)',
      'Temperature',
    ]);
    expect(steps.decision).toBe('The split on Wind was chosen by hand. The rule selects the split on Outlook.');
  });

  it('lists a manual threshold beside the best one on the same column', () => {
    const tree = startTree(noisy, { target: 'y', ignore: ['amount', 'a', 'c'], algorithm: 'cart' });
    const steps = workedSteps(editTree(tree, noisy, { kind: 'split', node: 0, column: 'b', cuts: [0] }), noisy, 0);
    expect(steps.candidates).toMatchObject([
      { name: 'b', chosen: false, isPreferred: true },
      { name: 'b', chosen: true, isPreferred: false, threshold: 0 },
    ]);
  });
});
