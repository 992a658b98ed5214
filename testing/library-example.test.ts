import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as library from '@leafwise/tree-core';
import * as internal from '@leafwise/tree-core/internal';
import { expect, it } from 'vitest';

const PACKAGE_DIRECTORY = join(import.meta.dirname, '../packages/tree-core');
const EXAMPLE_PATH = join(PACKAGE_DIRECTORY, 'examples/churn.js');

it("the library's README contains the example, which prints the documented output", () => {
  expect(readFileSync(join(PACKAGE_DIRECTORY, 'README.md'), 'utf8')).toContain(readFileSync(EXAMPLE_PATH, 'utf8'));
  const env = { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined };
  expect(execFileSync(process.execPath, [EXAMPLE_PATH], { encoding: 'utf8', env })).toBe('72 0.5\nyes\n');
});

it('exports every function that the README lists, and no internal one', () => {
  const tableRows = readFileSync(join(PACKAGE_DIRECTORY, 'README.md'), 'utf8').match(/^\|.*/gm);
  const documented = tableRows.join().match(/(?<=[ ]`)\w+/g);
  expect(documented).toContain('train');
  expect(Object.keys(library)).toEqual(expect.arrayContaining(documented));
  expect(Object.keys(internal).filter((name) => name in library)).toEqual([]);
});
