import type { Difference, TargetSummary } from '@leafwise/tree-core';
import { LeafwiseError } from '@leafwise/tree-core';
import { findRarerClass, formatNames, getTask, hasScoreTask, matchName, type Rate } from '@leafwise/tree-core/internal';
import type { Rendered } from './task/registry.ts';
import { getRenderer } from './task/registry.ts';
import { formatNullable, formatRateCells } from './task/task-renderer.ts';

const NO_RATE: Rate = { rate: null, low: null, high: null, lift: null };

/** The rate of the output `label` (see `listLabels`). */
function getOutputRate(summary: TargetSummary, label: string | null): Rate {
  return getTask(summary).listRates(summary)[getRenderer(summary).listLabels(summary).indexOf(label)] ?? NO_RATE;
}

/**
 * The class of interest: `requested`, or else the rarer of two in the whole table; null if there is none. A rate divided
 * by its lift is the table's rate, which also gives that of the other class if `summary` has no row of it.
 */
export function selectClassLabel(summary: TargetSummary, requested?: string): string | null {
  const classes = getRenderer(summary)
    .listLabels(summary)
    .filter((label) => label !== null);
  if (requested !== undefined) {
    const index = matchName(classes, requested);
    if (index >= 0) return classes[index];
    const hint = classes.length > 0 ? `Its classes are ${formatNames(classes)}.` : `It is a ${summary.task} target.`;
    throw new LeafwiseError('UNKNOWN_CLASS', `The target has no class "${requested}". ${hint}`);
  }
  if (classes.length !== 2) return null;
  const [first, second] = getTask(summary)
    .listRates(summary)
    .map(({ rate, lift }) => (rate && lift ? rate / lift : null));
  const firstRate = Math.fround(first ?? 1 - (second ?? 0));
  return classes[findRarerClass([firstRate, 1 - firstRate]) ?? 1];
}

export function formatOutputRate(summary: TargetSummary, label: string | null): string {
  return formatNullable(getOutputRate(summary, label).rate, getRenderer(summary).formatRate);
}

/** The rate, interval and lift of the output `label`. */
export function formatOutputCells(summary: TargetSummary, label: string | null): string[] {
  return formatRateCells(getOutputRate(summary, label), getRenderer(summary).formatRate);
}

export function formatOutputHeading(target: Rendered, label: string | null): string {
  return label === null || hasScoreTask(target) ? getRenderer(target).rateHeading : `P(${label})`;
}

/** A signed difference. `*` marks a significant one. */
export function formatDifference(
  { difference, beyondChance }: Pick<Difference, 'difference' | 'beyondChance'>,
  format: (value: number) => string,
): string {
  const text = formatNullable(difference, format);
  return `${(difference ?? 0) > 0 && !text.startsWith('+') ? '+' : ''}${text}${beyondChance ? ' *' : ''}`;
}
