import { basename } from 'node:path';
import type { ParsedQuery } from '@leafwise/tree-core';
import { LeafwiseError, parseQuery, type Table } from '@leafwise/tree-core';
import type { Flags } from '../terminal/flags.ts';
import { reportNotices } from '../terminal/messages.ts';
import { escapeInline } from '../terminal/output.ts';

const MAX_UNDERLINED_QUERY_LENGTH = 200;

/** The query with the error underlined, and the suggestions after the first, which is in the message. */
function formatErrorContext(query: string, { start, end, suggestions }: LeafwiseError['details']): string[] {
  if (query.length > MAX_UNDERLINED_QUERY_LENGTH || typeof start !== 'number' || typeof end !== 'number') return [];
  const alternatives = Array.isArray(suggestions) ? suggestions.slice(1) : [];
  const underline = ' '.repeat(escapeInline(query.slice(0, start)).length) + '^'.repeat(Math.max(1, end - start));
  return [`  ${escapeInline(query)}`, `  ${underline}`, ...alternatives.map((suggestion) => `Or: ${suggestion}`)];
}

/** `error` with the text that it refers to, if it is a syntax error of `text` or of a `--derive` definition. */
export function addErrorContext(error: unknown, text?: string): unknown {
  if (!(error instanceof LeafwiseError)) return error;
  const { code, message, details } = error;
  const source = typeof details.definition === 'string' ? details.definition : text;
  if (source === undefined) return error;
  return new LeafwiseError(code, [message, ...formatErrorContext(source, details)].join('\n'), details);
}

/** Parses a query on the table from `file` and prints its notices. */
export function readQuery(query: string, schema: Table, file: string, { table, target }: Flags): ParsedQuery {
  const tableName = basename(typeof table === 'string' ? table.slice(table.lastIndexOf('.') + 1) : file).split('.')[0];
  try {
    return reportNotices(
      parseQuery(schema, query, { tableName, target: typeof target === 'string' ? target : undefined }),
    );
  } catch (error) {
    throw addErrorContext(error, query);
  }
}
