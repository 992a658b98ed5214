import { Badge, Group } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ColumnType } from '../api/graphql.ts';

export const TYPE_NAMES: Record<ColumnType, string> = {
  number: 'Number',
  category: 'Category',
  date: 'Date',
  text: 'Free text',
};

const FLAG_LABELS = new Map([
  ['identifier', 'Looks like an identifier'],
  ['constant', 'The same in every row'],
  ['empty', 'Empty'],
  ['gives-target-away', 'Gives the outcome away'],
]);

export function ColumnFlags({ flags }: { flags: readonly string[] }): ReactNode {
  if (flags.length === 0) return null;
  return (
    <Group gap={4}>
      {flags.map((flag) => (
        <Badge key={flag} variant="default" tt="none" fw={500} fz="xs" leftSection={<TriangleAlert size={12} />}>
          {FLAG_LABELS.get(flag) ?? flag}
        </Badge>
      ))}
    </Group>
  );
}
