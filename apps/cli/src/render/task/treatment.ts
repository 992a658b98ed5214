import type { Estimate, Target } from '@leafwise/tree-core';
import type { QiniPoint, TreatmentEffect } from '@leafwise/tree-core/internal';
import { createNodeSegments, formatEffect, formatNumber, formatPercent } from '@leafwise/tree-core/internal';
import { escapeInline } from '../../terminal/output.ts';
import { formatTable } from '../../terminal/text-table.ts';
import { formatSizeCells, listSizeHeadings, markWeighted } from '../weights.ts';
import { MEAN_RENDERER } from './regression.ts';
import type { TaskRenderer } from './task-renderer.ts';
import { formatNullable } from './task-renderer.ts';

const QINI_SHARES = [0.1, 0.2, 0.3, 0.5, 0.75, 1];

/** The gain at `share`, between the points of the curve. */
function interpolateGain(curve: readonly QiniPoint[], share: number): number {
  const index = curve.findIndex((point) => point.share >= share - 1e-9);
  const [previous = { share: 0, gain: 0 }, next] = [curve[index - 1], curve[index]];
  return previous.gain + ((share - previous.share) / (next.share - previous.share)) * (next.gain - previous.gain);
}

/** `outcomeLabel` is the class whose rate is the outcome; null for a mean. */
export function createTreatmentRenderer(outcomeLabel: string | null): TaskRenderer<'treatment'> {
  const formatRate = (effect: number): string => formatEffect(effect, outcomeLabel);
  const formatOutcome = outcomeLabel === null ? formatNumber : formatPercent;
  const formatEffectCells = (effect: TreatmentEffect): string[] => [
    formatNullable(effect.effect, formatRate) + (effect.isHarmful ? ' harmful' : ''),
    effect.low === null ? '-' : `${formatRate(effect.low)} to ${formatNullable(effect.high, formatRate)}`,
  ];
  const formatEstimate = ({ prediction, estimates }: Estimate, { arms }: Target<'treatment'>): string =>
    escapeInline(
      `give ${prediction} (${estimates.map((effect, output) => `${arms[output + 1]} ${formatRate(effect)}`).join(', ')})`,
    );
  return {
    ...MEAN_RENDERER,
    interpretation: outcomeLabel === null ? 'a number' : 'classes',
    rateHeading: 'Effect',
    permutationMetric: 'Decrease in Qini',
    formatRate,
    listLabels: ({ effects }) => effects.map(({ treatment }) => treatment),
    formatSummary(summary, targetName) {
      const { arms, effects, recommended, estimator } = summary;
      const table = formatTable(
        [
          'Arm',
          ...listSizeHeadings(summary),
          markWeighted(outcomeLabel === null ? `Mean ${targetName}` : `P(${targetName} = ${outcomeLabel})`, summary),
          estimator === 'difference' ? 'Effect' : 'Adjusted effect',
          '95% interval',
        ],
        arms.map(({ arm, rowCount, weight, outcome }, index) => [
          arm,
          ...formatSizeCells(summary, rowCount, weight),
          formatNullable(outcome, formatOutcome),
          ...(index === 0 ? ['control', ''] : formatEffectCells(effects[index - 1])),
        ]),
      );
      return recommended === null ? table : `${table}\nRecommended: ${escapeInline(recommended)}`;
    },
    listCells: ({ effects, recommended }) => [
      ...effects.flatMap((effect): [string, string][] => {
        const [estimate, interval] = formatEffectCells(effect);
        return [
          [`Effect of ${effect.treatment}`, estimate],
          ['95% interval', interval],
        ];
      }),
      ['Recommended', recommended ?? '-'],
    ],
    describeEstimate: ({ arms }, output) => ({ heading: `Effect of ${arms[output + 1]}`, format: formatRate }),
    formatEstimate,
    formatLeaf(model, node, sizeText) {
      const [leaf] = createNodeSegments(model, undefined, [node]);
      const effects = leaf.task === 'treatment' ? leaf.effects : [];
      const texts = effects.map((effect) => {
        const [estimate, interval] = formatEffectCells(effect);
        return `${effect.treatment} ${estimate} [${interval}]`;
      });
      return escapeInline(`${texts.join(', ')} (${sizeText}) → ${leaf.prediction}`);
    },
    listGroupHeadings: ({ name }) => [outcomeLabel === null ? `Mean ${name}` : `P(${outcomeLabel})`],
    formatGroup: ({ mean }) => [formatNullable(mean, formatOutcome)],
    formatMetrics: ({ policyValue, treatAllValue, treatNoneValue, qini }) => ({
      'Policy value': formatNullable(policyValue, formatOutcome),
      'Treat everyone': formatNullable(treatAllValue, formatOutcome),
      'Treat no one': formatNullable(treatNoneValue, formatOutcome),
      Qini: formatNullable(qini),
    }),
    formatDiagnostics({ qiniCurve }) {
      if (qiniCurve.length === 0) return [];
      const formatGain = (gain: number): string => formatRate(gain).replace(/^\+/, '');
      const rows = QINI_SHARES.map((share) => [
        formatPercent(share),
        formatGain(interpolateGain(qiniCurve, share)),
        formatGain(share * interpolateGain(qiniCurve, 1)),
      ]);
      return [formatTable(['Best rows treated', 'Gain over all rows', 'In random order'], rows)];
    },
  };
}
