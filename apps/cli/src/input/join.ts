import { COLUMN_OPTION_KEYS, READ_OPTIONS } from '@leafwise/table-io/options';
import type { JoinOptions, OptionSpec, OptionSpecs } from '@leafwise/tree-core';
import { createOptionError, matchName, parseList } from '@leafwise/tree-core/internal';
import { isWarehouseUrl } from '@leafwise/warehouse/options';
import type { Flags } from '../terminal/flags.ts';
import { parseFlags, parseNumber } from '../terminal/flags.ts';

export const JOIN_OPTIONS = {
  join: {
    type: 'text',
    placeholder: 'FILE',
    help: 'Add the columns of this file to each row with the same key: a left join.',
  },
  on: {
    type: 'list',
    placeholder: 'KEY,LEFT=RIGHT',
    help: 'The key columns of --join: a name in both files, or one of each.',
  },
  exactKeys: { type: 'boolean', help: 'Do not match keys that differ in case, spacing or leading zeros.' },
  joinRead: {
    type: 'list',
    placeholder: 'OPTION=VALUE',
    allowsCommas: true,
    help: 'A reading option of the joined file, such as sheet=CRM or encoding=windows-1252; repeatable.',
  },
} as const satisfies OptionSpecs;

/** The reading options that describe one file's layout, and so do not apply to the joined file. */
export const LAYOUT_KEYS = ['inputFormat', 'sheet', 'delimiter', 'encoding', 'headerRow', 'headerRowCount', 'jsonKeys'];

export interface JoinRequest extends JoinOptions {
  readonly file: string;
  readonly on: readonly string[];
  /** The flags to read `file` with. */
  readonly flags: Flags;
}

function parseReadEntry(entry: string): [string, unknown] {
  const [name, ...rest] = entry.split('=');
  const specs = Object.entries<OptionSpec>(READ_OPTIONS).filter(
    ([key]) => !COLUMN_OPTION_KEYS.some((other) => other === key),
  );
  const keys = specs.map(([key]) => key);
  const index = matchName(keys, name);
  if (index < 0) throw createOptionError('joinRead', `must name one of ${keys.join(', ')}, not "${name}".`);
  const [key, spec] = specs[index];
  const text = rest.join('=');
  if (spec.type === 'boolean') return [key, text !== 'false'];
  return [key, spec.type === 'list' ? parseList(text) : spec.type === 'integer' ? parseNumber(text) : text];
}

/** The join that `flags` request; null if there is none. */
export function parseJoin(flags: Flags): JoinRequest | null {
  const { join: file, ...options } = parseFlags(JOIN_OPTIONS, flags);
  const { on = [], exactKeys, joinRead = [] } = options;
  if (file === undefined) {
    const [key] = Object.keys(options);
    if (key) throw createOptionError(key, 'requires `join`.', 'join');
    return null;
  }
  if (on.length === 0) throw createOptionError('join', 'requires `on`: name the key column.', 'on');
  if (isWarehouseUrl(file)) throw createOptionError('join', 'must be a file, not a URL.');
  const inherited = Object.entries(flags).filter(([key]) => !LAYOUT_KEYS.includes(key));
  return { file, on, exactKeys, flags: Object.fromEntries([...inherited, ...joinRead.map(parseReadEntry)]) };
}
