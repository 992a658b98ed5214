// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work in a fresh checkout.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const ROOT_URL = new URL('..', import.meta.url);

function getModifiedTime(path: string): number {
  return statSync(new URL(path, ROOT_URL), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function runNode(...args: string[]): void {
  const { status } = spawnSync(process.execPath, args, { cwd: ROOT_URL, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

// npm writes node_modules/.package-lock.json last, so an interrupted install also counts as stale.
if (getModifiedTime('node_modules/.package-lock.json') < getModifiedTime('package-lock.json')) {
  if (!process.env.npm_execpath) throw new Error('npm_execpath is not set: run this script through npm.');
  runNode(process.env.npm_execpath, 'ci', '--include=dev', '--ignore-scripts');
}
runNode('scripts/run-turbo.ts', 'build');
