import { Text } from '@mantine/core';
import type { ReactNode } from 'react';

export function Stat({ label, value, note }: { label: string; value: string; note?: string }): ReactNode {
  return (
    <div>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <Text size="xl" fw={600} lh={1.3}>
        {value}
      </Text>
      {note && (
        <Text size="xs" c="dimmed">
          {note}
        </Text>
      )}
    </div>
  );
}
