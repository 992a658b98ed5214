import { allocateSharedUint8 } from '../../runtime/allocation.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import type { Team } from '../../runtime/executor.ts';
import { formatNames } from '../../runtime/names.ts';
import { formatPercent } from '../../statistics/format.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { createHoldout } from '../../table/dependent-folds.ts';
import { filterRows } from '../../table/rows.ts';
import type { Rows } from '../../table/table.ts';
import type { ArmScores, TargetColumn } from '../../table/target-column.ts';
import { SCORE_ROLES } from '../../table/target-column.ts';
import type { Nuisance } from '../../task/treatment/scores.ts';
import { computeArmScores, createConstantNuisance, sumArmWeights } from '../../task/treatment/scores.ts';
import { assertArmSizes, MIN_ARM_ROWS } from '../../task/treatment/target.ts';
import type { TrainingContext } from '../base/learner.ts';
import { createHashedSplitRequest } from '../base/row-dependence.ts';
import type { AssignmentCheck } from './assignment.ts';
import { checkAssignment } from './assignment.ts';
import { fitOutcomeModel, fitPropensities } from './nuisance.ts';

/** The arms do not overlap at a row where one is less likely than this fraction of its share of all rows. */
const MIN_RELATIVE_PROPENSITY = 0.05;
/** The fraction of such rows from which no effect is estimated. */
const MAX_TRIMMED_FRACTION = 0.5;
/** The rows of a tree that estimate its effects. A threshold needs more rows than a mean for the same error. */
const ESTIMATION_FRACTION = 0.4;

/**
 * `segments`: effects are adjusted only where the assignment needs that. `tree`: they are always means of scores, which
 * removes the noise that the columns explain, and some rows are set aside to choose splits.
 */
export type EffectUse = 'segments' | 'tree';

function describeAssignment(
  { unbalanced, isConfounded }: AssignmentCheck,
  treatment: string,
  isAdjusted: boolean,
): string {
  const names = formatNames(unbalanced);
  const finding = isConfounded
    ? `The arms of "${treatment}" were not assigned at random: they differ in ${names}. `
    : '';
  if (isAdjusted)
    return `${finding}Effects are adjusted for the other columns by cross-fitted doubly robust scores. Causes that are not in the table are not covered, and a column recorded after the treatment must be left out with \`ignore\`.`;
  if (isConfounded) return `${finding}Effects are not adjusted, so they may be due to those differences.`;
  return unbalanced.length > 0
    ? `The arms of "${treatment}" differ slightly in ${names}. Leave out with \`ignore\` what was recorded after the treatment; for the rest, \`adjust: always\` corrects the effects.`
    : `No column predicts "${treatment}", so its arms are taken as randomized. Causes that are not in the table are not covered.`;
}

/** The rows at which every arm is likely enough to compare them (Crump et al. 2009). Throws if too few are. */
function selectOverlappingRows(
  { rows, weights }: TrainingContext,
  targetColumn: TargetColumn<'treatment'>,
  getPropensity: Nuisance['getPropensity'],
  { unbalanced }: AssignmentCheck,
): Rows {
  const armWeights = sumArmWeights(targetColumn, rows, weights);
  const minPropensities = armWeights.map((weight) => (MIN_RELATIVE_PROPENSITY * weight) / computeSum(armWeights));
  const kept = filterRows(rows, (row) => minPropensities.every((min, arm) => getPropensity(row, arm) >= min));
  const keptWeights = sumArmWeights(targetColumn, kept, weights);
  const trimmedFraction = 1 - computeSum(keptWeights) / computeSum(armWeights);
  if (trimmedFraction < MAX_TRIMMED_FRACTION && Math.min(...keptWeights) >= MIN_ARM_ROWS) return kept;
  throw new LeafwiseError(
    'BAD_TARGET',
    `The arms of "${targetColumn.treatment}" do not overlap: in ${formatPercent(trimmedFraction)} of the rows, the other columns (${formatNames(unbalanced)}) all but rule an arm out, so no like rows can be compared. Leave out with \`ignore\` a column that only restates the arm or was recorded after it.`,
  );
}

/** Checks the assignment, and gives the context's treatment target the scores that `use` needs. */
export function withEffectScores(
  context: TrainingContext,
  targetColumn: TargetColumn<'treatment'>,
  use: EffectUse,
  team?: Team,
): TrainingContext {
  const { rows, weights, settings, features } = context;
  const { adjust = 'auto' } = settings;
  assertArmSizes(targetColumn, rows, weights);
  const check = checkAssignment(context, targetColumn, team);
  const isAdjusted = features.length > 0 && (adjust === 'always' || (adjust === 'auto' && check.isConfounded));
  const notices = [describeAssignment(check, targetColumn.treatment, isAdjusted)];
  const withScores = (scores: ArmScores): TrainingContext => ({
    ...context,
    targetColumn: { ...targetColumn, scores, notices },
    notices: [...context.notices, ...notices],
  });
  if (use === 'segments' && !isAdjusted) return withScores(targetColumn.scores);

  // The same folds serve cross-fitting and honesty, so an estimation row's nuisance comes from the structure rows.
  const { train, test } = createHoldout(
    { ...createHashedSplitRequest(context), times: undefined },
    use === 'tree' ? ESTIMATION_FRACTION : 0.5,
  );
  const folds = [train, test];
  let { getOutcome, getPropensity } = createConstantNuisance(targetColumn, rows, weights);
  let overlapping = rows;
  if (isAdjusted) {
    const propensities = fitPropensities(context, targetColumn, folds, team);
    getPropensity = (row, arm) => propensities[row * targetColumn.arms.length + arm];
    overlapping = selectOverlappingRows(context, targetColumn, getPropensity, check);
    if (overlapping.length < rows.length)
      notices.push(
        `The arms do not overlap in ${formatPercent(1 - overlapping.length / rows.length)} of the rows, which no effect includes.`,
      );
  }
  // An outcome model would adjust for a confounder in part, which `adjust: never` rules out.
  if (features.length > 0 && (isAdjusted || !check.isConfounded))
    getOutcome = fitOutcomeModel(context, targetColumn, folds, isAdjusted ? 'confounded' : 'randomized', team);
  const roles = allocateSharedUint8(targetColumn.values.length);
  for (const row of overlapping) roles[row] = SCORE_ROLES.estimation;
  if (use === 'tree') for (const row of train) roles[row] &&= SCORE_ROLES.structure;
  const byArm = computeArmScores(targetColumn, overlapping, weights, { getOutcome, getPropensity });
  return withScores({ byArm, roles, estimatesEffects: true });
}
