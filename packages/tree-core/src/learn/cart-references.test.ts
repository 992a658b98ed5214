import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import {
  getSharedPath,
  hasShared,
  readSharedJson,
  readSharedTable,
  sharedDatasets,
} from '../../../../testing/shared-data.ts';
import { pruningPath, splitAt, type Table, type TreeModel, tableFromColumns, train, workedSteps } from '../index.ts';
import { countLeaves, getChildren, isLeaf } from '../model/tree.ts';
import { createRowRange, filterRows, takeRows } from '../table/rows.ts';
import { isMissing } from '../table/table.ts';

function dropIncompleteRows(table: Table) {
  return takeRows(
    table,
    filterRows(createRowRange(table.rowCount), (row) => !table.columns.some((column) => isMissing(column, row))),
  );
}

function getClassCounts({ tree, target }: TreeModel, node: number, classes: string[]) {
  return classes.map((label) =>
    target.task === 'classification' ? tree.stats[node * tree.statCount + target.classes.indexOf(label)] : 0,
  );
}

function isSameNode(model: TreeModel, node: number, expected, classes) {
  if (model.tree.cover[node] !== expected.n) return false;
  if (expected.counts) return String(getClassCounts(model, node, classes)) === String(expected.counts);
  return Math.abs(model.tree.estimates[node] - expected.mean) <= 1e-9 * Math.abs(expected.mean);
}

const sklearnCases = sharedDatasets
  .flatMap(({ name }) => ['gini', 'entropy', 'squared_error'].map((criterion) => [name, criterion]))
  .filter(([name, criterion]) => existsSync(getSharedPath(`reference/${name}.sklearn-${criterion}.json`)))
  .filter(([name, criterion]) => readSharedJson(`reference/${name}.sklearn-${criterion}.json`).samePartition);

describe.skipIf(!hasShared)('CART', () => {
  it.each(sklearnCases)(
    'matches the partition and the pruning path of scikit-learn on %s with %s',
    (name, criterion) => {
      const { dataset, table } = readSharedTable(name);
      const {
        features,
        classes,
        samePartition: reference,
      } = readSharedJson(`reference/${name}.sklearn-${criterion}.json`);
      const numeric = dropIncompleteRows(
        tableFromColumns(table.columns.filter((column) => [...features, dataset.target].includes(column.name))),
      );
      const model = train(numeric, {
        target: dataset.target,
        task: dataset.task,
        algorithm: 'cart',
        criterion: criterion.replace('squared_error', 'variance'),
        maxDepth: reference.maxDepth,
      });
      const pairs = [[0, 0]];
      for (const [node, id] of pairs) {
        const expected = reference.nodes[id];
        expect(isSameNode(model, node, expected, classes), `node ${id}`).toBe(true);
        expect(isLeaf(model.tree, node), `node ${id}`).toBe(expected.left === undefined);
        const split = splitAt(model.tree, node);
        if (!split) continue;
        expect([expected, ...(expected.tiedWith ?? [])].map(({ feature }) => feature)).toContain(
          model.features[split.feature].name,
        );
        const [left, right] = getChildren(model.tree, node);
        const isMirrored = !isSameNode(model, left, reference.nodes[expected.left], classes);
        pairs.push(
          [left, isMirrored ? expected.right : expected.left],
          [right, isMirrored ? expected.left : expected.right],
        );
      }
      expect(countLeaves(model.tree)).toBe(reference.leaves);
      // scikit-learn lists links with equal alpha separately; pruningPath merges them into the last one.
      const { ccpAlphas, impurities } = reference.pruningPath;
      const scale = impurities.at(-1);
      const lastOfTies = ccpAlphas.flatMap((alpha, step) =>
        ccpAlphas[step + 1] - alpha < 1e-12 * scale ? [] : [{ alpha, impurity: impurities[step] }],
      );
      const path = pruningPath(model);
      expect(path).toHaveLength(lastOfTies.length);
      for (const [step, { alpha, impurity }] of lastOfTies.entries()) {
        expect(path[step].alpha / scale).toBeCloseTo(alpha / scale, 9);
        expect(path[step].impurity / scale).toBeCloseTo(impurity / scale, 9);
      }
    },
  );

  const rpartCases = sharedDatasets
    .map(({ name }) => name)
    .filter(
      (name) =>
        existsSync(getSharedPath(`reference/${name}.rpart.json`)) &&
        readSharedJson(`reference/${name}.rpart.json`).plain?.rowsUsed > 0,
    );

  it.each(rpartCases)('matches the splits of rpart on %s, including categorical subsets', (name) => {
    const { dataset, table } = readSharedTable(name);
    const { plain, classes } = readSharedJson(`reference/${name}.rpart.json`);
    const nonEmptyColumns = table.columns.filter((column) =>
      createRowRange(table.rowCount).some((row) => !isMissing(column, row)),
    );
    const complete = dropIncompleteRows(tableFromColumns(nonEmptyColumns));

    const model = train(complete, { target: dataset.target, task: dataset.task, algorithm: 'cart', maxDepth: 3 });
    const byId = new Map(plain.nodes.map((node) => [node.id, node]));
    const pairs = [[0, 1]];
    for (const [node, id] of pairs) {
      const expected = byId.get(id);
      expect(isSameNode(model, node, expected, classes), `node ${id}`).toBe(true);
      // rpart drops a split that does not reduce the error count, even at cp = 0.
      if (expected.leaf) continue;
      const chosen = workedSteps(model, complete, node).candidates.find((candidate) => candidate.chosen);
      const improve = classes ? chosen.score * expected.n : chosen.score / workedSteps(model, complete, node).variance;
      expect(improve / expected.split.improve, `node ${id}`).toBeCloseTo(1, 8);
      const children = getChildren(model.tree, node);
      const match = [children, children.toReversed()].find(([left]) =>
        isSameNode(model, left, byId.get(2 * id), classes),
      );
      // A different partition with the same improvement, asserted above, is a tie.
      if (match && chosen.name === expected.split.feature) pairs.push([match[0], 2 * id], [match[1], 2 * id + 1]);
    }
  });
});
