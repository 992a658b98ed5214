import { spawnSync } from 'node:child_process';
import type { TestProject } from 'vitest/node';

/** turbo compares content hashes, so an up-to-date build costs only the hashing. */
function buildWorkspace(): void {
  const { status, stderr } = spawnSync(process.execPath, ['scripts/run-turbo.ts', 'build'], {
    cwd: new URL('..', import.meta.url),
    // vitest sets NODE_ENV to "test", which the production build must not inherit.
    env: { ...process.env, NODE_ENV: undefined },
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`The build exited with status ${status}:\n${stderr}`);
}

/** Global setup of the projects that run built files, so that they never test a stale build. */
export function setup(project: TestProject): void {
  buildWorkspace();
  project.onTestsRerun(buildWorkspace);
}
