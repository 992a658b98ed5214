import type { LabelRange } from './natural-order.ts';
import { findLabelRanges } from './natural-order.ts';

const DECIMAL = /^-?\d+(\.\d+)?$/;

/** The bounds are NaN for a label that has no value. */
interface LabelKey extends LabelRange {
  readonly label: string;
}

function createLabelKey(label: string, range?: LabelRange | null): LabelKey {
  const value = DECIMAL.test(label) ? Number(label) : Number.NaN;
  return { label, low: range?.low ?? value, high: range?.high ?? value };
}

function compareLabelKeys(first: LabelKey, second: LabelKey): number {
  return (
    Number(Number.isNaN(first.low)) - Number(Number.isNaN(second.low)) ||
    first.low - second.low ||
    first.high - second.high ||
    (first.label < second.label ? -1 : Number(first.label > second.label))
  );
}

/** Numbers first, by value, then other labels by code unit. The order is independent of locale and engine. */
export function compareLabels(first: string, second: string): number {
  return compareLabelKeys(createLabelKey(first), createLabelKey(second));
}

/** Returns a copy in `compareLabels` order, except that bands, months and weekdays come first, in their natural order. */
export function sortLabels(labels: readonly string[]): string[] {
  const ranges = findLabelRanges(labels);
  return labels
    .map((label, index) => createLabelKey(label, ranges?.[index]))
    .sort(compareLabelKeys)
    .map(({ label }) => label);
}
