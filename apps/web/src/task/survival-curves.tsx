import type { ReactNode } from 'react';
import { Chart } from '../charts/chart.tsx';
import { formatInterval, formatNumber, formatPercent } from '../ui/format.ts';
import type { TargetStatistics } from './target-statistics.ts';

export type Survival = NonNullable<TargetStatistics['survival']>;

export interface SurvivalSeries {
  readonly label: string;
  readonly survival: Survival;
  readonly color: string;
  /** A reference curve is dashed and has no band. */
  readonly isReference?: boolean;
}

/** With more curves, their bands hide one another. */
const MAX_BANDS = 3;

/** Kaplan-Meier curves on one time axis, with a rule at the horizon. */
export function SurvivalCurves({
  series,
  height,
  maxTime,
}: {
  series: readonly SurvivalSeries[];
  height: number;
  maxTime?: number;
}): ReactNode {
  const points = series.flatMap(({ survival, label, color }) =>
    survival.curve.map((point) => ({ ...point, label, color })),
  );
  const step = { x: 'time', curve: 'step-after' } as const;
  const getTitle = ({ label, time, probability, low, high }: (typeof points)[number]): string =>
    `${label}\n${formatPercent(probability)} at ${formatNumber(time)} (${formatInterval(low, high, formatPercent)})`;
  return (
    <Chart
      label={`Survival curves of ${series.map(({ label }) => label).join('; ')}`}
      height={height}
      getOptions={(Plot, width) => ({
        marginLeft: 44,
        x: { label: 'Time', ticks: width / 90, domain: maxTime ? [0, maxTime] : undefined },
        y: { label: 'Survival', domain: [0, 1], tickFormat: '%', ticks: 4, grid: true },
        marks: [
          Plot.ruleX([series[0]?.survival.horizon], { strokeOpacity: 0.35 }),
          ...series.flatMap(({ survival: { curve }, color, isReference }) => [
            isReference || series.length > MAX_BANDS
              ? null
              : Plot.areaY(curve, { ...step, y1: 'low', y2: 'high', fill: color, fillOpacity: 0.18 }),
            Plot.line(curve, {
              ...step,
              y: 'probability',
              stroke: color,
              strokeWidth: isReference ? 1 : 2,
              strokeDasharray: isReference ? '5 4' : undefined,
            }),
          ]),
          Plot.tip(points, Plot.pointer({ x: 'time', y: 'probability', title: getTitle, lineWidth: 32 })),
        ],
      })}
    />
  );
}

/** A curve without axes, from time 0 to `maxTime`. */
export function SurvivalSparkline({
  survival,
  maxTime,
  color,
}: {
  survival: Survival;
  maxTime: number;
  color: string;
}): ReactNode {
  const steps = survival.curve
    .map(({ time, probability }) => `H${(100 * time) / maxTime || 0}V${100 * (1 - probability)}`)
    .join('');
  return (
    <svg
      viewBox="0 0 100 100"
      preserveAspectRatio="none"
      width="100%"
      height={16}
      style={{ flex: 'none', marginBlock: '-1px -7px', overflow: 'visible' }}
      aria-hidden="true"
    >
      <path d={`M0 0${steps}V100H0Z`} fill={color} fillOpacity={0.18} />
      <path d={`M0 0${steps}`} fill="none" stroke={color} strokeWidth={1.5} vectorEffect="non-scaling-stroke" />
    </svg>
  );
}
