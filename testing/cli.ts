import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const CLI_PATH = join(ROOT, 'apps/cli/bin/leafwise.js');

export interface CliResult {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs the built CLI from the root of the checkout, so that `samples/drug200.csv` is a valid path. */
export function runCli(args: readonly string[], input?: string | Uint8Array, env?: NodeJS.ProcessEnv): CliResult {
  const options = { cwd: ROOT, input, env: { ...process.env, ...env }, encoding: 'utf8', maxBuffer: 2 ** 28 } as const;
  const { status, stdout, stderr, error } = spawnSync(process.execPath, [CLI_PATH, ...args], options);
  if (error && status === null) throw error;
  return { status, stdout, stderr };
}

/** Runs the CLI with `--json`, asserts success and parses the output. */
export function runCliJson(args: readonly string[], input?: string | Uint8Array) {
  const { status, stdout, stderr } = runCli([...args, '--json'], input);
  if (status !== 0) throw new Error(`leafwise ${args.join(' ')} exited with status ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

/**
 * Creates a directory for the current test file. Returns a function that resolves a name in it and writes `content` if
 * provided.
 */
export function createTempDirectory(): (name: string, content?: string | Uint8Array) => string {
  const directory = mkdtempSync(join(tmpdir(), 'leafwise-test-'));
  afterAll(() => rmSync(directory, { recursive: true, force: true }));
  return (name, content) => {
    if (content !== undefined) writeFileSync(join(directory, name), content);
    return join(directory, name);
  };
}
