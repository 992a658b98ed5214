import { formatEffect, formatNumber, formatPercent } from '../../statistics/format.ts';
import { argMax } from '../../statistics/impurity.ts';
import type { ArmSummary, TargetSummary, TreatmentEffect } from '../../task/definition/results.ts';
import { getGoalSign } from '../../task/treatment/effects.ts';
import type { SummaryRenderer } from './summary-renderer.ts';
import { formatInterval, formatOptional } from './summary-renderer.ts';
import { isSuppressed } from './suppression.ts';

/** An arm's outcome; withheld where few rows are in the arm, or on one side of its class. */
function formatOutcome(
  { outcomeLabel, weightType }: TargetSummary<'treatment'>,
  arm: ArmSummary,
  minCount: number,
): string | null {
  const size = weightType === 'frequency' ? arm.weight : arm.rowCount;
  const classSize = outcomeLabel === null ? 0 : Math.round(size * (arm.outcome ?? 0));
  if ([size, classSize, size - classSize].some((count) => isSuppressed(count, minCount))) return null;
  return formatOptional(arm.outcome, outcomeLabel === null ? formatNumber : formatPercent);
}

/** A difference would reveal the withheld outcome of one of its arms. */
function listVisibleEffects(summary: TargetSummary<'treatment'>, minCount: number): TreatmentEffect[] {
  const isVisible = summary.arms.map((arm) => formatOutcome(summary, arm, minCount) !== null);
  return summary.effects.map((effect, output) =>
    isVisible[0] && isVisible[output + 1]
      ? effect
      : { ...effect, effect: null, low: null, high: null, isHarmful: false },
  );
}

export const TREATMENT_RENDERER: SummaryRenderer<'treatment'> = {
  formatDetails: (summary, minCount) =>
    listVisibleEffects(summary, minCount).map(
      ({ treatment, effect, isHarmful }) =>
        `${treatment} ${formatOptional(effect, (value) => formatEffect(value, summary.outcomeLabel).replace(' ', '\u00a0'))}${isHarmful ? ', harmful' : ''}`,
    ),
  formatPrediction: ({ prediction }) => `Give ${prediction}`,
  createBarLayout(summaries, minCount) {
    const findBest = (summary: TargetSummary<'treatment'>): { gain: number; output: number } => {
      const gains = listVisibleEffects(summary, minCount).map(({ effect }) => getGoalSign(summary) * (effect ?? 0));
      return { gain: Math.max(0, ...gains), output: argMax(gains) };
    };
    const maxGain = Math.max(...summaries.map((summary) => findBest(summary).gain));
    return (summary) => [{ fraction: findBest(summary).gain / maxGain || 0, colorIndex: findBest(summary).output + 1 }];
  },
  barLegend: "bars show the best treatment's gain, and colors the recommended arm",
  createTable(summary, minCount) {
    const format = (effect: number): string => formatEffect(effect, summary.outcomeLabel);
    const effects = listVisibleEffects(summary, minCount);
    return {
      headers: [
        'Arm',
        'Rows',
        summary.outcomeLabel === null ? 'Mean' : `Rate of ${summary.outcomeLabel}`,
        'Effect',
        '95% interval',
      ],
      rows: summary.arms.map((arm, index) => {
        const effect = index > 0 ? effects[index - 1] : null;
        return [
          arm.arm,
          isSuppressed(arm.rowCount, minCount) ? `<${minCount}` : formatNumber(arm.rowCount),
          formatOutcome(summary, arm, minCount) ?? '–',
          effect ? formatOptional(effect.effect, format) + (effect.isHarmful ? ', harmful' : '') : 'control',
          effect ? formatInterval(effect, format) : '',
        ];
      }),
    };
  },
};
