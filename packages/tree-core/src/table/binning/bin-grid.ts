/**
 * A uniform grid over a column's bin edges that narrows a value to a few candidate bins, usually one. A heavy-tailed
 * column uses a logarithmic scale. The cell index is monotonic in the value.
 */
export interface BinGrid {
  /** For a logarithmic grid, the magnitude bits below which values map to 0; -1 for a linear grid. */
  readonly zeroMagnitude: number;
  readonly origin: number;
  readonly scale: number;
  /** The lowest bin of each cell; the next cell's entry is the highest. */
  readonly firstBin: Uint8Array;
}

const MAX_CELL_COUNT = 1 << 14;
const BITS = new DataView(new ArrayBuffer(8));

/** The exponent and leading mantissa bits of a double, which approximate the logarithm of its magnitude. */
function getMagnitudeBits(value: number): number {
  BITS.setFloat64(0, value, true);
  return BITS.getInt32(4, true) & 0x7fffffff;
}

function toGridCoordinate(value: number, zeroMagnitude: number): number {
  return zeroMagnitude < 0 ? value : Math.sign(value) * Math.max(0, getMagnitudeBits(value) - zeroMagnitude);
}

export function findGridCell(
  value: number,
  zeroMagnitude: number,
  origin: number,
  scale: number,
  cellCount: number,
): number {
  const position = (toGridCoordinate(value, zeroMagnitude) - origin) * scale;
  return position > 0 ? (position < cellCount ? position | 0 : cellCount) : 0;
}

function createGridOnScale(
  edges: Float64Array,
  zeroMagnitude: number,
  cellCount: number,
): { grid: BinGrid; collisionCount: number } {
  const last = edges.length - 1;
  const origin = last > 1 ? toGridCoordinate(edges[1], zeroMagnitude) : 0;
  const density = cellCount / (toGridCoordinate(edges[last - 1], zeroMagnitude) - origin);
  const scale = density > 0 && density < Infinity ? density : 0;
  const firstBin = new Uint8Array(cellCount + 2).fill(last);
  let collisionCount = 0;
  for (let bin = 1, cell = 0; bin < last; bin++) {
    const edgeCell = findGridCell(edges[bin], zeroMagnitude, origin, scale, cellCount);
    if (edgeCell < cell) collisionCount++;
    else firstBin.fill(bin, cell, edgeCell + 1);
    cell = edgeCell + 1;
  }
  return { grid: { zeroMagnitude, origin, scale, firstBin }, collisionCount };
}

export function createBinGrid(edges: Float64Array, rowCount: number): BinGrid {
  const cellCount = Math.min(MAX_CELL_COUNT, Math.max(16, rowCount >> 1));
  const linear = createGridOnScale(edges, -1, cellCount);
  if (linear.collisionCount < edges.length / 4) return linear.grid;
  const minMagnitude = edges.reduce(
    (magnitude, edge) => (Math.abs(edge) > 1e-300 ? Math.min(magnitude, Math.abs(edge)) : magnitude),
    Number.MAX_VALUE,
  );
  const logarithmic = createGridOnScale(edges, getMagnitudeBits(minMagnitude), cellCount);
  return (logarithmic.collisionCount < linear.collisionCount / 2 ? logarithmic : linear).grid;
}
