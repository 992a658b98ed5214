import { LeafwiseError } from '../../runtime/errors.ts';

/** Within the canvas size limits of every browser. */
const MAX_SIDE_LENGTH = 16_000;
const MAX_PIXELS = 64e6;

/** The pixels per SVG unit for a PNG of a picture. Throws `LIMIT_EXCEEDED` if its text would be unreadable. */
export function computeRasterScale(width: number, height: number): number {
  const scale = Math.min(2, MAX_SIDE_LENGTH / Math.max(width, height), Math.sqrt(MAX_PIXELS / (width * height)));
  if (scale >= 0.5) return scale;
  throw new LeafwiseError(
    'LIMIT_EXCEEDED',
    `This tree (${width} × ${height} pixels) is too large for a readable PNG. Export it as SVG, as a slide, or pruned.`,
  );
}
