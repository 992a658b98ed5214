import { describe, expect, it } from 'vitest';
import { parseCsv, readSampleTable } from '../../../../../testing/shared-data.ts';
import { simulateTable } from '../../../../../testing/simulated-tables.ts';
import { selectRows } from '../../condition/select-rows.ts';
import { splitTrainingTable } from '../../evaluate/fit-metrics.ts';
import {
  editTree,
  fitFigures,
  honestLeaves,
  parseModel,
  pruneAtCharge,
  pruningPath,
  serializeModel,
  splitAt,
  startTree,
  type TreeEdit,
  train,
} from '../../index.ts';
import { getNodeCondition } from '../../model/node-conditions.ts';
import { countLeaves, getNodeCounts, listLeaves } from '../../model/tree.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { getColumn } from '../../table/lookup.ts';

const table = readSampleTable('drug200');
const applyEdits = (edits: TreeEdit[], options = {}) =>
  edits.reduce(
    (model, edit) => editTree(model, table, edit),
    startTree(table, { target: 'Drug', algorithm: 'cart', ...options }),
  );
const matchEditError = (message: RegExp) =>
  expect.objectContaining({ code: 'BAD_EDIT', message: expect.stringMatching(message) });

describe('manual editing', () => {
  it('reproduces the trained tree by applying the best split at each node', () => {
    const model = applyEdits([0, 1, 3, 4, 7].map((node) => ({ kind: 'split', node })));
    expect(model.tree).toEqual(train(table, { target: 'Drug', algorithm: 'cart' }).tree);
  });

  it('marks a tree as edited unless its settings train it again', () => {
    const trained = train(table, { target: 'Drug', algorithm: 'cart' });
    const isEditedAfter = (...edits: TreeEdit[]) =>
      parseModel(serializeModel(edits.reduce((model, edit) => editTree(model, table, edit), trained))).isEdited;
    expect(isEditedAfter({ kind: 'name', node: 1, name: 'Low' })).toBeUndefined();
    expect(isEditedAfter({ kind: 'prune', node: 1 }, { kind: 'name', node: 1, name: 'Low' })).toBe(true);
    expect(isEditedAfter({ kind: 'split', node: 0, column: 'Sex' })).toBe(true);
    expect(isEditedAfter({ kind: 'prune', node: 1 }, { kind: 'grow', node: 0 })).toBeUndefined();
  });

  it('gives a subtree of the pruning path the settings that train it', () => {
    const trained = train(table, { target: 'Drug', algorithm: 'cart' });
    for (const { alpha } of pruningPath(trained)) {
      const pruned = pruneAtCharge(trained, alpha);
      expect(train(table, { ...pruned.settings, target: 'Drug' }).tree).toEqual(pruned.tree);
    }
  });

  it('splits on a chosen column, threshold or label groups, and each leaf counts the rows of its condition', () => {
    const model = applyEdits([
      { kind: 'split', node: 0, column: 'sex' },
      { kind: 'split', node: 1, column: 'BP', groups: [['HIGH']] },
      { kind: 'split', node: 2, column: 'Age', cuts: [60, 30] },
    ]);
    expect([...getNodeCounts(model.tree, 3)]).toEqual([9, 6, 0, 0, 23]);
    expect(splitAt(model.tree, 2).cuts).toEqual([30, 60]);
    for (const leaf of listLeaves(model.tree))
      expect(selectRows(table, getNodeCondition(model, leaf))).toHaveLength(
        computeSum(getNodeCounts(model.tree, leaf)),
      );
    expect(parseModel(serializeModel(model)).tree).toEqual(model.tree);
  });

  it('preserves a locked split, its ancestors and node names when regrowing', () => {
    const locked: TreeEdit[] = [
      { kind: 'split', node: 0, column: 'Sex' },
      { kind: 'split', node: 1, column: 'Cholesterol' },
      { kind: 'lock', node: 1, locked: true },
      { kind: 'name', node: 2, name: 'Men' },
    ];
    const model = applyEdits([...locked, { kind: 'grow', node: 0 }]);
    expect([0, 1].map((node) => model.features[model.tree.feature[node]].name)).toEqual(['Sex', 'Cholesterol']);
    expect(model.notes.find(({ node }) => node === 2).name).toBe('Men');
    expect(fitFigures(model, table).training.accuracy).toBe(1);
    expect(() => applyEdits([...locked, { kind: 'prune', node: 0 }])).toThrow(matchEditError(/locked/));
    expect(
      countLeaves(applyEdits([...locked, { kind: 'lock', node: 1, locked: false }, { kind: 'prune', node: 0 }]).tree),
    ).toBe(1);
  });

  it('excludes held-back rows from node counts and scores them separately', () => {
    const model = applyEdits([{ kind: 'grow', node: 0 }], { holdBack: 0.25 });
    const { training, heldOut } = fitFigures(model, table);
    const { train: trainingTable, heldBack } = splitTrainingTable(model, table);
    expect([model.tree.cover[0], training.rowCount, heldOut.rowCount]).toEqual([150, 150, 50]);
    const ratios = [trainingTable, heldBack].flatMap((part) => [...getColumn(part, 'Na_to_K').values]);
    expect(Float64Array.from(ratios).sort()).toEqual(getColumn(table, 'Na_to_K').values.toSorted());
    const leaves = honestLeaves(model, table);
    expect([
      computeSum(leaves.map((leaf) => leaf.rowCount)),
      computeSum(leaves.map((leaf) => leaf.heldOut.rowCount)),
    ]).toEqual([150, 50]);
  });

  it('keeps the shrinkage of a subtree that is grown below a manual split', () => {
    const { table: simulated } = simulateTable(
      4000,
      1,
      ({ x, g }) => 0.1 + 0.5 * x[0] * x[1] + (g[0] === 'a' ? 0.3 : 0),
    );
    const model = [
      { kind: 'split', node: 0 },
      { kind: 'grow', node: 2 },
      { kind: 'grow', node: 1 },
    ].reduce(
      (tree, edit) => editTree(tree, simulated, edit),
      startTree(simulated, { target: 'y', ignore: ['amount'], holdBack: 0.3 }),
    );
    const automatic = train(simulated, { target: 'y', ignore: ['amount'], holdBack: 0.3 });
    expect(model.shrinkage).toBeGreaterThan(0);
    expect(fitFigures(model, simulated).heldOut.logLoss).toBeLessThan(
      fitFigures(automatic, simulated).heldOut.logLoss + 0.02,
    );
  });

  it('routes missing values to the branch with the best gain', () => {
    const tableWithMissing = parseCsv('x,y / 1,a / 2,a / 3,a / 8,b / ,b');
    const model = editTree(startTree(tableWithMissing, { target: 'y' }), tableWithMissing, {
      kind: 'split',
      node: 0,
      column: 'x',
      cuts: [5],
    });
    expect(splitAt(model.tree, 0).missingBranch).toBe(1);
  });

  it.each([
    [{ column: 'Age', cuts: [500] }, /same branch/],
    [{ column: 'BP', cuts: [1] }, /split by groups/],
    [{ column: 'BP', groups: [['HIGH'], ['HIGH']] }, /more than one group/],
    [{ column: 'BP', groups: [['HUGE']] }, /no value "HUGE"/],
  ])('rejects %j', (split, message) => {
    expect(() => applyEdits([{ kind: 'split', node: 0, ...split }])).toThrow(matchEditError(message));
  });
});
