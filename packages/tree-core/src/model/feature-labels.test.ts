import { describe, expect, it } from 'vitest';
import { parseCsv } from '../../../../testing/shared-data.ts';
import {
  categoryColumn,
  editTree,
  exportModel,
  numericColumn,
  parseModel,
  predict,
  serializeModel,
  tableFromColumns,
  train,
  treeDrift,
  workedSteps,
} from '../index.ts';
import { requireTree } from './model.ts';

const generate = <Cell>(getCell: (row: number) => Cell) => Array.from({ length: 120 }, (_, row) => getCell(row));
/** Only the department `b` depends on the team. `a` has other teams, two of them named like a marker and like `red`. */
const teams = generate(
  (row) =>
    (row % 2 ? ['blue', 'red', 'teal'] : ['amber', 'NA', 'RED', 'pink', 'violet'])[(row >> 1) % (row % 2 ? 3 : 5)],
);
const table = tableFromColumns([
  categoryColumn(
    'dept',
    generate((row) => 'ab'[row % 2]),
  ),
  categoryColumn('team', teams),
  categoryColumn(
    'email',
    generate((row) => `user${(row >> 1) % 30}@example.com`),
  ),
  numericColumn(
    'salary',
    generate((row) => 71_234 + (row >> 1)),
  ),
  categoryColumn(
    'y',
    generate((row) => (row % 2 === 0 ? 'p' : teams[row] === 'red' ? 'q' : 'r')),
  ),
]);
const model = train(table, { target: 'y', algorithm: 'cart' });
const text = serializeModel(model);
const saved = requireTree(parseModel(text));

describe('a model file', () => {
  it('keeps every feature, but no value that its splits do not need', () => {
    expect(saved.features.map(({ name, labels }) => [name, labels])).toEqual([
      ['dept', ['a', 'b']],
      ['team', ['blue', 'red', 'teal']],
      ['email', []],
      ['salary', []],
    ]);
    const exports = (['sql', 'python', 'pmml', 'onnx'] as const).map((format) =>
      Buffer.from(exportModel(model, { format }).content).toString(),
    );
    for (const content of [text, ...exports]) expect(content).not.toMatch(/example\.com|amber|71234/);
  });

  it('predicts as the model did, and takes no training label for a new one', () => {
    expect(predict(saved, table)).toEqual(predict(model, table));
    expect(treeDrift(saved, table).newCategories).toEqual([]);
    const rows = parseCsv('dept,team / b,RED / b,green / b,red');
    const marker = tableFromColumns([categoryColumn('dept', ['b']), categoryColumn('team', ['NA'])]);
    expect(predict(saved, marker).notices).toEqual([expect.stringContaining('"NA"')]);
    expect(predict(saved, rows).leaves).toEqual(predict(model, rows).leaves);
    expect(predict(saved, rows).notices).toEqual([expect.stringMatching(/2 rows .* never saw .*"RED", "green"/)]);
  });

  it('is edited and inspected on its training table as the model was', () => {
    const edit = { kind: 'split', node: 1, column: 'team', groups: [['amber', 'pink']] } as const;
    expect(editTree(saved, table, edit)).toEqual(editTree(model, table, edit));
    const lastNode = model.tree.nodeCount - 1;
    for (const node of [0, lastNode]) expect(workedSteps(saved, table, node)).toEqual(workedSteps(model, table, node));
  });

  it('is not edited on a table with other labels', () => {
    const other = tableFromColumns(table.columns.with(1, categoryColumn('team', teams.with(0, 'green'))));
    expect(() => editTree(saved, other, { kind: 'grow', node: 0 })).toThrow(
      /"team" does not match the training schema/,
    );
  });

  it.each([
    { algorithm: 'c45' },
    { algorithm: 'forest', trees: 3 },
    { algorithm: 'boost', trees: 3 },
    { algorithm: 'naive-bayes', smoothing: 3 },
  ] as const)('of $algorithm predicts without its training block', (options) => {
    const trained = train(table, { target: 'y', ...options });
    const { training, ...rest } = JSON.parse(serializeModel(trained));
    expect(training.settings.seed).toBe(trained.settings.seed);
    expect(predict(parseModel(JSON.stringify(rest)), table).estimates).toEqual(predict(trained, table).estimates);
  });
});
