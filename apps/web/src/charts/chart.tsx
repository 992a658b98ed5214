import type * as Plot from '@observablehq/plot';
import { type ReactNode, useEffect, useState } from 'react';
import { useElementSize } from '../ui/use-element-size.ts';

export type PlotLibrary = typeof Plot;

interface ChartProps<Datum> {
  /** The accessible name. */
  readonly label: string;
  readonly height?: number;
  readonly getOptions: (plot: PlotLibrary, width: number) => Plot.PlotOptions;
  /** Called on click with the datum under the pointer. Only marks with a `tip` report one. */
  readonly onSelect?: (datum: Datum) => void;
}

/** An Observable Plot chart that fills its parent's width. The library is loaded lazily. */
export function Chart<Datum>({ label, height = 260, getOptions, onSelect }: ChartProps<Datum>): ReactNode {
  const { ref, width } = useElementSize();
  const [library, setLibrary] = useState<PlotLibrary>();
  useEffect(() => void import('@observablehq/plot').then(setLibrary), []);
  useEffect(() => {
    if (!library || width === 0) return;
    const defaultOptions = {
      width,
      height,
      marginLeft: 52,
      marginBottom: 40,
      marginTop: 28,
      style: { fontSize: '12px', color: 'var(--muted)' },
    };
    const plotElement = library.plot({ ...defaultOptions, ...getOptions(library, width) });
    plotElement.setAttribute('aria-hidden', 'true');
    plotElement.addEventListener('click', () => plotElement.value && onSelect?.(plotElement.value));
    ref.current?.append(plotElement);
    return () => plotElement.remove();
  }, [library, width, height, getOptions, onSelect, ref]);
  return <div ref={ref} role="img" aria-label={label} style={{ height, cursor: onSelect && 'pointer' }} />;
}
