import { readFileSync } from 'node:fs';
import { serializeModel, train } from '@leafwise/tree-core';
import { expect, test } from 'vitest';
import { createTempDirectory, runCli, runCliJson } from '../../../../testing/cli.ts';
import { readSampleTable } from '../../../../testing/shared-data.ts';

const DRUGS = 'samples/drug200.csv';
const getPath = createTempDirectory();
const model = getPath(
  'model.json',
  serializeModel(train(readSampleTable('drug200'), { target: 'Drug', algorithm: 'cart' })),
);

test('segment prints the summary and each requested analysis', () => {
  const out = getPath('rows.csv');
  const analysisFlags = [
    '--model',
    model,
    '--by',
    'Age',
    '--contrast',
    '--splits',
    '--groups',
    '3',
    '--versus',
    'male',
    '--rows',
    '2',
    '--sql',
    'sqlite',
    '--out',
    out,
  ];
  const card = runCliJson(['segment', DRUGS, 'female, BP HIGH', '--target', 'Drug', ...analysisFlags]);
  expect(card).toMatchObject({
    rowCount: 38,
    comparison: { second: { rowCount: 104 } },
    model: { estimate: { prediction: 'drugY' } },
  });
  expect(card.model.leaves.map((leaf) => leaf.rowCount)).toEqual([23, 9, 6]);
  expect(card.splits.attributes[0].name).toBe('Na_to_K');
  expect(readFileSync(out, 'utf8').trim().split('\n')).toHaveLength(3);
  expect(runCli(['segment', DRUGS, 'female, BP HIGH', ...analysisFlags]).stdout).toMatch(
    /drugY +23 +60\.5% +44\.7% – 74\.4% +1\.33×/,
  );
});

test('segment names the condition that matches no rows, and underlines a query error', () => {
  expect(runCli(['segment', DRUGS, 'BP high and Drug X', '--target', 'Drug']).stdout).toMatch(
    /No rows match.*Emptied by "Drug is drugX"/s,
  );
  const { status, stderr } = runCli(['segment', DRUGS, 'male, HIGH', '--target', 'Drug']);
  expect(status).toBe(1);
  expect(stderr).toContain('  male, HIGH\n        ^^^^\nOr: male, Cholesterol = "HIGH"');
});

test('discover lists findings for a class', () => {
  const { segments } = runCliJson(['discover', DRUGS, '--target', 'Drug', '--class', 'drugY', '--ignore', 'Sex']);
  expect(segments[0]).toMatchObject({ query: 'Na_to_K > 15', rowCount: 91 });
});

test('leaves ranks from the model alone, and adds stability with the training data', () => {
  expect(runCliJson(['leaves', model, '--sort', 'size']).leaves[0].rowCount).toBe(91);
  const [top] = runCliJson(['leaves', model, DRUGS, '--honest', '--class', 'drugY']).leaves;
  expect(top).toMatchObject({ rowCount: 91, stability: 1, method: 'resampled', cumulativeGain: 1 });
  expect(runCli(['leaves', model, '--honest']).stderr).toMatch(/need the file/);
});

test('explain takes a row of a file or explicit values', () => {
  expect(runCliJson(['explain', model, DRUGS, '--row', '2']).prediction).toBe('drugC');
  expect(runCli(['explain', model, '--set', 'BP=HIGH,Na_to_K=10']).stdout).toMatch(/drugA \(59%\).*blend of 2 leaves/s);
});

test('drift compares a tree or query segments with a newer file', () => {
  const later = getPath(
    'later.csv',
    readFileSync(DRUGS, 'utf8').replaceAll('drugA', 'drugB').replace('47,M,LOW,', '47,M,X,'),
  );
  const { segments, newCategories } = runCliJson(['drift', model, later]);
  expect(segments.filter((leaf) => leaf.beyondChance).map((leaf) => leaf.before.rowCount)).toEqual([23]);
  expect(newCategories).toEqual([{ column: 'BP', labels: ['X'], labelCount: 1 }]);
  expect(
    runCli(['drift', DRUGS, later, '--target', 'Drug', '--segment', 'BP high', '--segment', 'low']).stdout,
  ).toMatch(/1 of 2 changed/);
});
