import { Button, Group, Progress, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';

interface ProgressBarProps {
  readonly title: string;
  readonly fraction: number;
  readonly onCancel?: () => void;
}

export function ProgressBar({ title, fraction, onCancel }: ProgressBarProps): ReactNode {
  return (
    <Stack gap={6} py="sm" aria-busy>
      <Group justify="space-between" wrap="nowrap">
        <Text role="status" truncate>
          {title}
        </Text>
        <Group gap="xs" wrap="nowrap" flex="none">
          <Text c="dimmed">{Math.floor(fraction * 100)}%</Text>
          {onCancel && (
            <Button variant="default" size="xs" onClick={onCancel}>
              Cancel
            </Button>
          )}
        </Group>
      </Group>
      <Progress value={Math.max(2, fraction * 100)} aria-label={title} />
    </Stack>
  );
}
