import type { Condition, OptionSpecs, OptionValues, Table } from '@leafwise/tree-core';
import { createOptionError } from '@leafwise/tree-core/internal';
import { type Flags, JSON_OPTIONS, parseFlags } from '../terminal/flags.ts';
import { readQuery } from './query.ts';

export const TARGET_FLAGS = {
  target: { type: 'text', placeholder: 'COL', help: 'The target column. Required.' },
  where: { type: 'text', placeholder: 'QUERY', help: 'Use only the rows of this segment.' },
  ...JSON_OPTIONS,
} as const satisfies OptionSpecs;

/**
 * The options of `specs` with the target. Call it before loading the table, to fail early on an invalid flag. `ignore`
 * is cleared because the reader applies it.
 */
export function parseRequest<Specs extends OptionSpecs>(
  specs: Specs,
  flags: Flags,
): OptionValues<Specs> & { target: string } {
  const { target } = parseFlags(TARGET_FLAGS, flags);
  if (target === undefined) throw createOptionError('target', 'is required: name the target column.');
  return { ...parseFlags(specs, flags), ignore: undefined, target };
}

/** The segment that `--where` selects, if it is set. */
export function readWhere(schema: Table, file: string, flags: Flags): Condition | undefined {
  const { where } = parseFlags(TARGET_FLAGS, flags);
  return where === undefined ? undefined : readQuery(where, schema, file, flags).condition;
}
