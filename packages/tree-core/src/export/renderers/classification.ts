import { formatNumber, formatPercent } from '../../statistics/format.ts';
import { argMax, computeSum } from '../../statistics/impurity.ts';
import type { ClassRate, TargetSummary } from '../../task/definition/results.ts';
import { formatInterval, formatLift, formatOptional, type SummaryRenderer } from './summary-renderer.ts';
import { isSuppressed } from './suppression.ts';

const MAX_NAMED_CLASSES = 3;

/** If `bound` is set, `count` and `probability` are that bound on the true values. */
type DisplayedRate = ClassRate & { readonly bound?: '<' | '>' };

/** A single suppressed count could be obtained by subtraction, so the largest class is then bounded too. */
function suppressRates(
  { classes, weightType }: TargetSummary<'classification'>,
  minCount: number,
): readonly DisplayedRate[] {
  const small = classes.filter(({ count, weight }) =>
    isSuppressed(weightType === 'frequency' ? weight : count, minCount),
  );
  if (small.length === 0) return classes;
  const counts = classes.map(({ count }) => count);
  const largest =
    small.length === 1
      ? classes[argMax(weightType === 'frequency' ? classes.map(({ weight }) => weight) : counts)]
      : undefined;
  return classes.map((rate) => {
    const hidden = { ...rate, probability: null, low: null, high: null, lift: null };
    if (small.includes(rate)) return { ...hidden, count: minCount, bound: '<' };
    if (rate !== largest) return rate;
    const count = Math.max(0, rate.count + small[0].count - minCount);
    return { ...hidden, count, probability: weightType ? null : count / computeSum(counts), bound: '>' };
  });
}

function formatRate({ probability, bound }: DisplayedRate): string {
  return formatOptional(probability, (value) => (bound ?? '') + formatPercent(value));
}

function formatRowCount({ count, bound }: DisplayedRate): string {
  return (bound ?? '') + formatNumber(count);
}

export const CLASSIFICATION_RENDERER: SummaryRenderer<'classification'> = {
  formatDetails(summary, minCount) {
    const getSortKey = ({ weight, bound }: DisplayedRate): number => (bound === '<' ? 0 : weight);
    const present = suppressRates(summary, minCount)
      .filter(({ count }) => count > 0)
      .sort((first, second) => getSortKey(second) - getSortKey(first));
    const named = present.length > MAX_NAMED_CLASSES ? present.slice(0, MAX_NAMED_CLASSES - 1) : present;
    const lines = named.map(
      (rate) =>
        `${rate.label}${rate.probability === null ? '' : ` ${formatRate(rate)}`}\u00a0(${formatRowCount(rate)})`,
    );
    return present.length > named.length ? [...lines, `${present.length - named.length} other classes`] : lines;
  },
  describeOutput(summary, classIndex, minCount) {
    const rate = suppressRates(summary, minCount)[classIndex];
    return { text: `${rate.label} ${formatRate(rate)}`, rate: rate.probability, countText: formatRowCount(rate) };
  },
  createBarLayout: (_, minCount) => (summary) =>
    suppressRates(summary, minCount).flatMap(({ probability }, colorIndex) =>
      probability ? [{ fraction: probability, colorIndex }] : [],
    ),
  barLegend: 'bars show the classes',
  createTable: (summary, minCount) => ({
    headers: ['Class', 'Rows', '', summary.weightType ? 'Weighted rate' : 'Rate', '95% interval', 'Lift'],
    rows: suppressRates(summary, minCount).flatMap((rate, colorIndex) => {
      const { label, count, probability, lift } = rate;
      if (count === 0 && summary.classes.length > 2) return [];
      const bar = { fraction: probability ?? 0, colorIndex };
      return [
        [label, formatRowCount(rate), bar, formatRate(rate), formatInterval(rate, formatPercent), formatLift(lift)],
      ];
    }),
  }),
};
