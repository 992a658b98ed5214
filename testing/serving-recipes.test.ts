import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { TestServer } from '../apps/api/testing/server.ts';
import { createTempDirectory } from './cli.ts';
import { hasPandas, PANDAS_PYTHON } from './exports/runtimes.ts';
import { readRecipe } from './serving-recipes.ts';

const ROOT = join(import.meta.dirname, '..');
const scratch = createTempDirectory();
const options = { cwd: scratch(''), encoding: 'utf8' };
let server: TestServer;

const readSource = (language) => readRecipe(language).source.replaceAll('http://127.0.0.1:4000', server.url);
const runRecipe = (command, language, filename) =>
  execFileSync(command, [scratch(filename, readSource(language))], options);

beforeAll(async () => {
  server = await TestServer.start({ dataDir: scratch('data') });
  const model = await server.train('drug200', 'Drug', { algorithm: 'cart' });
  await server.execute(readSource('graphql'), { model });
  scratch('package.json', '{ "type": "module" }');
  symlinkSync(join(ROOT, 'node_modules'), scratch('node_modules'));
});
afterAll(() => server?.stop());

test('the TypeScript client runs, and its types reject a field that it did not select', () => {
  expect(runRecipe(process.execPath, 'ts', 'client.ts')).toBe(readRecipe('ts').output);
  scratch('tsconfig.json', readSource('json'));
  scratch('invalid.ts', readSource('ts').replace('predictions.join()', 'estimates'));
  execFileSync(join(ROOT, 'node_modules/.bin/gql-tada'), ['generate', 'output'], options);
  const { stdout } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), options);
  expect(stdout.trim().split('\n')).toEqual([expect.stringMatching(/^invalid\.ts.*'estimates' does not exist/)]);
});

test.skipIf(!hasPandas)('the pandas notebook scores on the server and offline', () => {
  expect(runRecipe(PANDAS_PYTHON, 'python', 'notebook.py')).toBe(readRecipe('python').output);
});

test('the Node program imports the package by name', () => {
  mkdirSync(scratch('program/node_modules'), { recursive: true });
  symlinkSync(ROOT, scratch('program/node_modules/leafwise'));
  copyFileSync(join(ROOT, 'samples/drug200.csv'), scratch('drug200.csv'));
  expect(runRecipe(process.execPath, 'js', 'program/score.js')).toBe(readRecipe('js').output);
});
