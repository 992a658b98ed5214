import { useQueryState } from 'nuqs';
import { type CSSProperties, useMemo } from 'react';
import { getTaskRenderer } from '../task/renderers.ts';
import type { NodeMetric } from '../task/task-renderer.ts';
import type { Tree, TreeNode } from './tree.ts';

/** Returns the metric that the nodes of `tree` show. The selected class is stored in the URL. */
export function useNodeMetric({ target, nodes }: Tree): NodeMetric {
  const [selectedLabel, onSelect] = useQueryState('class');
  return useMemo(
    () => getTaskRenderer(target).createNodeMetric({ target, nodes, selectedLabel, onSelect }),
    [target, nodes, selectedLabel, onSelect],
  );
}

/** A custom property, so that the style sheet can override the background of a dimmed or selected node. */
export function getBackgroundStyle(metric: NodeMetric, node: TreeNode): CSSProperties {
  return { '--node-background': metric.getBackground?.(node) } as CSSProperties;
}
