import { readFileSync, truncateSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { createTempDirectory, runCli, runCliJson } from '../../../../testing/cli.ts';
import { computeMaxError, getFixturePath, hasBoosting, loadCase } from '../../../../testing/imports/fixtures.ts';
import { formatCsv, generateCustomers } from '../../../web/e2e/churn.ts';

const scratch = createTempDirectory();
const parseJsonLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

describe.skipIf(!hasBoosting)('import', () => {
  const [ensemble, tree] = [scratch('ensemble.json'), scratch('tree.json')];
  const importFixture = (name, out, ...flags) =>
    runCliJson(['import', getFixturePath(`${name}.model`), '--out', out, ...flags]);
  let data: string;
  beforeAll(() => {
    data = getFixturePath('training.csv');
    importFixture('lightgbm-binary', ensemble, '--data', data, '--target', 'churn');
    importFixture(
      'onnx-tree',
      tree,
      '--data',
      data,
      '--target',
      'churn',
      '--features',
      'age,monthly spend,visits,balance',
    );
  });

  it.for(['lightgbm-zero-missing', 'xgboost-binary', 'onnx-pipeline'])(
    'scores a CSV file as the library does, without options: %s',
    (name) => {
      expect(importFixture(name, scratch('model.json'))).toMatchObject({
        algorithm: name.split('-')[0],
        classes: ['0', '1'],
      });
      const { columns } = JSON.parse(readFileSync(getFixturePath(`${name}.json`), 'utf8'));
      const { predictions } = loadCase(name);
      const formatCell = (cell) => (typeof cell === 'string' ? `"${cell}"` : (cell ?? ''));
      const csv = formatCsv(
        predictions.map((_, row) =>
          Object.fromEntries(Object.keys(columns).map((key) => [key, formatCell(columns[key][row])])),
        ),
      );
      const { stdout } = runCli(['predict', scratch('model.json'), scratch('rows.csv', csv), '--format', 'jsonl']);
      expect(
        computeMaxError(
          parseJsonLines(stdout).map((row) => row.p_1),
          predictions,
        ),
      ).toBeLessThan(1e-6);
    },
  );

  it('evaluates a model without a named target against the labels of a column', () => {
    importFixture('lightgbm-multiclass', scratch('tiers.json'));
    const args = ['evaluate', data, '--model', scratch('tiers.json')];
    expect(runCli(args).stderr).toContain('--target is required');
    const { algorithm, accuracy, classes } = runCliJson([...args, '--target', 'tier', '--metrics-only']);
    expect([algorithm, classes.map(({ label }) => label)]).toEqual(['lightgbm', ['a', 'b', 'c']]);
    const rows = parseJsonLines(runCli(['predict', scratch('tiers.json'), data, '--format', 'jsonl']).stdout);
    expect(accuracy).toBeCloseTo(
      rows.filter(({ prediction, tier }) => 'abc'[prediction] === tier).length / rows.length,
      12,
    );
  });

  it('selects for a campaign the rows above the break-even probability', () => {
    const rows = parseJsonLines(runCli(['predict', ensemble, data, '--format', 'jsonl']).stdout).filter(
      (row) => row.p_yes > 0.3,
    );
    expect(runCliJson(['campaign', ensemble, data, '--value', '10', '--cost', '3'])).toMatchObject({
      selectedCount: rows.length,
      expectedProfit: expect.closeTo(
        rows.reduce((sum, row) => sum + 10 * row.p_yes - 3, 0),
        6,
      ),
    });
  });

  const IMPORTED = /requires a model that Leafwise trained/;
  const NOT_A_TREE = /requires a single tree/;
  it.for([
    ['predict MODEL DATA --reasons 1 --threshold 0.2', /plan is prémium: raises the score of yes/, /raises yes by/],
    ['predict MODEL DATA --prior yes=0.1', IMPORTED, IMPORTED],
    ['evaluate DATA --model MODEL --permutation', /lightgbm, saved model.*Fidelity on 375/s, /onnx, saved model/],
    ['inspect MODEL DATA --row 1 --dependence age', /average score/, /average estimate/],
    ['inspect MODEL --member 0', /step in the score of yes.*\(\d+ rows\)/s, /requires an ensemble/],
    ['explain MODEL DATA --row 1', /strongest reasons/, /balance is over -9\.631026 .*The leaf has \d+ rows/s],
    ['segment DATA age>40 --model MODEL', /age is over 40/, /age is over 40/],
    ['leaves MODEL DATA', NOT_A_TREE, /95% interval/],
    ['leaves MODEL DATA --honest', NOT_A_TREE, IMPORTED],
    ['drift MODEL DATA', NOT_A_TREE, /Leaf|leaves/],
    ['steps MODEL DATA', /single tree|naive/, IMPORTED],
    ['rules MODEL DATA', NOT_A_TREE, IMPORTED],
    ['retrain MODEL DATA', IMPORTED, IMPORTED],
    ['export MODEL --format svg', /One tree of an ensemble.*1,500 rows/s, /1,500 rows/],
    ['export MODEL --format html', NOT_A_TREE, /the rows that the model was imported with/],
    ['export MODEL --format pmml', NOT_A_TREE, /<TreeModel/],
  ])('runs or refuses by name: %s', ([command, ...patterns]) => {
    for (const [index, model] of [ensemble, tree].entries()) {
      const { stdout, stderr } = runCli(command.split(' ').map((word) => ({ MODEL: model, DATA: data })[word] ?? word));
      expect(stdout + stderr).toMatch(patterns[index]);
    }
  });

  it('points to import for a file of another library, and refuses an oversized one without reading it', () => {
    expect(runCli(['predict', getFixturePath('xgboost-binary.model'), data]).stderr).toContain(
      'leafwise import FILE --out model.json',
    );
    truncateSync(scratch('huge.txt', 'tree\n'), 2 ** 32);
    expect(runCli(['import', scratch('huge.txt')])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('at most 256 MB'),
    });
  });
});

describe('evaluate with a diagnosis', () => {
  const customers = generateCustomers(4000, 1).map((row) => ({ ...row, p: row.contract === 'Monthly' ? 0.25 : 0.05 }));
  const file = scratch('scored.csv', formatCsv(customers));
  const args = ['evaluate', file, '--target', 'churn', '--score-column', 'p'];

  it('measures a score column, imitates it, and finds the segment that it misses', () => {
    const { brier, calibration, surrogate, errorSegments } = runCliJson([
      ...args,
      '--surrogate-out',
      scratch('surrogate.json'),
    ]);
    expect(brier).toBeCloseTo(
      customers.reduce((sum, { p, churn }) => sum + 2 * (p - (churn === 'Yes')) ** 2, 0) / 4000,
      12,
    );
    expect(calibration.map(({ predicted }) => predicted)).toEqual([expect.closeTo(0.05, 9), expect.closeTo(0.25, 9)]);
    expect(surrogate).toMatchObject({ fidelity: expect.closeTo(1, 4), leaves: { length: 2 } });
    expect(errorSegments[0]).toMatchObject({
      kind: 'underestimate',
      query: expect.stringMatching(/tenure <=? 1[6-9]/),
      observed: expect.closeTo(0.7, 1),
    });
    expect(runCli(['export', scratch('surrogate.json')]).stdout).toContain('THEN predicted probability of Yes is 0.25');
  });

  it('prints the segments with their predicted and observed rates', () => {
    expect(runCli(args).stdout).toMatch(/Error +Rows +Predicted +Observed +Brier +Query\nToo low +\d+ +25% /);
  });

  it('searches the columns that a saved model does not have, unless one is ambiguous', () => {
    runCliJson(['train', file, '--target', 'churn', '--ignore', 'tenure,p', '--out', scratch('partial.json')]);
    const evaluateFile = (path) => runCliJson(['evaluate', path, '--model', scratch('partial.json')]);
    expect(evaluateFile(file).errorSegments[0].query).toContain('tenure');
    const dated = scratch(
      'dated.csv',
      formatCsv(customers.map((row, index) => ({ ...row, day: `0${1 + (index % 5)}/0${1 + (index % 7)}/2024` }))),
    );
    expect(evaluateFile(dated).accuracy).toBe(evaluateFile(file).accuracy);
  });

  it.for([
    [['--folds', '3'], '--folds cannot be combined with --score-column'],
    [['--model', 'model.json'], '--score-column cannot be combined with --model'],
  ])('rejects %j', ([flags, message]) => {
    expect(runCli([...args, ...flags]).stderr).toContain(message);
  });
});
