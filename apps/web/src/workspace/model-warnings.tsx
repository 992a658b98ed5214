import type { ReactNode } from 'react';
import { NoticeList } from '../ui/states.tsx';
import { getModelWeights, useWorkspace } from './workspace.ts';

/** What qualifies every result of the selected model. */
export function ModelWarnings(): ReactNode {
  const { dataset, model, scope } = useWorkspace();
  if (!model) return null;
  const lacksWeights = scope.weight !== null && getModelWeights(model).weight === null;
  const weightWarning = `This model was trained without the weights in “${dataset.weight}”, so its tree, leaves and validation are not weighted. Train a new model to use them.`;
  const problems = model.problem
    ? [
        `The dataset has changed since this model was trained. ${model.problem} Train a new model for the current table.`,
      ]
    : [];
  return <NoticeList notices={[...problems, ...model.warnings, ...(lacksWeights ? [weightWarning] : [])]} />;
}
