import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { createTempDirectory, runCli, runCliJson } from '../../../testing/cli.ts';
import { COUNTS_CSV, EXPANDED_CSV, LEAK_CSV } from '../../../testing/weighted-counts.ts';

const scratch = createTempDirectory();
const counts = scratch('counts.csv', COUNTS_CSV);
const expanded = scratch('expanded.csv', EXPANDED_CSV);
const WEIGHTED = ['--target', 'y', '--weight', 'n'];
const FREQUENCY_NOTICE = /"n" holds frequency weights.*set --weight-type sampling\./;
const getRates = ({ classes }) => classes.map(({ probability, low, high, lift }) => [probability, low, high, lift]);

describe('frequency weights', () => {
  const [model, unweightedModel] = [scratch('weighted.json'), scratch('unweighted.json')];
  beforeAll(() => {
    runCliJson(['train', counts, ...WEIGHTED, '--out', model]);
    runCliJson(['train', expanded, '--target', 'y', '--out', unweightedModel]);
  });

  test('train marks the rates, and separates row counts from weights', () => {
    const { stdout, stderr } = runCli(['train', counts, ...WEIGHTED]);
    expect(stdout).toContain('g u: a 75% weighted (1 of 2 rows, weight 400)');
    expect(stdout).toContain('g v: a 12.5% weighted (1 of 2 rows, weight 400), 0.286× → b');
    expect(stderr).toMatch(FREQUENCY_NOTICE);
  });

  test('a forest has the out-of-bag error of the written-out rows, and sizes its trees by weight', () => {
    const forest = scratch('forest.json');
    expect(runCliJson(['train', counts, ...WEIGHTED, '--algorithm', 'forest', '--out', forest]).outOfBagError).toBe(
      0.1875,
    );
    expect(runCli(['inspect', forest, '--member', '0']).stdout).toMatch(/^g u.*: a [\d.]+% \(\d+ of weight \d+\)/m);
  });

  test('segment gives the rates and intervals of the written-out rows', () => {
    const card = runCliJson(['segment', counts, 'g = u', ...WEIGHTED]);
    expect(card).toMatchObject({ rowCount: 2, weight: 400, weightType: 'frequency' });
    expect(getRates(card)).toEqual(getRates(runCliJson(['segment', expanded, 'g = u', '--target', 'y'])));
    const { stdout, stderr } = runCli(['segment', counts, 'g = u', '--model', model]);
    expect(stdout).toMatch(/Rows +Weight +Probability \(weighted\).*\na +1 +300 +75%/);
    expect(stderr).toMatch(FREQUENCY_NOTICE);
  });

  test('--weight-type sampling uses the effective sample size', () => {
    const [{ probability, low, high }] = runCliJson([
      'segment',
      counts,
      'g = u',
      ...WEIGHTED,
      '--weight-type',
      'sampling',
    ]).classes;
    // The Wilson interval of 75% in 400² / (300² + 100²) = 1.6 rows.
    expect([probability, low, high]).toEqual([0.75, expect.closeTo(0.1691, 3), expect.closeTo(0.9779, 3)]);
  });

  test.each([
    ['the model file', () => [model]],
    ["the model's weight column", () => [model, counts]],
    ['--weight', () => [unweightedModel, counts, '--weight', 'n']],
    ['--weight and --honest', () => [unweightedModel, counts, '--weight', 'n', '--honest']],
  ])('leaves reads the weights from %s', (_, getArguments) => {
    const { leaves } = runCliJson(['leaves', ...getArguments()]);
    expect(leaves.map(({ rowCount, weight, classes }) => [rowCount, weight, classes[0].probability])).toEqual([
      [2, 400, 0.75],
      [2, 400, 0.125],
    ]);
  });

  test('leaves rejects weights that the model file does not have', () => {
    expect(runCli(['leaves', unweightedModel, '--weight', 'n']).stderr).toContain('error: --weight requires a table');
    expect(runCli(['leaves', model, '--weight-type', 'sampling']).stderr).toContain(
      'error: --weight-type sampling requires',
    );
  });

  test('leaves heads only rates of held-out rows "Held out"', () => {
    const resampled = runCli(['leaves', unweightedModel, expanded, '--honest']).stdout;
    expect(resampled).toContain('Adjusted');
    expect(resampled).not.toContain('Held out');
    expect(runCli(['leaves', unweightedModel, expanded, '--held-out', expanded]).stdout).toContain('Held out');
  });

  test('describe weights the target groups and the cross-tab', () => {
    const { stdout, stderr } = runCli(['describe', counts, ...WEIGHTED]);
    expect(stdout).toMatch(/Count +Weight +a \(weighted\).*\nu +2 +400 +300 \(75%\).*\nv +2 +400 +50 \(12\.5%\)/);
    expect(stderr).toMatch(FREQUENCY_NOTICE);
    expect(runCli(['describe', counts, ...WEIGHTED, '--cross-tab', 'g']).stdout).toMatch(/Total weight +350 +450 +800/);
  });

  test('rank, discover, evaluate and compare agree with the written-out rows', () => {
    expect(runCliJson(['rank', counts, ...WEIGHTED]).attributes[0].gain).toBeCloseTo(
      runCliJson(['rank', expanded, '--target', 'y']).attributes[0].gain,
      12,
    );
    const { segments, notices } = runCliJson(['discover', counts, ...WEIGHTED]);
    expect(segments[0]).toMatchObject({
      query: 'g = "u"',
      rowCount: 2,
      weight: 400,
      classes: [{ probability: 0.75 }, {}],
    });
    expect(notices[0]).toContain('Searched 400 observations');
    expect(runCliJson(['evaluate', counts, ...WEIGHTED])).toMatchObject({ accuracy: 0.8125, rowCount: 4 });
    const { stdout, stderr } = runCli(['compare', counts, ...WEIGHTED, '--algorithms', 'auto,forest']);
    expect(stdout).toMatch(/with frequency weights.*auto +81\.3%.*forest +81\.3%/s);
    expect(stderr).toMatch(FREQUENCY_NOTICE);
  });

  test.each([
    ['a tree', () => [unweightedModel, counts, '--weight', 'n']],
    ['segments', () => [counts, counts, '--segment', 'g = u', ...WEIGHTED]],
  ])('drift of %s finds no change in the same weighted rows', (_, getArguments) => {
    const { stdout } = runCli(['drift', ...getArguments()]);
    expect(stdout).toMatch(
      /Now \(weighted\).*a +75% +75%.*None of the \d+ listed changed beyond chance.*newer rows have frequency weights/s,
    );
  });
});

describe('class weights', () => {
  const imbalanced = scratch('imbalanced.csv', `x,y\n${'k,no\n'.repeat(70)}${'k,yes\n'.repeat(30)}`);

  test('--costs and --balance print the rates of the table, unmarked', () => {
    const withCosts = runCli(['train', expanded, '--target', 'y', '--algorithm', 'cart', '--costs', 'a:b=2']).stdout;
    expect(withCosts).toContain('g u: a 75% (300 of 400 rows)');
    expect(runCli(['train', imbalanced, '--target', 'y', '--balance']).stdout).toMatch(
      /All rows: (no 70% \(70|yes 30% \(30) of 100 rows\)/,
    );
  });

  test('a balanced model of format 1 warns on every command that shows its probabilities', () => {
    const directory = 'apps/api/src/storage/fixtures/backup-1-weighted/files';
    const model = join(
      directory,
      readdirSync(directory).find((name) => name.endsWith('.model')),
    );
    for (const args of [
      ['predict', model, counts],
      ['leaves', model],
      ['explain', model, '--set', 'g=u'],
    ])
      expect(runCli(args).stderr).toContain('assume equally frequent classes');
  });
});

test('evaluate labels the .632+ and the out-of-bag metrics', () => {
  const args = ['evaluate', 'samples/drug200.csv', '--target', 'Drug', '--bootstrap', '5', '--max-depth', '2'];
  const { confusion, accuracy } = runCliJson(args);
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const matrixAccuracy = sum(confusion.map((row, index) => row[index])) / sum(confusion.flat());
  const { stdout } = runCli(args);
  const readPercent = (label) => Number.parseFloat(stdout.split(`\n${label} `)[1]);
  expect(readPercent('.632+')).toBeCloseTo(100 * accuracy, 0);
  expect(readPercent('Out-of-bag')).toBeCloseTo(100 * matrixAccuracy, 0);
  expect(stdout).toContain('Out-of-bag predictions, pooled over the resamples');
});

test('names a leak with a flag that can be pasted, and warns whenever the model is used', () => {
  const [file, model] = [scratch('leak.csv', LEAK_CSV), scratch('leak.json')];
  expect(runCli(['train', file, '--target', 'y']).stderr).toContain("set --include 'closed reason'.");
  for (const args of [
    ['train', file, '--target', 'y', '--include', 'closed reason', '--out', model],
    ['compare', file, '--target', 'y', '--algorithms', 'cart'],
    ['leaves', model],
    ['predict', model, file],
  ])
    expect(runCli(args).stderr).toMatch(/Possible target leakage: "closed reason".*exclude it with --ignore\./);
});

test('inspect says so if no column has a gain beyond chance', () => {
  const model = scratch('noise.json');
  runCliJson(['train', counts, '--target', 'y', '--algorithm', 'cart', '--out', model]);
  expect(runCli(['inspect', model]).stdout).toBe('No column has a gain beyond chance.\n');
});

test.each([
  [['--rows', '500'], 0, 500],
  [['--rows', '500', '--offset', '700'], 700, 300],
  [['--offset', '990'], 990, 10],
  [['--rows', '0'], 0, 0],
  [[], 0, 1000],
])('segment %j --out writes that range of rows', (flags, firstId, rowCount) => {
  const lines = Array.from({ length: 1000 }, (_, id) => `${id},${id % 2 ? 'a' : 'b'}`);
  const [file, out] = [scratch('ids.csv', `id,y\n${lines.join('\n')}\n`), scratch('range.csv')];
  const { stderr } = runCli(['segment', file, 'id >= 0', '--target', 'y', '--out', out, ...flags]);
  expect(readFileSync(out, 'utf8').trim().split(/\r?\n/)).toEqual([
    'id,y',
    ...lines.slice(firstId, firstId + rowCount),
  ]);
  expect(stderr).toContain(`Wrote ${rowCount.toLocaleString('en')} rows`);
});
