import type { Condition } from '../../condition/condition.ts';
import { createConjunction } from '../../condition/condition.ts';
import { simplifyCondition } from '../../condition/simplify.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { bitsetToRows } from '../../table/bitmap/bitset.ts';
import type { Rows } from '../../table/table.ts';
import type { Subgroup } from '../discover/beam-search.ts';
import { createSubgroup, searchSubgroups } from '../discover/beam-search.ts';
import type { SearchObjective } from '../discover/best-selector.ts';
import { countSelectors } from '../discover/best-selector.ts';
import type { SearchColumn } from '../discover/search-space.ts';
import { toCondition } from '../discover/search-space.ts';
import type { ChangeScores } from './change-test.ts';

const BEAM_WIDTH = 10;
const SUBGROUPS_PER_SEARCH = 4;
/** In nats, for one, two and three conditions. A change is seldom confined to a segment that takes three. */
const CONDITION_COUNT_PENALTIES = [0, 1, 8];
export const MIN_SEARCH_ROWS = 10;

/** A kind of change with its direction. */
export interface ChangeHypothesis {
  readonly changeScores: ChangeScores;
  readonly sign: number;
}

/**
 * Half the squared z-score of a subgroup by its own variance, minus the nats that it takes to name its conditions. Without
 * that penalty the best subgroup is usually the true one with its unlucky rows trimmed away.
 */
function computeEvidence({ scores }: SearchObjective, { selectors, bits, count, sum }: Subgroup): number {
  const variance = bitsetToRows(bits).reduce((squares, position) => squares + scores[position] ** 2, 0) / count;
  const penalty =
    CONDITION_COUNT_PENALTIES[selectors.length - 1] +
    computeSum(selectors.map(({ column }) => Math.log(countSelectors(column))));
  const zSquared = (sum * sum) / ((count * (1 - count / scores.length) * (variance + 1)) / 2);
  return sum > 0 && count < scores.length ? zSquared / 2 - penalty : -Infinity;
}

/**
 * The segments of `rows` that best fit a hypothesis, best first. `columns` are binned on those rows. There is one search
 * for each element of `conditionCounts`.
 */
export function findSegments(
  { changeScores, sign }: ChangeHypothesis,
  rows: Rows,
  columns: readonly SearchColumn[],
  conditionCounts: readonly number[],
): Condition[] {
  const raw = Float64Array.from(rows, (row) => sign * changeScores.scores[row]);
  const mean = computeSum(raw) / raw.length;
  const deviation = Math.sqrt(raw.reduce((sum, score) => sum + (score - mean) ** 2, 0) / raw.length);
  if (!(deviation > 0)) return [];
  const objective = { scores: raw.map((score) => (score - mean) / deviation), minRows: MIN_SEARCH_ROWS };
  const conditions = conditionCounts
    .flatMap((maxConditions) =>
      searchSubgroups(objective, columns, { maxConditions, beamWidth: BEAM_WIDTH, limit: SUBGROUPS_PER_SEARCH }),
    )
    .flatMap((subgroup) => [
      subgroup,
      ...subgroup.selectors.flatMap((_, index, selectors) =>
        selectors.length > 1 ? createSubgroup(objective, selectors.toSpliced(index, 1)) : [],
      ),
    ])
    .map((subgroup) => ({ subgroup, evidence: computeEvidence(objective, subgroup) }))
    .sort((first, second) => second.evidence - first.evidence)
    .map(({ subgroup }) => simplifyCondition(createConjunction(subgroup.selectors.map(toCondition))));
  return [...new Map(conditions.map((condition) => [JSON.stringify(condition), condition])).values()];
}
