import { useQueryState } from 'nuqs';
import { createClassMetric } from './class-metric.tsx';
import type { Report } from './report.ts';
import type { SegmentMetric } from './task-renderer.ts';

/** The report of the class that the URL selects, with its color and the control that selects another. */
export function useClassReport(
  classes: Report['classes'],
): Pick<SegmentMetric, 'color' | 'control'> & { readonly classReport: Report['classes'][number] } {
  const [selectedLabel, onSelect] = useQueryState('class');
  const weights = classes.map(({ label, support }) => ({ label, weight: support }));
  const { classLabel, color, control } = createClassMetric({ classes: weights, selectedLabel, onSelect });
  return { classReport: classes.find(({ label }) => label === classLabel) ?? classes[0], color, control };
}
