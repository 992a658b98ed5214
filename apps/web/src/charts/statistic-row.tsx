import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';

export function StatisticRow(props: {
  name: ReactNode;
  value: string;
  left: string;
  right: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Stack gap={4}>
      <Group justify="space-between" wrap="nowrap" align="baseline">
        {props.name}
        <Text fw={600} flex="none">
          {props.value}
        </Text>
      </Group>
      {props.children}
      <Group justify="space-between" gap={0} fz="xs" c="dimmed">
        <span>{props.left}</span>
        <span>{props.right}</span>
      </Group>
    </Stack>
  );
}
