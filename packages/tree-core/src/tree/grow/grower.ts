import type { Split } from '../../model/tree.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import type { Team } from '../../runtime/executor.ts';
import type { ValueBounds } from '../../split/criterion/split-constraint.ts';
import { NO_BOUNDS } from '../../split/criterion/split-constraint.ts';
import { addHistogram } from '../../split/histogram/histogram-builder.ts';
import type { FixedPointScale } from '../../split/input/fixed-point-scale.ts';
import { getSampleSize, type Sample } from '../../split/input/sample.ts';
import { MAX_PRESORTED_ROWS } from '../../split/numeric/presorted-entry.ts';
import { allocatePresorted, type PresortedIndices } from '../../split/numeric/presorted-indices.ts';
import { PresortedPartitioner } from '../../split/numeric/presorted-partitioner.ts';
import {
  type FeatureTraits,
  MIN_ROOT_GAIN_FRACTION,
  type SplitSelection,
  selectSplit,
  withFeaturePenalties,
} from '../../split/selection/select-split.ts';
import { type SplitProblem, Splitter } from '../../split/splitter.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { createRandom, type Random } from '../../statistics/random.ts';
import { getTask } from '../../task/registry.ts';
import { divideBounds } from './node-bounds.ts';
import { Partitioner } from './partitioner.ts';

export interface GrowerConfig extends SplitProblem {
  readonly maxDepth: number;
  readonly maxLeaves: number;
  /** The minimum gain of a split, summed over its rows. */
  readonly minTotalGain: number;
  /** The number of features sampled for each split; null for all. */
  readonly maxFeatures: number | null;
  readonly seed: number;
  readonly traits: readonly FeatureTraits[];
}

/** A leaf that may still be split, with the search state inherited from its parent. */
export interface OpenNode {
  /** The node's id in the grower's builder. */
  id: number;
  readonly sample: Sample;
  readonly depth: number;
  histogram: Float64Array | null;
  /** The scale of `histogram`. */
  scale: FixedPointScale | null;
  presorted: PresortedIndices | null;
  bounds: ValueBounds;
}

export interface SplitRecord {
  readonly split: Split;
  /** In target units, so that nodes are comparable. */
  readonly gain: number;
  readonly tiedWith: readonly number[];
}

export function createOpenNode(id: number, sample: Sample, depth: number): OpenNode {
  return { id, sample, depth, histogram: null, scale: null, presorted: null, bounds: NO_BOUNDS };
}

/** Presorting a subtree once beats histograms up to this multiple of the row count at which sorting each node does. */
const PRESORT_ROW_FACTOR = 6;

/** With distributed rows, every ancestor of the current node keeps its own lists, so their size is limited. */
const MAX_PRESORTED_CELLS = 4_000_000;

/** V8 gives the result of each object spread a new hidden class, and each new class deoptimizes the splitter. */
function normalizeShape(config: GrowerConfig): GrowerConfig {
  const { binnedFeatures, splitTarget, matrix, maxDepth, maxLeaves, minTotalGain, maxFeatures, seed, traits } = config;
  const { constraints = null } = config;
  const { criterion, selection, isMultiway, distributesMissing, minLeaf, minGain } = config.params;
  const { allowsZeroGain, isExact, l2Regularization, significance } = config.params;
  const params = {
    criterion,
    selection,
    isMultiway,
    distributesMissing,
    minLeaf,
    minGain,
    allowsZeroGain,
    isExact,
    l2Regularization,
    significance,
  };
  return {
    binnedFeatures,
    splitTarget,
    params,
    matrix,
    constraints,
    maxDepth,
    maxLeaves,
    minTotalGain,
    maxFeatures,
    seed,
    traits,
  };
}

/** The two operations of every growth order: find a node's split, and apply it. */
export class Grower {
  readonly config: GrowerConfig;
  readonly splitter: Splitter;
  readonly builder: TreeBuilder;
  /** `config.traits`, with feature penalties once the root is searched. */
  traits: readonly FeatureTraits[];
  private readonly partitioner: Partitioner;
  private readonly presortedPartitioner = new PresortedPartitioner();
  private readonly freeHistograms: Float64Array[] = [];
  private readonly minRowsForHistogram: number;
  /** A node with fewer rows than this uses presorted lists. */
  private readonly maxRowsForPresort: number;
  private readonly histogramFeatures: readonly number[];
  private readonly featureOrder: number[];
  private random: Random;
  private presortBuffer: PresortedIndices | null = null;

  constructor(provided: GrowerConfig, capacity: number, team?: Team) {
    const config = normalizeShape(provided);
    this.config = config;
    this.splitter = new Splitter(config, capacity, team);
    const { task, nodeStatCount } = this.splitter.rows.layout;
    this.builder = new TreeBuilder(task, nodeStatCount);
    this.traits = config.traits;
    this.partitioner = new Partitioner(config, capacity);
    const { strategy, allFeatures } = this.splitter;
    const usesAllFeatures = config.maxFeatures === null;
    this.histogramFeatures = allFeatures.filter((feature) => strategy.hasHistogram(feature));
    this.minRowsForHistogram =
      strategy.minRowsForHistogram * (usesAllFeatures && !strategy.presortsLargeNodes ? PRESORT_ROW_FACTOR : 1);
    const usesPresort = usesAllFeatures && config.maxLeaves === Infinity && strategy.presortedFeatures.length > 0;
    const presortLimit = strategy.presortsLargeNodes
      ? MAX_PRESORTED_CELLS / strategy.presortedFeatures.length
      : this.minRowsForHistogram;
    this.maxRowsForPresort = usesPresort ? Math.min(presortLimit, MAX_PRESORTED_ROWS) : 0;
    this.featureOrder = [...this.splitter.allFeatures];
    this.random = createRandom(config.seed);
  }

  /** Restarts feature sampling for another tree. */
  reseed(seed: number): void {
    this.random = createRandom(seed);
    this.featureOrder.sort((first, second) => first - second);
  }

  /** Writes the node's statistics and finds its split; null if it stays a leaf. */
  findSplit(node: OpenNode): SplitRecord | null {
    const { rows } = this.splitter;
    const { params, maxDepth, maxFeatures, minTotalGain } = this.config;
    const isAtMaxDepth = node.depth >= maxDepth;
    this.load(node, node.histogram && !isAtMaxDepth ? node.scale : null);
    this.splitter.bounds = node.bounds;
    const offset = node.id * this.builder.statCount;
    rows.writeNodeStats(this.builder.stats, offset);
    if (rows.scale !== node.scale) this.releaseHistogram(node);
    const size = params.isExact ? this.splitter.criterion.getSize(rows.stats, 0) : rows.count;

    const canSplit = !isAtMaxDepth && !rows.isHomogeneous(minTotalGain) && size >= 2 * params.minLeaf - 1e-6;
    const selected = canSplit
      ? maxFeatures === null
        ? this.selectAmongAll(node)
        : this.selectAmongSampled(maxFeatures)
      : null;
    const gain = (selected?.candidate.gain ?? 0) * rows.scale.unit ** 2;
    if (!selected || (minTotalGain > 0 && gain < minTotalGain)) {
      this.releaseHistogram(node);
      return null;
    }
    return {
      split: selected.candidate.toSplit(),
      gain,
      tiedWith: selected.tiedWith,
    };
  }

  /** Returns the children. */
  applySplit(node: OpenNode, { split, tiedWith }: Pick<SplitRecord, 'split' | 'tiedWith'>): OpenNode[] {
    const first = this.builder.split(node.id, split);
    if (tiedWith.length > 0) this.builder.setNote(node.id, { tiedWith });
    const samples = this.partitioner.partition(node.sample, split);
    const children = samples.map((sample, branch) => createOpenNode(first + branch, sample, node.depth + 1));
    if (node.depth + 1 < this.config.maxDepth) {
      if (node.histogram && children.length === 2) this.subtractSiblingHistogram(node, children);
      if (node.presorted) this.partitionPresorted(node.presorted, getSampleSize(node.sample), children);
    }
    if (this.config.constraints && this.config.splitTarget.kind === 'gradient')
      this.assignBounds(
        node,
        split.kind === 'presence' ? 0 : this.config.constraints.directions[split.feature],
        children,
      );
    this.releaseHistogram(node);
    return children;
  }

  /** A constrained split is binary. Only its smaller child is read, and the other's statistics are the difference. */
  private assignBounds(node: OpenNode, direction: number, children: readonly OpenNode[]): void {
    for (const child of children) child.bounds = node.bounds;
    if (direction === 0) return;
    const { config, builder } = this;
    const { rows } = this.splitter;
    const smaller = Number(getSampleSize(children[0].sample) > getSampleSize(children[1].sample));
    if (rows.sample !== children[smaller].sample) rows.load(children[smaller].sample);
    const smallerStats = rows.getNodeStats();
    const nodeStats = builder.stats.subarray(node.id * builder.statCount, (node.id + 1) * builder.statCount);
    const largerStats = getTask(rows.layout).mergeStats(nodeStats, smallerStats, -1);
    const stats = smaller === 0 ? [smallerStats, largerStats] : [largerStats, smallerStats];
    const childBounds = divideBounds(node.bounds, direction, stats, config.params.l2Regularization);
    for (const [branch, child] of children.entries()) child.bounds = childBounds[branch];
  }

  releaseHistogram(node: OpenNode): void {
    if (node.histogram) this.freeHistograms.push(node.histogram);
    node.histogram = null;
  }

  private load({ sample, histogram }: OpenNode, parentScale: FixedPointScale | null): void {
    const { rows, histogramBuilder, allFeatures } = this.splitter;
    if (rows.isLoaded(sample, parentScale)) return;
    if (histogram && !this.config.params.isExact && this.histogramFeatures.length === allFeatures.length)
      rows.loadStats(sample, histogramBuilder.sumBins(histogram, 0, rows.stats.length));
    else rows.load(sample, parentScale);
  }

  private selectAmong(
    features: readonly number[],
    histogram: Float64Array | null,
    presorted: PresortedIndices | null,
  ): SplitSelection | null {
    const { splitter, config } = this;
    const setsFeaturePenalties =
      config.params.selection === 'penalized' && this.traits[0]?.featurePenalty === undefined;
    const minGainFraction = setsFeaturePenalties ? MIN_ROOT_GAIN_FRACTION : undefined;
    const candidates = splitter.findCandidates(
      features,
      histogram,
      presorted,
      minGainFraction,
      config.params.selection === 'c45',
    );
    if (setsFeaturePenalties) this.traits = withFeaturePenalties(this.traits, candidates);
    return selectSplit(splitter.criterion, config.params, candidates, this.traits, splitter.rows.scale.unit);
  }

  private selectAmongAll(node: OpenNode): SplitSelection | null {
    const { count } = this.splitter.rows;
    if (count >= this.minRowsForHistogram && !node.histogram) this.fillHistogram(node);
    if (count < this.maxRowsForPresort && !node.presorted && node.depth + 1 < this.config.maxDepth)
      node.presorted = this.presortLoadedNode();
    return this.selectAmong(this.splitter.allFeatures, node.histogram, node.presorted);
  }

  /** Samples further features until one has a valid split. */
  private selectAmongSampled(maxFeatures: number): SplitSelection | null {
    const order = this.featureOrder;
    for (let first = 0; first < order.length; first += maxFeatures) {
      const sampledFeatures: number[] = [];
      for (let index = first; index < Math.min(first + maxFeatures, order.length); index++) {
        const other = index + this.random.nextInt(order.length - index);
        sampledFeatures.push(order[other]);
        order[other] = order[index];
        order[index] = sampledFeatures[index - first];
      }
      const selected = this.selectAmong(sampledFeatures, null, null);
      if (selected) return { candidate: selected.candidate, tiedWith: [] };
    }
    return null;
  }

  private fillHistogram(node: OpenNode): Float64Array {
    const { splitter } = this;
    node.histogram = this.freeHistograms.pop() ?? allocateSharedFloat64(splitter.histogramBuilder.length);
    node.scale = splitter.rows.scale;
    splitter.histogramBuilder.fill(node.histogram, splitter.rows, this.histogramFeatures);
    return node.histogram;
  }

  /** Fills the smaller child's histogram and subtracts it from the parent's, which gives the larger child's. */
  private subtractSiblingHistogram(parent: OpenNode, children: readonly OpenNode[]): void {
    const [smaller, larger] =
      getSampleSize(children[0].sample) <= getSampleSize(children[1].sample) ? children : children.toReversed();
    // C4.5's fractional weights are not fixed-point, so subtraction would leave rounding error in empty bins.
    const hasFractionalWeights = this.config.params.distributesMissing && larger.sample.weights !== null;
    if (!parent.histogram || getSampleSize(larger.sample) < this.minRowsForHistogram || hasFractionalWeights) return;
    this.splitter.rows.load(smaller.sample, parent.scale, true);
    addHistogram(parent.histogram, this.fillHistogram(smaller), -1);
    if (getSampleSize(smaller.sample) < this.minRowsForHistogram) this.releaseHistogram(smaller);
    larger.histogram = parent.histogram;
    larger.scale = parent.scale;
    parent.histogram = null;
  }

  private partitionPresorted(presorted: PresortedIndices, count: number, children: readonly OpenNode[]): void {
    const sizes = children.map(({ sample }) => getSampleSize(sample));
    const total = computeSum(sizes);
    if (total > count && total * presorted.listCount > 2 * MAX_PRESORTED_CELLS) {
      // These children sort again, and must not overwrite the lists of pending nodes.
      this.presortBuffer = null;
      return;
    }
    const childLists = this.presortedPartitioner.partition(presorted, this.partitioner.branches, count, sizes);
    for (let branch = 0; branch < children.length; branch++) children[branch].presorted = childLists[branch];
  }

  /** Presorting implies depth-first growth, so one subtree is finished before the next reuses the buffer. */
  private presortLoadedNode(): PresortedIndices {
    const { rows, strategy } = this.splitter;
    if (!this.presortBuffer || this.presortBuffer.stride < rows.count)
      this.presortBuffer = allocatePresorted(
        strategy.presortedFeatures.length,
        Math.max(rows.count, this.minRowsForHistogram),
      );
    this.splitter.presort(this.presortBuffer);
    return this.presortBuffer;
  }
}
