import { SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { Chart } from '../charts/chart.tsx';
import { DEFAULT_COLOR } from '../charts/value-bar.tsx';
import { formatNumber, formatPercent } from '../ui/format.ts';
import { Panel } from '../ui/layout.tsx';
import { Stat } from '../ui/stat.tsx';
import type { Report } from './report.ts';
import type { Formatter } from './task-renderer.ts';

interface PolicyProps {
  readonly report: Report;
  readonly format: Formatter;
}

export function PolicySummary({ report, format }: PolicyProps): ReactNode {
  return (
    <SimpleGrid cols={{ base: 2, sm: 4 }}>
      <Stat label="Policy value" value={format(report.policyValue)} note="Each row gets its recommended arm" />
      <Stat label="Treat everyone" value={format(report.treatAllValue)} note="With the one best treatment" />
      <Stat label="Treat no one" value={format(report.treatNoneValue)} note="The control" />
      <Stat label="Qini area" value={formatNumber(report.qini, 3)} note="0 is a random order" />
    </SimpleGrid>
  );
}

/** `format` formats a change in the outcome. */
export function QiniChart({ report, format }: PolicyProps): ReactNode {
  const points = [{ share: 0, gain: 0 }, ...(report.qiniCurve ?? [])];
  const getTitle = ({ share, gain }: (typeof points)[number]): string =>
    `Treating ${formatPercent(share)} gains ${format(gain)}`;
  return (
    <Panel
      title="Qini curve"
      hint="The gain in the mean outcome of all rows, as rows are treated in order of their predicted effect. The dashed line is a random order."
    >
      <Chart
        label="Gain against the share of rows treated"
        height={320}
        getOptions={(Plot) => ({
          marginLeft: 72,
          x: { label: 'Rows treated', tickFormat: '%', domain: [0, 1] },
          y: { label: 'Gain', grid: true, tickFormat: (gain: number) => format(gain) },
          marks: [
            Plot.line([points[0], points[points.length - 1]], { x: 'share', y: 'gain', strokeDasharray: '5 4' }),
            Plot.line(points, { x: 'share', y: 'gain', stroke: DEFAULT_COLOR, strokeWidth: 2 }),
            Plot.tip(points, Plot.pointerX({ x: 'share', y: 'gain', title: getTitle })),
          ],
        })}
      />
    </Panel>
  );
}
