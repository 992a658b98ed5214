import { expect, it } from 'vitest';
import { parseCsv, readSampleTable } from '../../../../../testing/shared-data.ts';
import { exportModel, rateColor, train } from '../../index.ts';

const createRows = (counts) => Object.entries(counts).flatMap(([row, count]) => Array(count).fill(row));
const trainId3 = (counts) =>
  train(parseCsv(['g,y', ...createRows(counts)].join(' / ')), { target: 'y', algorithm: 'id3' });
const exportText = (model, options) => String(exportModel(model, options).content);
const model = trainId3({ 'u,left': 12, 'u,stay': 8, 'v,left': 8, 'v,stay': 72 });

it.each(['svg', 'dot', 'mermaid', 'html'])('shows the rarer class at every node of %s, on one scale', (format) => {
  const text = exportText(model, { format });
  for (const expected of ['left 20%', 'left 60%', '3× overall', 'left 10%', '0.5× overall', 'Predicts stay'])
    expect(text).toContain(expected);
  for (const rate of [0.6, 0.1]) expect(text).toContain(rateColor(rate, 0.2));
  expect(exportText(model, { format, class: 'STAY' })).toMatch(/stay 80%.*stay 40%.*stay 90%/s);
});

it('has no default among more than two classes', () => {
  const drugs = train(readSampleTable('drug200'), { target: 'Drug' });
  expect(exportText(drugs, { format: 'svg' })).not.toContain('overall');
  // 23 of the 200 rows have drugA.
  expect(exportText(drugs, { format: 'svg', class: 'drugA' })).toContain('11.5% overall');
});

it('selects the rarer class by weight', () => {
  const weighted = train(parseCsv('g,n,y / u,90,a / v,2,b / v,3,b / v,5,b'), { target: 'y', weight: 'n' });
  expect(exportText(weighted, { format: 'dot' })).toContain('b 10%');
});

it('reveals no suppressed count through the rate, the lift or the color in the report', () => {
  const page = exportText(trainId3({ 'u,left': 12, 'u,stay': 8, 'v,left': 2, 'v,stay': 78 }), { format: 'html' });
  const leaf = /<g data-node="2".*/.exec(page)[0];
  expect(leaf).toContain('left: &#60;5');
  expect(leaf).not.toMatch(/2\.5%|overall/);
  expect(leaf).not.toContain(rateColor(2 / 80, 14 / 100));
});

it('rejects an unknown class, and a format without rates', () => {
  expect(() => exportText(model, { format: 'svg', class: 'gone' })).toThrow('"y" has no class "gone"');
  expect(() => exportText(model, { format: 'sql', class: 'left' })).toThrow(
    'applies only to svg, dot, mermaid or html',
  );
});
