// Writes the SQL of each provider that migrates from the schema of the last migration to prisma/schema.prisma.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';
import { PRISMA_DIRECTORY, PROVIDERS, readSchema } from './prisma-schema.js';

const [name] = process.argv.slice(2);
if (!/^[a-z0-9-]+$/.test(name ?? '')) throw new Error('Name the migration: npm run migration -w apps/api -- add-notes');

const wasm = readFileSync(new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm')));
const { instance } = await WebAssembly.instantiate(wasm, { './schema_engine_bg.js': bindings });
bindings.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start?.();

/** The engine requires a driver adapter, although diffing two schemas uses no database. */
function createStubAdapter(provider) {
  const kind = { provider: provider === 'sqlite' ? 'sqlite' : 'postgres', adapterName: 'none', errorRegistry: {} };
  const ok = (value) => ({ ok: true, value, map: (change) => ok(change(value)), flatMap: (change) => change(value) });
  const rejectCall = () => Promise.reject(new Error('Comparing schemas needs no database.'));
  const queryRaw = async () => ok({ columnNames: [], columnTypes: [], rows: [] });
  const adapter = {
    ...kind,
    queryRaw,
    executeRaw: async () => ok(0),
    executeScript: async () => ok(),
    startTransaction: rejectCall,
    dispose: async () => ok(),
  };
  return { ...kind, connect: async () => ok(adapter), connectToShadowDb: rejectCall };
}

const migrations = readdirSync(new URL('migrations', PRISMA_DIRECTORY)).sort();
const directory = new URL(`migrations/${String(migrations.length + 1).padStart(4, '0')}-${name}/`, PRISMA_DIRECTORY);
const scripts = new Map();
for (const provider of PROVIDERS) {
  const createDiffTarget = (file) => ({
    tag: 'schemaDatamodel',
    files: [{ path: 'schema.prisma', content: readSchema(provider, file) }],
  });
  const engine = await bindings.SchemaEngine.new(
    { datamodels: [['schema.prisma', readSchema(provider)]] },
    () => {},
    createStubAdapter(provider),
  );
  const { stdout } = await engine.diff({
    from:
      migrations.length === 0 ? { tag: 'empty' } : createDiffTarget(`migrations/${migrations.at(-1)}/schema.prisma`),
    to: createDiffTarget('schema.prisma'),
    script: true,
    exitCode: null,
    filters: { externalTables: [], externalEnums: [] },
  });
  // The `public` schema already exists, and CREATE SCHEMA requires a privilege that the server otherwise does not need.
  scripts.set(provider, stdout.replace(/-- CreateSchema\n.*\n\n/, ''));
}
mkdirSync(directory);
for (const [provider, sql] of scripts) writeFileSync(new URL(`${provider}.sql`, directory), sql);
copyFileSync(new URL('schema.prisma', PRISMA_DIRECTORY), new URL('schema.prisma', directory));
