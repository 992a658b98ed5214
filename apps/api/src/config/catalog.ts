import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { translateFileError } from '@leafwise/table-io';
import { LeafwiseError } from '@leafwise/tree-core';
import { formatNames } from '@leafwise/tree-core/internal';
import { assertValidLocation, type Location } from '@leafwise/warehouse';
import { createNotFoundError } from '../errors.ts';
import { validateName } from './names.ts';

/** The connection settings of each table, by source name and table name. Only the names may be sent to a client. */
export type Catalog = ReadonlyMap<string, ReadonlyMap<string, Location>>;

/** Identifies a table of the catalog in requests and stored files. */
export interface TableName {
  readonly source: string;
  readonly table: string;
}

const SOURCE_KEYS = ['url', 'tables', 'passwordVariable'];

function throwInvalid(message: string): never {
  throw new LeafwiseError('BAD_OPTION', message, { option: 'sources' });
}

function getEntries(value: unknown, subject: string): [string, unknown][] {
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return Object.entries(value);
  throwInvalid(`${subject} must be a JSON object.`);
}

function readPassword(url: string, variable: unknown): string | undefined {
  if (variable === undefined) return undefined;
  const password = process.env[String(variable)] || throwInvalid('The variable in "passwordVariable" is not set.');
  if (url.startsWith('duckdb:')) throwInvalid('"passwordVariable" does not apply to a duckdb: URL.');
  return password;
}

function parseSource(value: unknown, directory: string): Map<string, Location> {
  const fields = new Map(getEntries(value, 'It'));
  if (fields.keys().some((key) => !SOURCE_KEYS.includes(key)))
    throwInvalid(`Its keys may only be ${formatNames(SOURCE_KEYS)}.`);
  const url = fields.get('url');
  if (typeof url !== 'string') throwInvalid('"url" must be a string.');
  const tables = getEntries(fields.get('tables'), '"tables"').map(([name, table]): [string, Location] => {
    if (typeof table !== 'string') throwInvalid(`The table "${name}" must be a string.`);
    assertValidLocation({ url, table });
    const location = { url, table, password: readPassword(url, fields.get('passwordVariable')) };
    if (!url.startsWith('duckdb:')) return [validateName(name), location];
    return [validateName(name), { url: `duckdb:${resolve(directory, url.slice('duckdb:'.length), table)}` }];
  });
  return new Map(tables);
}

/** Reads and validates the `sources` file. It opens no connection, so an unavailable engine cannot prevent startup. */
export async function readCatalog(file: string | undefined): Promise<Catalog> {
  if (!file) return new Map();
  const text = await readFile(file, 'utf8').catch((error: unknown) =>
    Promise.reject(translateFileError(error, 'open', file)),
  );
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    // The parser's message would quote the file, which may contain a password.
    throwInvalid(`The \`sources\` file "${file}" is not valid JSON.`);
  }
  const catalog = new Map<string, Map<string, Location>>();
  for (const [name, source] of getEntries(parsed, `The \`sources\` file "${file}"`)) {
    try {
      catalog.set(validateName(name), parseSource(source, dirname(file)));
    } catch (error) {
      if (!(error instanceof LeafwiseError)) throw error;
      throwInvalid(`The source "${name}" in \`sources\` is invalid. ${error.message}`);
    }
  }
  return catalog;
}

export function getLocation(catalog: Catalog, { source, table }: TableName): Location {
  const location = catalog.get(source)?.get(table);
  if (location) return location;
  throw catalog.has(source)
    ? createNotFoundError(`table in "${source}" named`, table)
    : createNotFoundError('source', source);
}
