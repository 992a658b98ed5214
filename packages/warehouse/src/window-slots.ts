import type { AggregateWindow } from '@leafwise/tree-core/internal';

/** A uniform grid over all windows of one column at one node. */
export interface SlotGrid extends Pick<AggregateWindow, 'node' | 'column' | 'low' | 'high' | 'scale'> {
  /** One entry per window index and slot that the window overlaps. */
  readonly members: readonly { readonly id: number; readonly slot: number }[];
}

const SLOTS_PER_WINDOW = 2;

/**
 * Engines hash-join only on equality, so each cell would be compared with every window of its column. Also joining on
 * the slot leaves one or two. A slot is `floor((value - low) * scale)`, which is monotonic and gives the same double in
 * every engine.
 */
export function createSlotGrids(windows: readonly AggregateWindow[]): SlotGrid[] {
  const groups = Map.groupBy(windows.keys(), (id) => `${windows[id].node} ${windows[id].column}`);
  return [...groups.values()].map((ids) => {
    const low = ids.reduce((min, id) => Math.min(min, windows[id].low), Infinity);
    const high = ids.reduce((max, id) => Math.max(max, windows[id].high), -Infinity);
    const ratio = (SLOTS_PER_WINDOW * (ids.length - 1)) / (high - low);
    const scale = Number.isFinite(ratio) ? ratio : 0;
    const computeSlot = (value: number): number => (scale === 0 ? 0 : Math.floor((value - low) * scale));
    const members = ids.flatMap((id) => {
      const [first, last] = [computeSlot(windows[id].low), computeSlot(windows[id].high)];
      return Array.from({ length: last - first + 1 }, (_, offset) => ({ id, slot: first + offset }));
    });
    return { node: windows[ids[0]].node, column: windows[ids[0]].column, low, high, scale, members };
  });
}
