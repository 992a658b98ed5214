import { LOG_P_VALUE_TOLERANCE } from '../../statistics/log-tails.ts';
import { MISSING_CODE } from '../../table/table.ts';
import type { SplitterParams } from '../criterion/splitter-params.ts';
import type { LabelMerge } from '../selection/candidate.ts';
import { getGroupWeight, testGroups } from './group-test.ts';

/** Labels that share a branch. */
export interface LabelGroup {
  /** Ascending, with `MISSING_CODE` first. */
  readonly codes: readonly number[];
  readonly sums: readonly number[];
}

interface Pair {
  readonly first: number;
  readonly second: number;
  readonly logPValue: number;
}

function joinGroups(first: LabelGroup, second: LabelGroup): LabelGroup {
  const isAscending = first.codes[first.codes.length - 1] < second.codes[0];
  const codes = first.codes.concat(second.codes);
  return {
    codes: isAscending ? codes : codes.sort((a, b) => a - b),
    sums: first.sums.map((sum, statIndex) => sum + second.sums[statIndex]),
  };
}

export function isMissingGroup({ codes }: LabelGroup): boolean {
  return codes.length === 1 && codes[0] === MISSING_CODE;
}

/** The pair that may merge and differs least; the first of equals. With `member`, only the pairs that include it. */
function findClosestPair(
  testPair: (first: number, second: number) => number,
  groups: readonly LabelGroup[],
  isOrdered: boolean,
  member?: number,
): Pair {
  const last = groups.length - 1;
  const canFloat = isMissingGroup(groups[last]);
  let best: Pair = { first: 0, second: 0, logPValue: -Infinity };
  const tryPair = (first: number, second: number): void => {
    if (member !== undefined && member !== first && member !== second) return;
    const logPValue = testPair(first, second);
    if (logPValue > best.logPValue + LOG_P_VALUE_TOLERANCE) best = { first, second, logPValue };
  };
  for (let first = 0; first < last; first++) {
    for (let second = first + 1; second <= (isOrdered ? first + 1 : last); second++) tryPair(first, second);
    if (isOrdered && canFloat && first + 1 < last) tryPair(first, last);
  }
  return best;
}

/**
 * Step 2 of Kass (1980): merges the two groups that differ least until all pairs differ significantly, or two groups
 * remain. As in SPSS, a group below the minimum size then joins its closest, and no merged group is split again (step 3).
 * The missing label must be the last of `labels`.
 */
export function mergeLabels(
  params: SplitterParams,
  minWeight: number,
  labels: readonly LabelGroup[],
  isOrdered: boolean,
): { groups: LabelGroup[]; merges: LabelMerge[] } {
  const groups = [...labels];
  const merges: LabelMerge[] = [];
  // Each group has an id, under which its tests are cached.
  const ids = [...labels.keys()];
  const logPValues: number[][] = labels.map(() => []);
  const testPair = (first: number, second: number): number => {
    const cached = logPValues[ids[first]];
    cached[ids[second]] ??= testGroups(params, [groups[first].sums, groups[second].sums]).logPValue;
    return cached[ids[second]];
  };
  while (groups.length > 2) {
    let pair = findClosestPair(testPair, groups, isOrdered);
    if (pair.logPValue <= Math.log(params.significance)) {
      const sizes = groups.map(({ sums }) => getGroupWeight(params, sums));
      const minSize = Math.min(...sizes);
      if (minSize >= minWeight) break;
      pair = findClosestPair(testPair, groups, isOrdered, sizes.indexOf(minSize));
    }
    const [second] = groups.splice(pair.second, 1);
    merges.push({ groups: [groups[pair.first].codes, second.codes], logPValue: pair.logPValue });
    groups[pair.first] = joinGroups(groups[pair.first], second);
    ids.splice(pair.second, 1);
    ids[pair.first] = logPValues.push([]) - 1;
  }
  return { groups, merges };
}
