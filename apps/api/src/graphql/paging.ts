import type { OptionSpecs } from '@leafwise/tree-core';
import { resolveOptions } from '@leafwise/tree-core/internal';
import { Int } from 'type-graphql';
import { arg } from './decorators.ts';
import { nullable } from './define-type.ts';

export interface ListRange {
  readonly offset?: number;
  readonly limit?: number;
}

const RANGE_OPTIONS = {
  offset: { type: 'integer', min: 0, max: 2 ** 31, help: 'The number of matching items to skip.' },
  limit: { type: 'integer', min: 0, max: 2 ** 31, help: 'The maximum number of items. Default: all.' },
} as const satisfies OptionSpecs;

export const offsetArg = arg('offset', nullable(Int), RANGE_OPTIONS.offset.help);
export const limitArg = arg('limit', nullable(Int), RANGE_OPTIONS.limit.help);
export const searchArg = arg('search', nullable(String), 'Text that the name must contain, in any letter case.');

export function validateRange(range: ListRange): ListRange {
  return resolveOptions(RANGE_OPTIONS, range);
}

export function matchesSearch(name: string, search = ''): boolean {
  return name.toLowerCase().includes(search.toLowerCase());
}

/**
 * One page of a stored list. The database pages it unless there is a `filter`, which is applied here, because `LIKE`
 * differs between the databases and cannot read stored JSON.
 */
export async function loadPage<Item>(
  load: (range: { skip?: number; take?: number }) => Promise<Item[]>,
  range: ListRange,
  filter?: false | ((item: Item) => boolean),
): Promise<Item[]> {
  const { offset, limit } = validateRange(range);
  if (!filter) return load({ skip: offset, take: limit });
  return (await load({})).filter(filter).slice(offset).slice(0, limit);
}
