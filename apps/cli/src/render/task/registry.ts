import type { Task } from '@leafwise/tree-core';
import { CLASSIFICATION_RENDERER } from './classification.ts';
import { REGRESSION_RENDERER } from './regression.ts';
import { SURVIVAL_RENDERER } from './survival.ts';
import type { TaskRenderer } from './task-renderer.ts';
import { createTreatmentRenderer } from './treatment.ts';

/** A target or a summary. `label` and `outcomeLabel` are the class of a treatment's outcome in each. */
export interface Rendered {
  readonly task: Task;
  readonly label?: string | null;
  readonly outcomeLabel?: string | null;
}

const RENDERERS: { readonly [T in Task]: (outcomeLabel: string | null) => TaskRenderer<T> } = {
  classification: () => CLASSIFICATION_RENDERER,
  regression: () => REGRESSION_RENDERER,
  treatment: createTreatmentRenderer,
  survival: () => SURVIVAL_RENDERER,
};

/** The renderer of the task of a target or a summary. Pass it only values of that task. */
export function getRenderer({ task, label = null, outcomeLabel = label }: Rendered): TaskRenderer {
  return RENDERERS[task](outcomeLabel) as TaskRenderer;
}
