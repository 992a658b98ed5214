import { allocateSharedFloat64, allocateSharedInt32 } from '../../runtime/allocation.ts';
import { BLOCK_SIZE, MIN_ROWS_FOR_SUBARRAY_COPY } from '../../runtime/block-size.ts';
import { gatherCodes, gatherValues } from '../../runtime/gather.ts';
import { MEAN, SQUARES, SUM, SUM_SQUARED_DEVIATIONS, WEIGHT } from '../../task/regression/layout.ts';
import { type FixedPointScale, UNIT_SCALE } from './fixed-point-scale.ts';
import { addPacked, type Gradients, unpackBins } from './gradients.ts';
import { Residuals } from './residuals.ts';
import type { Sample } from './sample.ts';
import { getSumLayout, type SplitTarget, type SumLayout } from './split-target.ts';

/**
 * The target values and weights of one node's rows, gathered so that the splitter reads them by position, `0 .. count`.
 */
export class NodeRows {
  sample: Sample = { rows: new Int32Array(0), weights: null, start: 0, end: 0 };
  count = 0;
  /** The class of each row; 0 for gradients. */
  readonly classCodes: Int32Array;
  /** What each row adds to its class weight or to SUM; for gradients, the packed value. */
  readonly increments: Float64Array;
  /** The weight of each row before class weights, which counts toward the minimum leaf size. */
  readonly weights: Float64Array;
  readonly stats: Float64Array;
  readonly layout: SumLayout;
  scale = UNIT_SCALE;
  /** Whether all rows have the same target value. */
  isPure = false;
  private readonly residuals = new Residuals();
  /** `weights` is all 1 below this index. */
  private unitWeightEnd = 0;
  readonly splitTarget: SplitTarget;

  constructor(splitTarget: SplitTarget, capacity: number) {
    this.splitTarget = splitTarget;
    this.layout = getSumLayout(splitTarget);
    this.classCodes = allocateSharedInt32(splitTarget.kind === 'number' ? 0 : capacity);
    this.increments = allocateSharedFloat64(capacity);
    const isUnscaled =
      splitTarget.kind === 'gradient' || this.layout.classes?.classWeights.every((weight) => weight === 1);
    this.weights = isUnscaled ? this.increments : allocateSharedFloat64(capacity);
    this.stats = new Float64Array(this.layout.sumCount);
  }

  /** Loads a sample. `parentScale` is kept if its precision suffices or if `forceParentScale` is set. */
  load(sample: Sample, parentScale: FixedPointScale | null = null, forceParentScale = false): void {
    const { splitTarget, stats } = this;
    this.sample = sample;
    this.count = sample.end - sample.start;
    for (let statIndex = 0; statIndex < stats.length; statIndex++) stats[statIndex] = 0;
    switch (splitTarget.kind) {
      case 'gradient':
        this.loadGradients(splitTarget);
        break;
      case 'classes':
        this.loadClasses(splitTarget.codes, splitTarget.classWeights);
        break;
      default:
        this.loadValues((splitTarget satisfies { kind: 'number' }).values, parentScale, forceParentScale);
    }
  }

  /** Switches to a gradient node with known statistics without reading its rows. Only its histogram can be searched. */
  loadStats(sample: Sample, stats: Float64Array): void {
    this.sample = sample;
    this.count = sample.end - sample.start;
    this.stats.set(stats);
  }

  /** Whether `load` with these arguments would be a no-op. */
  isLoaded(sample: Sample, parentScale: FixedPointScale | null): boolean {
    if (sample !== this.sample) return false;
    return (
      this.splitTarget.kind !== 'number' || (parentScale === this.scale && this.residuals.isPreciseEnough(parentScale))
    );
  }

  /** Converts the sums to node statistics, the layout that a tree stores. */
  writeNodeStats(output: Float64Array, offset: number): void {
    const { stats, splitTarget } = this;
    if (splitTarget.kind === 'classes') {
      for (let statIndex = 0; statIndex < stats.length; statIndex++) output[offset + statIndex] = stats[statIndex];
      return;
    }
    output[offset + WEIGHT] = stats[WEIGHT];
    output[offset + MEAN] = splitTarget.kind === 'number' ? this.residuals.mean : stats[SUM] / stats[WEIGHT] || 0;
    output[offset + SUM_SQUARED_DEVIATIONS] = this.residuals.sumSquaredDeviations;
  }

  getNodeStats(): number[] {
    const nodeStats = new Float64Array(this.layout.nodeStatCount);
    this.writeNodeStats(nodeStats, 0);
    return [...nodeStats];
  }

  /** Whether no split can gain `minTotalGain`, in target units. */
  isHomogeneous(minTotalGain: number): boolean {
    return this.isPure || (this.splitTarget.kind === 'number' && this.residuals.sumSquaredDeviations < minTotalGain);
  }

  /** Adds the row at `position` to the statistics at `offset`. Not valid for gradients. */
  addRow(position: number, stats: Float64Array, offset: number): void {
    const increment = this.increments[position];
    if (this.splitTarget.kind === 'classes') stats[offset + this.classCodes[position]] += increment;
    else {
      stats[offset + WEIGHT] += this.weights[position];
      stats[offset + SUM] += increment;
      stats[offset + SQUARES] += (increment * increment) / this.weights[position];
    }
  }

  /** Writes the statistics of each group to the start of `histogram`. `groups` is indexed by position. */
  accumulateGroups(groups: Int32Array, groupCount: number, histogram: Float64Array): void {
    const { splitTarget, increments, count } = this;
    const statCount = this.stats.length;
    histogram.fill(0, 0, groupCount * statCount);
    if (splitTarget.kind !== 'gradient') {
      for (let position = 0; position < count; position++)
        this.addRow(position, histogram, groups[position] * statCount);
      return;
    }
    // The packed sums use the second half, where unpacking cannot overwrite unread elements.
    const packed = histogram.subarray(groupCount);
    for (let from = 0; from < count; from += BLOCK_SIZE)
      sumByGroup(groups, increments, from, Math.min(count, from + BLOCK_SIZE), packed);
    unpackBins(packed, histogram, 0, groupCount, splitTarget.units);
  }

  private loadWeights(): void {
    const { weights, count } = this;
    const { weights: sampleWeights, start } = this.sample;
    if (!sampleWeights) {
      if (count > this.unitWeightEnd) weights.fill(1, this.unitWeightEnd, count);
      this.unitWeightEnd = Math.max(this.unitWeightEnd, count);
      return;
    }
    this.unitWeightEnd = 0;
    if (count > MIN_ROWS_FOR_SUBARRAY_COPY) weights.set(sampleWeights.subarray(start, start + count));
    else for (let position = 0; position < count; position++) weights[position] = sampleWeights[start + position];
  }

  private loadClasses(codes: Int32Array, classWeights: Float64Array): void {
    const { stats, count, classCodes, increments, weights } = this;
    const { rows, start } = this.sample;
    this.loadWeights();
    for (let from = 0; from < count; from += BLOCK_SIZE) {
      const to = Math.min(count, from + BLOCK_SIZE);
      gatherCodes(codes, rows, start, classCodes, from, to);
      if (increments !== weights) this.applyClassWeights(classWeights, from, to);
      (stats.length === 2 ? sumTwoClasses : sumByGroup)(classCodes, increments, from, to, stats);
    }
    let presentClassCount = 0;
    for (let statIndex = 0; statIndex < stats.length; statIndex++) presentClassCount += +(stats[statIndex] > 0);
    this.isPure = presentClassCount < 2;
  }

  private applyClassWeights(classWeights: Float64Array, from: number, to: number): void {
    const { classCodes, increments, weights } = this;
    for (let position = from; position < to; position++)
      increments[position] = weights[position] * classWeights[classCodes[position]];
  }

  private loadGradients({ packed, units }: Gradients): void {
    const { increments, count, sample, stats } = this;
    for (let from = 0; from < count; from += BLOCK_SIZE) {
      const to = Math.min(count, from + BLOCK_SIZE);
      gatherValues(packed, sample.rows, sample.start, increments, from, to);
      addPacked(sumRange(increments, from, to), units, stats, 0);
    }
  }

  private loadValues(values: Float64Array, parentScale: FixedPointScale | null, forceParentScale: boolean): void {
    const { increments, stats, count, residuals, sample } = this;
    this.loadWeights();
    for (let from = 0; from < count; from += BLOCK_SIZE)
      gatherValues(values, sample.rows, sample.start, increments, from, Math.min(count, from + BLOCK_SIZE));
    residuals.load(increments, sample.weights && this.weights, count, parentScale, forceParentScale);
    this.scale = residuals.scale;
    this.isPure = residuals.isPure;
    stats[WEIGHT] = residuals.weight;
    stats[SUM] = residuals.sum;
    stats[SQUARES] = residuals.squares;
  }
}

function sumByGroup(groups: Int32Array, increments: Float64Array, from: number, to: number, stats: Float64Array): void {
  for (let position = from; position < to; position++) stats[groups[position]] += increments[position];
}

/** Two accumulators in registers are twice as fast as two array elements. */
function sumTwoClasses(
  classCodes: Int32Array,
  increments: Float64Array,
  from: number,
  to: number,
  stats: Float64Array,
): void {
  let negativeWeight = stats[0];
  let positiveWeight = stats[1];
  for (let position = from; position < to; position++) {
    const positiveIncrement = increments[position] * classCodes[position];
    negativeWeight += increments[position] - positiveIncrement;
    positiveWeight += positiveIncrement;
  }
  stats[0] = negativeWeight;
  stats[1] = positiveWeight;
}

function sumRange(values: Float64Array, from: number, to: number): number {
  let sum = 0;
  for (let index = from; index < to; index++) sum += values[index];
  return sum;
}

/** The node statistics of a sample. */
export function computeSampleStats(splitTarget: SplitTarget, sample: Sample): number[] {
  const rows = new NodeRows(splitTarget, sample.end - sample.start);
  rows.load(sample);
  return rows.getNodeStats();
}
