import type { ReactNode } from 'react';
import { Chart } from '../../charts/chart.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import { formatNumber, truncateText } from '../../ui/format.ts';

interface Entry {
  readonly name: string;
  /** Null for a model without leaves, which is drawn as a horizontal line. */
  readonly leaves: number | null;
  readonly score: number;
}

/** Dots are labelled by rank, because names would overlap where learners have similar scores. */
export function ScoreBySize({ entries }: { entries: readonly Entry[] }): ReactNode {
  const rankedEntries = entries.map((entry, index) => ({ ...entry, rank: String(index + 1) }));
  const dots = rankedEntries.filter(({ leaves }) => leaves !== null);
  const baselines = rankedEntries.filter(({ leaves }) => leaves === null);
  const { title, format } = useTaskRenderer().scores[0];
  return (
    <Chart
      label="Each learner’s score against its number of leaves"
      height={360}
      getOptions={(Plot) => ({
        marginLeft: 60,
        x: { type: 'log', label: 'Leaves', inset: 24, tickFormat: '~s', ticks: 5 },
        y: { label: title, grid: true, inset: 20, ticks: 6, tickFormat: (score: number) => format(score) },
        marks: [
          Plot.ruleY(baselines, { y: 'score', strokeDasharray: '5 4' }),
          Plot.text(baselines, {
            y: 'score',
            frameAnchor: 'left',
            dx: 6,
            dy: -9,
            text: ({ rank, name }) => `${rank}. ${truncateText(name, 30)}`,
          }),
          Plot.dot(dots, {
            x: 'leaves',
            y: 'score',
            r: 11,
            fill: 'var(--accent)',
            stroke: 'var(--surface)',
            tip: true,
            title: ({ name, score, leaves }) =>
              `${name}\n${format(score)} with ${formatNumber(Math.round(leaves))} leaves`,
          }),
          Plot.text(dots, { x: 'leaves', y: 'score', text: 'rank', fill: 'var(--surface)', fontWeight: 600 }),
        ],
      })}
    />
  );
}
