import type { ReactNode } from 'react';
import { formatSize } from '../ui/format.ts';
import { useElementSize } from '../ui/use-element-size.ts';
import styles from './tree.module.css';
import { formatBranch, getNodeSize, getPathNodes, type Tree, type TreeNode } from './tree.ts';
import type { TreeCanvasProps } from './tree-canvas.tsx';
import { getBackgroundStyle, useNodeMetric } from './use-node-metric.ts';

const ROW_HEIGHT = 58;
const MIN_BLOCK_WIDTH = 4;
const MIN_WIDTH_FOR_LABEL = 56;

interface Block {
  readonly node: TreeNode;
  readonly left: number;
  readonly width: number;
  readonly depth: number;
}

/**
 * `rootId` and its ancestors span `width`; a descendant's width is proportional to its fraction of its parent's size.
 */
function layoutBlocks(tree: Tree, rootId: number, width: number): Block[] {
  const ancestors = getPathNodes(tree, rootId).map((node, depth) => ({ node, left: 0, width, depth }));
  const blocks = ancestors.splice(-1);
  for (const block of blocks) {
    const children = block.node.children.map((id) => tree.nodes[id]);
    const totalSize = children.reduce((sum, child) => sum + getNodeSize(child), 0) || 1;
    let { left } = block;
    for (const node of children) {
      const blockWidth = (block.width * getNodeSize(node)) / totalSize;
      if (blockWidth >= MIN_BLOCK_WIDTH) blocks.push({ node, left, width: blockWidth, depth: block.depth + 1 });
      left += blockWidth;
    }
  }
  return [...ancestors, ...blocks];
}

/** An icicle plot of the tree. Selecting an internal node expands it to the full width. */
export function Icicle({ tree, selectedId = 0, highlightedIds, onSelect }: TreeCanvasProps): ReactNode {
  const { ref, width } = useElementSize();
  const { children, parent } = tree.nodes[selectedId];
  const blocks = layoutBlocks(tree, children.length > 0 ? selectedId : (parent ?? 0), width);
  const metric = useNodeMetric(tree);
  return (
    <div className={styles.icicle}>
      <div ref={ref} style={{ position: 'relative', height: ((blocks.at(-1)?.depth ?? 0) + 1) * ROW_HEIGHT }}>
        {blocks.map(({ node, left, width: blockWidth, depth }) => {
          const { label, value } = metric.summarize(node);
          const branch = formatBranch(tree, node);
          const summary = `${label} ${value}${node.weight === null ? '' : ' weighted'} · ${formatSize(node.rowCount, node.weight)}`;
          return (
            <button
              key={node.id}
              type="button"
              className={styles.block}
              data-highlight={highlightedIds && (highlightedIds.has(node.id) ? 'on' : 'off')}
              style={{
                left,
                width: blockWidth - 1,
                top: depth * ROW_HEIGHT,
                height: ROW_HEIGHT - 3,
                ...getBackgroundStyle(metric, node),
              }}
              title={`${branch}. ${summary}`}
              tabIndex={blockWidth > MIN_WIDTH_FOR_LABEL ? 0 : -1}
              aria-pressed={node.id === selectedId}
              onClick={() => onSelect(node.id)}
            >
              {blockWidth > MIN_WIDTH_FOR_LABEL && (
                <>
                  <b>{node.name ?? branch}</b>
                  <small>{summary}</small>
                </>
              )}
              {metric.renderBar(node, 12)}
            </button>
          );
        })}
      </div>
    </div>
  );
}
