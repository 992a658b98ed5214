import type { ReactNode } from 'react';
import { Chart } from '../../charts/chart.tsx';
import type { SegmentMetric } from '../../task/task-renderer.ts';

const EFFECT_COLORS = { 'Rate effect': '#d55e00', 'Mix effect': '#0072b2' };
const ROW_HEIGHT = 40;

interface WaterfallProps {
  readonly beforeRate: number;
  readonly afterRate: number;
  readonly steps: readonly { readonly title: string; readonly mixEffect: number; readonly rateEffect: number }[];
  readonly metric: SegmentMetric;
  readonly formatEffect: (effect: number) => string;
}

/** From the earlier rate to the later one, a row per step. A step's rate effect is above its mix effect, as they may cancel. */
export function Waterfall({ beforeRate, afterRate, steps, metric, formatEffect }: WaterfallProps): ReactNode {
  let level = beforeRate;
  const rows = steps.map(({ title, mixEffect, rateEffect }) => {
    const [start, middle] = [level, level + rateEffect];
    level = middle + mixEffect;
    return {
      title,
      start,
      middle,
      end: level,
      right: Math.max(start, middle, level),
      text: formatEffect(mixEffect + rateEffect),
    };
  });
  const ends = [
    { title: 'Then', rate: beforeRate },
    { title: 'Now', rate: afterRate },
  ];
  const titles = ['Then', ...steps.map(({ title }) => title), 'Now'];
  return (
    <Chart
      label={`Waterfall from ${metric.format(beforeRate)} to ${metric.format(afterRate)}`}
      height={100 + ROW_HEIGHT * titles.length}
      getOptions={(Plot) => ({
        height: 60 + ROW_HEIGHT * titles.length,
        marginLeft: 110,
        marginRight: 80,
        marginTop: 8,
        x: { label: metric.title, grid: true, ticks: 6, tickFormat: metric.tickFormat, nice: true },
        y: { domain: titles, label: null, tickSize: 0 },
        color: { domain: Object.keys(EFFECT_COLORS), range: Object.values(EFFECT_COLORS), legend: true },
        marks: [
          Plot.ruleX([beforeRate, afterRate], { strokeDasharray: '5 4', stroke: 'var(--muted)' }),
          Plot.barX(rows, {
            y: 'title',
            x1: 'start',
            x2: 'middle',
            fill: () => 'Rate effect',
            insetTop: 4,
            insetBottom: 17,
          }),
          Plot.barX(rows, {
            y: 'title',
            x1: 'middle',
            x2: 'end',
            fill: () => 'Mix effect',
            insetTop: 19,
            insetBottom: 4,
          }),
          Plot.text(rows, { y: 'title', x: 'right', text: 'text', textAnchor: 'start', dx: 6 }),
          Plot.dot(ends, { y: 'title', x: 'rate', r: 5, fill: 'currentColor' }),
          Plot.text(ends, {
            y: 'title',
            x: 'rate',
            text: ({ rate }) => metric.format(rate),
            textAnchor: 'start',
            dx: 10,
          }),
        ],
      })}
    />
  );
}
