import type { ReactNode } from 'react';
import { Chart } from '../../charts/chart.tsx';
import { DEFAULT_COLOR } from '../../charts/value-bar.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import { formatNumber, formatPercent, truncateText } from '../../ui/format.ts';

interface ImpurityChartProps {
  readonly parentImpurity: number;
  /** The weight of the whole table, which may have more branches than `branches`. */
  readonly totalWeight: number;
  readonly isWeighted: boolean;
  readonly branches: readonly { label: string; weight: number; entropy: number | null; variance: number | null }[];
}

const CHARACTER_WIDTH = 7;

export function ImpurityChart({ parentImpurity, totalWeight, isWeighted, branches }: ImpurityChartProps): ReactNode {
  const { title, key } = useTaskRenderer().impurity;
  const visibleWeight = branches.reduce((sum, { weight }) => sum + weight, 0);
  let end = 0;
  const bars = branches.map(({ label, weight, [key]: impurity }) => {
    const start = end;
    end += weight / visibleWeight;
    return { label, start, end, fraction: weight / totalWeight, height: impurity ?? 0 };
  });
  type Bar = (typeof bars)[number];
  return (
    <Chart
      label={`${title} of each branch, against ${formatNumber(parentImpurity)} before the split`}
      getOptions={(Plot, width) => {
        const getMaxLabelLength = (bar: Bar): number =>
          Math.floor(((bar.end - bar.start) * (width - 80)) / CHARACTER_WIDTH);
        return {
          x: { axis: null, domain: [0, 1] },
          y: {
            label: title,
            grid: true,
            nice: true,
            ticks: 5,
            tickFormat: '~s',
            ...(parentImpurity < 1000 && { tickFormat: undefined }),
          },
          marks: [
            Plot.rectY(bars, {
              x1: 'start',
              x2: 'end',
              y: 'height',
              fill: DEFAULT_COLOR,
              insetRight: 1,
              insetLeft: 1,
              tip: true,
              title: (bar: Bar) =>
                `${bar.label}\n${formatPercent(bar.fraction)} of ${isWeighted ? 'the weight' : 'rows'}\n${title} ${formatNumber(bar.height)}`,
            }),
            Plot.ruleY([0]),
            Plot.ruleY([parentImpurity], { strokeDasharray: '5 4', stroke: 'var(--text)' }),
            Plot.text([parentImpurity], {
              y: parentImpurity,
              frameAnchor: 'right',
              dy: -9,
              text: () => `Before the split: ${formatNumber(parentImpurity)}`,
              fill: 'var(--text)',
              stroke: 'var(--surface)',
            }),
            Plot.text(
              bars.filter((bar) => getMaxLabelLength(bar) >= 5),
              {
                x: (bar: Bar) => (bar.start + bar.end) / 2,
                y: 0,
                dy: 20,
                lineHeight: 1.2,
                text: (bar: Bar) =>
                  `${truncateText(bar.label, getMaxLabelLength(bar))}\n${formatPercent(bar.fraction)}`,
              },
            ),
          ],
        };
      }}
    />
  );
}
