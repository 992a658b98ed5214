import { formatBound, getExactBounds, getSingleValue } from '../condition/bounds.ts';
import type { ColumnCondition, Condition } from '../condition/condition.ts';
import { getRangeFormat, toSubject } from '../condition/condition.ts';
import { formatAlternatives } from '../condition/describe.ts';
import { joinSimplified, simplifyCondition } from '../condition/simplify.ts';
import { specializeTest, toPositiveSet } from '../condition/specialize.ts';
import type { Table } from '../table/table.ts';
import type { Feature, TreeModel } from './model.ts';
import { getPath, type Split, splitAt } from './tree.ts';

const MAX_BRANCH_LABELS = 3;

function createBranchTest(features: readonly Feature[], split: Split, branch: number): ColumnCondition {
  const { name, expression, labels } = features[split.feature];
  const subject = toSubject({ column: name, expression });
  if (split.kind === 'presence') {
    return branch === 1 ? { kind: 'missing', ...subject } : { kind: 'range', ...subject, orMissing: false };
  }
  const orMissing = split.missingBranch === branch;
  if (split.kind === 'cuts') {
    if (branch > split.cuts.length) return { kind: 'missing', ...subject };
    const lower = branch > 0 ? { value: split.cuts[branch - 1], inclusive: false } : undefined;
    const upper = branch < split.cuts.length ? { value: split.cuts[branch], inclusive: true } : undefined;
    return { kind: 'range', ...subject, lower, upper, ...getRangeFormat(features[split.feature]), orMissing };
  }
  const negated = split.otherBranch === branch;
  const codes = negated ? split.groups.filter((_, other) => other !== branch).flat() : [...split.groups[branch]];
  const values = codes.sort((first, second) => first - second).map((code) => labels[code]);
  return { kind: 'set', ...subject, values, negated, orMissing };
}

/** The condition of the rows that take only this branch, including missing and unseen values. */
export function getBranchCondition(features: readonly Feature[], split: Split, branch: number): Condition {
  return simplifyCondition(createBranchTest(features, split, branch));
}

/** `first to last` for many ordered labels that one branch takes, with all the labels between them. */
function formatRun({ isOrdered, labels }: Feature, split: Split, values: readonly string[]): string | null {
  if (!isOrdered || split.kind !== 'groups' || values.length <= MAX_BRANCH_LABELS) return null;
  const codes = values.map((label) => labels.indexOf(label));
  const [first, last] = [Math.min(...codes), Math.max(...codes)];
  const isInterrupted = split.groups.filter((group) => group.some((code) => code >= first && code <= last)).length > 1;
  return isInterrupted || first < 0 ? null : `${labels[first]} to ${labels[last]}`;
}

/**
 * A short label without the column name: `≤ 50.5`, `HIGH or LOW`, `> 3 or missing`. With `table`, missing values are
 * mentioned only if the column has any.
 */
export function formatBranchLabel(
  features: readonly Feature[],
  split: Split,
  branch: number,
  table?: Table,
  reword: (test: ColumnCondition) => ColumnCondition = (test) => test,
): string {
  const full = reword(createBranchTest(features, split, branch));
  const test = table ? specializeTest(full, table) : full;
  if (test.kind === 'missing') return 'missing';
  const missing = test.orMissing ? ['missing'] : [];
  if (test.kind === 'set') {
    const feature = features[split.feature];
    const { values, negated } = toPositiveSet(test, feature.labels, feature.isOrdered);
    const list = formatRun(feature, split, values) ?? formatAlternatives(values, MAX_BRANCH_LABELS);
    const label = negated ? (list ? `not ${list}` : 'any value') : list;
    return [label, ...missing].filter(Boolean).join(' or ');
  }
  const { lower, upper } = getExactBounds(test);
  const from = lower && `${lower.inclusive ? '≥' : '>'} ${formatBound(lower, 'lower', test)}`;
  const to = upper && `${upper.inclusive ? '≤' : '<'} ${formatBound(upper, 'upper', test)}`;
  const singleValue = getSingleValue({ lower, upper });
  const label = singleValue ? formatBound(singleValue, 'upper', test) : [from, to].filter(Boolean).join(', ');
  return [label || 'not missing', ...missing].join(' or ');
}

/** The condition of the rows that reach `node` undistributed, within `model.within`; one range or set per column. */
export function getNodeCondition({ tree, features, within }: TreeModel, node: number): Condition {
  const path = getPath(tree, node);
  const steps = path.slice(1).flatMap((child, depth) => {
    const split = splitAt(tree, path[depth]);
    return split ? [getBranchCondition(features, split, child - tree.firstChild[path[depth]])] : [];
  });
  return joinSimplified('and', [simplifyCondition(within), ...steps]);
}

/** `getNodeCondition` for all nodes. Each extends its parent's, so the cost does not grow with depth. */
export function getNodeConditions({ tree, features, within }: TreeModel): Condition[] {
  const conditions = new Array<Condition>(tree.nodeCount);
  conditions[0] = simplifyCondition(within);
  for (let node = 0; node < tree.nodeCount; node++) {
    const split = splitAt(tree, node);
    for (let branch = 0; split && branch < tree.childCount[node]; branch++) {
      const step = getBranchCondition(features, split, branch);
      conditions[tree.firstChild[node] + branch] = joinSimplified('and', [conditions[node], step]);
    }
  }
  return conditions;
}
