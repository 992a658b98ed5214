import { expect, it } from 'vitest';
import { parseCsv } from '../../../../../testing/shared-data.ts';
import { exportModel, htmlReport, parseQuery, train } from '../../index.ts';

const table = parseCsv(`g,y / ${'u,a / '.repeat(18)}${'u,b / '.repeat(2)}${'v,b / '.repeat(10)}w,rare`);
const model = train(table, { target: 'y', algorithm: 'id3' });
const getText = (html: string | Uint8Array) =>
  String(html)
    .replace(/<style>.*<\/style>/s, '')
    .replace(/(<[^>]+>|\s)+/g, ' ');

it('suppresses a small leaf, a small class count, and the count that would reveal it', () => {
  const text = getText(exportModel(model, { format: 'html' }).content);
  expect(text).not.toMatch(/predicts rare|: rare|g is w|\b1 row|\([12]\)|90\.0%/);
  expect(text).toContain('a &#62;15 &#62;75% – – b &#60;5 – – –');
  expect(text).toContain('b 10 100%');
  expect(text).toContain('Counts under 5 rows are suppressed, and with them 1 leaf.');
});

it('suppresses the statistics of a small saved segment', () => {
  const segments = [{ name: 'Small', condition: parseQuery(table, 'g = w').condition }];
  expect(getText(htmlReport(model, { title: 'Report', table, segments }))).toContain(
    'Small g is w Fewer than 5 rows Leaves',
  );
});

it('shows every count with minCount 0', () => {
  expect(getText(exportModel(model, { format: 'html', minCount: 0 }).content)).toMatch(/predicts rare g is w 1 row/);
});
