import type { Task } from '../../table/target-column.ts';
import { CLASSIFICATION_RENDERER } from './classification.ts';
import { REGRESSION_RENDERER } from './regression.ts';
import type { SummaryRenderer } from './summary-renderer.ts';
import { SURVIVAL_RENDERER } from './survival.ts';
import { TREATMENT_RENDERER } from './treatment.ts';

const RENDERERS: { readonly [T in Task]: SummaryRenderer<T> } = {
  classification: CLASSIFICATION_RENDERER,
  regression: REGRESSION_RENDERER,
  treatment: TREATMENT_RENDERER,
  survival: SURVIVAL_RENDERER,
};

export function getSummaryRenderer({ task }: { readonly task: Task }): SummaryRenderer {
  return RENDERERS[task] as SummaryRenderer;
}
