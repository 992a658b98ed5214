import type { Condition } from '../../condition/condition.ts';
import { getColumnTests, getConjuncts } from '../../condition/condition.ts';
import { describeCondition } from '../../condition/describe.ts';
import { joinSimplified } from '../../condition/simplify.ts';
import { toPositiveSet } from '../../condition/specialize.ts';
import type { Feature, TreeModel } from '../../model/model.ts';
import { getBranchCondition } from '../../model/node-conditions.ts';
import { UNSEEN_CODE } from '../../model/predict/bind-features.ts';
import type { Estimate } from '../../model/predict/estimate.ts';
import { createEstimate } from '../../model/predict/estimate.ts';
import { averageEstimates, findReachableLeaves } from '../../model/predict/reachable-leaves.ts';
import { findBranch } from '../../model/predict/traverse.ts';
import type { Tree } from '../../model/tree.ts';
import { FRACTIONAL_BRANCH, getNodeEstimates, getPath, listLeaves, splitAt } from '../../model/tree.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { getNextDouble } from '../../table/bitmap/scan.ts';
import type { Cell } from '../../table/cells.ts';

const MAX_ALTERNATIVES = 5;
/** Each evaluation may visit the whole tree, if values are unknown. */
const MAX_EVALUATIONS = 500;

/** A counterfactual. Its estimates are those of the input with any values that satisfy all of `changes`. */
export interface Alternative extends Estimate {
  /** The leaf reached or, if several are averaged, the one with the largest share. */
  readonly leaf: number;
  readonly changes: readonly { readonly column: string; readonly from: Cell; readonly description: string }[];
}

/** One input by feature index: a value from `bindFeatures`, or undefined if it is unknown. */
export type InputValues = readonly (number | undefined)[];

interface Change {
  readonly feature: number;
  readonly value: number;
}

/** The branch that the input takes at a split, or `FRACTIONAL_BRANCH` if it is distributed or its value is unknown. */
export function findInputBranch(tree: Tree, node: number, values: InputValues): number {
  const value = values[tree.feature[node]];
  return value === undefined ? FRACTIONAL_BRANCH : findBranch(tree, node, value);
}

export function findInputLeaves(tree: Tree, values: InputValues): Map<number, number> {
  return findReachableLeaves(
    tree,
    (node, child) => child - tree.firstChild[node] === findInputBranch(tree, node, values),
  );
}

/** Describes a test for one row, with a clause about missing values only if `keepsMissing` is set. */
export function describeTest(condition: Condition, feature: Feature | undefined, keepsMissing: boolean): string {
  if (!('orMissing' in condition)) return describeCondition(condition);
  const test = condition.kind === 'set' && feature ? toPositiveSet(condition, feature.labels) : condition;
  return describeCondition({ ...test, orMissing: keepsMissing && test.orMissing });
}

/** The value nearest to `current` that satisfies a test on one feature; `current` itself if it does. */
function findSatisfyingValue(
  test: Condition,
  { type, labels }: Feature,
  current: number | undefined,
): number | undefined {
  const isPresent = current !== undefined && !Number.isNaN(current);
  if (test.kind === 'missing') return Number.NaN;
  if (test.kind !== 'range' && test.kind !== 'set') return isPresent ? current : type === 'category' ? UNSEEN_CODE : 0;
  if (current !== undefined && !isPresent && test.orMissing) return current;
  if (test.kind === 'set') {
    const listed = new Set(test.values);
    if (isPresent && listed.has(labels[current]) !== test.negated) return current;
    return labels.findIndex((label) => listed.has(label) !== test.negated);
  }
  // A branch excludes its lower bound and includes its upper bound.
  const min = test.lower ? getNextDouble(test.lower.value) : -Infinity;
  const max = test.upper?.value ?? Infinity;
  return isPresent ? Math.min(max, Math.max(min, current)) : Number.isFinite(min) ? min : max;
}

/** From 0 to 1: the relative change of a number, or 1 for any other change. */
function computeDistance({ type }: Feature, from: number | undefined, to: number): number {
  if (type === 'category' || from === undefined || Number.isNaN(from + to)) return 1;
  return Math.abs(to - from) / (Math.abs(to) + Math.abs(from)) || 0;
}

/**
 * The changes that lead to each leaf with another prediction, smallest first. Where the leaf depends on unknown values,
 * one candidate leaves them unknown and another sets them.
 */
function listCandidates(
  model: TreeModel,
  conditions: readonly Condition[],
  values: InputValues,
  current: Estimate,
): Change[][] {
  const { tree, features } = model;
  const featureByName = new Map(features.map(({ name }, feature) => [name, feature]));
  const changeCache = new Map<Condition, Change[]>();
  const listChanges = (test: Condition): Change[] =>
    getColumnTests(test).flatMap(({ column }) => {
      const feature = featureByName.get(column) ?? 0;
      const value = findSatisfyingValue(test, features[feature], values[feature]);
      return value === undefined || Object.is(value, values[feature]) ? [] : [{ feature, value }];
    });
  const candidates = listLeaves(tree).flatMap((leaf) => {
    if (createEstimate(model, getNodeEstimates(tree, leaf)).prediction === current.prediction) return [];
    const changes = getConjuncts(conditions[leaf]).flatMap((test) =>
      changeCache.getOrInsertComputed(test, listChanges),
    );
    const knownChanges = changes.filter(({ feature }) => values[feature] !== undefined);
    return (knownChanges.length < changes.length ? [knownChanges, changes] : [changes]).filter(
      ({ length }) => length > 0,
    );
  });
  const sumDistances = (changes: readonly Change[]): number =>
    computeSum(changes.map(({ feature, value }) => computeDistance(features[feature], values[feature], value)));
  return candidates
    .map((changes) => ({ changes, distance: sumDistances(changes) }))
    .sort((first, second) => first.changes.length - second.changes.length || first.distance - second.distance)
    .map(({ changes }) => changes);
}

/** All values of `feature` that take the same branch as the input at every split on the way to `leaves`. */
function describeEquivalentValues(
  { tree, features }: TreeModel,
  values: InputValues,
  feature: number,
  leaves: Iterable<number>,
): string {
  const nodes = new Set([...leaves].flatMap((leaf) => getPath(tree, leaf)));
  const tests = [...nodes].flatMap((node) => {
    const split = tree.feature[node] === feature ? splitAt(tree, node) : null;
    const branch = split ? findInputBranch(tree, node, values) : FRACTIONAL_BRANCH;
    return split && branch !== FRACTIONAL_BRANCH ? [getBranchCondition(features, split, branch)] : [];
  });
  const test = joinSimplified('and', tests);
  const isMissing = Number.isNaN(values[feature]);
  return describeTest(isMissing ? { kind: 'missing', column: features[feature].name } : test, features[feature], false);
}

/**
 * The smallest changes that alter the prediction, sorted by the number of columns and then by distance. None changes
 * all the columns of another and more. `conditions` are those of the nodes, and `getFrom` returns a current cell.
 */
export function findAlternatives(
  model: TreeModel,
  conditions: readonly Condition[],
  values: InputValues,
  current: Estimate,
  getFrom: (column: string) => Cell,
): Alternative[] {
  const alternatives = new Map<string, Alternative>();
  const changedSets: Set<number>[] = [];
  let evaluationCount = 0;
  for (const candidate of listCandidates(model, conditions, values, current)) {
    const changedSet = new Set(candidate.map(({ feature }) => feature));
    if (changedSets.some((other) => other.size < changedSet.size && other.isSubsetOf(changedSet))) continue;
    if (alternatives.size === MAX_ALTERNATIVES || ++evaluationCount > MAX_EVALUATIONS) break;
    const changedValues = [...values];
    for (const { feature, value } of candidate) changedValues[feature] = value;
    const reached = findInputLeaves(model.tree, changedValues);
    const estimate = createEstimate(model, averageEstimates(model, reached));
    if (estimate.prediction === current.prediction) continue;
    const changes = candidate.map(({ feature }) => {
      const { name: column } = model.features[feature];
      return {
        column,
        from: getFrom(column),
        description: describeEquivalentValues(model, changedValues, feature, reached.keys()),
      };
    });
    const [leaf] = [...reached].reduce((best, entry) => (entry[1] > best[1] ? entry : best));
    alternatives.getOrInsert(JSON.stringify(changes.map(({ description }) => description).sort()), {
      leaf,
      ...estimate,
      changes,
    });
    changedSets.push(changedSet);
  }
  return [...alternatives.values()];
}
