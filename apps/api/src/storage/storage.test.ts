import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import Libsql from 'libsql';
import { describe, expect, test } from 'vitest';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { hasPostgres, startPostgres } from '../../testing/postgres.ts';
import { BIN, createEnvironment, TestServer } from '../../testing/server.ts';

const scratch = createTempDirectory();
const args = ['--no-samples'];
const CONTENTS_QUERY = `{
  datasets { name target rows { rows { cells } } savedSegments { name segment { rowCount } } models { name version canUndo leaves { query rowCount } } }
  jobs(kind: evaluate) { evaluations { accuracy confusionRows(actual: "Yes", predicted: "Yes") { rowCount } } }
}`;
let copyCount = 0;

function copyFixture(fixture: string): string {
  const directory = scratch(`copy-${++copyCount}`);
  cpSync(fileURLToPath(new URL(`fixtures/${fixture}`, import.meta.url)), directory, { recursive: true });
  return directory;
}

function runCli(cliArguments: string[], env?: Record<string, string>) {
  return spawnSync(process.execPath, [BIN, ...cliArguments], { encoding: 'utf8', env: createEnvironment(env) });
}

async function queryContents(dataDir: string, env?: Record<string, string>) {
  const server = await TestServer.start({ dataDir, args, env });
  return server.request(CONTENTS_QUERY).finally(() => server.stop());
}

function listFiles(directory: string, extension: string): string[] {
  return readdirSync(`${directory}/files`)
    .filter((name) => name.endsWith(extension))
    .map((name) => `${directory}/files/${name}`);
}

test('opens a data directory and a backup of format 1', async () => {
  const { data, errors } = await queryContents(copyFixture('data-directory-1'));
  expect(errors).toBeUndefined();
  const [tennis] = data.datasets;
  expect(tennis).toMatchObject({
    name: 'tennis',
    target: 'PlayTennis',
    savedSegments: [{ name: 'sunny', segment: { rowCount: 5 } }],
    models: [{ version: 2, canUndo: true }],
  });
  expect(tennis.models[0].leaves.map(({ rowCount }) => rowCount).sort()).toEqual([4, 5, 5]);
  expect(data.jobs[0].evaluations[0]).toEqual({ accuracy: 1, confusionRows: { rowCount: 9 } });
  expect(runCli(['restore', copyFixture('backup-1'), '--data-dir', scratch('restored')]).status).toBe(0);
  expect(await queryContents(scratch('restored'))).toEqual({ data });
});

test('backs up a running server, locks its directory and never restores over it', async () => {
  const dataDir = copyFixture('data-directory-1');
  const server = await TestServer.start({ dataDir, args });
  try {
    await expect(TestServer.start({ dataDir })).rejects.toThrow(/Another Leafwise server/);
    await server.execute('mutation { renameDataset(dataset: "tennis", name: "renamed") { id } }');
    expect(runCli(['backup', scratch('live'), '--data-dir', dataDir]).stdout).toContain('1 dataset and 1 model');
    expect(runCli(['backup', scratch('live'), '--data-dir', dataDir]).stderr).toContain('not empty');
    expect(runCli(['restore', scratch('live'), '--data-dir', dataDir]).stderr).toContain('Another Leafwise server');
  } finally {
    await server.stop();
  }
  expect(runCli(['restore', scratch('live'), '--data-dir', dataDir]).stderr).toContain('already has datasets');
  runCli(['restore', scratch('live'), '--data-dir', scratch('again')]);
  const contents = await queryContents(scratch('again'));
  expect(contents.data.datasets[0].name).toBe('renamed');
  expect(contents).toEqual(await queryContents(dataDir));
});

test('rejects a damaged backup, names the file and restores nothing', () => {
  const backup = copyFixture('backup-1');
  const [file] = listFiles(backup, '.upload');
  writeFileSync(file, 'changed');
  expect(runCli(['restore', backup, '--data-dir', scratch('unfilled')]).stderr).toContain(file.split('/').at(-1));
  expect(readdirSync(scratch('unfilled/files'))).toEqual([]);
});

test('makes no backup if a stored file differs from its checksum, and names its owner', async () => {
  const dataDir = scratch('checked');
  const server = await TestServer.start({ dataDir, args });
  await server.upload('name=sizes', 'size,sold\n1,no\n2,no\n3,yes\n4,yes\n');
  await server.train('sizes', 'sold', { algorithm: 'cart', minLeaf: 1 }).finally(() => server.stop());
  const backUp = (from = dataDir, to = 'checked-backup') => runCli(['backup', scratch(to), '--data-dir', from]);
  for (const [extension, owner] of [
    ['.upload', 'dataset "sizes"'],
    ['.table', 'dataset "sizes"'],
    ['.model', 'model "sold by cart"'],
  ]) {
    const [file] = listFiles(dataDir, extension);
    const bytes = readFileSync(file);
    writeFileSync(file, bytes.toString('latin1').replace('yes', 'yet'), 'latin1');
    expect(backUp()).toMatchObject({ status: 1, stderr: expect.stringContaining(`${extension}" of the ${owner}`) });
    writeFileSync(file, bytes);
  }
  expect(backUp().status).toBe(0);
  runCli(['restore', scratch('checked-backup'), '--data-dir', scratch('checked-copy')]);
  writeFileSync(listFiles(scratch('checked-copy'), '.upload')[0], 'size,sold\n');
  expect(backUp(scratch('checked-copy'), 'second-backup').stderr).toContain('.upload"');
});

test.each(['.table', '.model'])('makes no backup of a truncated %s file that has no checksum', (extension) => {
  const dataDir = copyFixture('data-directory-1');
  const [file] = listFiles(dataDir, extension);
  writeFileSync(file, readFileSync(file).subarray(0, -5));
  expect(runCli(['backup', scratch('truncated'), '--data-dir', dataDir])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(file.split('/').at(-1)),
  });
  expect(readdirSync(scratch('truncated'))).toEqual([]);
});

test('rejects a newer directory or database, and deletes no file if the database is missing', async () => {
  const [newer, migrated, withoutDatabase] = ['data-directory-1', 'data-directory-1', 'data-directory-1'].map(
    copyFixture,
  );
  writeFileSync(`${newer}/leafwise.json`, '{"version": 2}');
  await expect(TestServer.start({ dataDir: newer })).rejects.toThrow(/format version 2/);
  const database = new Libsql(`${migrated}/leafwise.db`);
  database.exec("INSERT INTO leafwise_migration VALUES ('9999-future')");
  database.close();
  await expect(TestServer.start({ dataDir: migrated })).rejects.toThrow(/9999-future/);
  const files = readdirSync(`${withoutDatabase}/files`);
  rmSync(`${withoutDatabase}/leafwise.db`);
  await expect(TestServer.start({ dataDir: withoutDatabase })).rejects.toThrow(/do not belong together/);
  expect(readdirSync(`${withoutDatabase}/files`)).toEqual(files);
});

test.each(['.table', '.model'])('names a damaged %s file in the error', async (extension) => {
  const dataDir = copyFixture('data-directory-1');
  for (const file of listFiles(dataDir, extension)) writeFileSync(file, readFileSync(file).subarray(0, 60));
  const { errors } = await queryContents(dataDir);
  expect(errors[0]).toMatchObject({
    message: expect.stringMatching(new RegExp(`"[0-9a-f-]+\\${extension}"`)),
    extensions: { code: 'DAMAGED_FILE' },
  });
});

describe.skipIf(process.platform === 'win32')('file permissions', () => {
  const listPaths = (directory: string) => [
    directory,
    ...readdirSync(directory, { recursive: true }).map((name) => `${directory}/${name}`),
  ];
  const listReadablePaths = (directory: string) => listPaths(directory).filter((path) => statSync(path).mode & 0o077);

  test('are owner-only for a new data directory, a backup and a restored one', async () => {
    const server = await TestServer.start({ dataDir: scratch('private') });
    try {
      expect(readdirSync(scratch('private'))).toContain('leafwise.db-wal');
      expect(listReadablePaths(scratch('private'))).toEqual([]);
    } finally {
      await server.stop();
    }
    mkdirSync(scratch('private-backup'), { mode: 0o755 });
    expect(runCli(['backup', scratch('private-backup'), '--data-dir', scratch('private')]).status).toBe(0);
    expect(runCli(['restore', scratch('private-backup'), '--data-dir', scratch('private-copy')]).status).toBe(0);
    expect([scratch('private-backup'), scratch('private-copy')].flatMap(listReadablePaths)).toEqual([]);
  });

  test.each([[[]], [['notes.txt']]])(
    'are tightened at startup, except for a directory with the other entries %j',
    async (others) => {
      const dataDir = copyFixture('data-directory-1');
      const otherPaths = others.map((name) => `${dataDir}/${name}`);
      for (const path of otherPaths) writeFileSync(path, '');
      for (const path of listPaths(dataDir)) chmodSync(path, 0o755);
      const server = await TestServer.start({ dataDir, args });
      const readablePaths = listReadablePaths(dataDir);
      await server.stop();
      expect(readablePaths).toEqual(others.length > 0 ? [dataDir, ...otherPaths] : []);
    },
  );
});

test('has a last migration that matches the current schema', () => {
  const directory = fileURLToPath(new URL('../../../../prisma', import.meta.url));
  const last = readdirSync(`${directory}/migrations`).sort().at(-1);
  const models = (path: string) => readFileSync(path, 'utf8').replace(/^\s*\/\/.*\n/gm, '');
  expect(models(`${directory}/migrations/${last}/schema.prisma`)).toBe(models(`${directory}/schema.prisma`));
});

describe.skipIf(!hasPostgres)('with PostgreSQL', () => {
  test('migrates through a backup in both directions, and rejects a mismatched database', async () => {
    const postgres = await startPostgres();
    try {
      const env = { DATABASE_URL: postgres.createDatabase() };
      const original = copyFixture('data-directory-1');
      await expect(TestServer.start({ dataDir: original, env })).rejects.toThrow(/do not belong together/);
      const contents = await queryContents(original);
      expect(runCli(['restore', copyFixture('backup-1'), '--data-dir', scratch('there')], env).stderr).toBe('');
      expect(await queryContents(scratch('there'), env)).toEqual(contents);
      runCli(['backup', scratch('return'), '--data-dir', scratch('there')], env);
      runCli(['restore', scratch('return'), '--data-dir', scratch('back')]);
      expect(await queryContents(scratch('back'))).toEqual(contents);
      const absent = { DATABASE_URL: `${env.DATABASE_URL.replace('@', ':hunter2@')}-absent` };
      const { message } = await TestServer.start({ dataDir: scratch('none'), env: absent }).catch((error) => error);
      expect(message).toContain('DATABASE_URL');
      expect(message).not.toContain('hunter2');
    } finally {
      postgres.stop();
    }
  });
});
