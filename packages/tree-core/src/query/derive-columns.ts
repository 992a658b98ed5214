import { computeDerivedColumn } from '../expression/derived-column.ts';
import { createOptionError, LeafwiseError } from '../runtime/errors.ts';
import type { OptionSpecs } from '../runtime/options.ts';
import { namesOrdinalColumn } from '../table/ordinal.ts';
import type { Table } from '../table/table.ts';
import { findDefinitionName, parseDefinition } from './parse-definition.ts';
import type { QueryErrorDetails } from './syntax-error.ts';
import { getAliases } from './vocabulary.ts';

const MAX_DERIVED_COLUMNS = 200;

export const DERIVE_OPTIONS = {
  derive: {
    type: 'list',
    allowsCommas: true,
    placeholder: '"NAME = EXPRESSION"',
    help: 'Add a computed column, such as "rate = charges / tenure". Repeatable; a later one may use an earlier one.',
  },
} as const satisfies OptionSpecs;

/** Why a definition is invalid. The offsets and suggestions refer to its whole text, including the name. */
export interface DefinitionError extends QueryErrorDetails {
  readonly message: string;
}

export interface DefinitionCheck {
  /** With the column of each valid definition. */
  readonly table: Table;
  /** One per definition; null if it is valid. */
  readonly errors: readonly (DefinitionError | null)[];
}

function addDerivedColumn(table: Table, definition: string): Table {
  const { name, ...derivation } = parseDefinition(table, definition);
  return { ...table, columns: [...table.columns, computeDerivedColumn(table, name, derivation)] };
}

export function assertDefinitionList(definitions: readonly string[]): void {
  if (!Array.isArray(definitions) || definitions.some((definition) => typeof definition !== 'string'))
    throw createOptionError('derive', 'must be a list of texts, each NAME = EXPRESSION.');
  if (definitions.length > MAX_DERIVED_COLUMNS) {
    const message = `A table may have at most ${MAX_DERIVED_COLUMNS} derived columns, not ${definitions.length}.`;
    throw new LeafwiseError('LIMIT_EXCEEDED', message);
  }
}

/**
 * Appends a column for each `NAME = EXPRESSION`. A later one may use an earlier one. Throws `BAD_QUERY`, whose `details`
 * are `{definition, start, end, suggestions}`, where `definition` is the invalid text.
 */
export function deriveColumns(table: Table, definitions: readonly string[]): Table {
  assertDefinitionList(definitions);
  return definitions.reduce((current, definition) => {
    try {
      return addDerivedColumn(current, definition);
    } catch (error) {
      if (!(error instanceof LeafwiseError)) throw error;
      throw new LeafwiseError(error.code, error.message, { ...error.details, definition });
    }
  }, table);
}

/** `deriveColumns` that skips each invalid definition, and returns its error. */
export function checkDefinitions(table: Table, definitions: readonly string[]): DefinitionCheck {
  assertDefinitionList(definitions);
  let current = table;
  const errors = definitions.map((definition) => {
    try {
      current = addDerivedColumn(current, definition);
      return null;
    } catch (error) {
      if (!(error instanceof LeafwiseError)) throw error;
      return { start: 0, end: definition.length, suggestions: [], ...error.details, message: error.message };
    }
  });
  return { table: current, errors };
}

/** False only if no definition names the column, in any spelling. A reader can then skip it. */
export function mayMentionColumn(definitions: readonly string[], name: string): boolean {
  const toKey = (text: string): string =>
    text
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[\s_"'`-]/g, '');
  const spellings = [name, ...getAliases({ name, type: 'number' })].map(toKey);
  return definitions.some((definition) => spellings.some((spelling) => toKey(definition).includes(spelling)));
}

/** Splits the columns to ignore into those that a reader skips, and those to drop after `deriveColumns`. */
export function partitionIgnored(
  ignore: readonly string[] = [],
  definitions: readonly string[] = [],
): { skipped: string[]; dropped: string[] } {
  const { skipped = [], dropped = [] } = Object.groupBy(ignore, (name) =>
    mayMentionColumn(definitions, name) ? 'dropped' : 'skipped',
  );
  return { skipped, dropped };
}

/** Splits the entries of `ordinal` into those for a reader, and those for `orderCategories` after `deriveColumns`. */
export function partitionOrdinal(
  ordinal: readonly string[] = [],
  definitions: readonly string[] = [],
): { raw: string[]; derived: string[] } {
  const names = definitions.flatMap((definition) => findDefinitionName(definition) ?? []);
  const { raw = [], derived = [] } = Object.groupBy(ordinal, (entry) =>
    namesOrdinalColumn(entry, names) ? 'derived' : 'raw',
  );
  return { raw, derived };
}
