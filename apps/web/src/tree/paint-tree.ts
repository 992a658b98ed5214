import type { ZoomTransform } from 'd3-zoom';
import type { NodeMetric } from '../task/task-renderer.ts';
import type { Tree } from './tree.ts';
import { getNodeSize } from './tree.ts';
import { type Bounds, isInBounds, LAYOUT_SIZES, type TreeLayout } from './tree-layout.ts';

/** Below this scale text is unreadable, so a node is painted as a rectangle in its metric's colour. */
export const MIN_READABLE_SCALE = 0.35;
const MAX_BRANCH_WIDTH = 26;
const LABEL_HEIGHT = 16;

export interface PaintOptions {
  readonly tree: Tree;
  readonly layout: TreeLayout;
  readonly metric: NodeMetric;
  readonly highlightedIds: ReadonlySet<number> | undefined;
  readonly isDark: boolean;
}

export function computeVisibleBounds({ x, y, k }: ZoomTransform, width: number, height: number, margin = 0): Bounds {
  return {
    left: (-x - margin) / k,
    top: (-y - margin) / k,
    right: (width - x + margin) / k,
    bottom: (height - y + margin) / k,
  };
}

/** Paints the visible branches, with width proportional to size, and also the nodes below `MIN_READABLE_SCALE`. */
export function paintTree(
  canvas: HTMLCanvasElement,
  { tree, layout, metric, highlightedIds, isDark }: PaintOptions,
  transform: ZoomTransform,
): void {
  const context = canvas.getContext('2d');
  if (!context) return;
  const pixelRatio = window.devicePixelRatio;
  const { k } = transform;
  const bounds = computeVisibleBounds(transform, canvas.width / pixelRatio, canvas.height / pixelRatio);
  const [defaultColor, highlightColor] = isDark ? ['#38433f', '#3f8f74'] : ['#d5dcd7', '#7dbfa7'];
  const rootSize = getNodeSize(tree.nodes[0]) || 1;
  const isZoomedOut = k < MIN_READABLE_SCALE;
  context.resetTransform();
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.setTransform(k * pixelRatio, 0, 0, k * pixelRatio, transform.x * pixelRatio, transform.y * pixelRatio);
  for (const { node, x, y, parent } of layout.nodes.values()) {
    if (!parent) continue;
    const startY = parent.y + LAYOUT_SIZES.nodeHeight;
    const isOutside =
      y < bounds.top ||
      startY > bounds.bottom ||
      Math.max(x, parent.x) + MAX_BRANCH_WIDTH < bounds.left ||
      Math.min(x, parent.x) - MAX_BRANCH_WIDTH > bounds.right;
    if (isOutside) continue;
    context.strokeStyle = highlightedIds?.has(node.id) ? highlightColor : defaultColor;
    context.lineWidth = Math.max(
      isZoomedOut ? 1 / (k * pixelRatio) : 1.5,
      (MAX_BRANCH_WIDTH * getNodeSize(node)) / rootSize,
    );
    context.beginPath();
    context.moveTo(parent.x, startY - 12);
    if (isZoomedOut) context.lineTo(x, y);
    else context.bezierCurveTo(parent.x, startY + 34, x, startY + 6, x, y - LABEL_HEIGHT);
    context.stroke();
  }
  if (!isZoomedOut) return;

  for (const positioned of layout.nodes.values()) {
    if (!isInBounds(positioned, bounds)) continue;
    const { node } = positioned;
    context.fillStyle = highlightedIds && !highlightedIds.has(node.id) ? defaultColor : metric.getColor(node);
    context.fillRect(
      positioned.x - LAYOUT_SIZES.nodeWidth / 2,
      positioned.y,
      LAYOUT_SIZES.nodeWidth,
      LAYOUT_SIZES.nodeHeight,
    );
  }
}
