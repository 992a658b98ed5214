// The exports of treatment and survival trees give the columns of `predict`.

import { createScorer, exportModel, train } from '@leafwise/tree-core';
import { transformSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { hasPostgres } from '../services/postgres.ts';
import {
  SURVIVAL_OPTIONS,
  simulateDurations,
  simulateTrial,
  TRIAL_DESIGNS,
  TRIAL_OPTIONS,
} from '../simulated-outcomes.ts';
import { toRecords } from './cases.ts';
import { ENGINES, storeTable } from './engines.ts';
import { runScript } from './runtimes.ts';

const CASES = [
  [
    'treatment',
    simulateTrial(TRIAL_DESIGNS.steps, 4000, 1).table,
    TRIAL_OPTIONS,
    ['prediction', 'effect_treated', 'leaf'],
  ],
  [
    'survival',
    simulateDurations((x) => (x[0] > 0.5 ? 0.1 : 0.004), 500, 1).table,
    SURVIVAL_OPTIONS,
    ['prediction', 'risk', 'survival', 'median', 'leaf'],
  ],
];

describe.each(CASES)('a %s tree', (task, table, options, outputs) => {
  const model = train(table, options);
  const rows = {
    rowCount: 100,
    columns: table.columns
      .slice(0, 10)
      .map((column) => ({ ...column, values: column.values.slice(0, 100).fill(Number.NaN, 95) })),
  };
  const scored = createScorer(model)(rows).table;
  const expected = toRecords({ ...scored, columns: scored.columns.slice(10) }, false);

  test('predicts several leaves', () => {
    expect(Object.keys(expected[0])).toEqual(outputs);
    expect(new Set(expected.map(({ leaf }) => leaf)).size).toBeGreaterThan(1);
    expect(expected.some(({ median }) => median === null)).toBe(task === 'survival');
  });

  test.for(['sqlite', 'duckdb', 'postgresql'])('is the same in %s', async (dialect, { skip }) => {
    skip(dialect === 'postgresql' && !hasPostgres);
    const engine = await ENGINES[dialect]();
    try {
      await storeTable(engine, dialect, task, rows);
      const { content } = exportModel(model, { format: 'sql', dialect, table: task });
      const result = await engine.query(`SELECT "${outputs.join('", "')}" FROM (${content}) AS scored ORDER BY id`);
      expect(result.rows).toEqual(expected.map(Object.values));
    } finally {
      await engine.stop();
    }
  });

  test('is the same in TypeScript and Python', () => {
    const main = `import fs from 'node:fs';\nconsole.log(JSON.stringify(JSON.parse(fs.readFileSync(0)).map(predict)));`;
    const { code } = transformSync(exportModel(model, { format: 'typescript' }).content + main, { loader: 'ts' });
    expect(runScript(process.execPath, 'model.mjs', code, toRecords(rows, true))).toEqual(expected);
    const python = `${exportModel(model, { format: 'python' }).content}import sys\nprint(json.dumps([predict(row) for row in json.load(sys.stdin)]))`;
    expect(runScript('python3', 'model.py', python, toRecords(rows, true))).toEqual(expected);
  });

  test('has a report, and is refused by the interchange formats', () => {
    expect(exportModel(model, { format: 'html' }, table).content).toContain(
      task === 'survival' ? 'Restricted mean' : 'harmful',
    );
    for (const format of ['pmml', 'onnx'])
      expect(() => exportModel(model, { format })).toThrow(`The ${format} format does not support ${task}.`);
  });
});
