import type { Feature } from '../../model/model.ts';
import { getFeatureIndex } from '../../model/predict/bind-features.ts';
import { FRACTIONAL_BRANCH, type Split } from '../../model/tree.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { formatNames, matchName } from '../../runtime/names.ts';
import type { Criterion } from '../../split/criterion/criterion.ts';
import type { SplitterParams } from '../../split/criterion/splitter-params.ts';
import type { Candidate } from '../../split/selection/candidate.ts';
import { type FeatureTraits, selectSplit } from '../../split/selection/select-split.ts';
import { argMax } from '../../statistics/impurity.ts';
import type { Target } from '../../table/target-column.ts';
import { getImpurityTask } from '../../task/registry.ts';
import { MAX_FIXED_BINS } from '../base/fixed-thresholds.ts';
import type { TrainingContext } from '../base/learner.ts';
import type { SplitEdit } from './tree-edit.ts';

function throwInvalidEdit(message: string): never {
  throw new LeafwiseError('BAD_EDIT', message);
}

function encodeGroups({ name, labels }: Feature, groups: NonNullable<SplitEdit['groups']>): number[][] {
  const remaining = new Map(labels.map((label, code) => [label, code]));
  const coded = groups.map((group) =>
    group.map((label) => {
      const code = remaining.get(label) ?? matchName(labels, label);
      if (code < 0) throwInvalidEdit(`"${name}" has no value "${label}". Its values are ${formatNames(labels)}.`);
      return remaining.delete(labels[code])
        ? code
        : throwInvalidEdit(`Label "${label}" of "${name}" is in more than one group.`);
    }),
  );
  return [...coded, [...remaining.values()]].filter((group) => group.length > 0);
}

/** The split that an edit specifies, with no missing branch yet; null if the edit names only a column. */
export function createExplicitSplit(
  features: readonly Feature[],
  feature: number,
  { cuts, groups }: SplitEdit,
): Exclude<Split, { kind: 'presence' }> | null {
  const { name, type } = features[feature];
  if (!cuts && !groups) return null;
  if (type === 'category' ? cuts : groups)
    throwInvalidEdit(`"${name}" is a ${type}, so it is split by ${type === 'category' ? 'groups' : 'cuts'}.`);
  if ((cuts ?? groups ?? []).length >= MAX_FIXED_BINS)
    throwInvalidEdit(`A split may have at most ${MAX_FIXED_BINS} branches.`);
  if (groups)
    return {
      kind: 'groups',
      feature,
      groups: encodeGroups(features[feature], groups),
      otherBranch: FRACTIONAL_BRANCH,
      missingBranch: FRACTIONAL_BRANCH,
    };
  if (!cuts?.every(Number.isFinite))
    throwInvalidEdit(`The thresholds of "${name}" must be finite numbers, not ${cuts?.join(', ')}.`);
  return {
    kind: 'cuts',
    feature,
    cuts: [...new Set(cuts)].sort((first, second) => first - second),
    missingBranch: FRACTIONAL_BRANCH,
  };
}

/** The branches of a split on a monotonic feature must be in the order of its values. */
export function assertAscendingRuns(features: readonly Feature[], split: Split): void {
  const { name, labels } = features[split.feature];
  if (
    split.kind === 'groups' &&
    split.groups.flatMap((group) => group.toSorted((a, b) => a - b)).some((code, index) => code !== index)
  )
    throwInvalidEdit(`"${name}" is monotonic, so its groups must be consecutive runs of ${formatNames(labels)}.`);
}

/** Assigns the branches of missing and unseen values. `stats` holds each branch, followed by the missing rows. */
export function assignMissingBranch(
  split: Exclude<Split, { kind: 'presence' }>,
  stats: readonly ArrayLike<number>[],
  target: Target,
  { criterion, distributesMissing }: SplitterParams,
  requested?: number,
): Split {
  const { getWeight, computeImpurities, mergeStats } = getImpurityTask(target);
  const branches = stats.slice(0, -1);
  const missing = stats[branches.length];
  const computeTotalImpurity = (branchStats: ArrayLike<number>): number =>
    getWeight(branchStats) * (computeImpurities(branchStats, 'nats')[criterion] ?? 0);
  if (requested !== undefined && !branches[requested])
    throwInvalidEdit(`missingBranch must be from 0 to ${branches.length - 1}, not ${requested}.`);
  const weights = branches.map(getWeight);
  const defaultBranch = distributesMissing ? FRACTIONAL_BRANCH : argMax(weights);
  const bestFit = argMax(
    branches.map(
      (branchStats) => computeTotalImpurity(branchStats) - computeTotalImpurity(mergeStats(branchStats, missing)),
    ),
  );
  const missingBranch = requested ?? (getWeight(missing) > 0 && !distributesMissing ? bestFit : defaultBranch);
  if (
    weights.filter((weight, branch) => weight > 0 || (branch === missingBranch && getWeight(missing) > 0)).length < 2
  ) {
    throwInvalidEdit('The split sends all rows of the node to the same branch.');
  }
  return split.kind === 'cuts' ? { ...split, missingBranch } : { ...split, missingBranch, otherBranch: defaultBranch };
}

/** The index of the feature that an edit names; null if the learner is to choose. */
export function getEditFeature(features: readonly Feature[], { column, cuts, groups }: SplitEdit): number | null {
  if (column !== undefined) return getFeatureIndex(features, column);
  return cuts || groups ? throwInvalidEdit('A split with cuts or groups requires a column.') : null;
}

/** The candidates of a node, with the other arguments of `selectSplit`. */
export interface NodeCandidates {
  readonly criterion: Criterion;
  readonly params: SplitterParams;
  readonly candidates: readonly Candidate[];
  readonly traits: readonly FeatureTraits[];
  readonly unit: number;
}

/** Falls back to the highest gain where the learner would stop. `nodeCandidates` is null for a pure node. */
export function selectManualSplit(
  { features, target }: Pick<TrainingContext, 'features' | 'target'>,
  feature: number | null,
  nodeCandidates: NodeCandidates | null,
): Split {
  if (!nodeCandidates)
    throwInvalidEdit(`All rows of the node have the same value of "${target.name}", so there is no best split.`);
  const { criterion, params, candidates, traits, unit } = nodeCandidates;
  const limits = `the minimum leaf size${criterion.constraint ? ' and the monotonic constraints' : ''}`;
  const best =
    selectSplit(criterion, params, candidates, traits, unit)?.candidate ??
    candidates[argMax(candidates.map(({ gain }) => gain))];
  if (best) return best.toSplit();
  const subject = feature === null ? 'No column has a' : `Column "${features[feature].name}" has no`;
  return throwInvalidEdit(`${subject} split of this node whose branches satisfy ${limits}.`);
}
