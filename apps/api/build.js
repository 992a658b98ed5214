import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { PROVIDERS, readSchema } from './scripts/prisma-schema.js';

const prisma = createRequire(import.meta.url).resolve('prisma/build/index.js');
// Prisma downloads its schema engine unless this variable is set. `generate` never runs it, so any file works.
const env = { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' };

for (const provider of PROVIDERS) {
  const directory = join(import.meta.dirname, 'generated', provider);
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, 'schema.prisma'), readSchema(provider));
  execFileSync(process.execPath, [prisma, 'generate', '--no-hints'], {
    cwd: directory,
    env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
}
