import { parseAsArrayOf, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useMemo } from 'react';
import { encodeNodePath, getPathNodes, resolveNodePath, type Tree } from './tree.ts';
import { selectInitiallyExpanded } from './tree-layout.ts';

/** `flip` lists the paths, each prefixed with `/`, of the nodes whose state is the opposite of the `unfold` default. */
const EXPANSION_PARAMS = {
  unfold: parseAsStringLiteral(['top', 'all']).withDefault('top'),
  flip: parseAsArrayOf(parseAsString).withDefault([]),
};

export interface Expansion {
  readonly isExpanded: (id: number) => boolean;
  readonly toggleNode: (id: number) => void;
  readonly isFullyExpanded: boolean;
  readonly setFullyExpanded: (isFullyExpanded: boolean) => void;
}

interface ExpansionOptions {
  /** A diagram that is embedded in a page starts with fewer nodes. */
  readonly isEmbedded?: boolean;
  /** Keeps the focused node itself expanded. */
  readonly expandsFocused?: boolean;
}

/** Stores which nodes are expanded in the URL. The ancestors of `focusedId` are always expanded. */
export function useExpansion(
  tree: Tree,
  focusedId: number | undefined,
  { isEmbedded, expandsFocused }: ExpansionOptions = {},
): Expansion {
  const maxLeaves = isEmbedded ? 6 : 7;
  const [{ unfold, flip }, setParams] = useQueryStates(EXPANSION_PARAMS);
  const initialIds = useMemo(() => selectInitiallyExpanded(tree, maxLeaves), [tree, maxLeaves]);
  const toggledPaths = flip.join(' ');
  const isExpandedInUrl = useMemo(() => {
    const toggledIds = new Set(
      toggledPaths
        .split(' ')
        .flatMap((path) =>
          path && `/${encodeNodePath(tree, resolveNodePath(tree, path.slice(1)))}` === path
            ? resolveNodePath(tree, path.slice(1))
            : [],
        ),
    );
    return (id: number): boolean => (unfold === 'all' || initialIds.has(id)) !== toggledIds.has(id);
  }, [tree, initialIds, unfold, toggledPaths]);
  const pathNodes =
    focusedId === undefined ? [] : getPathNodes(tree, focusedId).slice(0, expandsFocused ? undefined : -1);
  // A string key, so that a selection that expands no node does not recompute the layout.
  const forcedIdsKey = pathNodes
    .flatMap(({ id, children }) => (children.length > 0 && !isExpandedInUrl(id) ? id : []))
    .join(' ');
  const isExpanded = useMemo(() => {
    const ids = new Set(forcedIdsKey ? forcedIdsKey.split(' ').map(Number) : []);
    return (id: number): boolean => ids.has(id) || isExpandedInUrl(id);
  }, [isExpandedInUrl, forcedIdsKey]);

  function toggleNode(id: number): void {
    const expectedStates = new Map(getPathNodes(tree, id).map((node) => [node.id, node.id !== id || !isExpanded(id)]));
    const paths = new Set(flip);
    for (const [node, shouldExpand] of expectedStates) {
      const path = `/${encodeNodePath(tree, node)}`;
      if (isExpandedInUrl(node) !== shouldExpand && !paths.delete(path)) paths.add(path);
    }
    setParams({ flip: [...paths] });
  }

  return {
    isExpanded,
    toggleNode,
    isFullyExpanded: unfold === 'all',
    setFullyExpanded: (isFullyExpanded) => setParams({ unfold: isFullyExpanded ? 'all' : 'top', flip: [] }),
  };
}
