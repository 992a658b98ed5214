import { READ_OPTIONS } from '@leafwise/table-io/options';
import type { Model, Table } from '@leafwise/tree-core';
import { deriveColumns, orderCategories, printExpression } from '@leafwise/tree-core';
import { DERIVE_OPTIONS, findColumn, hasSources, isDerivedBy, partitionOrdinal } from '@leafwise/tree-core/internal';
import type { Flags } from '../terminal/flags.ts';
import { parseFlags } from '../terminal/flags.ts';
import { printNotice } from '../terminal/output.ts';
import { addErrorContext } from './query.ts';

/** The definitions of `--derive`. */
export function getDefinitions(flags: Flags): readonly string[] {
  return parseFlags(DERIVE_OPTIONS, flags).derive ?? [];
}

/** The flags for a reader, which does not know the derived columns. */
export function omitDerivedOrdinals(flags: Flags): Flags {
  const { raw, derived } = partitionOrdinal(parseFlags(READ_OPTIONS, flags).ordinal, getDefinitions(flags));
  return derived.length > 0 ? { ...flags, ordinal: raw } : flags;
}

export function applyDefinitions(table: Table, flags: Flags): Table {
  const definitions = getDefinitions(flags);
  const { derived } = partitionOrdinal(parseFlags(READ_OPTIONS, flags).ordinal, definitions);
  try {
    return orderCategories(deriveColumns(table, definitions), derived);
  } catch (error) {
    throw addErrorContext(error);
  }
}

/** Prints a notice for each `--derive` column that `model` computes in another way, which takes precedence. */
export function reportRedefinitions(table: Table, model: Model): void {
  for (const { name, expression } of [...model.features, ...(model.input?.columns ?? [])]) {
    const column = findColumn(table, name);
    if (expression && column?.derivation && !isDerivedBy(column, expression) && hasSources(table, expression))
      printNotice(`The model computes "${name}" as ${printExpression(expression)}, which it uses instead of --derive.`);
  }
}
