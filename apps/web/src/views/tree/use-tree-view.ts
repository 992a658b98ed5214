import { parseAsFloat, useQueryState } from 'nuqs';
import { type ReactNode, useMemo } from 'react';
import type { Options } from '../../api/graphql.ts';
import { listVisibleNodes, pruneTree } from '../../tree/tree.ts';
import { type Expansion, useExpansion } from '../../tree/use-expansion.ts';
import { useNodeMetric } from '../../tree/use-node-metric.ts';
import { type StoredTree, useSelectedNode } from '../../tree/use-tree.ts';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';

/** What the Tree view shows. The diagram, the sidebar and the picture all read it, and nothing else. */
export interface TreeViewState {
  /** The stored tree, pruned by the size slider. Node ids are those of the stored tree. */
  readonly tree: StoredTree;
  /** Null for the unpruned tree. */
  readonly alpha: number | null;
  readonly setAlpha: (alpha: number | null) => void;
  readonly shape: 'tree' | 'icicle';
  readonly shapeControl: ReactNode;
  readonly selectedId: number;
  readonly selectNode: (id: number) => void;
  readonly expansion: Expansion;
  /** The class of interest. */
  readonly classLabel: string | null;
}

export function useTreeView(stored: StoredTree): TreeViewState {
  const [shape, shapeControl] = useSegmentedControl('shape', 'Shape', { tree: 'Tree', icicle: 'Icicle' }, 'xs');
  const [requestedAlpha, setAlpha] = useQueryState('alpha', parseAsFloat);
  const alpha = requestedAlpha !== null && requestedAlpha >= 0 ? requestedAlpha : null;
  const tree = useMemo(() => (alpha === null ? stored : pruneTree(stored, alpha)), [stored, alpha]);
  const [selectedId, selectNode] = useSelectedNode(tree);
  const expansion = useExpansion(tree, selectedId);
  const { classLabel } = useNodeMetric(tree);
  return { tree, alpha, setAlpha, shape, shapeControl, selectedId, selectNode, expansion, classLabel };
}

/** The export options that draw the nodes on screen, from `rootId` down. The icicle plot has no folds. */
export function getPictureOptions({ tree, alpha, shape, expansion, classLabel }: TreeViewState, rootId = 0): Options {
  const isExpanded = (id: number): boolean => (rootId > 0 && id === rootId) || expansion.isExpanded(id);
  const visibleNodes = shape === 'tree' ? listVisibleNodes(tree, isExpanded, rootId) : [];
  const fold = visibleNodes.flatMap(({ id, split }) => (split && !isExpanded(id) ? String(id) : []));
  return { format: 'svg', alpha, fold, node: rootId, class: classLabel };
}
