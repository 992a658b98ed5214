import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { createRandom } from '@leafwise/tree-core/internal';
import { beforeAll, expect, test } from 'vitest';
import { createTempDirectory, runCli, runCliJson } from '../../../testing/cli.ts';

const getPath = createTempDirectory();
const random = createRandom(3);
const formatDay = (day) => new Date(Date.UTC(2024, 0, day)).toISOString().slice(0, 10);
/** An invoice is paid late if its amount per month is over 50, or its note mentions a dispute. */
const records = Array.from({ length: 400 }, (_, row) => {
  const [amount, months, due] = [random.nextInt(1000) + 0.5, random.nextInt(20), random.nextInt(300)];
  const note = `${random.nextInt(5) === 0 ? 'Dispute' : 'call'} ${row}`;
  const isLate = (months > 0 && amount / months > 50) || note.startsWith('D');
  return { amount, months, note, due: formatDay(due), paid: formatDay(due + (isLate ? 45 : 5)), isLate };
});
const toCsv = (names) => [names, ...records.map((record) => names.map((name) => record[name]))].join('\n');
const file = getPath('invoices.csv', toCsv(['amount', 'months', 'note', 'due', 'paid']));
const rawFile = getPath('raw.csv', toCsv(['note', 'months', 'amount']));
const model = getPath('model.json');
const DERIVE = [
  'rate = amount / months',
  'wait = days_between(due, paid)',
  'late = wait > 30',
  'disputed = contains(note, "dispute")',
].flatMap((definition) => ['--derive', definition]);
const TRAIN = [...DERIVE, '--target', 'late', '--algorithm', 'cart', '--min-leaf', '1', '--ignore', 'amount,months'];
const expected = records.map(({ isLate }) => (isLate ? 'yes' : 'no'));
const listPredictions = ({ stdout }) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).prediction);

let trained: ReturnType<typeof runCliJson>;
beforeAll(() => {
  trained = runCliJson(['train', file, ...TRAIN, '--out', model]);
});

test('trains on derived columns, without ignored sources or those of the target', () => {
  expect(JSON.parse(readFileSync(model, 'utf8')).features.map(({ name }) => name)).toEqual(['rate', 'disputed']);
  expect(trained.notices.join()).toContain('"due", "paid", "wait"');
  expect(runCliJson(['inspect', model]).derive).toContain('late = days_between(due, paid) > 30');
});

test('scores a file of raw columns, with or without the definitions', () => {
  expect(listPredictions(runCli(['predict', model, rawFile, '--format', 'jsonl']))).toEqual(expected);
  expect(listPredictions(runCli(['predict', model, file, ...DERIVE, '--format', 'jsonl']))).toEqual(expected);
  expect(listPredictions(runCli(['predict', model, `duckdb:${rawFile}`, '--format', 'jsonl']))).toEqual(expected);
  expect(runCli(['predict', model, '-'], toCsv(['note', 'amount'])).stderr).toContain('needs "months"');
});

test('derives a column that a file to score lacks', () => {
  const yearly = records.map(({ note, amount, months }) => `${note},${amount},${months * 2}`);
  const result = runCli(
    ['predict', model, '-', '--derive', 'months = halves / 2', '--format', 'jsonl'],
    ['note,amount,halves', ...yearly].join('\n'),
  );
  expect(listPredictions(result)).toEqual(expected);
});

test('computes the target and the features of a saved model in every command that reads a file', () => {
  expect(runCliJson(['evaluate', file, '--model', model]).accuracy).toBe(1);
  expect(runCliJson(['evaluate', file, ...TRAIN, '--test', file]).accuracy).toBe(1);
  expect(runCliJson(['drift', model, file]).missingColumns).toEqual([]);
  expect(runCliJson(['drift', model, rawFile]).missingColumns).toEqual(['due', 'paid']);
  expect(runCliJson(['leaves', model, file, '--honest']).leaves).toHaveLength(trained.leaves.length);
  expect(
    runCliJson(['steps', model, file])
      .candidates.map(({ name }) => name)
      .sort(),
  ).toEqual(['disputed', 'rate']);
  expect(runCliJson(['explain', model, '--set', 'amount=900,months=2,note=call']).prediction).toBe('yes');
  expect(runCliJson(['segment', file, 'disputed', '--model', model]).rowCount).toBe(
    records.filter(({ note }) => note[0] === 'D').length,
  );
});

test('selects the rows of a leaf from the raw file with its query, and of a segment with its SQL', async () => {
  const [leaf] = trained.leaves;
  expect(leaf.description).toContain('rate is');
  expect(runCliJson(['segment', rawFile, leaf.query, '--target', 'months']).rowCount).toBe(leaf.rowCount);
  const { sql } = runCliJson(['segment', file, 'rate > 50', ...DERIVE, '--target', 'late', '--sql', 'duckdb']);
  const connection = await (await DuckDBInstance.create()).connect();
  const [[count]] = (await connection.runAndReadAll(`SELECT count(*) FROM '${rawFile}' WHERE ${sql}`)).getRowsJS();
  connection.closeSync();
  expect(Number(count)).toBe(records.filter(({ amount, months }) => months > 0 && amount / months > 50).length);
});

test('grows the same leaves in an engine as in memory', () => {
  const toCounts = ({ leaves }) => leaves.map(({ query, rowCount }) => [query, rowCount]);
  expect(toCounts(runCliJson(['train', `duckdb:${file}`, ...TRAIN, '--pull-cells', '0']))).toEqual(toCounts(trained));
  expect(toCounts(runCliJson(['train', `duckdb:${file}`, ...TRAIN, '--import']))).toEqual(toCounts(trained));
});

test('orders the labels of a derived column, and rejects a derived number', () => {
  const size = ['--derive', 'size = if(months < 5, "short", if(months < 12, "medium", "long"))'];
  const flags = [
    ...DERIVE,
    ...size,
    '--ordinal',
    'size=short,medium,long',
    '--target',
    'late',
    '--ignore',
    'amount,months,rate',
    '--algorithm',
    'cart',
    '--max-depth',
    '2',
  ];
  const ordered = getPath('ordered.json');
  for (const source of [`duckdb:${file}`, file]) {
    runCliJson(['train', source, ...flags, '--out', ordered]);
    expect(JSON.parse(readFileSync(ordered, 'utf8')).features.at(-1)).toMatchObject({
      isOrdered: true,
      labels: ['short', 'medium', 'long'],
    });
  }
  expect(runCliJson(['steps', ordered, file]).candidates).toHaveLength(2);
  expect(runCli(['describe', file, ...DERIVE, '--ordinal', 'rate']).stderr).toContain('Use bands()');
});

test('underlines the error in a definition', () => {
  const { status, stderr } = runCli(['describe', file, '--derive', 'rate = amout / months']);
  expect(status).not.toBe(0);
  expect(stderr).toMatch(/Try: rate = amount \/ months\n {2}rate = amout \/ months\n {9}\^{5}\n/);
});

test('refuses PMML and ONNX by the names of the derived columns', () => {
  for (const format of ['pmml', 'onnx'])
    expect(runCli(['export', model, '--format', format]).stderr).toContain(
      'cannot compute the derived columns "rate", "disputed"',
    );
});
