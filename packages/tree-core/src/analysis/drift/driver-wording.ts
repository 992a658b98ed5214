import { formatNumber, formatPercent } from '../../statistics/format.ts';
import type { Decomposition } from './decompose.ts';
import type { OverallChange } from './explain-change.ts';

/** A change with its sign: in points for a rate, and in the target's unit for a mean. */
function formatEffect(effect: number, label: string | null): string {
  const size = label === null ? formatNumber(Math.abs(effect), 3) : `${formatNumber(Math.abs(100 * effect), 2)} points`;
  return `${effect < 0 ? '−' : '+'}${size}`;
}

function createOutcomeWording(
  target: string,
  label: string | null,
): { subject: string; format: (rate: number | null) => string } {
  return {
    subject: label === null ? `the mean of ${target}` : `the rate of ${target} = ${label}`,
    format: (rate) => (label === null ? formatNumber : formatPercent)(rate ?? 0),
  };
}

/** One sentence about the larger of a driver's two effects. */
export function describeDriver(
  description: string,
  { before, after, contribution, mixEffect, rateEffect }: Decomposition,
  target: string,
  label: string | null,
): string {
  const { subject, format } = createOutcomeWording(target, label);
  const total = `it accounts for ${formatEffect(contribution, label)}`;
  if (Math.abs(rateEffect) > Math.abs(mixEffect))
    return `Where ${description}, ${subject} ${rateEffect > 0 ? 'rose' : 'fell'} from ${format(before.rate)} to ${format(after.rate)}; ${total}.`;
  const shares = `${after.share > before.share ? 'grew' : 'shrank'} from ${formatPercent(before.share)} to ${formatPercent(after.share)}`;
  return `The segment where ${description} ${shares} of the rows, with ${subject} at ${format(after.rate ?? before.rate)}; ${total}.`;
}

export function describeChange(
  { beforeRate, afterRate, change, low, high, beyondChance }: OverallChange,
  target: string,
  label: string | null,
): string {
  const { subject, format } = createOutcomeWording(target, label);
  const interval =
    low === null || high === null ? '' : ` (95% interval ${formatEffect(low, label)} to ${formatEffect(high, label)})`;
  return `Overall, ${subject} went from ${format(beforeRate)} to ${format(afterRate)}: ${formatEffect(change, label)}${interval}, ${beyondChance ? 'beyond' : 'within'} chance.`;
}
