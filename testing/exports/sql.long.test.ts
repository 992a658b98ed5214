import { exportModel, leafSegments, parseQuery, printSql, train } from '@leafwise/tree-core';
import { requireTree, SQL_DIALECTS, selectRows } from '@leafwise/tree-core/internal';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { hasPostgres } from '../services/postgres.ts';
import { hasTrino } from '../services/trino.ts';
import { parseCsv } from '../shared-data.ts';
import { CASES, expectSamePredictions } from './cases.ts';
import { ENGINES, type Engine, storeTable } from './engines.ts';
import { defineExpressionSqlTests } from './expression-sql-tests.ts';
import { defineSqlInputTests } from './sql-input-tests.ts';

const isInstalled = { postgresql: hasPostgres, trino: hasTrino, sqlite: true, duckdb: true };

for (const dialect of SQL_DIALECTS) {
  describe.skipIf(!isInstalled[dialect])(dialect, () => {
    let engine: Engine;
    beforeAll(async () => {
      engine = await ENGINES[dialect]();
    }, 600_000);
    afterAll(() => engine?.stop());

    for (const [index, test] of CASES.entries()) {
      it(`matches the model's predictions: ${test.name}`, async () => {
        const { model } = test;
        await storeTable(engine, dialect, `case ${index}`, test.rows);
        const { content } = exportModel(model, { format: 'sql', dialect, table: `case ${index}` });
        const { names, rows } = await engine.query(String(content));
        // Trino stores column names in lower case.
        const inputs = [
          'id',
          ...test.rows.columns.map(({ name }) => (dialect === 'trino' ? name.toLowerCase() : name)),
        ];
        const probabilityColumns =
          model.target.task === 'classification' ? model.target.classes.map((label) => `p_${label}`) : [];
        expect(names).toEqual([
          ...inputs,
          'prediction',
          ...probabilityColumns,
          ...(model.kind === 'tree' ? ['leaf'] : []),
        ]);
        const predictions = rows
          .sort(([first], [second]) => Number(first) - Number(second))
          .map((row) => row.slice(inputs.length))
          .map(([prediction, ...rest]) => ({
            prediction,
            probabilities: rest.slice(0, probabilityColumns.length),
            leaf: rest[probabilityColumns.length],
          }));
        expectSamePredictions(test, predictions);
      });
    }

    it('selects the rows of a segment with its WHERE clause, and the complement with NOT', async () => {
      const { model, rows: table } = CASES[1];
      await storeTable(engine, dialect, 'segments', table);
      const queries = [
        'when after 2024-03-01',
        'when is missing or constructor != "and"',
        'not (when before 2024-06-01)',
      ];
      const conditions = [
        ...leafSegments(requireTree(model)).map(({ condition }) => condition),
        ...queries.map((text) => parseQuery(table, text).condition),
      ];
      const predicates = conditions.map((condition) => printSql(condition, dialect));
      const caseExpressions = predicates.map((test) => `CASE WHEN ${test} THEN 'in' WHEN NOT ${test} THEN 'out' END`);
      const { rows } = await engine.query(`SELECT ${caseExpressions.join(', ')} FROM segments ORDER BY id`);
      for (const [index, condition] of conditions.entries()) {
        const selected = new Set(selectRows(table, condition));
        expect(rows.map((row) => row[index])).toEqual(rows.map((_, row) => (selected.has(row) ? 'in' : 'out')));
      }
    });

    if (dialect === 'trino') {
      describe('input', () => defineSqlInputTests(dialect, () => engine));
      describe('expressions', () => defineExpressionSqlTests(dialect, () => engine, 6));
    }

    it('renames an input column that has the name of an output column', async () => {
      const table = parseCsv('leaf,y / 1,a / 2,b');
      const model = train(table, { target: 'y', algorithm: 'cart', minLeaf: 1 });
      const options = { format: 'sql', dialect, table: 'clash' } as const;
      expect(() => exportModel(model, options)).toThrow('has the name of an output');
      await storeTable(engine, dialect, 'clash', table);
      const { names } = await engine.query(String(exportModel(model, options, table).content));
      expect(names).toEqual(['leaf_input', 'y', 'prediction', 'p_a', 'p_b', 'leaf']);
    });
  });
}
