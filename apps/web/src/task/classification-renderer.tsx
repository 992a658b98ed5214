import { classColor } from '@leafwise/tree-core';
import { Anchor } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Cell } from '../api/graphql.ts';
import { BarList, BarRow, BarRows } from '../charts/bar-list.tsx';
import { ClassLabel, getClassParts, Legend, StackedBar } from '../charts/class-marks.tsx';
import { StatisticRow } from '../charts/statistic-row.tsx';
import { ValueBar } from '../charts/value-bar.tsx';
import {
  formatCell,
  formatInterval,
  formatLift,
  formatNumber,
  formatPercent,
  formatPoints,
  formatSize,
  truncateText,
} from '../ui/format.ts';
import type { Target } from '../workspace/workspace.ts';
import { createClassMetric } from './class-metric.tsx';
import { createClassNodeMetric } from './class-node-metric.tsx';
import { ClassificationDetails, ClassificationSummary } from './classification-report.tsx';
import type { StatisticsProps } from './target-statistics.ts';
import { getWeight } from './target-statistics.ts';
import type { TaskRenderer } from './task-renderer.ts';

const MAX_CLASSES = 5;

function ClassRates({ statistics, base, isAllRows }: StatisticsProps): ReactNode {
  const [isExpanded, setIsExpanded] = useState(false);
  const rates = [...(statistics.classes ?? []).entries()];
  if (rates.length > 2) rates.sort(([, a], [, b]) => b.weight - a.weight);
  return (
    <>
      {rates
        .slice(0, isExpanded ? undefined : MAX_CLASSES)
        .map(([index, { label, count, weight, probability, low, high, lift }]) => (
          <StatisticRow
            key={label}
            name={<ClassLabel label={label} index={index} />}
            value={formatPercent(probability)}
            left={
              formatSize(count, getWeight({ ...statistics, weight })) +
              (isAllRows || count === 0 ? '' : ` · ${formatLift(lift)} overall`)
            }
            right={formatInterval(low, high, formatPercent)}
          >
            <ValueBar
              value={probability}
              low={low}
              high={high}
              base={isAllRows ? null : base.classes?.[index]?.probability}
              color={classColor(index)}
            />
          </StatisticRow>
        ))}
      {rates.length > MAX_CLASSES && (
        <Anchor component="button" size="xs" ta="left" onClick={() => setIsExpanded(!isExpanded)}>
          {isExpanded ? 'Show fewer' : `Show all ${rates.length} classes`}
        </Anchor>
      )}
    </>
  );
}

function getClassIndex({ classes }: Target, prediction: Cell): number {
  return Math.max(0, classes?.indexOf(String(prediction)) ?? 0);
}

function createColorScale({ classes }: Target): (prediction: Cell) => string {
  const indices = new Map(classes?.map((label, index) => [label, index]));
  return (prediction) => classColor(indices.get(String(prediction)) ?? 0);
}

export const CLASSIFICATION_RENDERER: TaskRenderer = {
  Statistics: ClassRates,
  createMetric: createClassMetric,
  formatDifference: formatPoints,
  renderLabel: (label, index) => <ClassLabel label={label ?? ''} index={index} />,

  impurity: { title: 'Entropy', key: 'entropy', hasUnit: true },
  GroupBar: ({ classWeights, height }) => <StackedBar parts={getClassParts(classWeights ?? [])} height={height} />,
  getBarParts: ({ classWeights }) => (classWeights ? getClassParts(classWeights) : undefined),
  describeBarColors: ({ name }) => `Coloured by ${name}.`,
  describeGroup: ({ classes }, { weight, classWeights }) =>
    [...(classWeights ?? []).entries()]
      .filter(([, classWeight]) => classWeight > 0)
      .sort(([, a], [, b]) => b - a)
      .slice(0, MAX_CLASSES)
      .map(([index, classWeight]) => `${classes?.[index]} ${formatPercent(classWeight / weight)}`),
  formatGroupValue: (sizeText) => sizeText,
  createNodeMetric: createClassNodeMetric,

  hasProbabilities: true,
  hasRuleSet: true,
  Estimates: ({ target, estimates }) => {
    const bars = (target.classes ?? [])
      .map((label, index) => ({ label, value: estimates[index], color: classColor(index) }))
      .sort((a, b) => b.value - a.value);
    return <BarList bars={bars.slice(0, MAX_CLASSES)} format={formatPercent} domain={[0, 1]} />;
  },
  CategoricalDependence: ({ target, points }) => (
    <BarRows>
      {points.map(({ value, estimates }) => {
        const best = estimates.indexOf(Math.max(...estimates));
        const text = `${truncateText(target.classes?.[best] ?? '', 20)} ${formatPercent(estimates[best])}`;
        return (
          <BarRow key={value} label={formatCell(value)} value={text}>
            <StackedBar parts={getClassParts(estimates)} height={12} />
          </BarRow>
        );
      })}
    </BarRows>
  ),
  formatEstimate: formatPercent,
  getEstimateAxis: () => ({ label: 'Probability', grid: true, domain: [0, 1], tickFormat: '%' }),
  getOutput: ({ classes }, index) => ({ label: classes?.[index] ?? '', color: classColor(index) }),
  getOutputIndex: getClassIndex,
  describeIncrease: String,
  createColorScale,
  createMapColors: (target) => ({
    getFill: createColorScale(target),
    scale: { type: 'identity' },
    legend: <Legend classes={target.classes} />,
  }),

  loss: { title: 'Error rate', format: formatPercent, tickFormat: '%' },
  permutationLossName: 'Brier score',
  scores: [
    { key: 'accuracy', title: 'Accuracy', format: formatPercent },
    { key: 'logLoss', title: 'Log-loss', format: (value) => formatNumber(value, 3) },
    { key: 'auc', title: 'AUC', format: (value) => formatNumber(value, 3) },
  ],
  comparison: { title: 'Accuracy against size', isHigherBetter: true },
  formatScores: ({ accuracy, logLoss }) => `${formatPercent(accuracy)} right · log-loss ${formatNumber(logLoss, 3)}`,
  ReportSummary: ClassificationSummary,
  ReportDetails: ClassificationDetails,
};
