import { Group, Text, TextInput } from '@mantine/core';
import { ChevronRight, Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatBranch, listVisibleNodes, type Tree } from '../../tree/tree.ts';
import { IconButton } from '../../ui/icon-button.tsx';

/** Returns, breadth-first, the nodes whose branch, name or leaf prediction contains `text`. */
export function findNodes(tree: Tree, text: string): number[] {
  const searchText = text.trim().toLowerCase();
  if (!searchText) return [];
  return listVisibleNodes(tree, () => true)
    .filter((node) =>
      [formatBranch(tree, node), node.name, node.split ? '' : node.prediction]
        .join('\n')
        .toLowerCase()
        .includes(searchText),
    )
    .map(({ id }) => id);
}

interface TreeSearchProps {
  readonly text: string;
  readonly onTextChange: (text: string) => void;
  readonly matches: readonly number[];
  readonly selectedId: number;
  readonly onSelect: (id: number) => void;
}

export function TreeSearch({ text, onTextChange, matches, selectedId, onSelect }: TreeSearchProps): ReactNode {
  const matchIndex = matches.indexOf(selectedId);
  const selectNextMatch = (): void => void (matches.length > 0 && onSelect(matches[(matchIndex + 1) % matches.length]));
  return (
    <Group gap={6}>
      <TextInput
        size="xs"
        w={230}
        aria-label="Search the tree"
        placeholder="Find a column, value or class"
        leftSection={<Search size={14} />}
        value={text}
        onChange={(event) => onTextChange(event.target.value)}
        onKeyDown={(event) => event.key === 'Enter' && selectNextMatch()}
      />
      {text && (
        <Text size="xs" c="dimmed" role="status">
          {matchIndex >= 0 ? `${matchIndex + 1} of ${matches.length}` : `${matches.length} found`}
        </Text>
      )}
      {matches.length > 0 && <IconButton label="Next match" icon={ChevronRight} onClick={selectNextMatch} />}
    </Group>
  );
}
