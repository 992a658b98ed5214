import type { Team } from '../../runtime/executor.ts';
import { CART_PARAMS } from '../../split/criterion/splitter-params.ts';
import { createSample } from '../../split/input/sample.ts';
import { createSplitTarget } from '../../split/input/split-target.ts';
import { findInteraction } from '../../split/interaction-search.ts';
import { Splitter } from '../../split/splitter.ts';
import { computeGini, computeSum } from '../../statistics/impurity.ts';
import { computeLogChiSquareTail } from '../../statistics/log-tails.ts';
import { createRandom } from '../../statistics/random.ts';
import { createRowRange } from '../../table/rows.ts';
import type { Rows } from '../../table/table.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import type { TrainingContext } from '../base/learner.ts';

/** The chance that a randomized table is adjusted, or gets a notice, all the same. */
const SIGNIFICANCE_LEVEL = 0.002;
/**
 * A standardized difference of 0.1 is the customary limit of balance (Austin 2009). Cutting a number in two keeps
 * about 0.8 of it.
 */
const MAX_IMBALANCE = 0.08;
const MAX_CHECKED_ROWS = 200_000;
const MAX_INTERACTION_ROWS = 2000;
const MAX_INTERACTION_FEATURES = 64;

export interface AssignmentCheck {
  /** The features that differ between the arms beyond chance, the most different first. */
  readonly unbalanced: readonly string[];
  /** Whether they differ enough to bias an effect. */
  readonly isConfounded: boolean;
}

/** `context` with the arm as its target. */
export function createArmContext(
  context: TrainingContext,
  { treatment, arms, armCodes }: TargetColumn<'treatment'>,
): TrainingContext {
  const target = { task: 'classification', name: treatment, classes: arms } as const;
  const targetColumn = { ...target, codes: armCodes };
  return { ...context, target, targetColumn, splitTarget: createSplitTarget(targetColumn) };
}

/** At most `maxCount` of `rows`: one at random from each of as many runs, since a fixed stride could alias with alternating arms. */
export function thinRows(rows: Rows, maxCount: number): Rows {
  if (rows.length <= maxCount) return rows;
  const random = createRandom(0);
  const getRunStart = (run: number): number => Math.floor((run * rows.length) / maxCount);
  return createRowRange(maxCount).map(
    (run) => rows[getRunStart(run) + random.nextInt(getRunStart(run + 1) - getRunStart(run))],
  );
}

/** Tests each feature's best split for predicting the arm by the G statistic, and then pairs of features. */
export function checkAssignment(
  context: TrainingContext,
  targetColumn: TargetColumn<'treatment'>,
  team?: Team,
): AssignmentCheck {
  const { binnedFeatures, features, weights, splitTarget } = createArmContext(context, targetColumn);
  const rows = thinRows(context.rows, MAX_CHECKED_ROWS);
  const splitter = new Splitter(
    { binnedFeatures, splitTarget, params: { ...CART_PARAMS, criterion: 'entropy' } },
    rows.length,
    team,
  );
  splitter.rows.load(createSample(rows, weights));
  const total = computeSum(splitter.rows.stats);
  const shareVariance = computeGini(splitter.rows.stats) / 2;
  const maxLogPValue = Math.log(SIGNIFICANCE_LEVEL / features.length);
  const unbalanced = splitter
    .findCandidates(splitter.allFeatures, null, null, 0)
    .filter(({ gain, logCandidateCount, branchWeights }) => {
      const degrees = (targetColumn.arms.length - 1) * (branchWeights.length - 1);
      return computeLogChiSquareTail(2 * gain, degrees) + logCandidateCount < maxLogPValue;
    })
    .sort((first, second) => second.gain - first.gain);
  const deviance = computeSum(unbalanced.map(({ gain, logCandidateCount }) => 2 * (gain - logCandidateCount)));
  const names = unbalanced.map(({ feature }) => features[feature].name);
  if (deviance > MAX_IMBALANCE ** 2 * total * shareVariance) return { unbalanced: names, isConfounded: true };
  const sample = thinRows(rows, MAX_INTERACTION_ROWS);
  const interaction =
    features.length <= MAX_INTERACTION_FEATURES &&
    findInteraction(binnedFeatures, {
      rows: sample,
      values: Float64Array.from(sample, (row) => Number(targetColumn.armCodes[row] === 0)),
    });
  return interaction && interaction.pValue < SIGNIFICANCE_LEVEL
    ? { unbalanced: [...new Set([features[interaction.feature].name, ...names])], isConfounded: true }
    : { unbalanced: names, isConfounded: false };
}
