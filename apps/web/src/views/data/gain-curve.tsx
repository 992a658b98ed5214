import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { Chart } from '../../charts/chart.tsx';
import type { Column } from '../../task/value-group.ts';
import { createTickFormat, formatColumnValue, formatNumber, truncateText } from '../../ui/format.ts';
import { QueryBoundary } from '../../ui/states.tsx';
import { toTargetOptions, useWorkspace } from '../../workspace/workspace.ts';

const GAIN_CURVE = graphql(`
  query GainCurve($dataset: String!, $column: String!, $target: String, $options: RankOptions) {
    dataset(name: $dataset) { gainCurve(column: $column, target: $target, options: $options) { threshold gain } }
  }
`);

export function GainCurve({
  column: { name, type },
  bestThreshold,
  unit,
}: {
  column: Column;
  bestThreshold: number;
  unit: string;
}): ReactNode {
  const workspace = useWorkspace();
  const { dataset, target } = workspace.scope;
  const targetOptions = toTargetOptions(workspace.scope);
  const format = workspace.dataset.columns.find((column) => column.name === name) ?? { type };
  return (
    <QueryBoundary
      result={useGraphqlQuery(GAIN_CURVE, { dataset, target, column: name, options: { unit, ...targetOptions } })}
      height={260}
    >
      {({ dataset: { gainCurve } }) => (
        <Chart
          label={`Gain against the cut on ${name}. The best is at ${formatColumnValue(bestThreshold, format)}.`}
          getOptions={(Plot) => ({
            x: {
              label: truncateText(name, 60),
              type: type === 'date' ? 'utc' : 'linear',
              tickFormat: createTickFormat(format),
            },
            y: {
              label: 'Gain',
              grid: true,
              zero: true,
              ticks: 5,
              tickFormat: gainCurve.some(({ gain }) => gain >= 1000) ? '~s' : undefined,
            },
            marks: [
              Plot.areaY(gainCurve, { x: 'threshold', y: 'gain', fill: 'var(--accent)', fillOpacity: 0.1 }),
              Plot.lineY(gainCurve, {
                x: 'threshold',
                y: 'gain',
                stroke: 'var(--accent)',
                tip: true,
                title: ({ threshold, gain }) =>
                  `Cut at ${formatColumnValue(threshold, format)}\nGain ${formatNumber(gain)}`,
              }),
              Plot.ruleX([bestThreshold], { strokeDasharray: '5 4', stroke: 'var(--text)' }),
              Plot.text([bestThreshold], {
                x: bestThreshold,
                frameAnchor: 'top',
                dy: -14,
                text: () => `Best: ${formatColumnValue(bestThreshold, format)}`,
                fill: 'var(--text)',
              }),
            ],
          })}
        />
      )}
    </QueryBoundary>
  );
}
