import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Tree } from './tree.ts';
import { isWeightedTree } from './tree.ts';
import { useNodeMetric } from './use-node-metric.ts';

export function TreeLegend({ tree }: { tree: Tree }): ReactNode {
  const { control, legend } = useNodeMetric(tree);
  return (
    <Group gap="2px 14px">
      {control}
      {legend}
      {isWeightedTree(tree) && (
        <Text size="xs" c="dimmed">
          Values, bars and widths are weighted.
        </Text>
      )}
    </Group>
  );
}
