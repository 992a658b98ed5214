import { formatCount } from '@leafwise/tree-core/internal';
import { SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { Chart } from '../charts/chart.tsx';
import { formatLift, formatNumber, formatPercent } from '../ui/format.ts';
import { Panel, Section } from '../ui/layout.tsx';
import type { Report, ReportProps } from './report.ts';
import { useClassReport } from './use-class-report.ts';

const FRACTION_AXIS = { domain: [0, 1], tickFormat: '%', ticks: 4, grid: true };
const DASHED = { strokeDasharray: '5 4', stroke: 'var(--muted)' };
const DIAGONAL = [
  [0, 0],
  [1, 1],
];

export function ClassCurves({
  classes,
  weightType,
  isBootstrap,
}: Pick<Report, 'classes' | 'weightType'> & Pick<ReportProps, 'isBootstrap'>): ReactNode {
  const { classReport, color, control } = useClassReport(classes);
  const { label, curve, calibration, auc, ks, averagePrecision } = classReport;
  const lineOptions = { stroke: color, strokeWidth: 2, tip: true };
  return (
    <Panel title={`Finding ${label}`} hint="One class against all the others." actions={control}>
      <SimpleGrid cols={{ base: 1, sm: 2, lg: 4 }} spacing="xl">
        <Section title="ROC curve" hint={`The nearer the top left, the better. KS is ${formatNumber(ks, 3)}.`}>
          <Chart
            label={`ROC curve of ${label}, with an area of ${formatNumber(auc, 3)}`}
            getOptions={(Plot) => ({
              x: { ...FRACTION_AXIS, label: 'False alarms' },
              y: { ...FRACTION_AXIS, label: 'Found' },
              marks: [
                Plot.line(DIAGONAL, DASHED),
                Plot.line([{ falsePositiveRate: 0, truePositiveRate: 0 }, ...curve], {
                  ...lineOptions,
                  x: 'falsePositiveRate',
                  y: 'truePositiveRate',
                  title: (point) =>
                    `Finds ${formatPercent(point.truePositiveRate)}\nwith ${formatPercent(point.falsePositiveRate)} false alarms`,
                }),
              ],
            })}
          />
        </Section>
        <Section title="Precision and recall" hint={`The average precision is ${formatNumber(averagePrecision, 3)}.`}>
          <Chart
            label={`Precision-recall curve of ${label}`}
            getOptions={(Plot) => ({
              x: { ...FRACTION_AXIS, label: 'Recall' },
              y: { ...FRACTION_AXIS, label: 'Precision' },
              marks: [
                Plot.line([{ ...curve[0], truePositiveRate: 0 }, ...curve], {
                  ...lineOptions,
                  x: 'truePositiveRate',
                  y: 'precision',
                  curve: 'step-before',
                  title: (point) =>
                    `Finds ${formatPercent(point.truePositiveRate)}\nwith a precision of ${formatPercent(point.precision)}`,
                }),
              ],
            })}
          />
        </Section>
        <Section title="Lift" hint="The rate in the top rows, relative to all rows.">
          <Chart
            label={`Lift curve of ${label}`}
            getOptions={(Plot) => ({
              x: { ...FRACTION_AXIS, label: `${weightType ? 'Weight' : 'Rows'} taken, likeliest first` },
              y: { label: 'Lift', grid: true, zero: true, ticks: 4 },
              marks: [
                Plot.ruleY([1], DASHED),
                Plot.line(
                  curve.filter(({ share }) => share > 0),
                  {
                    ...lineOptions,
                    x: 'share',
                    y: 'lift',
                    title: ({ share, lift }) => `${formatLift(lift)} in the top ${formatPercent(share)}`,
                  },
                ),
              ],
            })}
          />
        </Section>
        <Section title="Calibration" hint="On the dashed line, 70% means 70%.">
          <Chart
            label={`Calibration of ${label}`}
            getOptions={(Plot) => ({
              x: { ...FRACTION_AXIS, label: 'Predicted' },
              y: { ...FRACTION_AXIS, label: 'Observed' },
              r: { range: [2, 9] },
              marks: [
                Plot.line(DIAGONAL, DASHED),
                Plot.dot(calibration, {
                  x: 'predicted',
                  y: 'observed',
                  r: 'weight',
                  fill: color,
                  tip: true,
                  title: ({ predicted, observed, weight }) =>
                    `Predicted ${formatPercent(predicted)}, observed ${formatPercent(observed)}\n${weightType ? `with weight ${formatNumber(weight)}` : `in ${formatCount(weight, isBootstrap ? 'prediction' : 'row')}`}`,
                }),
              ],
            })}
          />
        </Section>
      </SimpleGrid>
    </Panel>
  );
}
