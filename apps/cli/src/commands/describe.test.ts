import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { CLI_PATH, runCli, runCliJson } from '../../../../testing/cli.ts';

it('prints the documented JSON keys', () => {
  const { rowCount, columns } = runCliJson(['describe', 'samples/drug200.csv']);
  expect(rowCount).toBe(200);
  expect(columns[0]).toMatchObject({
    name: 'Age',
    type: 'number',
    missing: 0,
    distinct: 57,
    min: 15,
    max: 74,
    mean: 44.315,
  });
});

it('reads standard input with reading flags, and keeps notices off standard output', () => {
  const { stdout, stderr } = runCli(
    ['describe', '-', '--json', '--ignore', '"a,b"', '--ignore', 'c'],
    '"a,b",c,x\n1,1,2\n1,1,?\n',
  );
  expect(JSON.parse(stdout).columns).toMatchObject([{ name: 'x', missing: 1 }]);
  expect(stderr).toMatch(/^note: 1 cell of "x"/);
});

it('prints a cross-tab', () => {
  const { stdout } = runCli(['describe', 'samples/drug200.csv', '--cross-tab', 'sex', '--target', 'drug']);
  expect(stdout).toMatch(/\nM +14 +10 +9 +27 +44 +104\n/);
});

it('escapes control characters from a file', () => {
  const file = 'a\x1b[2J,b\n\x9b31m,\u202ex\n';
  const { stdout, stderr } = runCli(['describe', '-', '--cross-tab', 'b,c'], file);
  const printed = stdout + stderr + runCli(['describe', '-'], file).stdout;
  expect(['\x1b', '\x9b', '\u202e'].filter((char) => printed.includes(char))).toEqual([]);
  expect(runCliJson(['describe', '-'], file).columns[0].name).toBe('a\x1b[2J');
});

it.each([
  [['no-such.csv'], 'no such file'],
  [['samples'], 'it is a directory'],
  [['samples/drug200.csv', '--target', 'Dose'], 'no column "Dose"'],
  [['samples/drug200.csv', '--threads', 'many'], '--threads must be an integer'],
  [['samples/drug200.csv', '--zzzzzzzzz'], 'unknown option'],
])('fails on %s with one line', (args, cause) => {
  const { status, stdout, stderr } = runCli(['describe', ...args]);
  expect([status, stdout, stderr.trimEnd().split('\n')]).toEqual([1, '', [expect.stringContaining(cause)]]);
});

it.each([
  [['no-such.csv'], 'NOT_FOUND', 'no such file', {}],
  [['samples/drug200.csv', '--header-row', 'x'], 'BAD_OPTION', '--header-row must be', { option: 'headerRow' }],
  [['samples/drug200.csv', '--zzz'], 'BAD_OPTION', "unknown option '--zzz'", {}],
  [[], 'BAD_OPTION', "missing required argument 'file'", {}],
])('prints the error for %j as JSON with --json', (args, code, message, details) => {
  const { status, stdout } = runCli(['describe', ...args, '--json']);
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toEqual({ error: { code, message: expect.stringContaining(message), details } });
});

it('spells the options in read errors and notices as flags', () => {
  expect(runCli(['describe', '-'], 'a\tb\n1,234\tx\n').stderr).toContain('Use --decimal point or --decimal comma.');
  expect(runCli(['describe', '-'], 'a,b\n1,2\n1,2,3\n').stderr).toContain('set --delimiter or --header-row.');
  expect(runCliJson(['describe', '-'], 'a\n1\n?\n').notices).toMatchObject([
    { option: 'notMissing', message: expect.stringContaining(' --not-missing ') },
  ]);
});

it('exits with status 0 when standard output is closed', async () => {
  const child = spawn(process.execPath, [CLI_PATH, 'describe', '-']);
  child.stdout.destroy();
  child.stdin.end('a\n1\n');
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [0, null]]);
});
