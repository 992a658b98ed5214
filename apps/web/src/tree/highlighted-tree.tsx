import { useRouter } from 'next/navigation';
import { type ReactNode, useMemo } from 'react';
import { useWorkspace } from '../workspace/workspace.ts';
import { collectAncestorIds, encodeNodePath } from './tree.ts';
import { TreeCanvas } from './tree-canvas.tsx';
import { useExpansion } from './use-expansion.ts';
import type { StoredTree } from './use-tree.ts';

interface HighlightedTreeProps {
  readonly tree: StoredTree;
  /** If undefined, no node is highlighted or dimmed. */
  readonly leaves: readonly { readonly id: number }[] | undefined;
  readonly height: number;
}

/** Highlights the paths to `leaves`. Clicking a node opens it in the Tree view. */
export function HighlightedTree({ tree, leaves, height }: HighlightedTreeProps): ReactNode {
  const { getViewHref } = useWorkspace();
  const router = useRouter();
  const highlightedIds = useMemo(
    () =>
      leaves &&
      collectAncestorIds(
        tree,
        leaves.map(({ id }) => id),
      ),
    [tree, leaves],
  );
  const focusedId = leaves?.length === 1 ? tree.nodes[leaves[0].id]?.id : undefined;
  const expansion = useExpansion(tree, focusedId, { isEmbedded: true });
  return (
    <TreeCanvas
      tree={tree}
      expansion={expansion}
      highlightedIds={highlightedIds}
      focusedId={focusedId}
      height={height}
      onSelect={(id) => router.push(getViewHref('tree', { node: encodeNodePath(tree, id) }))}
    />
  );
}
