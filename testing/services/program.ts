import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

const STARTUP_TIMEOUT_MS = 480_000;

export function findProgram(name: string, extraDirectories: readonly string[] = []): string | undefined {
  const directories = [...(process.env.PATH ?? '').split(delimiter), ...extraDirectories];
  return directories.map((directory) => join(directory, name)).find((path) => existsSync(path));
}

export interface Daemon {
  readonly process: ChildProcess;
  /** Polls `isReady` until it returns true. On exit or timeout, stops the process and throws with its last output. */
  readonly waitUntil: (isReady: () => Promise<boolean>) => Promise<void>;
  readonly stop: () => Promise<void>;
}

export function startDaemon(
  command: string,
  args: readonly string[],
  options: SpawnOptions,
  signal: NodeJS.Signals,
): Daemon {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      log = (log + chunk).slice(-4000);
    });
  }
  const kill = (): boolean => child.kill(signal);
  process.once('exit', kill);
  const hasExited = (): boolean => child.exitCode !== null || child.signalCode !== null;
  const stop = async (): Promise<void> => {
    process.off('exit', kill);
    if (!hasExited() && kill()) await once(child, 'exit');
  };
  const waitUntil = async (isReady: () => Promise<boolean>): Promise<void> => {
    for (
      const deadline = Date.now() + STARTUP_TIMEOUT_MS;
      !hasExited() && Date.now() < deadline;
      await setTimeout(250)
    ) {
      if (await isReady().catch(() => false)) return;
    }
    await stop();
    throw new Error(`${command} did not start:\n${log}`);
  };
  return { process: child, waitUntil, stop };
}
