import { Text, TextInput } from '@mantine/core';
import { Search } from 'lucide-react';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';

interface ColumnSearch<Item> {
  /** The columns whose name contains the search text. */
  readonly matches: Item[];
  readonly searchInput: ReactNode;
  readonly noMatchMessage: ReactNode;
}

/** Filters `columns` by a search text that is stored in the URL. */
export function useColumnSearch<Item extends { readonly name: string }>(columns: readonly Item[]): ColumnSearch<Item> {
  const [text, setText] = useQueryState('find', { defaultValue: '' });
  const matches = columns.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()));
  return {
    matches,
    searchInput: (
      <TextInput
        size="xs"
        flex="none"
        aria-label="Find a column"
        placeholder="Find a column"
        leftSection={<Search size={14} />}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    ),
    noMatchMessage: text && matches.length === 0 && <Text c="dimmed">No column has “{text}” in its name.</Text>,
  };
}
