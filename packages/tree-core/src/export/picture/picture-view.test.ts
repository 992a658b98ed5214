import { expect, it } from 'vitest';
import { readSampleTable } from '../../../../../testing/shared-data.ts';
import { exportModel, pruneAtCharge, pruningPath, tableFromRecords, train } from '../../index.ts';

const model = train(readSampleTable('drug200'), { target: 'Drug', algorithm: 'cart' });
const drawSvg = (tree, options = {}) => String(exportModel(tree, { format: 'svg', ...options }).content);

it('draws each step of the pruning path as it draws the pruned tree', () => {
  const removeIds = (svg) => svg.replace(/data-node="\d+"|(Leaf|Node) \d+/g, '');
  for (const { alpha } of pruningPath(model))
    expect(removeIds(drawSvg(model, { alpha }))).toBe(removeIds(drawSvg(pruneAtCharge(model, alpha))));
});

it.each(['svg', 'dot', 'mermaid'])('replaces the nodes below a fold by their leaf count in %s', (format) => {
  const text = String(exportModel(model, { format, fold: ['1'] }).content);
  expect(text).toContain('5 leaves below');
  expect(text).not.toContain('Cholesterol');
});

it('rejects an unknown node, and a format that is not a picture', () => {
  expect(() => drawSvg(model, { fold: ['11'] })).toThrow('`fold` must list node ids from 0 to 10, not "11".');
  expect(() => exportModel(model, { format: 'sql', alpha: 0.1 })).toThrow(
    '`alpha` applies only to svg, dot or mermaid',
  );
});

it('draws one tree of an ensemble, with the counts of a table', () => {
  const table = tableFromRecords(Array.from({ length: 100 }, (_, x) => ({ x: x % 10, y: x % 10 < 3 ? 0.5 : 10.5 })));
  const model = train(table, { target: 'y', algorithm: 'boost', trees: 2, earlyStopping: false });
  const { content } = exportModel(model, { format: 'mermaid', member: 1 }, table);
  expect(content).toMatch(/"#45;[\d.]+<br>30 rows · 30%".*"[\d.]+<br>70 rows · 70%"/s);
  expect(() => exportModel(model, { format: 'mermaid', member: 2 })).toThrow('its trees are 0 to 1');
});
