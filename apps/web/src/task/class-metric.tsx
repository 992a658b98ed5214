import { classColor, rateColor } from '@leafwise/tree-core';
import { argMax, findRarerClass } from '@leafwise/tree-core/internal';
import { Select } from '@mantine/core';
import { formatPercent } from '../ui/format.ts';
import type { ClassSelection } from './target-statistics.ts';
import type { SegmentMetric } from './task-renderer.ts';

export const CLASS_SELECT_PROPS = {
  'aria-label': 'Class',
  size: 'xs',
  w: 190,
  leftSection: 'Class',
  leftSectionWidth: 48,
} as const;

/** The rate of the selected class, which defaults to the minority of two classes, or else the most frequent. */
export function createClassMetric({ classes, selectedLabel, onSelect }: ClassSelection): SegmentMetric {
  const labels = classes.map(({ label }) => label);
  const weights = classes.map(({ weight }) => weight);
  const defaultLabel = labels.at(findRarerClass(weights) ?? argMax(weights));
  const classLabel = labels.find((label) => label === selectedLabel) ?? defaultLabel ?? null;
  return {
    classLabel,
    title: classLabel === null ? 'Rate' : `Rate of ${classLabel}`,
    color: classColor(Math.max(0, labels.indexOf(classLabel ?? ''))),
    getColor: rateColor,
    tickFormat: '%',
    control: classLabel !== null && (
      <Select {...CLASS_SELECT_PROPS} data={labels} value={classLabel} onChange={(label) => onSelect(label)} />
    ),
    format: formatPercent,
    getDomain: () => [0, 1],
    getValue: (statistics) => {
      const rate = statistics.classes?.find(({ label }) => label === classLabel);
      const { probability = null, low = null, high = null, lift = null } = rate ?? {};
      return { value: probability, low, high, lift };
    },
  };
}
