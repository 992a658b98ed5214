import { classColor, rateColor } from '@leafwise/tree-core';
import { formatCount } from '@leafwise/tree-core/internal';
import { SimpleGrid, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Legend } from '../charts/class-marks.tsx';
import { DEFAULT_COLOR } from '../charts/value-bar.tsx';
import { formatInterval, formatLift, formatNumber, formatPercent, formatPoints, formatSigned } from '../ui/format.ts';
import { Stat } from '../ui/stat.tsx';
import { REGRESSION_RENDERER } from './regression-renderer.tsx';
import { SurvivalCurves, SurvivalSparkline } from './survival-curves.tsx';
import type { StatisticsProps } from './target-statistics.ts';
import type { NodeMetric, NodeSelection, NodeStatistics, TaskRenderer } from './task-renderer.ts';

const MAX_OVERLAID_CURVES = 10;

const formatMedian = (median: number | null | undefined): string =>
  median == null ? 'Not reached' : formatNumber(median);
const complement = (probability: number | null | undefined): number | null =>
  probability == null ? null : 1 - probability;

function SurvivalStatistics({ statistics: { survival }, base, isAllRows }: StatisticsProps): ReactNode {
  if (!survival || !base.survival) return null;
  const { eventCount, median, horizon, probability, low, high, restrictedMean } = survival;
  const reference = { label: 'All rows', survival: base.survival, color: 'var(--muted)', isReference: true };
  return (
    <Stack gap="xs">
      <SimpleGrid cols={3} spacing="xs">
        <Stat
          label={`Survival at ${formatNumber(horizon)}`}
          value={formatPercent(probability)}
          note={formatInterval(low, high, formatPercent)}
        />
        <Stat label="Median" value={formatMedian(median)} note={formatCount(eventCount, 'event')} />
        <Stat label="Restricted mean" value={formatNumber(restrictedMean)} note={`Up to ${formatNumber(horizon)}`} />
      </SimpleGrid>
      <SurvivalCurves
        height={200}
        maxTime={base.survival.curve.at(-1)?.time}
        series={[{ label: 'These rows', survival, color: DEFAULT_COLOR }, ...(isAllRows ? [] : [reference])]}
      />
    </Stack>
  );
}

const SurvivalOverlay: TaskRenderer['Overlay'] = ({ segments }) => {
  const series = segments
    .slice(0, MAX_OVERLAID_CURVES)
    .flatMap(({ label, survival }, index) => (survival ? { label, survival, color: classColor(index) } : []));
  return (
    <Stack gap="xs">
      <SurvivalCurves series={series} height={300} />
      <Legend classes={series.map(({ label }) => label)} />
      {segments.length > series.length && (
        <Text size="xs" c="dimmed">
          The chart shows the first {series.length} of {segments.length}.
        </Text>
      )}
    </Stack>
  );
};

function createNodeMetric({ target, nodes }: NodeSelection): NodeMetric {
  const root = nodes[0].summary?.survival;
  const maxTime = root?.curve.at(-1)?.time ?? 0;
  const getColor = ({ summary }: NodeStatistics): string =>
    rateColor(complement(summary?.survival?.probability), complement(root?.probability));
  return {
    classLabel: null,
    legend: (
      <Text size="xs" c="dimmed">
        Each node shows its survival curve from 0 to {formatNumber(maxTime)}, and its value at{' '}
        {formatNumber(target.horizon)}.
      </Text>
    ),
    summarize: ({ summary }) => ({ label: 'Survival', value: formatPercent(summary?.survival?.probability) }),
    renderBar: (node) =>
      node.summary?.survival && (
        <SurvivalSparkline survival={node.summary.survival} maxTime={maxTime} color={getColor(node)} />
      ),
    getColor,
  };
}

/** The mean of a group of a histogram is its restricted mean. */
export const SURVIVAL_RENDERER: TaskRenderer = {
  ...REGRESSION_RENDERER,
  Statistics: SurvivalStatistics,
  statisticsLegend: 'The band is the 95% interval, and a dashed curve is the whole table.',
  createMetric: (_, base) => ({
    classLabel: null,
    title: `Event by ${formatNumber(base?.survival?.horizon)}`,
    color: DEFAULT_COLOR,
    getColor: rateColor,
    tickFormat: '%',
    format: formatPercent,
    getValue: ({ survival }) => ({
      value: complement(survival?.probability),
      low: complement(survival?.high),
      high: complement(survival?.low),
      lift: survival?.lift ?? null,
    }),
    getDomain: () => [0, 1],
  }),
  Overlay: SurvivalOverlay,
  segmentColumns: [
    { title: 'Lift', numeric: true, cell: ({ survival }) => formatLift(survival?.lift) },
    { title: 'Median', numeric: true, cell: ({ survival }) => formatMedian(survival?.median) },
  ],
  formatDifference: formatPoints,
  renderLabel: (label) => (label === null ? 'Event by the horizon' : `Relative risk ${label}`),
  describeBarColors: ({ name, horizon }) =>
    `A stronger colour is a longer ${name}: its restricted mean up to ${formatNumber(horizon)}.`,
  describeGroup: (_, { mean }) => (mean === null ? [] : [`restricted mean ${formatNumber(mean)}`]),
  createNodeMetric,
  prediction: {
    title: 'Relative risk',
    format: (risk) => formatLift(Number(risk)),
    rateName: 'an event by the horizon in',
    formatRate: formatPercent,
  },
  Estimates: ({ target, estimates: [, survival, median] }) => (
    <SimpleGrid cols={2}>
      <Stat label={`Survival at ${formatNumber(target.horizon)}`} value={formatPercent(survival)} />
      <Stat label="Median" value={formatMedian(median)} />
    </SimpleGrid>
  ),
  formatContribution: formatSigned,
  describeIncrease: () => 'a higher risk',
  createMapColors: () => ({
    getFill: () => 'var(--muted)',
    getLeafFill: (risk) => rateColor(Number(risk) / (1 + Number(risk)), 0.5),
    scale: { type: 'identity' },
    legend: (
      <Text size="xs" c="dimmed">
        Each leaf shows its relative risk: red above 1, and blue below.
      </Text>
    ),
  }),
  permutationLossName: 'Brier score at the horizon',
  scores: [
    { key: 'concordance', title: 'Concordance', format: formatNumber },
    { key: 'brier', title: 'Brier', format: formatNumber },
  ],
  comparison: { title: 'Concordance against size', isHigherBetter: true },
  formatScores: ({ concordance }) => `concordance ${formatNumber(concordance, 3)}`,
  ReportSummary: ({ report }) => (
    <SimpleGrid cols={2}>
      <Stat label="Concordance" value={formatNumber(report.concordance, 3)} note="0.5 is chance, and 1 is perfect" />
      <Stat
        label="Brier score at the horizon"
        value={formatNumber(report.brier, 3)}
        note={`One curve for all rows: ${formatNumber(report.baselineBrier, 3)}`}
      />
    </SimpleGrid>
  ),
  ReportDetails: () => null,
};
