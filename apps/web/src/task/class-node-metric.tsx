import { classColor, rateColor } from '@leafwise/tree-core';
import { computeSum, findRarerClass, RATE_SCALE_COLORS, RATE_TINT_OPACITY } from '@leafwise/tree-core/internal';
import { Group, Select, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { getClassParts, Legend, StackedBar } from '../charts/class-marks.tsx';
import { ValueBar } from '../charts/value-bar.tsx';
import { formatPercent, truncateText } from '../ui/format.ts';
import { CLASS_SELECT_PROPS } from './class-metric.tsx';
import type { GroupStatistics, NodeMetric, NodeSelection, NodeStatistics } from './task-renderer.ts';

const PREDICTED_CLASS_KEY = 'predicted';

function getClassRate({ classWeights }: GroupStatistics, classIndex: number): number | null {
  const total = computeSum(classWeights ?? []);
  return total > 0 ? (classWeights?.[classIndex] ?? 0) / total : null;
}

function RateLegend({ label, overallRate }: { label: string; overallRate: number | null }): ReactNode {
  return (
    <Group gap={6} fz="xs" wrap="nowrap">
      0%
      <span
        style={{
          width: 88,
          height: 8,
          borderRadius: 3,
          flex: 'none',
          background: `linear-gradient(to right, ${RATE_SCALE_COLORS})`,
        }}
      />
      100%
      <Text span size="xs" c="dimmed">
        Grey and ▾ mark the overall rate of {truncateText(label, 30)}, {formatPercent(overallRate)}
      </Text>
    </Group>
  );
}

/**
 * A node shows the rate of the class of interest: the selected class, or else the rarer of two. Without one it shows
 * its predicted class.
 */
export function createClassNodeMetric({ target, nodes: [root], selectedLabel, onSelect }: NodeSelection): NodeMetric {
  const labels = target.classes ?? [];
  const indexByLabel = new Map(labels.map((label, index) => [label, index]));
  const defaultIndex = findRarerClass(root.classWeights ?? []);
  const classIndex = indexByLabel.get(selectedLabel ?? '') ?? defaultIndex;
  const options = labels.map((label, index) => ({ value: String(index), label }));
  const control = (
    <Select
      {...CLASS_SELECT_PROPS}
      data={defaultIndex === null ? [{ value: PREDICTED_CLASS_KEY, label: 'As predicted' }, ...options] : options}
      value={String(classIndex ?? PREDICTED_CLASS_KEY)}
      onChange={(key) => onSelect(key === null || key === PREDICTED_CLASS_KEY ? null : labels[Number(key)])}
    />
  );
  const summarize = (node: GroupStatistics, index: number): { label: string; value: string } => {
    const rate = getClassRate(node, index);
    return { label: labels[index], value: rate === null ? '' : formatPercent(rate) };
  };
  if (classIndex === null) {
    const getPredictedIndex = ({ prediction }: NodeStatistics): number => indexByLabel.get(String(prediction)) ?? 0;
    return {
      classLabel: null,
      control,
      legend: <Legend classes={labels} />,
      summarize: (node) => summarize(node, getPredictedIndex(node)),
      getColor: (node) => classColor(getPredictedIndex(node)),
      renderBar: ({ classWeights }, height) => <StackedBar parts={getClassParts(classWeights ?? [])} height={height} />,
    };
  }
  const overallRate = getClassRate(root, classIndex);
  const getColor = (node: GroupStatistics): string => rateColor(getClassRate(node, classIndex), overallRate);
  return {
    classLabel: labels[classIndex],
    control,
    legend: <RateLegend label={labels[classIndex]} overallRate={overallRate} />,
    summarize: (node) => summarize(node, classIndex),
    getColor,
    getBackground: (node) => `color-mix(in srgb, ${getColor(node)} ${100 * RATE_TINT_OPACITY}%, var(--surface))`,
    renderBar: (node) => <ValueBar value={getClassRate(node, classIndex)} base={overallRate} color={getColor(node)} />,
  };
}
