import type { Split } from '../../model/tree.ts';
import { getBranchCount } from '../../model/tree.ts';
import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import type { Team } from '../../runtime/executor.ts';
import { gatherValues } from '../../runtime/gather.ts';
import type { Sample } from '../../split/input/sample.ts';
import { createSample } from '../../split/input/sample.ts';
import { createSplitTarget } from '../../split/input/split-target.ts';
import type { Candidate } from '../../split/selection/candidate.ts';
import { Splitter } from '../../split/splitter.ts';
import { computeLogChiSquareTail } from '../../statistics/log-tails.ts';
import { filterRows } from '../../table/rows.ts';
import type { Rows } from '../../table/table.ts';
import { SCORE_ROLES } from '../../table/target-column.ts';
import type { ScoreTaskDefinition } from '../../task/definition/task-definition.ts';
import { getScoreTask, getTask, hasScoreTask } from '../../task/registry.ts';
import { toMeanSample } from '../../task/regression/stats.ts';
import { createBranchStatsComputer } from '../../tree/grow/branch-stats.ts';
import type { GrowerConfig } from '../../tree/grow/grower.ts';
import { createGrowerConfig } from '../base/grower-config.ts';
import type { TrainingContext } from '../base/learner.ts';
import { computeTrendStatistic } from './trend-test.ts';

/** A node's best split on one feature, for the scores of one output. */
export interface ScoreSplit {
  readonly output: number;
  readonly split: Split;
  /** ln of the p-value, adjusted for all thresholds, features and outputs that were tried. */
  readonly logPValue: number;
}

/** In a large node, a feature with less than this fraction of the best gain is not tested. That halves the time. */
const MIN_GAIN_FRACTION = 0.3;
const MIN_ROWS_FOR_BOUNDS = 5000;

/** The rows that may choose splits: in a treatment tree, only those that do not estimate effects. */
export function selectStructureRows({ targetColumn, rows }: TrainingContext): Rows {
  if (targetColumn.task !== 'treatment') return rows;
  return filterRows(rows, (row) => targetColumn.scores.roles[row] === SCORE_ROLES.structure);
}

/** The node statistics of a sample, in the layout of the context's task. */
function computeTaskStats({ targetColumn, weights }: TrainingContext, { rows, start, end }: Sample): Float64Array {
  const task = getTask(targetColumn);
  const stats = new Float64Array(task.getStatCount(targetColumn));
  task.accumulateGroups(
    targetColumn,
    new Int32Array(end - start),
    stats,
    rows.subarray(start, end),
    weights ?? undefined,
  );
  return stats;
}

/** The squared Welch statistic of a binary split. Unlike the pooled one, it holds where a small branch is noisier. */
function computeWelchStatistic([left, right]: readonly ArrayLike<number>[]): number {
  const [first, second] = [left, right].map(toMeanSample);
  const variance = first.deviation ** 2 / first.total + second.deviation ** 2 / second.total;
  return (first.mean - second.mean) ** 2 / variance || 0;
}

/** Tests the splits of a node by regression on its row scores. One instance serves a whole tree. */
export class ScoreSearch {
  /** A regression context whose target is the scores that were last loaded. */
  readonly scoreContext: TrainingContext;
  readonly config: GrowerConfig;

  /** What the scores of each output measure. */
  readonly descriptions: readonly string[];
  private readonly context: TrainingContext;
  private readonly task: ScoreTaskDefinition;
  private readonly rootWeight: number;
  private readonly scores: Float64Array;
  private readonly splitter: Splitter;

  /** `rows` are those of the root, which set the default minimum leaf size. */
  constructor(context: TrainingContext, rows: Rows, team?: Team) {
    const { target, settings, table } = context;
    if (!hasScoreTask(target)) throw new TypeError(`A ${target.task} target has no row scores.`);
    this.context = context;
    this.task = getScoreTask(target);
    this.descriptions = this.task.describeScores(target);
    this.scores = allocateSharedFloat64(table.rowCount);
    const targetColumn = { task: 'regression', name: target.name, values: this.scores } as const;
    const rootStats = computeTaskStats(context, createSample(rows, null));
    this.rootWeight = this.task.getWeight(rootStats);
    const minLeaf = settings.minLeaf ?? this.task.computeMinLeaf(rootStats);
    this.scoreContext = {
      ...context,
      rows,
      settings: { ...settings, algorithm: 'cart', minLeaf },
      target: { task: 'regression', name: target.name },
      targetColumn,
      splitTarget: createSplitTarget(targetColumn),
    };
    this.config = createGrowerConfig(this.scoreContext);
    this.splitter = new Splitter(this.config, rows.length, team);
  }

  loadScores(sample: Sample, output: number): void {
    const { context, scores } = this;
    const getScore = this.task.createScorer(context.targetColumn, output, () => computeTaskStats(context, sample));
    for (let index = sample.start; index < sample.end; index++)
      scores[sample.rows[index]] = getScore(sample.rows[index]);
  }

  /** The best split on each of `features`, most significant first. With `findsOnlyBest`, the others may be omitted. */
  testSplits(
    sample: Sample,
    output: number,
    features = this.splitter.allFeatures,
    findsOnlyBest = false,
  ): ScoreSplit[] {
    const { splitter, config } = this;
    const { rows } = splitter;
    this.loadScores(sample, output);
    rows.load(sample);
    const [weight, , sumSquaredDeviations] = rows.getNodeStats();
    if (rows.isPure || weight < 2 * config.params.minLeaf) return [];
    const candidates = splitter.findCandidates(
      features,
      null,
      null,
      findsOnlyBest && rows.count > MIN_ROWS_FOR_BOUNDS ? MIN_GAIN_FRACTION : 0,
    );
    const logTestCount = Math.log(config.binnedFeatures.length * this.descriptions.length);
    const logRange = Math.log(Math.max(1, weight / Math.max(1, config.params.minLeaf) - 1));
    const nodeScores = new Float64Array(rows.count);
    gatherValues(this.scores, sample.rows, sample.start, nodeScores, 0, rows.count);
    const { hasUnequalNoise } = this.task;
    const trends = new Map<number, number>();
    const adjust = ({ feature, logCandidateCount, branchWeights }: Candidate, statistic: number): number => {
      const logTail = computeLogChiSquareTail(statistic, branchWeights.length - 1) + logTestCount;
      const binnedFeature = config.binnedFeatures[feature];
      if (binnedFeature.kind !== 'number') return logTail + (branchWeights.length > 2 ? 0 : logCandidateCount);
      // Thresholds are correlated: their maximum exceeds a value about this many times as often as one does (Miller and
      // Siegmund 1982).
      const logThresholdFactor = Math.min(logCandidateCount, Math.log(2 + statistic * logRange));
      const trend = trends.getOrInsertComputed(feature, () =>
        computeTrendStatistic(binnedFeature, sample, nodeScores, hasUnequalNoise),
      );
      return Math.LN2 + Math.min(logTail + logThresholdFactor, computeLogChiSquareTail(trend, 1) + logTestCount);
    };
    const pooled = candidates
      .map((candidate) => {
        const statistic = (candidate.gain * rows.scale.unit ** 2 * (weight - 1)) / sumSquaredDeviations;
        return { candidate, statistic, logPValue: adjust(candidate, statistic) };
      })
      .sort((first, second) => Math.fround(first.logPValue) - Math.fround(second.logPValue));
    const computeBranchStats = createBranchStatsComputer(config.binnedFeatures, rows);
    const splits: ScoreSplit[] = [];
    for (const { candidate, statistic, logPValue } of pooled) {
      if (findsOnlyBest && splits.some((tested) => tested.logPValue <= logPValue)) break;
      const split = candidate.toSplit();
      const robust =
        hasUnequalNoise && getBranchCount(split) === 2 ? computeWelchStatistic(computeBranchStats(split)) : statistic;
      splits.push({ output, split, logPValue: adjust(candidate, Math.min(statistic, robust)) });
    }
    return splits.sort((first, second) => Math.fround(first.logPValue) - Math.fround(second.logPValue));
  }

  /** The adjusted p-value up to which a node at `depth` is split. */
  getSignificanceLevel(depth: number): number {
    return this.task.getSignificanceLevel(this.rootWeight, depth);
  }

  /** The most significant split on `features`, by default all, over all outputs. */
  findBestSplit(sample: Sample, features?: readonly number[]): ScoreSplit | undefined {
    return this.descriptions
      .flatMap((_, output) => this.testSplits(sample, output, features, true).slice(0, 1))
      .sort((first, second) => first.logPValue - second.logPValue)[0];
  }

  /** Loads the scores of the output that has the most significant split on `features`, and returns that output. */
  loadBestScores(sample: Sample, features?: readonly number[]): number {
    const output = this.descriptions.length > 1 ? (this.findBestSplit(sample, features)?.output ?? 0) : 0;
    this.loadScores(sample, output);
    return output;
  }
}
