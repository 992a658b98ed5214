import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { translateFileError, writeFileAtomic } from '@leafwise/table-io';
import { type Column, LeafwiseError, numericColumn } from '@leafwise/tree-core';
import type { ColumnStatistics } from '@leafwise/tree-core/internal';
import { isNumeric } from '@leafwise/tree-core/internal';
import type { TableSurvey } from '@leafwise/warehouse';
import { LRUCache } from 'lru-cache';
import type { TableName } from '../config/catalog.ts';

/** Stored instead of the rows of an attached table. It contains no connection URL. */
export interface Attachment extends TableName {
  readonly survey: TableSurvey;
}

export const ATTACHMENT_EXTENSION = 'survey';
const FORMAT_VERSION = 1;

interface StoredColumn extends Pick<Column, 'name' | 'type' | 'derivation'> {
  readonly cells: (number | null)[];
  readonly labels?: readonly string[];
  readonly isOrdered?: boolean;
  readonly facts?: ColumnStatistics;
}

interface StoredAttachment extends TableName, Pick<TableSurvey, 'rowCount' | 'notices' | 'readOptions'> {
  readonly version: number;
  readonly columns: readonly StoredColumn[];
}

const attachmentCache = new LRUCache<string, Attachment>({ max: 32 });

/** Whether the `tableFile` of a dataset or model is an attachment rather than a stored table. */
export function isAttachment(file: string | null | undefined): boolean {
  return file?.endsWith(`.${ATTACHMENT_EXTENSION}`) ?? false;
}

export function saveAttachment(path: string, { source, table, survey }: Attachment): Promise<void> {
  const { rowCount, notices, readOptions, schema, columnStatistics: facts } = survey;
  const columns = schema.columns.map((column): StoredColumn => {
    const { name, type } = column;
    const cells = isNumeric(column)
      ? { cells: [...column.values] }
      : { cells: [...column.codes], labels: column.labels, isOrdered: column.isOrdered };
    return { name, type, derivation: column.derivation, ...cells, facts: facts.get(name) };
  });
  return writeFileAtomic(
    path,
    JSON.stringify({
      version: FORMAT_VERSION,
      source,
      table,
      rowCount,
      notices,
      readOptions,
      columns,
    } satisfies StoredAttachment),
  );
}

function deserializeAttachment({
  source,
  table,
  rowCount,
  notices,
  readOptions,
  columns: stored,
}: StoredAttachment): Attachment {
  const columns = stored.map(
    ({ name, type, cells, labels = [], isOrdered, derivation }): Column => ({
      ...(type === 'number' || type === 'date'
        ? numericColumn(name, cells, type)
        : { name, type, labels, isOrdered, codes: Int32Array.from(cells, Number) }),
      derivation,
    }),
  );
  const facts = new Map(stored.flatMap((column) => (column.facts ? [[column.name, column.facts]] : [])));
  return {
    source,
    table,
    survey: {
      rowCount,
      notices,
      readOptions,
      columnStatistics: facts,
      schema: { rowCount: stored[0].cells.length, columns, isSchema: true },
    },
  };
}

function parseAttachment(text: string, name: string): Attachment {
  let version: unknown;
  try {
    const stored: StoredAttachment = JSON.parse(text);
    version = stored.version;
    if (version === FORMAT_VERSION) return deserializeAttachment(stored);
  } catch {
    version = undefined;
  }
  throw typeof version === 'number' && version > FORMAT_VERSION
    ? new LeafwiseError(
        'NEWER_FORMAT',
        `The stored survey "${name}" has format version ${version}, expected ${FORMAT_VERSION}. Upgrade Leafwise.`,
      )
    : new LeafwiseError('DAMAGED_FILE', `The stored survey "${name}" is damaged. Refresh the dataset.`);
}

export async function openAttachment(path: string): Promise<Attachment> {
  const cached = attachmentCache.get(path);
  if (cached) return cached;
  const text = await readFile(path, 'utf8').catch((error: unknown) =>
    Promise.reject(translateFileError(error, 'open', basename(path))),
  );
  const attachment = parseAttachment(text, basename(path));
  attachmentCache.set(path, attachment);
  return attachment;
}
