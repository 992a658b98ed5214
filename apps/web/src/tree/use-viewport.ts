import { select } from 'd3-selection';
import { type D3ZoomEvent, type ZoomTransform, zoom, zoomIdentity, zoomTransform } from 'd3-zoom';
import { type RefObject, useEffect, useEffectEvent, useMemo } from 'react';
import { LAYOUT_SIZES, type TreeLayout } from './tree-layout.ts';

const SCALE_EXTENT: [number, number] = [0.04, 2];
const PADDING = 32;

export interface Viewport {
  readonly getTransform: () => ZoomTransform;
  readonly zoomBy: (factor: number) => void;
  /** In layout coordinates. */
  readonly panBy: (x: number, y: number) => void;
  /** Fits the whole layout, or shows its top if that would need a scale below `minScale`. */
  readonly fitLayout: (layout: TreeLayout, minScale?: number) => void;
  /** Pans to a node, and zooms in if the scale is below `minScale`. */
  readonly revealNode: (position: { x: number; y: number }, minScale: number) => void;
}

/**
 * Pan and zoom by pointer, wheel and touch. Unless `capturesWheel`, the wheel scrolls the page and Ctrl+wheel zooms.
 */
export function useViewport(
  containerRef: RefObject<HTMLDivElement | null>,
  capturesWheel: boolean,
  onMove: (getTransform: ZoomTransform) => void,
): Viewport {
  const behavior = useMemo(() => zoom<HTMLDivElement, unknown>().scaleExtent(SCALE_EXTENT).clickDistance(4), []);
  const handleMove = useEffectEvent(onMove);
  useEffect(() => {
    if (!containerRef.current) return;
    behavior
      .filter((event: MouseEvent) => (event.type === 'wheel' ? capturesWheel || event.ctrlKey : !event.button))
      .on('zoom', ({ transform: getTransform }: D3ZoomEvent<HTMLDivElement, unknown>) => handleMove(getTransform));
    const selection = select(containerRef.current).call(behavior).on('dblclick.zoom', null);
    return () => void selection.on('.zoom', null);
  }, [containerRef, behavior, capturesWheel]);

  return useMemo(() => {
    const getTransform = (): ZoomTransform =>
      containerRef.current ? zoomTransform(containerRef.current) : zoomIdentity;
    const getSize = (): [number, number] => [
      containerRef.current?.clientWidth ?? 0,
      containerRef.current?.clientHeight ?? 0,
    ];
    const setTransform = (transform: ZoomTransform): void =>
      void (containerRef.current && behavior.transform(select(containerRef.current), transform));
    return {
      getTransform,
      zoomBy: (factor) => containerRef.current && behavior.scaleBy(select(containerRef.current), factor),
      panBy: (x, y) => setTransform(getTransform().translate(x, y)),
      fitLayout: (layout, minScale = SCALE_EXTENT[0]) => {
        const [width, height] = getSize();
        const fitScale = Math.min(1, (width - 2 * PADDING) / layout.width, (height - 1.5 * PADDING) / layout.height);
        const scale = Math.max(minScale, fitScale);
        const centerX = layout.width * scale > width ? (layout.nodes.get(0)?.x ?? 0) : layout.width / 2;
        setTransform(
          zoomIdentity
            .translate(width / 2 - centerX * scale, Math.max(PADDING / 2, (height - layout.height * scale) / 4))
            .scale(scale),
        );
      },
      revealNode: ({ x, y }, minScale) => {
        const [width, height] = getSize();
        const current = getTransform();
        const [left, top] = current.apply([x - LAYOUT_SIZES.nodeWidth / 2, y]);
        const [right, bottom] = current.apply([x + LAYOUT_SIZES.nodeWidth / 2, y + LAYOUT_SIZES.nodeHeight]);
        if (current.k >= minScale && left >= 0 && top >= 0 && right <= width && bottom <= height) return;
        const scale = current.k < minScale ? 0.8 : current.k;
        // Position the node low in the viewport, so that its ancestors are visible.
        setTransform(
          zoomIdentity.translate(width / 2 - x * scale, Math.min(PADDING, height * 0.65 - y * scale)).scale(scale),
        );
      },
    };
  }, [containerRef, behavior]);
}
