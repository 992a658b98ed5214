import { expect, it } from 'vitest';
import { parseCsv } from '../../../../testing/shared-data.ts';
import { train } from '../learn/train.ts';
import { parseModel, serializeModel } from '../model/serialize/model-file.ts';
import { exportModel } from './export-model.ts';

const table = parseCsv('g,n,y / u,300,a / u,100,b / v,50,a / v,350,b');
const model = parseModel(serializeModel(train(table, { target: 'y', weight: 'n' })));

it.each([
  ['html', ['2 rows, weight 400 · 50% of all', 'Weighted rate', '<td>75%</td>', '<td>12.5%</td>']],
  ['svg', ['weighted;', 'a 75%', 'a 12.5%']],
  ['dot', ['2 rows, weight 400', 'a 75%']],
  ['rules', ['2 rows, weight 400']],
])('%s shows weighted rates and marks them, with and without the table', (format, expectedTexts) => {
  for (const data of [table, undefined])
    for (const text of expectedTexts) expect(exportModel(model, { format }, data).content).toContain(text);
});
