import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import {
  getSharedPath,
  hasShared,
  readSharedJson,
  readSharedTable,
  sharedDatasets,
} from '../../../../testing/shared-data.ts';
import { predict, rankAttributes, splitAt, type Table, type TreeModel, train } from '../index.ts';
import { countLeaves, getChildren, getNodeStats, isLeaf } from '../model/tree.ts';
import { createRowRange, filterRows, takeRows } from '../table/rows.ts';
import { isMissing, isNumeric } from '../table/table.ts';
import { getTargetColumn } from '../task/read-target.ts';

/** Weka orders labels by first appearance and breaks ties by that order. */
function orderLabelsByAppearance(table: Table): Table {
  const columns = table.columns.map((column) => {
    if (isNumeric(column)) return column;
    const order = [...new Set(column.codes)].filter((code) => code >= 0);
    return {
      ...column,
      labels: order.map((code) => column.labels[code]),
      codes: column.codes.map((code) => order.indexOf(code)),
    };
  });
  return { ...table, columns };
}

function listDatasetsWithReference(kind: string) {
  return sharedDatasets
    .map(({ name }) => name)
    .filter((name) => existsSync(getSharedPath(`reference/${name}.${kind}.json`)));
}

function loadReference(name: string, kind: string) {
  const { dataset, table } = readSharedTable(name);
  return {
    table: orderLabelsByAppearance(table),
    target: dataset.target,
    reference: readSharedJson(`reference/${name}.${kind}.json`),
  };
}

function countCorrect(model: Parameters<typeof predict>[0], table: Table) {
  const targetColumn = getTargetColumn(table, { target: model.target.name });
  return predict(model, table).classes?.filter(
    (label, row) => targetColumn.task === 'classification' && label === targetColumn.codes[row],
  ).length;
}

function listDifferences(model: TreeModel, root) {
  const result: string[] = [];
  const pending = [{ node: 0, theirs: root, path: 'root' }];
  for (const { node, theirs: expectedNode, path } of pending) {
    const split = splitAt(model.tree, node);
    // J48 treats values within 1e-6 as equal and takes the first, so its threshold can be the adjacent value.
    const threshold = split?.kind === 'cuts' ? split.cuts[0] : '';
    const actual =
      split &&
      `${model.features[split.feature].name} ${threshold !== '' && Math.abs(threshold - expectedNode.threshold) < 1.1e-6 ? expectedNode.threshold : threshold}`;
    const expected = expectedNode.feature ? `${expectedNode.feature} ${expectedNode.threshold ?? ''}` : null;
    if (getNodeStats(model.tree, node).some((weight, label) => Math.abs(weight - expectedNode.counts[label]) > 1e-4))
      result.push(`${path}: counts`);
    else if (actual !== expected) result.push(`${path}: ${actual} against ${expected}`);
    else
      pending.push(
        ...getChildren(model.tree, node).map((child, branch) => ({
          node: child,
          theirs: expectedNode.children[branch],
          path: `${path}/${branch}`,
        })),
      );
  }
  return result;
}

function formatId3Text({ tree, features, target }: TreeModel, node = 0, depth = 0): string {
  if (isLeaf(tree, node)) {
    const stats = [...getNodeStats(tree, node)];
    return `: ${tree.cover[node] > 0 && target.task === 'classification' ? target.classes[stats.indexOf(Math.max(...stats))] : 'null'}`;
  }
  const { name, labels } = features[tree.feature[node]];
  return getChildren(tree, node)
    .map(
      (child, branch) =>
        `\n${'|  '.repeat(depth)}${name} = ${labels[branch]}${formatId3Text({ tree, features, target } as TreeModel, child, depth + 1)}`,
    )
    .join('');
}

describe.skipIf(!hasShared)('against Weka', () => {
  it('finds the reference files', () => expect(listDatasetsWithReference('weka-j48')).toHaveLength(24));

  describe.each(['pruned', 'unpruned'])('C4.5, %s', (kind) => {
    it.each(listDatasetsWithReference('weka-j48'))('matches the J48 tree on %s', (name) => {
      const { table, target, reference } = loadReference(name, 'weka-j48');
      const model = train(table, { target, algorithm: 'c45', prune: kind === 'pruned' ? 'error-based' : 'none' });
      expect(listDifferences(model, reference[kind].tree)).toEqual([]);
      expect(countLeaves(model.tree)).toBe(reference[kind].leaves);
      expect(countCorrect(model, table)).toBe(reference[kind].trainCorrect);
      const { estimates } = predict(model, table, createRowRange(5));
      for (const [offset, expected] of reference[kind].first5Probabilities.flat().entries())
        expect(estimates[offset]).toBeCloseTo(expected, 5);
    });
  });

  it.each(listDatasetsWithReference('weka-id3'))('matches the ID3 tree on %s', (name) => {
    const { table, target, reference } = loadReference(name, 'weka-id3');
    const complete = takeRows(
      table,
      filterRows(createRowRange(table.rowCount), (row) => !table.columns.some((column) => isMissing(column, row))),
    );
    expect(`Id3\n\n${formatId3Text(train(complete, { target, algorithm: 'id3' }))}`).toBe(reference.text);
  });

  it.each(listDatasetsWithReference('weka-gain'))('matches the gains and gain ratios on %s', (name) => {
    const { table, target, reference } = loadReference(name, 'weka-gain');
    const { attributes } = rankAttributes(table, { target });
    expect(reference.features.length).toBeGreaterThan(0);
    for (const { feature, infoGain, gainRatio } of reference.features) {
      const actual = attributes.find((attribute) => attribute.name === feature);
      expect(actual?.gain, feature).toBeCloseTo(infoGain, 8);
      expect(actual?.gainRatio, feature).toBeCloseTo(gainRatio, 8);
    }
  });

  const categoricalDatasets = sharedDatasets.filter(({ numeric }) => numeric.length === 0).map(({ name }) => name);

  it.each(categoricalDatasets)('matches the naive Bayes probabilities on %s', (name) => {
    const { table, target, reference } = loadReference(name, 'weka-naivebayes');
    const model = train(table, { target, algorithm: 'naive-bayes' });
    expect(countCorrect(model, table)).toBe(reference.trainCorrect);
    const { estimates } = predict(model, table, createRowRange(5));
    for (const [offset, expected] of reference.first5Probabilities.flat().entries())
      expect(estimates[offset]).toBeCloseTo(expected, 6);
  });
});
