import { deriveColumns, exportModel, parseModel, printExpression, serializeModel } from '@leafwise/tree-core';
import { transformSync } from 'esbuild';
import { afterAll, beforeAll, describe, it } from 'vitest';
import { hasPostgres } from '../services/postgres.ts';
import { toRecords } from './cases.ts';
import { ENGINES, type Engine } from './engines.ts';
import { defineExpressionSqlTests } from './expression-sql-tests.ts';
import { deriveRandomColumns, EXPRESSION_INPUT, expectSameValues, trainOnAllColumns } from './expressions.ts';
import { runScript } from './runtimes.ts';

const RANDOM_COUNT = 130;
const table = deriveRandomColumns(RANDOM_COUNT);
const derived = table.columns.filter(({ derivation }) => derivation);
const names = JSON.stringify(derived.map(({ name }) => name));
const model = parseModel(serializeModel(trainOnAllColumns(table)));

it('parses the canonical text of random expressions to the same values', () => {
  const definitions = derived.map(({ name, derivation }) => `${name} = ${printExpression(derivation.expression)}`);
  const columns = deriveColumns(EXPRESSION_INPUT, definitions).columns.slice(-derived.length);
  const readCell = (column, row) =>
    'values' in column
      ? Number.isNaN(column.values[row])
        ? null
        : column.values[row]
      : (column.labels[column.codes[row]] ?? null);
  expectSameValues(
    table,
    Array.from({ length: table.rowCount }, (_, row) => columns.map((column) => readCell(column, row))),
  );
});

it('computes random expressions in TypeScript as memory does', () => {
  const main = `import fs from 'node:fs';
    console.log(JSON.stringify(JSON.parse(fs.readFileSync(0)).map((row) => deriveCells(readRow(row))).map((cells) => ${names}.map((name) => cells.get(name)))));`;
  const { code } = transformSync(exportModel(model, { format: 'typescript' }).content + main, { loader: 'ts' });
  expectSameValues(table, runScript(process.execPath, 'model.mjs', code, toRecords(EXPRESSION_INPUT, true)));
});

it('computes random expressions in Python as memory does', () => {
  const main = `import sys\nprint(json.dumps([list(map(_derive_cells(_read_row(row)).get, ${names})) for row in json.load(sys.stdin.buffer)]))`;
  const source = exportModel(model, { format: 'python' }).content + main;
  expectSameValues(table, runScript('python3', 'model.py', source, toRecords(EXPRESSION_INPUT, true)));
});

for (const dialect of ['sqlite', 'duckdb', 'postgresql']) {
  describe.skipIf(dialect === 'postgresql' && !hasPostgres)(dialect, () => {
    let engine: Engine;
    beforeAll(async () => {
      engine = await ENGINES[dialect]();
    }, 120_000);
    afterAll(() => engine?.stop());
    defineExpressionSqlTests(dialect, () => engine, RANDOM_COUNT);
  });
}
