const GROUPED_FORMAT = new Intl.NumberFormat('en-US', { maximumFractionDigits: 20 });

/** Formats with thousands separators and `digits` significant digits, or more if the integer part has more. */
export function formatNumber(value: number, digits = 4): string {
  const magnitude = Math.abs(value);
  if (magnitude === 0) return '0';
  if (!Number.isFinite(value)) return String(value);
  const rounded = Number(value.toPrecision(digits));
  if (magnitude < 1e-6 || magnitude >= 1e15) return rounded.toExponential();
  return GROUPED_FORMAT.format(magnitude >= 10 ** digits ? Math.round(value) : rounded);
}

/** Formats a fraction as a percentage. Only 0 prints as 0% and only 1 as 100%; values near either get more digits. */
export function formatPercent(fraction: number): string {
  const percent = fraction * 100;
  if (Math.abs(percent) < 1) return `${formatNumber(percent, 2)}%`;
  const decimals = percent > 99.9 && fraction < 1 ? Math.ceil(-Math.log10((1 - fraction) * 100)) : 1;
  return `${GROUPED_FORMAT.format(Number(percent.toFixed(decimals)))}%`;
}

/** A signed effect: in percentage points on the rate of `outcomeLabel`, or on a mean if that is null. */
export function formatEffect(effect: number, outcomeLabel: string | null): string {
  const text = outcomeLabel === null ? formatNumber(effect) : `${formatPercent(effect).slice(0, -1)} pts`;
  return effect > 0 ? `+${text}` : text;
}

/** A count with its noun: `1 row`, `2,000 rows`. */
export function formatCount(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : plural}`;
}
