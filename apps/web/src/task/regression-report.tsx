import { SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { Chart } from '../charts/chart.tsx';
import { DEFAULT_COLOR } from '../charts/value-bar.tsx';
import { formatNumber, formatPercent } from '../ui/format.ts';
import { ColumnLayout, Panel } from '../ui/layout.tsx';
import { Stat } from '../ui/stat.tsx';
import type { Report, ReportProps } from './report.ts';

type Residual = Report['residuals'][number];

const DASHED = { strokeDasharray: '5 4', stroke: 'var(--text)' };
const DOT_OPTIONS = {
  x: 'predicted',
  fill: DEFAULT_COLOR,
  fillOpacity: 0.55,
  r: 2.5,
  tip: true,
  title: ({ actual, predicted }: Residual): string =>
    `Predicted ${formatNumber(predicted)}\nActual ${formatNumber(actual)}`,
};

export function RegressionSummary({ report }: ReportProps): ReactNode {
  const baseline = `Mean baseline: ${formatNumber(report.baselineRmse)}`;
  return (
    <SimpleGrid cols={3}>
      <Stat label="Typical error (RMSE)" value={formatNumber(report.rmse)} note={baseline} />
      <Stat label="Mean absolute error" value={formatNumber(report.mae)} note="Lower is better" />
      <Stat label="Variance explained (R²)" value={formatPercent(report.r2)} note="100% is perfect" />
    </SimpleGrid>
  );
}

export function RegressionDetails({ report: { residuals } }: ReportProps): ReactNode {
  const sharedOptions = { marginLeft: 64, x: { label: 'Predicted', grid: true, ticks: 6 } };
  return (
    <ColumnLayout>
      <Panel
        title="Actual against predicted"
        hint="A sample of the rows. A perfect model puts them all on the dashed line."
      >
        <Chart
          label="Actual against predicted values"
          height={320}
          getOptions={(Plot) => ({
            ...sharedOptions,
            y: { label: 'Actual', grid: true },
            marks: [
              Plot.dot(residuals, { ...DOT_OPTIONS, y: 'actual' }),
              Plot.line(residuals, { ...DASHED, x: 'predicted', y: 'predicted', sort: 'predicted' }),
            ],
          })}
        />
      </Panel>
      <Panel title="Residuals" hint="Actual minus predicted. A funnel shape means that errors grow with the value.">
        <Chart
          label="Residuals against predicted values"
          height={320}
          getOptions={(Plot) => ({
            ...sharedOptions,
            y: { label: 'Residual', grid: true },
            marks: [
              Plot.dot(residuals, { ...DOT_OPTIONS, y: ({ actual, predicted }: Residual) => actual - predicted }),
              Plot.ruleY([0], DASHED),
            ],
          })}
        />
      </Panel>
    </ColumnLayout>
  );
}
