import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { createTempDirectory } from './cli.ts';
import { findFreePort } from './services/free-port.ts';
import { readRecipe } from './serving-recipes.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const EXAMPLE = join(ROOT, 'packages/tree-core/examples/churn.js');
const EXAMPLE_OUTPUT = '72 0.5\nyes\n';
const MINUTE_MS = 60_000;
const getTempPath = createTempDirectory();

function runCommand(cwd: string, command: string, ...args: string[]) {
  return execFileSync(command, args, {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined },
  });
}

/** Packs the existing build; a rebuild would delete files that concurrent tests are using. */
function packDirectory(directory: string) {
  const [{ filename }] = JSON.parse(
    runCommand(
      join(ROOT, directory),
      'npm',
      'pack',
      '--json',
      '--ignore-scripts',
      '--pack-destination',
      getTempPath(''),
    ),
  );
  return getTempPath(filename);
}

function installInto(name: string, source: string) {
  const directory = getTempPath(name);
  mkdirSync(directory);
  writeFileSync(join(directory, 'package.json'), '{"type": "module", "private": true}');
  runCommand(directory, 'npm', 'install', '--no-audit', '--no-fund', source);
  return directory;
}

function expectWorkingLibrary(directory: string) {
  const { source, output } = readRecipe('js');
  copyFileSync(join(ROOT, 'samples/drug200.csv'), join(directory, 'drug200.csv'));
  writeFileSync(
    join(directory, 'score.ts'),
    `${source}// @ts-expect-error not a table\nexport const fail = () => train(file);\n`,
  );
  expect(runCommand(directory, process.execPath, 'score.ts')).toBe(output);
  const flags = ['--strict', '--noEmit', '--module', 'nodenext'];
  expect(runCommand(directory, join(ROOT, 'node_modules/.bin/tsc'), ...flags, 'score.ts')).toBe('');
}

async function expectWorkingProduct(directory: string) {
  const bin = join(directory, 'node_modules/.bin/leafwise');
  copyFileSync(join(ROOT, 'samples/drug200.csv'), join(directory, 'drugs.csv'));
  expect(JSON.parse(runCommand(directory, bin, 'train', 'drugs.csv', '--target', 'Drug', '--json')).leafCount).toBe(6);
  expectWorkingLibrary(directory);
  const port = await findFreePort();
  const server = spawn(bin, ['serve', '--port', String(port), '--data-dir', 'data'], {
    cwd: directory,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const url = `http://127.0.0.1:${port}`;
    const query = '{ dataset(name: "drug200") { segment(query: "female, BP HIGH", target: "Drug") { rowCount } } }';
    const sendQuery = async () =>
      (
        await fetch(`${url}/graphql`, {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify({ query }),
        })
      ).json();
    await expect
      .poll(sendQuery, { timeout: MINUTE_MS, interval: 300 })
      .toEqual({ data: { dataset: { segment: { rowCount: 38 } } } });
    const [, script] = /src="(\/_next\/[^"]+)"/.exec(await (await fetch(url)).text());
    expect((await fetch(url + script)).status).toBe(200);
  } finally {
    if (server.kill()) await once(server, 'exit');
  }
}

describe('installation into an empty directory', () => {
  it('tree-core runs and type-checks as a standalone package', { timeout: 5 * MINUTE_MS }, () => {
    const directory = installInto('library', packDirectory('packages/tree-core'));
    copyFileSync(EXAMPLE, join(directory, 'churn.js'));
    expect(runCommand(directory, process.execPath, 'churn.js')).toBe(EXAMPLE_OUTPUT);
    const source =
      "import { tableFromRecords, train } from '@leafwise/tree-core';\nexport const nodes: number = train(tableFromRecords([]), { target: 'y', algorithm: 'cart' }).tree.nodeCount;\n";
    writeFileSync(
      join(directory, 'consumer.ts'),
      `${source}// @ts-expect-error unknown algorithm\ntrain(tableFromRecords([]), { target: 'y', algorithm: 'oak' });\n`,
    );
    expect(
      runCommand(
        directory,
        join(ROOT, 'node_modules/.bin/tsc'),
        '--strict',
        '--noEmit',
        '--module',
        'nodenext',
        'consumer.ts',
      ),
    ).toBe('');
  });

  it('the packed product runs the CLI and serves the dashboard and the API', { timeout: 10 * MINUTE_MS }, () =>
    expectWorkingProduct(installInto('packed', packDirectory('.'))),
  );

  it(
    'HEAD installs from a git URL, runs the CLI and serves the dashboard and the API',
    { timeout: 20 * MINUTE_MS },
    () => expectWorkingProduct(installInto('cloned', `git+${pathToFileURL(ROOT)}`)),
  );
});
