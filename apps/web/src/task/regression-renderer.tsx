import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { BarList } from '../charts/bar-list.tsx';
import { StatisticRow } from '../charts/statistic-row.tsx';
import { computeDomain, DEFAULT_COLOR, ValueBar } from '../charts/value-bar.tsx';
import {
  formatCell,
  formatInterval,
  formatLift,
  formatNumber,
  formatPercent,
  formatSigned,
  markWeighted,
  truncateText,
} from '../ui/format.ts';
import { RegressionDetails, RegressionSummary } from './regression-report.tsx';
import type { StatisticsProps } from './target-statistics.ts';
import type { NodeMetric, NodeSelection, SegmentMetric, TaskRenderer } from './task-renderer.ts';

function MeanStatistics({ statistics, base, peer, isAllRows }: StatisticsProps): ReactNode {
  const { mean, low, high, lift, deviation } = statistics;
  const [min, max] = computeDomain([low, high, mean, base.mean, peer?.low, peer?.high, peer?.mean]);
  return (
    <StatisticRow
      name={<span>{markWeighted('Average', statistics.weightType !== null)}</span>}
      value={formatNumber(mean)}
      left={`Standard deviation ${formatNumber(deviation)}${isAllRows || lift === null ? '' : ` · ${formatLift(lift)} overall`}`}
      right={formatInterval(low, high, formatNumber)}
    >
      <ValueBar
        value={mean}
        low={low}
        high={high}
        base={isAllRows ? null : base.mean}
        domain={[min * 1.25, max * 1.25]}
      />
    </StatisticRow>
  );
}

const MEAN_METRIC: SegmentMetric = {
  classLabel: null,
  title: 'Average',
  color: DEFAULT_COLOR,
  getColor: () => DEFAULT_COLOR,
  format: formatNumber,
  getValue: ({ mean, low, high, lift }) => ({ value: mean, low, high, lift }),
  getDomain: (segments) => computeDomain(segments.flatMap(({ mean, low, high }) => [mean, low, high])),
};

function createMeanNodeMetric({ nodes }: NodeSelection): NodeMetric {
  const domain = computeDomain(nodes.map(({ mean }) => mean));
  return {
    classLabel: null,
    summarize: ({ mean, prediction }) => ({ label: 'Average', value: formatNumber(mean ?? Number(prediction)) }),
    renderBar: ({ mean }) => <ValueBar value={mean} domain={domain} />,
    getColor: () => DEFAULT_COLOR,
  };
}

export const REGRESSION_RENDERER: TaskRenderer = {
  Statistics: MeanStatistics,
  createMetric: () => MEAN_METRIC,
  formatDifference: formatSigned,
  renderLabel: (label) => label ?? 'Average',

  impurity: { title: 'Variance', key: 'variance', hasUnit: false },
  GroupBar: ({ mean, meanDomain }) => <ValueBar value={mean} domain={meanDomain} />,
  getBarParts: ({ weight, mean }, groups) => {
    const means = groups.flatMap((group) => group.mean ?? []);
    const [min, max] = [Math.min(...means), Math.max(...means)];
    if (mean === null || min === max) return undefined;
    const strength = 22 + (78 * (mean - min)) / (max - min);
    return [{ count: weight, color: `color-mix(in oklab, var(--accent) ${strength}%, var(--surface))` }];
  },
  describeBarColors: ({ name }) => `A stronger colour is a higher average ${name}.`,
  describeGroup: (_, { mean }) => (mean === null ? [] : [`average ${formatNumber(mean)}`]),
  formatGroupValue: (sizeText, { mean }) => sizeText + (mean === null ? '' : ` · avg ${formatNumber(mean)}`),
  createNodeMetric: createMeanNodeMetric,

  hasProbabilities: false,
  hasRuleSet: false,
  Estimates: ({ estimates }) => <Text fw={600}>{formatNumber(estimates[0])}</Text>,
  CategoricalDependence: ({ points }) => {
    const bars = points.map(({ value, estimates }) => ({ label: formatCell(value), value: estimates[0] }));
    return <BarList bars={bars} format={formatNumber} />;
  },
  formatEstimate: formatNumber,
  getEstimateAxis: ({ name }) => ({ label: truncateText(name, 50), grid: true }),
  getOutput: ({ name }) => ({ label: name, color: 'var(--accent)' }),
  getOutputIndex: () => 0,
  describeIncrease: () => 'a higher value',
  createColorScale: () => () => DEFAULT_COLOR,
  createMapColors: ({ name }, values) => {
    const [min, max] = [Math.min, Math.max].map((reduce) => formatNumber(reduce(...values.map(Number))));
    return {
      getFill: (value) => value,
      scale: { type: 'linear', scheme: 'viridis' },
      legend: <Text size="xs" c="dimmed">{`${name} runs from ${min} (purple) to ${max} (yellow).`}</Text>,
    };
  },

  loss: { title: 'Mean squared error', format: formatNumber, tickFormat: '~s' },
  permutationLossName: 'typical error (RMSE)',
  scores: [
    { key: 'rmse', title: 'RMSE', format: formatNumber },
    { key: 'mae', title: 'MAE', format: formatNumber },
    { key: 'r2', title: 'R²', format: formatPercent },
  ],
  comparison: { title: 'Error against size', isHigherBetter: false },
  formatScores: ({ rmse }) => `RMSE ${formatNumber(rmse)}`,
  ReportSummary: RegressionSummary,
  ReportDetails: RegressionDetails,
};
