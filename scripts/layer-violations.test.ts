import { mkdirSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findLayerViolations } from './layer-violations.ts';

function checkSources(sources, order) {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'leafwise-layers-'));
  for (const [path, source] of Object.entries(sources)) {
    mkdirSync(dirname(join(directory.path, path)), { recursive: true });
    writeFileSync(join(directory.path, path), source);
  }
  return findLayerViolations(directory.path, order);
}

test('accepts imports from earlier layers, and any import in a test file', () => {
  const sources = {
    'low/a.ts': '',
    'low/a.test.ts': "import '../high/b.ts';",
    'high/b.ts': "import '../low/a.ts';",
    'index.ts': "import './high/b.ts';",
  };
  expect(checkSources(sources, ['low', 'high', '*.ts'])).toEqual([]);
});

test.each([
  "import { b } from '../high/b.ts';",
  "import type { B } from '../high/b.ts';",
  "export type { B } from '../high/b.ts';",
  "export * from '../high/b.ts';",
  "await import('../high/b.ts');",
  "type B = import('../high/b.ts').B;",
])('reports an import from a later layer: %s', (source) => {
  expect(checkSources({ 'low/a.ts': source, 'high/b.ts': '' }, ['low', 'high'])).toEqual([
    'low/a.ts imports high/b.ts, which is in a later layer',
  ]);
});

test('reports a directory that has no declared layer', () => {
  expect(checkSources({ 'new/a.ts': '' }, ['*.ts'])).toEqual(['new/ has no declared layer']);
});

test('reports a cycle between nested directories whose files form no cycle', () => {
  const sources = {
    'top/x/a.ts': "import type { B } from '../y/b.ts';",
    'top/x/d.ts': '',
    'top/y/b.ts': '',
    'top/y/c.tsx': "import '../x/d.ts';",
  };
  expect(checkSources(sources, ['top'])).toEqual([
    'import cycle through top/x/\n    top/x/a.ts imports top/y/b.ts\n    top/y/c.tsx imports top/x/d.ts',
  ]);
});

test('reports a cycle between a directory and a sibling file', () => {
  const sources = { 'x/a.ts': "import '../b.ts';", 'b.ts': "import './x/c.ts';", 'x/c.ts': '' };
  expect(checkSources(sources, [['x', '*.ts']])).toEqual([expect.stringContaining('import cycle through x/')]);
});
