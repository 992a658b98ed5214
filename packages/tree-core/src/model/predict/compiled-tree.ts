/**
 * A tree compiled for batch prediction, in which every step is a table lookup. A node reference holds a record index
 * and, in its low bits, the column that the record reads. Column 0 marks a terminal record, whose children are itself.
 * Record `n` is node `n`, and record `nodeCount + n` is the terminal for the rows that node `n` distributes.
 */
export interface CompiledTree {
  readonly columns: readonly Float64Array[];
  /** Per record: its threshold, or NaN for a categorical split. */
  readonly thresholds: Float64Array;
  /**
   * Four entries per record, followed by the label tables. A numeric record has the references for left, right and
   * missing. A categorical record has its table offset and LABEL_SPAN in place of the first two. The entry before a
   * table is the reference for all other labels, which `UNSEEN_CODE` indexes.
   */
  readonly childTable: Int32Array;
  readonly root: number;
  /** Whether a row may stop at a split: one that distributes it, or one that could not be compiled. */
  readonly isPartial: boolean;
}

export const COLUMN_BITS = 11;
const COLUMN_MASK = 2047;
export const RECORD_BITS = 2;
export const LABEL_SPAN = 1;
export const MISSING = 2;
/** Rows that are traversed together, so that their memory latencies overlap. */
export const INTERLEAVED_ROW_COUNT = 8;

/**
 * V8 inlines all `INTERLEAVED_ROW_COUNT` calls only while this is under 110 bytes of bytecode. One call that is not
 * inlined costs a third more.
 */
function getNextRef(
  columns: CompiledTree['columns'],
  childTable: Int32Array,
  thresholds: Float64Array,
  nodeRef: number,
  row: number,
): number {
  const value = columns[nodeRef & COLUMN_MASK][row];
  const difference = value - thresholds[nodeRef >>> COLUMN_BITS];
  const offset = (nodeRef >>> COLUMN_BITS) << RECORD_BITS;
  return childTable[
    // biome-ignore lint/suspicious/noSelfCompare: a call to Number.isNaN is too long to inline
    difference === difference
      ? offset | +(difference > 0)
      : value >= -1
        ? childTable[offset] + (value < childTable[offset | LABEL_SPAN] ? value : -1)
        : offset | MISSING
  ];
}

/** Writes the terminal record of each of the first `count` rows. `count` is a multiple of `INTERLEAVED_ROW_COUNT`. */
export function traverseCompiledTree(
  { columns, childTable, thresholds, root }: CompiledTree,
  rows: Int32Array,
  count: number,
  nodes: Int32Array,
): void {
  for (let index = 0; index < count; index += INTERLEAVED_ROW_COUNT) {
    const row0 = rows[index];
    const row1 = rows[index | 1];
    const row2 = rows[index | 2];
    const row3 = rows[index | 3];
    const row4 = rows[index | 4];
    const row5 = rows[index | 5];
    const row6 = rows[index | 6];
    const row7 = rows[index | 7];
    let ref0 = root;
    let ref1 = root;
    let ref2 = root;
    let ref3 = root;
    let ref4 = root;
    let ref5 = root;
    let ref6 = root;
    let ref7 = root;
    while (((ref0 | ref1 | ref2 | ref3 | ref4 | ref5 | ref6 | ref7) & COLUMN_MASK) !== 0) {
      ref0 = getNextRef(columns, childTable, thresholds, ref0, row0);
      ref1 = getNextRef(columns, childTable, thresholds, ref1, row1);
      ref2 = getNextRef(columns, childTable, thresholds, ref2, row2);
      ref3 = getNextRef(columns, childTable, thresholds, ref3, row3);
      ref4 = getNextRef(columns, childTable, thresholds, ref4, row4);
      ref5 = getNextRef(columns, childTable, thresholds, ref5, row5);
      ref6 = getNextRef(columns, childTable, thresholds, ref6, row6);
      ref7 = getNextRef(columns, childTable, thresholds, ref7, row7);
    }
    nodes[row0] = ref0 >>> COLUMN_BITS;
    nodes[row1] = ref1 >>> COLUMN_BITS;
    nodes[row2] = ref2 >>> COLUMN_BITS;
    nodes[row3] = ref3 >>> COLUMN_BITS;
    nodes[row4] = ref4 >>> COLUMN_BITS;
    nodes[row5] = ref5 >>> COLUMN_BITS;
    nodes[row6] = ref6 >>> COLUMN_BITS;
    nodes[row7] = ref7 >>> COLUMN_BITS;
  }
}
