// Fails on an import from a later layer, and on an import cycle through a directory, in any package.
import { globSync } from 'node:fs';
import { join, sep } from 'node:path';
import { findLayerViolations, type LayerOrder } from './layer-violations.ts';

const LAYER_ORDERS: Readonly<Record<string, LayerOrder>> = {
  'packages/tree-core/src': [
    'runtime',
    'statistics',
    'table',
    'task',
    'sql',
    'expression',
    'condition',
    'query',
    'model',
    'split',
    'tree',
    'learn',
    'evaluate',
    'analysis',
    'export',
    'source',
    '*.ts',
  ],
  'packages/compute/src': ['*.ts'],
  'packages/table-io/src': [
    ['options.ts', 'file-errors.ts', 'limits.ts', 'notice.ts', 'read-context.ts', 'worker-url.ts'],
    'source',
    'raw',
    'inference',
    ['csv', 'formats'],
    'store',
    '*.ts',
    'write',
    'index.ts',
  ],
  'packages/warehouse/src': ['engines', '*.ts'],
  'apps/cli/src': ['terminal', ['input', 'render'], 'commands', ['main.ts', 'library.ts']],
  'apps/web/src': [
    'api',
    'ui',
    ['charts', 'workspace'],
    ['jobs', 'task'],
    ['model', 'segment', 'table', 'training'],
    ['shell', 'tree'],
    'views',
    'app',
  ],
  'apps/api/src': [
    ['errors.ts', 'metrics.ts'],
    'config',
    'storage',
    'operations',
    'workers',
    'jobs',
    'services',
    ['graphql', 'http'],
    '*.ts',
  ],
};

const rootDirectory = join(import.meta.dirname, '..');
for (const directory of globSync('{apps,packages}/*/src', { cwd: rootDirectory })) {
  const order = LAYER_ORDERS[directory.replaceAll(sep, '/')] ?? [];
  for (const violation of findLayerViolations(join(rootDirectory, directory), order)) {
    console.error(`${directory}: ${violation}`);
    process.exitCode = 1;
  }
}
