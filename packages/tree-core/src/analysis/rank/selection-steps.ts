import type { NodeCandidates } from '../../learn/edit/manual-split.ts';
import type { Feature } from '../../model/model.ts';
import type { SplitterParams } from '../../split/criterion/splitter-params.ts';
import type { Candidate } from '../../split/selection/candidate.ts';
import {
  computePenaltyPerNat,
  NEAR_BEST_FRACTION,
  scoreCandidates,
  selectSplit,
} from '../../split/selection/select-split.ts';
import { formatPercent } from '../../statistics/format.ts';
import { computeSum, type EntropyUnit } from '../../statistics/impurity.ts';
import { computeLogworth, formatChaidSteps } from './chaid-steps.ts';
import { formatDecimal, getGainName } from './formulas.ts';
import type { SplitReport } from './split-report.ts';

/** How the learner's selection rule rates a candidate, in the unit of its gain. */
export interface SelectionReport {
  /** The total subtracted from the gain. Null if the rule has no penalty, or the search did not find this split. */
  readonly penalty: number | null;
  /** The value that the rule maximizes. Null if the search did not find this split. */
  readonly selectionScore: number | null;
  /** Whether the gain is high enough for the rule to consider `selectionScore`. */
  readonly isEligible: boolean;
  /** Whether the rule selects this split. */
  readonly isPreferred: boolean;
}

export const UNSEARCHED: SelectionReport = {
  penalty: null,
  selectionScore: null,
  isEligible: false,
  isPreferred: false,
};

function usesGainRatio({ selection, criterion }: SplitterParams): boolean {
  return selection === 'penalized' ? criterion !== 'variance' : selection === 'ratio' || selection === 'c45';
}

function hasPenalty({ selection }: SplitterParams): boolean {
  return selection === 'penalized' || selection === 'c45';
}

/** The name of `selectionScore`. */
export function getScoreName(params: SplitterParams): string {
  if (params.selection === 'significance') return 'Logworth';
  const name = usesGainRatio(params) ? 'Gain ratio' : getGainName(params.criterion);
  return hasPenalty(params) ? `Penalized ${name.toLowerCase()}` : name;
}

export function describeSelectionRule(params: SplitterParams): string {
  const highest = `the one with the highest ${getScoreName(params).replace(/^(?!Gini)./, (letter) => letter.toLowerCase())} is taken`;
  return {
    gain: `Of all splits, ${highest}; a tie goes to the earlier column.`,
    ratio: `Among the splits of at least average gain, ${highest}.`,
    c45: `The gain of a numeric split is first reduced by log₂(thresholds tried) / rows. Among the splits of at least average gain, ${highest}.`,
    penalized: `Each gain is first reduced by a search penalty, which grows with the number of splits tried on that column. A split is eligible if it then has at least ${formatPercent(NEAR_BEST_FRACTION)} of the best gain. A column penalty is also subtracted, which is larger the less the column gains at the root. Among the eligible splits, ${highest}.`,
    significance: `In each column, the two groups of labels that differ least are merged while their p-value is above ${params.significance}. The p-value of the remaining groups is multiplied by the number of ways to merge them. Among the splits with an adjusted p-value of at most ${params.significance}, ${highest}.`,
  }[params.selection];
}

/** The penalties of a candidate: what each counts, and its size in nats. */
function listPenalties(
  { feature, logCandidateCount, branchWeights }: Candidate,
  { params, traits }: NodeCandidates,
): { name: string; basis: string; nats: number }[] {
  const { isNumeric, featurePenalty = 0 } = traits[feature];
  const basis = branchWeights.length > 2 ? 'nats expected by chance' : 'ln(splits tried)';
  const searchPenalty = { name: 'Search penalty', basis, nats: logCandidateCount };
  if (params.selection === 'c45') return isNumeric ? [searchPenalty] : [];
  if (params.selection !== 'penalized') return [];
  return [searchPenalty, { name: 'Column penalty', basis: 'nats for a low root gain', nats: featurePenalty }];
}

/** Adds the selection rule's verdict and arithmetic to `reports`, which are those of `search.candidates`. */
export function explainSelection<Report extends SplitReport & { readonly score: number }>(
  reports: readonly Report[],
  search: NodeCandidates,
  unit: EntropyUnit,
  features: readonly Feature[],
): (Report & SelectionReport)[] {
  const { criterion, params, candidates, traits } = search;
  const scores = scoreCandidates(criterion, params, candidates, traits);
  const preferred = selectSplit(criterion, params, candidates, traits, search.unit)?.candidate;
  // The splitter's gains are totals over the node, in nats or in squared fixed-point units.
  const scale =
    (params.criterion === 'entropy' && unit === 'bits' ? 1 / Math.LN2 : search.unit ** 2) / criterion.weight;
  const gainPerNat = scale * (params.selection === 'penalized' ? computePenaltyPerNat(criterion) : 1);
  return reports.map((report, index) => {
    const penalties = listPenalties(candidates[index], search);
    const amounts = penalties.map(({ nats }) => nats * gainPerNat);
    const penalty = computeSum(amounts);
    const divisor = usesGainRatio(params) ? report.splitInfo : 1;
    const gainScore = divisor > 0 ? (report.score - penalty) / divisor : 0;
    const selectionScore = candidates[index].chaid ? computeLogworth(candidates[index]) : gainScore;
    const difference = [report.score, ...amounts].map(formatDecimal).join(' − ');
    const expression = usesGainRatio(params) ? `(${difference}) / ${formatDecimal(divisor)}` : difference;
    const formulas = [
      ...report.formulas,
      ...formatChaidSteps(candidates[index], features[candidates[index].feature], params.significance),
      ...penalties.map(
        ({ name, basis, nats }, term) =>
          `${name} = ${basis} × gain per nat = ${formatDecimal(nats)} × ${formatDecimal(gainPerNat)} = ${formatDecimal(amounts[term])}`,
      ),
      ...(hasPenalty(params) ? [`${getScoreName(params)} = ${expression} = ${formatDecimal(selectionScore)}`] : []),
    ];
    return {
      ...report,
      formulas,
      penalty: hasPenalty(params) ? penalty : null,
      selectionScore,
      isEligible: scores[index] > -Infinity,
      isPreferred: candidates[index] === preferred,
    };
  });
}
