/** Values with their original positions, in parallel arrays. */
export interface SortBuffer {
  readonly values: Float64Array;
  readonly positions: Int32Array;
}

const MAX_INSERTION_SORT_LENGTH = 20;
/** A range gets one bucket per element up to this limit, above which the buckets would miss the cache. */
const MAX_BUCKETS = 4096;

function insertionSort(values: Float64Array, positions: Int32Array, from: number, to: number): void {
  for (let index = from + 1; index < to; index++) {
    const value = values[index];
    if (value >= values[index - 1]) continue;
    const position = positions[index];
    let insertionIndex = index;
    for (; insertionIndex > from && values[insertionIndex - 1] > value; insertionIndex--) {
      values[insertionIndex] = values[insertionIndex - 1];
      positions[insertionIndex] = positions[insertionIndex - 1];
    }
    values[insertionIndex] = value;
    positions[insertionIndex] = position;
  }
}

/**
 * Sorts values together with their positions, which no built-in typed-array sort does. It distributes elements into
 * buckets by linear interpolation, recurses on large buckets, and finishes with one insertion sort.
 */
export class ValueSorter {
  private scratchValues = new Float64Array(0);
  private scratchPositions = new Int32Array(0);
  private buckets = new Uint16Array(0);
  /** The minimum and maximum of the range being distributed. */
  private readonly range = new Float64Array(2);
  private readonly ends = new Int32Array(MAX_BUCKETS);
  /** Ranges still to distribute, as pairs of end and start. */
  private readonly pendingRanges: number[] = [];

  /** Stable. The range must not contain NaN. */
  sort(buffer: SortBuffer, from: number, to: number): void {
    if (to - from > MAX_INSERTION_SORT_LENGTH) {
      if (this.scratchValues.length < to - from) {
        const capacity = Math.max(to - from, 2 * this.scratchValues.length);
        this.scratchValues = new Float64Array(capacity);
        this.scratchPositions = new Int32Array(capacity);
        this.buckets = new Uint16Array(capacity);
      }
      const { pendingRanges } = this;
      pendingRanges.push(to, from);
      while (pendingRanges.length > 0) this.distribute(buffer, pendingRanges.pop() ?? 0, pendingRanges.pop() ?? 0);
    }
    insertionSort(buffer.values, buffer.positions, from, to);
  }

  private distribute(buffer: SortBuffer, from: number, to: number): void {
    const count = to - from;
    this.copyToScratch(buffer, from, count);
    const low = this.range[0];
    const high = this.range[1];
    if (low === high) return;
    const last = Math.min(count, MAX_BUCKETS - 1);
    const scale = last / (high - low);
    if (!(scale > 0 && scale < Infinity)) {
      this.sortByComparison(buffer, from, count);
      return;
    }
    this.ends.fill(0, 0, last + 1);
    this.countBuckets(count, scale);
    this.computeBucketStarts(from, last);
    this.scatter(buffer, count);
  }

  private copyToScratch({ values, positions }: SortBuffer, from: number, count: number): void {
    const { scratchValues, scratchPositions, range } = this;
    range[0] = values[from];
    range[1] = values[from];
    for (let index = 0, low = range[0], high = low; index < count; index++) {
      const value = values[(from + index) | 0];
      scratchValues[index] = value;
      scratchPositions[index] = positions[(from + index) | 0];
      if (value < low) range[0] = low = value;
      if (value > high) range[1] = high = value;
    }
  }

  private countBuckets(count: number, scale: number): void {
    const { scratchValues, buckets, ends } = this;
    const low = this.range[0];
    for (let index = 0; index < count; index++) {
      const bucket = ((scratchValues[index] - low) * scale) | 0;
      buckets[index] = bucket;
      ends[bucket]++;
    }
  }

  private computeBucketStarts(from: number, last: number): void {
    const { ends, pendingRanges } = this;
    for (let bucket = 0, start = from; bucket <= last; bucket++) {
      const size = ends[bucket];
      if (size > MAX_INSERTION_SORT_LENGTH) pendingRanges.push(start + size, start);
      ends[bucket] = start;
      start = (start + size) | 0;
    }
  }

  private scatter({ values, positions }: SortBuffer, count: number): void {
    const { scratchValues, scratchPositions, buckets, ends } = this;
    for (let index = 0; index < count; index++) {
      const value = scratchValues[index];
      const position = scratchPositions[index];
      const destination = ends[buckets[index]]++;
      values[destination] = value;
      positions[destination] = position;
    }
  }

  /** Fallback for a range whose width overflows or underflows. */
  private sortByComparison({ values, positions }: SortBuffer, from: number, count: number): void {
    const { scratchValues, scratchPositions } = this;
    const order = Int32Array.from({ length: count }, (_, index) => index);
    order.sort((first, second) => Math.sign(scratchValues[first] - scratchValues[second]));
    for (let index = 0; index < count; index++) {
      values[from + index] = scratchValues[order[index]];
      positions[from + index] = scratchPositions[order[index]];
    }
  }
}
