import { useQueryState } from 'nuqs';
import type { Task } from '../api/graphql.ts';
import { formatNumber, formatPercent, formatPoints, formatSigned } from '../ui/format.ts';
import type { Target } from '../workspace/workspace.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import { CLASSIFICATION_RENDERER } from './classification-renderer.tsx';
import { REGRESSION_RENDERER } from './regression-renderer.tsx';
import { SURVIVAL_RENDERER } from './survival-renderer.tsx';
import type { TargetStatistics } from './target-statistics.ts';
import type { SegmentMetric, TaskRenderer } from './task-renderer.ts';
import { createTreatmentRenderer } from './treatment-renderer.tsx';

/** A task that is added to the schema fails to compile until it has an entry here. */
const TASK_RENDERERS: Record<Task, TaskRenderer> = {
  treatment: createTreatmentRenderer(formatSigned, formatNumber),
  survival: SURVIVAL_RENDERER,
  classification: CLASSIFICATION_RENDERER,
  regression: REGRESSION_RENDERER,
};

const RATE_EFFECT_RENDERER = createTreatmentRenderer(formatPoints, formatPercent);

/** `label` is the class of a treatment's outcome, whose effects are in percentage points. */
export function getTaskRenderer({ task, label }: { task: Task; label?: string | null }): TaskRenderer {
  return task === 'treatment' && label != null ? RATE_EFFECT_RENDERER : TASK_RENDERERS[task];
}

export function useTaskRenderer(): TaskRenderer {
  const { task, model } = useWorkspace();
  if (task === null) throw new Error('useTaskRenderer must be called inside RequireTarget or RequireModel.');
  return getTaskRenderer({ task, label: model?.target.label });
}

/** Returns the metric to show for segments of `base`. The selected class is stored in the URL. */
export function useSegmentMetric(base: TargetStatistics | undefined): SegmentMetric {
  const [selectedLabel, onSelect] = useQueryState('class');
  return useTaskRenderer().createMetric({ classes: base?.classes ?? [], selectedLabel, onSelect }, base);
}

/** The selected class, if `target` has it. */
export function useSelectedClass({ classes }: Target): string | undefined {
  const [selectedLabel] = useQueryState('class');
  return classes?.find((label) => label === selectedLabel);
}
