import { ChevronDown, Lock } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { NodeMetric } from '../task/task-renderer.ts';
import { formatCell, formatSize } from '../ui/format.ts';
import styles from './tree.module.css';
import { formatBranch, type Tree } from './tree.ts';
import { LAYOUT_SIZES, type PositionedNode } from './tree-layout.ts';
import { getBackgroundStyle } from './use-node-metric.ts';

interface NodeBoxProps {
  readonly tree: Tree;
  readonly positioned: PositionedNode;
  readonly metric: NodeMetric;
  /** 0 unless the node is collapsed. */
  readonly collapsedLeafCount: number;
  readonly isSelected: boolean;
  readonly highlight: 'on' | 'off' | undefined;
}

/** If a class label is longer, the value moves to the node's last line. */
const MAX_INLINE_LABEL_LENGTH = 10;

/** `TreeCanvas` handles click and key events by delegation, through `data-node` and `data-toggle`. */
export const NodeBox = memo(function NodeBox({
  tree,
  positioned,
  metric,
  collapsedLeafCount,
  isSelected,
  highlight,
}: NodeBoxProps): ReactNode {
  const { node, x, y } = positioned;
  const { nodeWidth, nodeHeight } = LAYOUT_SIZES;
  const { label, value } = metric.summarize(node);
  const prediction = metric.classLabel === null || node.split ? null : formatCell(node.prediction);
  const rowCountText = formatSize(node.rowCount, null);
  // The box fits one size, so a weighted node has its row count only in the tooltip.
  const sizeText = node.weight === null ? rowCountText : formatSize(null, node.weight);
  const branch = formatBranch(tree, node);
  const isValueBelow = !node.name && tree.target.classes?.some(({ length }) => length > MAX_INLINE_LABEL_LENGTH);
  // The accessible name must contain the visible text in its visual order (WCAG 2.5.3).
  const parts = isValueBelow ? [label, sizeText, value] : [`${label} ${value}`, node.name, sizeText];
  const summary = `${branch}. ${[...parts, prediction !== null && `→ ${prediction}`, node.weight !== null && rowCountText].filter(Boolean).join(', ')}`;
  return (
    <div
      className={styles.nodeContainer}
      data-highlight={highlight}
      style={{ left: x - nodeWidth / 2, top: y, width: nodeWidth, height: nodeHeight }}
    >
      {node.parent !== null && (
        <span className={styles.branchLabel} title={branch}>
          <span>{node.branchLabel}</span>
        </span>
      )}
      <button
        type="button"
        className={styles.node}
        style={getBackgroundStyle(metric, node)}
        data-node={node.id}
        data-leaf={!node.split}
        tabIndex={isSelected ? 0 : -1}
        aria-pressed={isSelected}
        aria-label={summary}
        title={summary}
      >
        <span className={styles.row}>
          <b>{label}</b>
          {!isValueBelow && <b>{value}</b>}
        </span>
        {metric.renderBar(node, 7)}
        <span className={styles.row} data-muted>
          <span>{node.name ?? sizeText}</span>
          {node.name && <span>{sizeText}</span>}
          {isValueBelow && <b>{value}</b>}
          {prediction !== null && !node.name && !isValueBelow && <span>→ {prediction}</span>}
          {node.locked && <Lock size={11} />}
        </span>
      </button>
      {node.split && (
        <button
          type="button"
          className={styles.toggle}
          data-toggle={node.id}
          tabIndex={-1}
          aria-expanded={collapsedLeafCount === 0}
          title={`${collapsedLeafCount ? 'Unfold' : 'Fold'} the split on ${node.split.column}`}
        >
          <span>
            {collapsedLeafCount ? `${collapsedLeafCount.toLocaleString('en')} more leaves` : node.split.column}
          </span>
          {collapsedLeafCount > 0 && <ChevronDown size={12} />}
        </button>
      )}
    </div>
  );
});
