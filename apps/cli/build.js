import { cpSync, existsSync, rmSync } from 'node:fs';
import { bundle } from '../../scripts/bundle.ts';
import { writeDeclarations } from './declarations.js';
import { writeLicences } from './licences.js';

rmSync(new URL('dist', import.meta.url), { recursive: true, force: true });

// Workers are resolved relative to `import.meta.url`, so each is an entry point and all chunks share one directory.
const ENTRIES = {
  main: 'src/main.ts',
  library: 'src/library.ts',
  'csv-worker': '../../packages/table-io/src/csv-worker.ts',
  'team-worker': '../../packages/compute/src/team-worker.ts',
  'api-worker': '../api/src/workers/worker.ts',
};
// Native modules; piscina, which starts its threads from a file of its own; and a validator that is never switched on.
const external = ['@duckdb/*', '@resvg/resvg-js', 'libsql', 'pg-native', 'piscina', 'class-validator'];

// Otherwise graphql-js checks for a duplicate of itself in every type test, which doubles the time to coerce a variable.
const define = { 'process.env.NODE_ENV': '"production"' };

const { metafile } = await bundle(import.meta.dirname, ENTRIES, { splitting: true, external, define, metafile: true });
writeLicences(Object.keys(metafile.inputs), import.meta.dirname);
writeDeclarations(`${import.meta.dirname}/dist/types`);

// What the server finds through its assets.ts. Without a dashboard it serves the API alone.
const ASSETS = { dashboard: '../web/out', samples: '../../samples', migrations: '../../prisma/migrations' };
for (const [name, path] of Object.entries(ASSETS)) {
  const source = new URL(path, import.meta.url);
  if (existsSync(source)) cpSync(source, new URL(`dist/assets/${name}`, import.meta.url), { recursive: true });
}

// A PNG must have text on a machine without fonts.
const FONT_FILES = {
  'Inter-Regular.ttf': import.meta.resolve('@expo-google-fonts/inter/400Regular/Inter_400Regular.ttf'),
  'Inter-Bold.ttf': import.meta.resolve('@expo-google-fonts/inter/700Bold/Inter_700Bold.ttf'),
  'LICENSE.txt': import.meta.resolve('@expo-google-fonts/inter/LICENSE_FONT'),
};
for (const [name, url] of Object.entries(FONT_FILES))
  cpSync(new URL(url), new URL(`dist/assets/fonts/${name}`, import.meta.url));
