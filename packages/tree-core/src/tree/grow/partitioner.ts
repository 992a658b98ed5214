import { FRACTIONAL_BRANCH, getBranchCount, type Split } from '../../model/tree.ts';
import { BLOCK_SIZE, MIN_ROWS_FOR_SUBARRAY_COPY } from '../../runtime/block-size.ts';
import { ensureCapacity } from '../../runtime/capacity.ts';
import type { Sample } from '../../split/input/sample.ts';
import type { SplitProblem } from '../../split/splitter.ts';
import { Router } from './router.ts';
import { RowDistributor } from './row-distributor.ts';

/** Partitions a node's rows by a split. One instance serves any number of nodes of up to `capacity` rows. */
export class Partitioner {
  /** Set by `partition`: the branch of each row, by its previous position. */
  readonly branches: Int32Array;
  private readonly scratchRows: Int32Array;
  private scratchWeights = new Float64Array(0);
  /** The write index of each branch, with `FRACTIONAL_BRANCH` first. */
  private cursors = new Int32Array(0);
  private readonly router: Router;
  private readonly distributor: RowDistributor;

  constructor({ binnedFeatures, splitTarget, matrix }: Omit<SplitProblem, 'params'>, capacity: number) {
    this.router = new Router(binnedFeatures, capacity, matrix);
    this.distributor = new RowDistributor(splitTarget);
    this.branches = this.router.branches;
    this.scratchRows = new Int32Array(capacity + 1);
  }

  /**
   * Returns one sample per branch, stably ordered. They are ranges of the parent's arrays unless rows are distributed.
   */
  partition(sample: Sample, split: Split): Sample[] {
    const branchSamples = this.partitionWholeRows(sample, split);
    const { rows, weights, start } = sample;
    const end = branchSamples[0].start;
    return end > start ? this.distributor.distribute(branchSamples, { rows, weights, start, end }) : branchSamples;
  }

  /** Like `partition`, but drops the rows that would be distributed. */
  partitionWholeRows(sample: Sample, split: Split): Sample[] {
    if (sample.weights && this.scratchWeights.length === 0)
      this.scratchWeights = new Float64Array(this.scratchRows.length);
    const count = getBranchCount(split);
    const hasDistributedRows = this.router.route(sample, split);
    return count === 2 && !hasDistributedRows ? this.partitionBinary(sample) : this.partitionMultiway(sample, count);
  }

  private partitionBinary(sample: Sample): Sample[] {
    const { rows, weights, start, end } = sample;
    const { branches, scratchRows, scratchWeights } = this;
    let middle = start;
    for (let from = start; from < end; from += BLOCK_SIZE)
      middle = partitionRows(sample, from, Math.min(end, from + BLOCK_SIZE), middle, branches, scratchRows);
    if (weights) partitionWeights(weights, start, end, branches, scratchWeights);
    if (end - middle > MIN_ROWS_FOR_SUBARRAY_COPY) {
      rows.set(scratchRows.subarray(0, end - middle), middle);
      weights?.set(scratchWeights.subarray(0, end - middle), middle);
    } else {
      for (let index = middle; index < end; index++) {
        rows[index] = scratchRows[index - middle];
        if (weights) weights[index] = scratchWeights[index - middle];
      }
    }
    return [
      { rows, weights, start, end: middle },
      { rows, weights, start: middle, end },
    ];
  }

  /** Rows to distribute are moved to the front and belong to no child. */
  private partitionMultiway(sample: Sample, count: number): Sample[] {
    this.cursors = ensureCapacity(this.cursors, count + 1);
    const { rows, weights, start, end } = sample;
    const { cursors } = this;
    for (let group = 0; group <= count; group++) cursors[group] = 0;
    this.copyToScratch(sample);
    const children: Sample[] = [];
    for (let group = 0, next = start; group <= count; group++) {
      const first = next;
      next += cursors[group];
      cursors[group] = first;
      if (group > 0) children.push({ rows, weights, start: first, end: next });
    }
    this.scatterFromScratch(sample, end - start);
    return children;
  }

  private copyToScratch({ rows, weights, start, end }: Sample): void {
    const { branches, cursors, scratchRows, scratchWeights } = this;
    for (let position = 0; position < end - start; position++) {
      scratchRows[position] = rows[(start + position) | 0];
      if (weights) scratchWeights[position] = weights[(start + position) | 0];
      cursors[(branches[position] - FRACTIONAL_BRANCH) | 0]++;
    }
  }

  private scatterFromScratch({ rows, weights }: Sample, count: number): void {
    const { branches, cursors, scratchRows, scratchWeights } = this;
    for (let position = 0; position < count; position++) {
      const row = scratchRows[position];
      const weight = weights ? scratchWeights[position] : 1;
      const destination = cursors[(branches[position] - FRACTIONAL_BRANCH) | 0]++;
      rows[destination] = row;
      if (weights) weights[destination] = weight;
    }
  }
}

/**
 * Packs the left rows of `from .. to` at `left` and the right rows into `scratch`, and returns the new `left`.
 * Branchless: each row is written to both sides, and only one cursor advances.
 */
function partitionRows(
  { rows, start }: Sample,
  from: number,
  to: number,
  left: number,
  branches: Int32Array,
  scratch: Int32Array,
): number {
  for (let index = from; index < to; index++) {
    const branch = branches[(index - start) | 0];
    const row = rows[index];
    rows[left] = row;
    scratch[(index - left) | 0] = row;
    left = (left + 1 - branch) | 0;
  }
  return left;
}

function partitionWeights(
  weights: Float64Array,
  start: number,
  end: number,
  branches: Int32Array,
  scratch: Float64Array,
): void {
  for (let index = start, left = start; index < end; index++) {
    const weight = weights[index];
    weights[left] = weight;
    scratch[(index - left) | 0] = weight;
    left = (left + 1 - branches[(index - start) | 0]) | 0;
  }
}
