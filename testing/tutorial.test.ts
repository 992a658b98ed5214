import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from './cli.ts';

const ROOT = join(import.meta.dirname, '..');
const STEP_SEPARATOR = '--- end of step ---';
const getTempPath = createTempDirectory();

const listLines = (text) => text.split('\n').map((line) => line.trim().replace(/ +/g, ' '));

test.skipIf(process.platform === 'win32')("the tutorial's commands print the output that it shows", () => {
  const tutorial = readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8');
  const steps = [...tutorial.matchAll(/```sh\n(.*?)```(?:\s*```text\n(.*?)```)?/gs)];
  expect(steps.filter(([, , expected]) => expected)).toHaveLength(tutorial.match(/```text/g).length);
  for (const directory of ['docs', 'node_modules']) symlinkSync(join(ROOT, directory), getTempPath(directory));
  const script = steps.map(([, commands]) => `${commands}echo '${STEP_SEPARATOR}'\n`).join('');
  const options = { cwd: getTempPath(''), encoding: 'utf8', stdio: 'pipe' };
  const outputs = execFileSync('sh', ['-ec', script], options).split(STEP_SEPARATOR);
  for (const [index, [, commands, expected = '']] of steps.entries())
    expect(listLines(outputs[index]), commands).toEqual(expect.arrayContaining(listLines(expected)));
});
