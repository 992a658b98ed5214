import { getConditionColumns } from '../../condition/condition.ts';
import { selectBitset } from '../../condition/select-rows.ts';
import { type OptionSpecs, type OptionValues, parseOptions } from '../../runtime/options.ts';
import { formatCount, formatEffect, formatNumber, formatPercent } from '../../statistics/format.ts';
import { countBits, intersectBitsets } from '../../table/bitmap/bitset.ts';
import { getColumn } from '../../table/lookup.ts';
import type { Table } from '../../table/table.ts';
import type { TargetSummary } from '../../task/definition/results.ts';
import { TARGET_KEYS, TARGET_OPTIONS } from '../../task/definition/target-options.ts';
import { getTask } from '../../task/registry.ts';
import { discover, type Finding } from './discover.ts';
import { DISCOVER_OPTIONS } from './options.ts';

export const KEY_FINDING_OPTIONS = {
  ...TARGET_OPTIONS,
  class: DISCOVER_OPTIONS.class,
} as const satisfies OptionSpecs;

export interface KeyFindingRequest extends OptionValues<typeof KEY_FINDING_OPTIONS> {
  readonly target: string;
  /** Columns to exclude. */
  readonly ignore?: readonly string[];
}

export type KeyFinding = Finding & {
  /** The finding with its counts and interval, and the rate of the whole table. */
  readonly sentence: string;
};

const MIN_FINDINGS = 3;
const MAX_FINDINGS = 5;
const MAX_SINGLE_FINDINGS = 3;
/** Two findings are one if they share this fraction of the rows that either has. */
const MAX_OVERLAP = 0.8;

function formatSentence(finding: Finding, base: TargetSummary, target: string): string {
  const rows = formatCount(finding.rowCount - finding.missingTarget, 'row');
  const weighting = finding.weightType ? 'weighted; ' : '';
  const start = `Where ${finding.description}, ${target}`;
  const formatInterval = (low: number | null, high: number | null, format: (value: number) => string): string =>
    low === null || high === null ? '' : `; 95% interval ${format(low)} to ${format(high)}`;
  if (finding.task === 'regression') {
    const overall = base.task === 'regression' ? (base.mean ?? 0) : 0;
    const details = `${weighting}${rows}${formatInterval(finding.low, finding.high, formatNumber)}`;
    return `${start} averages ${formatNumber(finding.mean ?? 0)} (${details}), against ${formatNumber(overall)} overall.`;
  }
  if (finding.task === 'survival' || finding.task === 'treatment') {
    const output =
      finding.task === 'treatment' ? finding.effects.findIndex(({ treatment }) => treatment === finding.label) : 0;
    const [{ rate, low, high }, overall] = [finding, base].map(
      (summary) => getTask(summary).listRates(summary)[output],
    );
    const format =
      finding.task === 'survival'
        ? formatPercent
        : (effect: number): string => formatEffect(effect, finding.outcomeLabel);
    const formatRate = (value: number | null): string => (value === null ? 'an unknown amount' : format(value));
    const claim =
      finding.task === 'survival'
        ? `${formatRate(rate)} have the event by ${target} ${formatNumber(finding.survival.horizon)}`
        : `${finding.label} changes ${target} by ${formatRate(rate)}`;
    return `Where ${finding.description}, ${claim} (${weighting}${rows}${formatInterval(low, high, format)}), against ${formatRate(overall.rate)} overall.`;
  }
  const code = finding.classes.findIndex(({ label }) => label === finding.label);
  const { label, probability, count, low, high } = finding.classes[code];
  const overall = base.task === 'classification' ? (base.classes[code].probability ?? 0) : 0;
  const details = `${weighting}${count.toLocaleString('en-US')} of ${rows}${formatInterval(low, high, formatPercent)}`;
  return `${start} is ${label} in ${formatPercent(probability ?? 0)} (${details}), against ${formatPercent(overall)} overall.`;
}

/**
 * Up to five findings of `discover` that say different things: the strongest single conditions on different columns, the
 * strongest refinement of the first, and the strongest condition in the other direction. Empty if nothing is significant.
 */
export function keyFindings(table: Table, request: KeyFindingRequest): KeyFinding[] {
  const options = {
    ...parseOptions(KEY_FINDING_OPTIONS, request, ...TARGET_KEYS),
    target: request.target,
    ignore: request.ignore,
    limit: 30,
  };
  const { segments: singles, base } = discover(table, { ...options, maxConditions: 1 });
  const pairs =
    singles.length > 0
      ? discover(table, {
          ...options,
          ...(singles[0].label !== null && { [base.task === 'treatment' ? 'arm' : 'class']: singles[0].label }),
          maxConditions: 1,
          within: singles[0].condition,
        }).segments
      : [];
  const lows = discover(table, { ...options, maxConditions: 1, direction: 'low' }).segments;
  const selected: Finding[] = [];
  const repeats = (finding: Finding, other: Finding): boolean => {
    const sharedCount = countBits(
      intersectBitsets(selectBitset(table, finding.condition), selectBitset(table, other.condition)),
    );
    const hasSameColumns =
      getConditionColumns(finding.condition).join() === getConditionColumns(other.condition).join();
    // The opposite end of a column is worth stating only if there is little else.
    return (
      (hasSameColumns &&
        finding.label === other.label &&
        (selected.length >= MIN_FINDINGS || !lows.includes(finding))) ||
      sharedCount >= MAX_OVERLAP * (finding.rowCount + other.rowCount - sharedCount)
    );
  };
  const quotas = [
    [singles, MAX_SINGLE_FINDINGS],
    [pairs, 1],
    [lows, 1],
    [[...singles, ...pairs], MAX_FINDINGS],
  ] as const;
  for (const [candidates, quota] of quotas) {
    const maxCount = Math.min(MAX_FINDINGS, selected.length + quota);
    for (const finding of candidates)
      if (selected.length < maxCount && !selected.some((other) => repeats(finding, other))) selected.push(finding);
  }
  const { name } = getColumn(table, request.target);
  return selected.map((finding) => ({ ...finding, sentence: formatSentence(finding, base, name) }));
}
