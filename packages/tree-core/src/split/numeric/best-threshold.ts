/** The branch of rows with a missing value. `NO_SIDE` means that there are none, or that they are excluded. */
export const LEFT = 0;
export const RIGHT = 1;
export const NO_SIDE = 2;

/**
 * The best threshold of one numeric feature so far. Ties go to the lowest threshold, then to missing values on the
 * left.
 */
export class BestThreshold {
  isFound = false;
  gain = 0;
  /** The largest value on the left, or a bin edge that bounds it; Infinity if all values go left. */
  low = 0;
  /** The smallest value on the right; NaN while `low` is a bin edge. */
  high = 0;
  missingSide = NO_SIDE;
  leftWeight = 0;
  /** The number of thresholds scored that satisfy the minimum branch size. */
  candidateCount = 0;

  /** Whether a threshold is useful only if its gain exceeds `ln(candidateCount)`, as in C4.5. */
  applyMdlPenalty = false;

  /** Starts a new search that ignores thresholds with a gain below `minRequiredGain`. */
  reset(minRequiredGain: number, applyMdlPenalty = false): void {
    this.applyMdlPenalty = applyMdlPenalty;
    this.isFound = false;
    this.gain = minRequiredGain;
    this.candidateCount = 0;
  }

  /** Requires `gain >= this.gain - tolerance`. */
  update(gain: number, low: number, high: number, missingSide: number, leftWeight: number, tolerance: number): void {
    const isTied = this.isFound && gain <= this.gain + tolerance;
    if (isTied && (low > this.low || (low === this.low && missingSide >= this.missingSide))) return;
    this.isFound = true;
    this.gain = gain;
    this.low = low;
    this.high = high;
    this.missingSide = missingSide;
    this.leftWeight = leftWeight;
  }
}
