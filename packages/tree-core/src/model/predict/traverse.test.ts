import { describe, expect, it } from 'vitest';
import { createMixedRequest, generateMixedTable } from '../../../../../testing/mixed-table.ts';
import { predict, splitAt, type Tree, train } from '../../index.ts';
import { takeRows } from '../../table/rows.ts';
import { FRACTIONAL_BRANCH } from '../tree.ts';
import { bindFeatures } from './bind-features.ts';
import { findLeafIndices } from './traverse.ts';

/** Reference implementation from the definition of each split kind. */
function traverseNaively(tree: Tree, featureValues: readonly Float64Array[], row: number) {
  let node = 0;
  for (let split = splitAt(tree, 0); split; split = splitAt(tree, node)) {
    const value = featureValues[split.feature][row];
    let branch: number;
    if (split.kind === 'presence') branch = Number(Number.isNaN(value));
    else if (Number.isNaN(value)) branch = split.missingBranch;
    else if (split.kind === 'cuts') branch = split.cuts.filter((threshold) => value > threshold).length;
    else {
      const groupIndex = split.groups.findIndex((group) => group.includes(value));
      branch = groupIndex < 0 ? split.otherBranch : groupIndex;
    }
    if (branch === FRACTIONAL_BRANCH) break;
    node = tree.firstChild[node] + branch;
  }
  return node;
}

describe('findLeafIndices', () => {
  const table = generateMixedTable(1, 3000);
  const testTable = generateMixedTable(2, 2501, 1200);

  it.each([
    { algorithm: 'cart' },
    { algorithm: 'cart', maxDepth: 0 },
    { algorithm: 'c45', prune: 'none', ignore: ['x7', 'grade', 'level'] },
    { algorithm: 'id3' },
    { algorithm: 'id3', bins: ['x0:count:5', 'x1:width:3'], ignore: ['x7', 'grade', 'level'] },
  ])('matches a naive traversal on missing values, unseen labels and infinities, for %j', (options) => {
    const model = train(table, { ...createMixedRequest('y'), ...options });
    const featureValues = bindFeatures(model, testTable).featureValues.map((column) => column.slice());
    for (const column of featureValues.slice(0, 5).filter(({ length }) => length > 0))
      column.set([Infinity, -Infinity, -1]);
    const expected = Array.from({ length: testTable.rowCount }, (_, row) =>
      traverseNaively(model.tree, featureValues, row),
    );
    expect([...findLeafIndices(model.tree, featureValues, testTable.rowCount)]).toEqual(expected);
    for (const count of [3, 1203]) {
      const rowSubset = Int32Array.from({ length: count }, (_, index) => 2500 - 2 * index);
      const nodes = findLeafIndices(
        model.tree,
        featureValues,
        testTable.rowCount,
        new Int32Array(testTable.rowCount).fill(-1),
        rowSubset,
      );
      expect([...nodes]).toEqual(expected.map((node, row) => (rowSubset.includes(row) ? node : -1)));
    }
  });

  it.each(['cart', 'c45', 'boost', 'naive-bayes'])(
    'predicts a large table in chunks with the same result as a small one, for %s',
    (algorithm) => {
      const model = train(table, {
        ...createMixedRequest('grade'),
        algorithm,
        ...(algorithm === 'boost' && { trees: 3 }),
      });
      const rows = Int32Array.from({ length: 70_001 }, (_, index) => index % testTable.rowCount);
      const once = predict(model, testTable);
      const repeated = predict(model, takeRows(testTable, rows));
      const isSame = (row: number, index: number) =>
        repeated.classes[index] === once.classes[row] &&
        repeated.leaves?.[index] === once.leaves?.[row] &&
        [0, 1, 2, 3].every((label) => repeated.estimates[4 * index + label] === once.estimates[4 * row + label]);
      expect(rows.findIndex((row, index) => !isSame(row, index))).toBe(-1);
    },
  );
});
