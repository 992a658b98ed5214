import type { Difference } from '../../statistics/difference.ts';
import type { EntropyUnit } from '../../statistics/impurity.ts';
import type { Interval } from '../../statistics/intervals.ts';
import type { Bitset } from '../../table/bitmap/bitset.ts';
import type { Column, Rows } from '../../table/table.ts';
import type { Target, TargetColumn, Task } from '../../table/target-column.ts';
import type { Diagnostics, Metrics } from './metrics.ts';
import type { GroupSummary, Impurities, Rate, SampleStats, SummaryFields, TargetSummary } from './results.ts';
import type { GroundTruth, RowPredictions } from './row-predictions.ts';
import type { TargetOptions } from './target-options.ts';

export type ImpurityName = 'gini' | 'entropy' | 'variance';

export interface TargetOperations<T extends Task> {
  /** The target without its values. */
  toTarget(target: Target<T>): Target<T>;
  /** The encoded columns of the target. None of them is used as a feature. */
  toColumns(targetColumn: TargetColumn<T>): readonly Column[];
  /** The classes whose probabilities a model estimates; empty if it estimates something else. */
  getClasses(target: Target<T>): readonly string[];
}

/** Reading a target of one column. */
export interface ColumnOperations<T extends Task> {
  /** Throws `BAD_TARGET` if the column does not suit the task. */
  readTarget(column: Column): TargetColumn<T>;
  /** Encodes a target read from another table as `target`. Without `targetColumn`, every row is missing. */
  alignTarget(target: Target<T>, targetColumn: TargetColumn<T> | undefined, rowCount: number): TargetColumn<T>;
  /** How the target is interpreted, for notices: `3 classes`. */
  describeTarget(target: Target<T>): string;
}

/** Reading a target of two columns. */
export interface CompositeOperations<T extends Task> {
  /** Throws `BAD_TARGET` or `BAD_OPTION` if the columns do not suit the task and the options. */
  readTarget(columns: readonly Column[], options: TargetOptions): TargetColumn<T>;
  /** Encodes the columns of another table as `target`. Unless both are present, every row is missing. */
  alignTarget(target: Target<T>, columns: readonly Column[], rowCount: number): TargetColumn<T>;
  /** The options that give `target`, with those that were inferred. */
  toOptions(target: Target<T>): Partial<TargetOptions>;
}

/** Node statistics: a fixed-length vector per set of rows. Trees, segments and profiles all use this one layout. */
export interface StatsOperations<T extends Task> {
  getStatCount(target: Target<T>): number;
  getWeight(stats: ArrayLike<number>): number;
  /** `getWeight` of the statistics at `offset`, for loops over the nodes of a tree. */
  getWeightAt(stats: Float64Array, offset: number, statCount: number): number;
  accumulateBitset(targetColumn: TargetColumn<T>, bits: Bitset): Float64Array;
  /**
   * Adds each row to the statistics of its group. `groups` is indexed by position in `rows`, by default all rows, and
   * `weights` by row.
   */
  accumulateGroups(
    targetColumn: TargetColumn<T>,
    groups: Int32Array,
    stats: Float64Array,
    rows?: Rows,
    weights?: Float64Array,
  ): void;
  /** The statistics of `first` plus `factor` times the rows of `second`. A factor of -1 removes a subset. */
  mergeStats(first: ArrayLike<number>, second: ArrayLike<number>, factor?: number): number[];
  /** Multiplies the weight of every row by `factor`. */
  scaleStats(stats: Float64Array, factor: number): Float64Array;
}

/** The sums that the splitter and SQL engines accumulate. */
export interface SumOperations {
  /** Converts the additive sums of a histogram. Their residuals are relative to `center`, with relative error `epsilon`. */
  convertSums(sums: readonly number[], center: number, epsilon?: number): number[];
  /** What a SQL engine aggregates to produce those sums. */
  readonly sqlAggregates: 'class-counts' | 'moments';
}

/** The per-node arrays of a tree that the task interprets. */
export interface NodeValues {
  readonly statCount: number;
  readonly stats: Float64Array;
  readonly estimates: Float64Array;
}

/** The loss of `node`, as a leaf, on the rows that `observed` describes. `observed` has the layout of `tree.stats`. */
export type NodeLoss = (tree: NodeValues, observed: Float64Array, node: number) => number;

export interface EstimatorParams {
  /** Required by a score task. */
  readonly target?: Target;
  readonly laplace: boolean;
  /** The factor that each class weight was multiplied by for costs. Probabilities exclude it. */
  readonly costFactors: readonly number[];
}

/** The values of a tree's nodes and splits. */
export interface TreeOperations {
  /** The first is the default, and is used to rank columns. */
  readonly impurityNames: readonly ImpurityName[];
  /** Weight times impurity. Entropy is in bits. `root` holds the statistics of the tree's root. */
  computeTotalImpurity(stats: Float64Array, impurityName: ImpurityName, root: Float64Array): number;
  /** The contribution of a split to feature importance. */
  computeSplitGain(
    parent: Float64Array,
    children: Float64Array[],
    impurityName: ImpurityName,
    rootWeight: number,
  ): number;
  /** The likelihood-ratio statistic of a split, which is asymptotically chi-square if the split is noise. */
  computeDeviance(parent: Float64Array, children: readonly Float64Array[]): number;
  countOutputs(statCount: number): number;
  /** Writes the prediction of a non-empty `node` to `tree.estimates`. */
  writeNodeValue(tree: NodeValues, node: number, params: EstimatorParams): void;
  /** Whether the rows of a non-empty node suffice for a prediction. By default they do. */
  hasNodeValue?(stats: Float64Array): boolean;
}

/** The measures that choose and prune splits. */
export interface ImpurityOperations {
  computeImpurities(stats: ArrayLike<number>, unit: EntropyUnit): Impurities;
  /** A chi-square test of the independence of target and branch. */
  testIndependence(parent: Impurities, branches: readonly Impurities[]): { statistic: number; degrees: number };
  /** Statistics of the same weight with other rates. */
  withRates(stats: Float64Array, rates: readonly number[]): Float64Array;
  /** The error that cost-complexity and reduced-error pruning minimize. */
  readonly computeError: NodeLoss;
  /** A proper scoring rule, which selects the size and shrinkage of `auto`. */
  readonly computeValidationLoss: NodeLoss;
  /** The variance of a cross-validated mean error. `foldVariance` is its estimate from the scatter of the folds. */
  computeErrorVariance(error: number, weight: number, foldVariance: number): number;
}

/** Summaries, intervals and tests of segments. */
export interface SummaryOperations<T extends Task> {
  summarize(target: Target<T>, stats: SampleStats, base: Float64Array, alpha: number): SummaryFields[T];
  summarizeGroup(stats: SampleStats, target: Target<T>): GroupSummary;
  /** One per output. `total` is the class count or the sum of the target. */
  listRates(summary: TargetSummary<T>): (Rate & { readonly total: number })[];
  /** Replaces the interval of each output. */
  withIntervals(summary: TargetSummary<T>, intervals: readonly Pick<Rate, 'low' | 'high'>[]): TargetSummary<T>;
  /** The observed probability or mean of each output. */
  getRates(stats: Float64Array, target: Target<T>): number[];
  /** The variance of a row's contribution to each of `getRates`. */
  getVariances(stats: Float64Array, target: Target<T>): number[];
  /** The 95% interval of a rate in `sampleSize` rows, if `variance` is known. */
  computeRateInterval(rate: number, variance: number, sampleSize: number): Interval;
  /** `first - second` for each output. `intersection` describes the rows in both. */
  computeDifferences(
    target: Target<T>,
    first: Float64Array,
    second: Float64Array,
    comparisonCount: number,
    intersection?: Float64Array,
  ): Difference[];
}

/** Subgroup discovery. */
export interface SearchOperations<T extends Task> {
  /** The outputs to search by default, most important first. */
  listSearchOutputs(stats: Float64Array): number[];
  /** The number of rows that limits the power of a test of `output`. */
  countInformativeRows(stats: Float64Array, output: number): number;
  /** The value of a row whose mean is the rate of `output`. */
  getRowValue(targetColumn: TargetColumn<T>, output: number, row: number): number;
  /** The z-score of `subset` against the rest of `all`, in the direction of `sign`; 0 if it lies the other way. */
  computeZScore(subset: Float64Array, all: Float64Array, output: number, sign: number): number;
}

export interface LeakOperations<T extends Task> {
  /** The error of the best constant prediction of these target values. */
  computeConstantError(values: readonly number[]): number;
  /** A column leaks the target if it leaves at most this fraction of the constant error. */
  readonly maxLeakErrorFraction: number;
  /** Whether a column that leaks the target only re-encodes it, judged on the rows `sample`, which are sorted by it. */
  isRestatedBy(targetColumn: TargetColumn<T>, column: Column, sample: readonly number[], maxError: number): boolean;
}

/** Model evaluation. */
export interface MetricOperations<T extends Task> {
  computeMetrics(predictions: RowPredictions, groundTruth: GroundTruth<T>): Partial<Metrics>;
  computeDiagnostics(predictions: RowPredictions, groundTruth: GroundTruth<T>): Partial<Diagnostics>;
  /** Replaces those metrics of pooled predictions that are biased by comparing one round's with another's. */
  combineRounds?(rounds: readonly Metrics[]): Partial<Metrics>;
}

/** Shortcuts to `computeMetrics` for a single tree. */
export interface TreeMetricOperations<T extends Task> {
  /** The metrics of a tree on `rows`. `leaves` is indexed by row. */
  computeTreeMetrics(
    tree: DecisionTable<T>,
    leaves: Int32Array,
    rows: Rows,
    groundTruth: GroundTruth<T>,
  ): Partial<Metrics>;
  /** The training metrics that the statistics of the `leaves` determine. */
  computeLeafMetrics(tree: DecisionTable<T>, leaves: readonly number[]): Partial<Metrics>;
}

/** Everything that turns a leaf into a prediction. */
export interface DecisionTable<T extends Task> extends NodeValues {
  readonly target: Target<T>;
  readonly costs: readonly number[] | null;
}

/** All that depends on the kind of target. Look it up once per tree or analysis with `getTask`, never per row. */
export interface TaskDefinition<T extends Task = Task>
  extends TargetOperations<T>,
    StatsOperations<T>,
    TreeOperations,
    SummaryOperations<T>,
    SearchOperations<T>,
    MetricOperations<T> {}

/** A task whose node statistics the splitter accumulates itself, and which therefore has every learner. */
export interface ImpurityTaskDefinition<T extends Task = Task>
  extends TaskDefinition<T>,
    ColumnOperations<T>,
    SumOperations,
    ImpurityOperations,
    LeakOperations<T>,
    TreeMetricOperations<T> {}

/** How a tree grows by regression on row scores (Hothorn et al. 2006; Athey et al. 2019), and what it predicts. */
export interface ScoreOperations<T extends Task> {
  /** The Bonferroni-adjusted p-value up to which a node at `depth` is split, in a tree whose root has `rootWeight`. */
  getSignificanceLevel(rootWeight: number, depth: number): number;
  /** Whether the variance of the scores may depend on the features even where their mean does not. */
  readonly hasUnequalNoise: boolean;
  /** The default minimum leaf size. `rootStats` describes the rows that choose the splits. */
  computeMinLeaf(rootStats: Float64Array): number;
  /** One per output: what the mean of its scores measures, as a noun phrase. */
  describeScores(target: Target<T>): string[];
  /** Returns the score of a row of the node whose statistics `getStats` computes. */
  createScorer(targetColumn: TargetColumn<T>, output: number, getStats: () => Float64Array): (row: number) => number;
  /** The column name of each of a node's estimates. An estimate of NaN is undefined. */
  listEstimateNames(target: Target<T>): string[];
  /** The labels that a prediction chooses from; empty if the prediction is the first estimate. */
  listChoices(target: Target<T>): readonly string[];
  /** The index of the prediction among `listChoices`. */
  choose?(target: Target<T>, estimates: ArrayLike<number>): number;
}

/** A task whose tree is grown on row scores, and then filled with the task's node statistics. */
export interface ScoreTaskDefinition<T extends Task = Task>
  extends TaskDefinition<T>,
    CompositeOperations<T>,
    ScoreOperations<T> {}
