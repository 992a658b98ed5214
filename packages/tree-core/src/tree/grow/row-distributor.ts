import { allocateSharedFloat64, allocateSharedInt32 } from '../../runtime/allocation.ts';
import { BLOCK_SIZE } from '../../runtime/block-size.ts';
import { getSampleSize, type Sample } from '../../split/input/sample.ts';
import { getClassWeight, getSumLayout, type SplitTarget, type SumLayout } from '../../split/input/split-target.ts';
import { computeSum } from '../../statistics/impurity.ts';

/**
 * Gives each branch a fraction of every distributed row, proportional to the weight of the branch's whole rows (C4.5).
 */
export class RowDistributor {
  /** An arena for the children's samples, because allocating an array per child costs more than filling it. */
  private rows: Int32Array = new Int32Array(0);
  private weights: Float64Array = new Float64Array(0);
  private usedLength = 0;
  private readonly layout: SumLayout;
  private readonly hasClassWeights: boolean;

  constructor(splitTarget: SplitTarget) {
    this.layout = getSumLayout(splitTarget);
    this.hasClassWeights = this.layout.classes?.classWeights.some((weight) => weight !== 1) ?? false;
  }

  /** `branchSamples` are the whole rows of each branch. In a child, the distributed rows follow them. */
  distribute(branchSamples: readonly Sample[], distributed: Sample): Sample[] {
    const branchWeights = branchSamples.map((branchSample) => this.computeWeight(branchSample));
    const total = computeSum(branchWeights);
    const receiverCount = total > 0 ? branchWeights.filter((weight) => weight > 0).length : branchSamples.length;
    this.reserve(
      branchSamples.reduce(
        (length, branchSample) => length + getSampleSize(branchSample),
        receiverCount * getSampleSize(distributed),
      ),
    );
    const children: Sample[] = [];
    for (const [branch, branchSample] of branchSamples.entries()) {
      const fraction = total > 0 ? branchWeights[branch] / total : 1 / branchSamples.length;
      const start = this.usedLength;
      this.append(branchSample, 1);
      if (fraction > 0) this.append(distributed, fraction);
      children.push({ rows: this.rows, weights: this.weights, start, end: this.usedLength });
    }
    return children;
  }

  private computeWeight({ rows, weights, start, end }: Sample): number {
    if (!weights && !this.hasClassWeights) return end - start;
    let sum = 0;
    for (let index = start; index < end; index++)
      sum += (weights ? weights[index] : 1) * getClassWeight(this.layout, rows[index]);
    return sum;
  }

  private reserve(length: number): void {
    if (this.usedLength + length <= this.rows.length) return;
    this.rows = allocateSharedInt32(Math.max(length, BLOCK_SIZE));
    this.weights = allocateSharedFloat64(this.rows.length);
    this.usedLength = 0;
  }

  private append({ rows, weights, start, end }: Sample, fraction: number): void {
    const { rows: bufferRows, weights: bufferWeights } = this;
    const shift = this.usedLength - start;
    this.usedLength += end - start;
    for (let index = start; index < end; index++) {
      bufferRows[(index + shift) | 0] = rows[index];
      bufferWeights[(index + shift) | 0] = weights ? weights[index] * fraction : fraction;
    }
  }
}
