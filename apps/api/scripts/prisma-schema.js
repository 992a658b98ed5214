import { readFileSync } from 'node:fs';

export const PROVIDERS = ['sqlite', 'postgresql'];
export const PRISMA_DIRECTORY = new URL('../../../prisma/', import.meta.url);

/** Reads a schema file of the `prisma` directory, with its provider replaced by `provider`. */
export function readSchema(provider, file = 'schema.prisma') {
  return readFileSync(new URL(file, PRISMA_DIRECTORY), 'utf8').replace(
    'provider = "sqlite"',
    `provider = "${provider}"`,
  );
}
