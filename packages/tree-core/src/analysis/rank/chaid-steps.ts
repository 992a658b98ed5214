import { formatAlternatives } from '../../condition/describe.ts';
import type { Feature } from '../../model/model.ts';
import { formatBranchLabel } from '../../model/node-conditions.ts';
import { FRACTIONAL_BRANCH } from '../../model/tree.ts';
import type { Candidate } from '../../split/selection/candidate.ts';
import { computeSignificanceScore } from '../../split/selection/select-split.ts';
import { formatCount, formatNumber } from '../../statistics/format.ts';
import { MISSING_CODE } from '../../table/table.ts';
import { formatDecimal } from './formulas.ts';

/** A longer list of merges is truncated at its start. */
const MAX_LISTED_MERGES = 30;

/** Prints a p-value that may be too small for a double. */
function formatPValue(logPValue: number): string {
  if (logPValue > -700) return formatNumber(Math.exp(Math.min(0, logPValue)));
  const exponent = Math.floor(logPValue / Math.LN10);
  return `${formatNumber(10 ** (logPValue / Math.LN10 - exponent), 3)}e${exponent}`;
}

/** Names a group of label codes, or of the intervals between `thresholds`. */
function formatGroup(feature: Feature, thresholds: readonly number[] | undefined, codes: readonly number[]): string {
  const present = codes.filter((code) => code !== MISSING_CODE);
  const missing = present.length < codes.length ? ['missing'] : [];
  if (!thresholds || present.length === 0)
    return formatAlternatives([...present.map((code) => feature.labels[code]), ...missing]);
  const cuts = [thresholds[present[0] - 1], thresholds[present[present.length - 1]]].filter((cut) => cut !== undefined);
  const branch = Number(present[0] > 0);
  const missingBranch = missing.length > 0 ? branch : FRACTIONAL_BRANCH;
  return formatBranchLabel([feature], { kind: 'cuts', feature: 0, cuts, missingBranch }, branch);
}

/** The merges of a CHAID candidate, then its test and the Bonferroni adjustment. */
export function formatChaidSteps(candidate: Candidate, feature: Feature, significance: number): string[] {
  if (!candidate.chaid) return [];
  const { merges, test, thresholds } = candidate.chaid;
  const mergeLines = merges.slice(-MAX_LISTED_MERGES).map(({ groups, logPValue }) => {
    const [first, second] = groups.map((codes) => formatGroup(feature, thresholds, codes));
    const reason =
      logPValue > Math.log(significance) ? ` > ${significance}` : ', but a group is below the minimum leaf size';
    return `Merge (${first}) and (${second}): p = ${formatPValue(logPValue)}${reason}`;
  });
  const omittedCount = merges.length - mergeLines.length;
  const { statistic, degrees, residualDegrees, logPValue } = test;
  const name = residualDegrees === null ? `χ²(${degrees})` : `F(${degrees}, ${formatDecimal(residualDegrees)})`;
  const score = computeSignificanceScore(candidate);
  return [
    ...(omittedCount > 0 ? [`${formatCount(omittedCount, 'earlier merge')} omitted`] : []),
    ...mergeLines,
    `${name} = ${formatDecimal(statistic)}, p = ${formatPValue(logPValue)}`,
    `Adjusted p = min(1, p × ways to merge) = min(1, ${formatPValue(logPValue)} × ${formatNumber(Math.exp(candidate.logCandidateCount))}) = ${formatPValue(-score)}`,
    `Logworth = −log₁₀(adjusted p) = ${formatDecimal(computeLogworth(candidate))}`,
  ];
}

export function computeLogworth(candidate: Candidate): number {
  return Math.max(0, computeSignificanceScore(candidate)) / Math.LN10;
}
