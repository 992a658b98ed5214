import { createTeam, THREAD_OPTIONS } from '@leafwise/compute/team';
import type { ExecutionOptions } from '@leafwise/tree-core';
import { type Flags, parseFlags } from './flags.ts';
import { ERASE_LINE } from './output.ts';

const INITIAL_DELAY_MS = 300;
const UPDATE_INTERVAL_MS = 100;

/** A status line on standard error, shown only on a terminal and after an initial delay. */
export function createProgressLine(activity: string): Disposable & { update(amount: string): void } {
  const { stderr } = process;
  let nextUpdateTime = performance.now() + INITIAL_DELAY_MS;
  return {
    update(amount) {
      if (!stderr.isTTY || performance.now() < nextUpdateTime) return;
      nextUpdateTime = performance.now() + UPDATE_INTERVAL_MS;
      stderr.write(ERASE_LINE + `${activity}: ${amount}`.slice(0, (stderr.columns || 80) - 1));
    },
    [Symbol.dispose]() {
      if (stderr.isTTY) stderr.write(ERASE_LINE);
    },
  };
}

/** Runs `operation` on the threads that `flags` allow, with a progress line. */
export async function runWithProgress<T>(
  flags: Flags,
  activity: string,
  operation: (execution: ExecutionOptions) => T | Promise<T>,
): Promise<T> {
  using progress = createProgressLine(activity);
  const team = createTeam(parseFlags(THREAD_OPTIONS, flags).threads);
  try {
    return await operation({ team, onProgress: (fraction) => progress.update(`${Math.floor(fraction * 100)}%`) });
  } finally {
    team.close();
  }
}
