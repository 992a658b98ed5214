import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Tree } from './tree.ts';
import { formatBranch, getPathNodes } from './tree.ts';
import { TreeCanvas } from './tree-canvas.tsx';
import { TreeLegend } from './tree-legend.tsx';
import { useExpansion } from './use-expansion.ts';
import { useSelectedNode } from './use-tree.ts';

/** A read-only tree inside a panel, with the path to its selected node. */
export function EmbeddedTree({ tree, height }: { tree: Tree; height: number }): ReactNode {
  const [selectedId, selectNode] = useSelectedNode(tree);
  const expansion = useExpansion(tree, selectedId, { isEmbedded: true });
  return (
    <Stack gap="xs">
      <TreeCanvas tree={tree} expansion={expansion} selectedId={selectedId} onSelect={selectNode} height={height} />
      <TreeLegend tree={tree} />
      <Text size="xs" c="dimmed">
        {getPathNodes(tree, selectedId)
          .map((node) => formatBranch(tree, node))
          .join('  ›  ')}
      </Text>
    </Stack>
  );
}
