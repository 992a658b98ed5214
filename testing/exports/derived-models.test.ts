import { readTableToScore } from '@leafwise/table-io';
import {
  assessModel,
  categoryColumn,
  deriveColumns,
  evaluate,
  leafSegments,
  parseModel,
  parseQuery,
  predict,
  serializeModel,
  tableFromColumns,
  train,
} from '@leafwise/tree-core';
import { createRandom, dropColumns, explainValues, listInputColumns, selectRows } from '@leafwise/tree-core/internal';
import { describe, expect, it } from 'vitest';
import { createByteSource, readText } from '../read-text.ts';
import { expectSamePredictions } from './cases.ts';
import { ENGINES, runSql, storeTable } from './engines.ts';
import { runPython, runTypeScript } from './runtimes.ts';

const random = createRandom(5);
const pick = (items) => items[random.nextInt(items.length)];
const NAMES = ['price', 'count', 'ordered', 'start', 'plan', 'note', 'y'];
/** Decimal commas, a currency, a sentinel, day-first dates, clock times and stray spellings. */
const rows = Array.from({ length: 300 }, (_, row) => {
  const [price, count, month, hour] = [
    random.nextInt(900),
    pick([0, 1, 2, 3, -999]),
    1 + random.nextInt(12),
    random.nextInt(24),
  ];
  const [plan, word] = [
    pick(['Basic', 'Basic', 'basic ', 'Gold', 'Silver', 'NA']),
    pick(['Refund', 'thanks', 'hello']),
  ];
  const score =
    Number(count > 0 && price / count > 200) +
    Number(month > 6) +
    Number(hour < 9) +
    Number(plan === 'Gold') +
    Number(word === 'Refund');
  return [
    `${price},50 €`,
    String(count),
    `${1 + random.nextInt(28)}/${month}/2024`,
    `${hour}:15`,
    plan,
    `${word} ${row}`,
    score > 2 ? 'yes' : 'no',
  ];
});
const csv = [NAMES, ...rows].map((cells) => cells.join(';')).join('\n');
const rawText = tableFromColumns(
  NAMES.map((name, index) =>
    categoryColumn(
      name,
      rows.map((cells) => cells[index]),
    ),
  ),
);
const { table: raw } = await readText(csv, { missing: ['-999'] });
const DEFINITIONS = [
  'unit = price / count',
  'season = month(ordered)',
  'early = hour(start) < 9',
  'tier = recode(plan, Silver, "Basic")',
  'refund = note contains refund',
  'w = coalesce(count, 0) + 1',
];
const derived = deriveColumns(raw, DEFINITIONS);
const table = dropColumns(derived, NAMES.slice(0, -1));
const toEstimates = (model, input) => [...predict(model, input).estimates];

describe.each([
  { algorithm: 'cart', weight: 'w', minLeaf: 2 },
  { algorithm: 'c45' },
  { algorithm: 'forest', trees: 3 },
  { algorithm: 'boost', trees: 5 },
  { algorithm: 'naive-bayes' },
])('a saved model of $algorithm on derived columns', (options) => {
  const trained = train(table, { target: 'y', ...options });
  const model = parseModel(serializeModel(trained));

  it('predicts from the raw file, typed or as text, what it predicts from the training table', async () => {
    const read = await readTableToScore(createByteSource(csv), listInputColumns(model));
    for (const input of [raw, rawText, read.table])
      expect(toEstimates(model, input)).toEqual(toEstimates(trained, table));
    expect(assessModel(model, raw).logLoss).toBe(assessModel(trained, table).logLoss);
  });

  it('gives the same predictions from raw text in TypeScript, Python and SQL', async () => {
    const results = [runTypeScript(model, rawText), runPython(model, rawText)];
    for (const dialect of ['sqlite', 'duckdb']) {
      const engine = await ENGINES[dialect]();
      await storeTable(engine, dialect, 'raw', rawText);
      results.push(await runSql(engine, dialect, model, 'raw'));
      await engine.stop();
    }
    for (const predictions of results) expectSamePredictions({ model, rows: table }, predictions);
  });
});

it('selects the rows of each leaf from the raw table with its query, within a segment on an expression', () => {
  const within = parseQuery(table, 'price * 2 > 100, early = no').condition;
  const model = parseModel(serializeModel(train(table, { target: 'y', algorithm: 'cart', minLeaf: 5, within })));
  const leaves = leafSegments(model);
  expect(leaves.length).toBeGreaterThan(3);
  expect(leaves.map(({ query }) => selectRows(raw, parseQuery(raw, query).condition).length)).toEqual(
    leaves.map(({ rowCount }) => rowCount),
  );
});

it('explains raw values, the value of a derived column, and an omitted source as unknown', () => {
  const model = train(deriveColumns(raw, ['unit = price / count', 'dear = unit > 200']), {
    target: 'dear',
    algorithm: 'cart',
    include: ['unit'],
    maxDepth: 1,
  });
  const explain = (values) =>
    explainValues(
      model,
      Object.entries(values).map(([column, value]) => ({ column, value })),
    );
  expect(explain({ price: '900,50 €', count: '2' })).toMatchObject({
    prediction: 'yes',
    steps: [{ column: 'unit', value: 450.25 }],
  });
  expect(explain({ price: '900,50 €', count: '2', unit: 10 }).prediction).toBe('no');
  expect(explain({ price: '900,50 €' }).leaves).toHaveLength(2);
});

it('keeps a column that is derived from the target out of training and of every fold', () => {
  const leaky = deriveColumns(raw, ['hint = if(y = yes, price + 2000, price)']);
  const request = { target: 'y', algorithm: 'cart' };
  expect(train(leaky, request).notices).toContainEqual(expect.stringContaining('computed from the same data: "hint"'));
  expect(evaluate(leaky, request).accuracy).toBe(evaluate(raw, request).accuracy);
});

it('stores no free text, and rejects a file whose expression reads an unlisted source', () => {
  const text = serializeModel(train(table, { target: 'y', algorithm: 'naive-bayes' }));
  expect(text).not.toContain('thanks');
  const file = JSON.parse(text);
  file.input.sources.shift();
  expect(() => parseModel(JSON.stringify(file))).toThrow('the expression of "unit" does not match');
});
