import { useComputedColorScheme } from '@mantine/core';
import type { ZoomTransform } from 'd3-zoom';
import { FoldVertical, Maximize, Minus, Plus, UnfoldVertical } from 'lucide-react';
import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { IconButton } from '../ui/icon-button.tsx';
import { useElementSize } from '../ui/use-element-size.ts';
import { NodeBox } from './node-box.tsx';
import { computeVisibleBounds, MIN_READABLE_SCALE, paintTree } from './paint-tree.ts';
import styles from './tree.module.css';
import { computeLeafCounts, getPathNodes, type Tree } from './tree.ts';
import { type Bounds, computeTreeLayout, isInBounds } from './tree-layout.ts';
import type { Expansion } from './use-expansion.ts';
import { useNodeMetric } from './use-node-metric.ts';
import { useViewport } from './use-viewport.ts';

/** Nodes this far outside the viewport are rendered too, so that most frames of a pan only update a transform. */
const OVERSCAN_PIXELS = 240;
const MIN_INITIAL_SCALE = 0.6;

export interface TreeCanvasProps {
  readonly tree: Tree;
  readonly expansion: Expansion;
  readonly selectedId?: number;
  /** The node to keep in view. Defaults to `selectedId`. */
  readonly focusedId?: number;
  /** If set, all other nodes are dimmed. */
  readonly highlightedIds?: ReadonlySet<number>;
  readonly onSelect: (id: number) => void;
  /** A fixed height, for embedding in a scrolling page. By default the diagram fills its parent. */
  readonly height?: number;
}

function containsBounds(outer: Bounds, inner: Bounds): boolean {
  return (
    outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right && outer.bottom >= inner.bottom
  );
}

/** Branches are painted on a canvas. Nodes are buttons, rendered only near the viewport. */
export function TreeCanvas({
  tree,
  expansion,
  selectedId,
  focusedId = selectedId,
  highlightedIds,
  onSelect,
  height: fixedHeight,
}: TreeCanvasProps): ReactNode {
  const { ref: containerRef, width, height } = useElementSize();
  const canvasRef = useRef<HTMLCanvasElement>(null);
  const layerRef = useRef<HTMLDivElement>(null);
  const isDark = useComputedColorScheme() === 'dark';

  const layout = useMemo(() => computeTreeLayout(tree, expansion.isExpanded), [tree, expansion.isExpanded]);
  const leafCounts = useMemo(() => computeLeafCounts(tree), [tree]);
  const metric = useNodeMetric(tree);
  const [renderedBounds, setRenderedBounds] = useState<Bounds | null>(null);
  const anchorRef = useRef<{ id: number; x: number } | null>(null);

  function renderFrame(transform: ZoomTransform): void {
    if (!canvasRef.current || !layerRef.current) return;
    paintTree(canvasRef.current, { tree, layout, metric, highlightedIds, isDark }, transform);
    layerRef.current.style.transform = `translate(${transform.x}px, ${transform.y}px) scale(${transform.k})`;
    if (transform.k < MIN_READABLE_SCALE) setRenderedBounds(null);
    else if (!renderedBounds || !containsBounds(renderedBounds, computeVisibleBounds(transform, width, height)))
      setRenderedBounds(computeVisibleBounds(transform, width, height, OVERSCAN_PIXELS));
  }
  const viewport = useViewport(containerRef, fixedHeight === undefined, renderFrame);

  // A toggled node stays under the pointer. Any other layout change refits the viewport.
  const updateViewport = useEffectEvent(() => {
    const anchorNode = anchorRef.current && layout.nodes.get(anchorRef.current.id);
    if (anchorNode && anchorRef.current) viewport.panBy(anchorRef.current.x - anchorNode.x, 0);
    else viewport.fitLayout(layout, MIN_INITIAL_SCALE);
    anchorRef.current = null;
  });
  useLayoutEffect(
    () => void (width > 0 && updateViewport()),
    [layout.width, layout.height, layout.nodes.size, width, height],
  );
  const focusedNode = layout.nodes.get(focusedId ?? -1);
  const revealFocus = useEffectEvent(() => focusedNode && viewport.revealNode(focusedNode, MIN_READABLE_SCALE));
  useLayoutEffect(() => void (width > 0 && revealFocus()), [focusedId, width, tree]);
  useLayoutEffect(() => renderFrame(viewport.getTransform()));
  useLayoutEffect(() => {
    if (containerRef.current?.contains(document.activeElement))
      layerRef.current?.querySelector<HTMLElement>(`[data-node="${selectedId}"]`)?.focus({ preventScroll: true });
  }, [selectedId, containerRef]);

  function toggleNode(id: number): void {
    anchorRef.current = { id, x: layout.nodes.get(id)?.x ?? 0 };
    if (
      selectedId !== undefined &&
      selectedId !== id &&
      expansion.isExpanded(id) &&
      getPathNodes(tree, selectedId).includes(tree.nodes[id])
    )
      onSelect(id);
    expansion.toggleNode(id);
  }

  function handleClick({ target, clientX, clientY, currentTarget }: MouseEvent): void {
    const { node, toggle } = (target as Element).closest<HTMLElement>('button')?.dataset ?? {};
    if (toggle) toggleNode(Number(toggle));
    else if (node) onSelect(Number(node));
    else if (!renderedBounds) {
      const { left, top } = currentTarget.getBoundingClientRect();
      const [x, y] = viewport.getTransform().invert([clientX - left, clientY - top]);
      viewport.revealNode({ x, y }, MIN_READABLE_SCALE);
    }
  }

  function handleKey(event: KeyboardEvent): void {
    const { id, parent, children } = tree.nodes[selectedId ?? 0];
    const siblings = parent === null ? [id] : tree.nodes[parent].children;
    const moveSelection = (nextId: number | null | undefined): void =>
      void (nextId != null && selectedId !== undefined && onSelect(nextId));
    const keyHandler = new Map([
      ['ArrowUp', () => moveSelection(parent)],
      ['ArrowDown', () => moveSelection(children[0])],
      ['ArrowLeft', () => moveSelection(siblings[siblings.indexOf(id) - 1])],
      ['ArrowRight', () => moveSelection(siblings[siblings.indexOf(id) + 1])],
      ['f', () => children.length > 0 && toggleNode(id)],
      ['+', () => viewport.zoomBy(1.3)],
      ['-', () => viewport.zoomBy(1 / 1.3)],
      ['0', () => viewport.fitLayout(layout)],
    ]).get(event.key);
    if (!keyHandler || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keyHandler();
  }

  const pixelRatio = window.devicePixelRatio;
  const visibleNodes = renderedBounds
    ? [...layout.nodes.values()].filter(
        (positioned) => positioned === focusedNode || isInBounds(positioned, renderedBounds),
      )
    : [];
  return (
    <div className={styles.diagram} data-inset={fixedHeight !== undefined} style={{ height: fixedHeight }}>
      <div
        ref={containerRef}
        className={styles.viewport}
        role="application"
        aria-label="Tree diagram. Arrow keys move between nodes."
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the container handles keyboard navigation
        tabIndex={0}
        onClick={handleClick}
        onKeyDown={handleKey}
      >
        <canvas ref={canvasRef} width={Math.round(width * pixelRatio)} height={Math.round(height * pixelRatio)} />
        <div ref={layerRef} className={styles.layer}>
          {visibleNodes.map((positioned) => {
            const { id, children } = positioned.node;
            return (
              <NodeBox
                key={id}
                tree={tree}
                positioned={positioned}
                metric={metric}
                collapsedLeafCount={children.length > 0 && !expansion.isExpanded(id) ? leafCounts[id] : 0}
                isSelected={id === selectedId}
                highlight={highlightedIds && (highlightedIds.has(id) ? 'on' : 'off')}
              />
            );
          })}
        </div>
      </div>
      <div className={styles.controls}>
        <IconButton label="Zoom in" icon={Plus} onClick={() => viewport.zoomBy(1.3)} />
        <IconButton label="Zoom out" icon={Minus} onClick={() => viewport.zoomBy(1 / 1.3)} />
        <IconButton label="Fit to view" icon={Maximize} onClick={() => viewport.fitLayout(layout)} />
        <IconButton
          label={expansion.isFullyExpanded ? 'Fold deep levels' : 'Unfold all'}
          icon={expansion.isFullyExpanded ? FoldVertical : UnfoldVertical}
          onClick={() => expansion.setFullyExpanded(!expansion.isFullyExpanded)}
        />
      </div>
    </div>
  );
}
