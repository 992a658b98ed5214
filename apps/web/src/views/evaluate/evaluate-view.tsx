'use client';

import { hasScoreTask } from '@leafwise/tree-core/internal';
import type { ReactNode } from 'react';
import { ImportancePanel } from '../../model/importance-panel.tsx';
import { ColumnLayout, Page } from '../../ui/layout.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';
import { ModelWarnings } from '../../workspace/model-warnings.tsx';
import { RequireModel } from '../../workspace/require-model.tsx';
import type { Model } from '../../workspace/workspace.ts';
import { CompareModels } from './compare-models.tsx';
import { DatasetEvaluation } from './dataset-evaluation.tsx';
import { DiagnoseTab } from './diagnose-tab.tsx';
import { EditedTreePanel } from './edited-tree-panel.tsx';
import { ErrorBySize } from './error-by-size.tsx';
import { PermutationPanel } from './permutation-panel.tsx';
import { useValidation } from './use-validation.ts';
import { Validation } from './validation.tsx';

const TABS = { validate: 'Validate', table: 'Test on a table', diagnose: 'Diagnose', compare: 'Compare models' };

const HINTS = {
  validate: 'How well this model’s learner and settings do on rows that they have not seen.',
  table: 'How this model, including any manual edits, performs on a dataset.',
  diagnose: 'What this model, or any column of scores, depends on and where it is wrong.',
  compare: 'How much accuracy a readable tree gives up.',
};

function ValidateTab({ model }: { model: Model }): ReactNode {
  const state = useValidation(model);
  return (
    <>
      {model.isEdited && <EditedTreePanel model={model} />}
      <Validation model={model} state={state} />
      <ColumnLayout>
        {model.kind !== 'bayes' && <ImportancePanel model={model} />}
        <PermutationPanel key={state.jobId} id={state.jobId} />
      </ColumnLayout>
      {model.kind === 'tree' && !hasScoreTask(model.target) && <ErrorBySize model={model} />}
    </>
  );
}

/** An imported model has no learner to validate or to compare, and an effect or a risk has no residuals. */
function selectTabs({ origin, target }: Model): Partial<typeof TABS> {
  const { diagnose, ...otherTabs } = TABS;
  if (origin) return { table: TABS.table, diagnose };
  return hasScoreTask(target) ? otherTabs : TABS;
}

function EvaluatePage({ model }: { model: Model }): ReactNode {
  const [tab, tabControl] = useSegmentedControl('tab', 'Show', selectTabs(model) as typeof TABS);
  return (
    <Page title="Evaluate" hint={HINTS[tab]} actions={tabControl}>
      <ModelWarnings />
      {tab === 'validate' && <ValidateTab model={model} />}
      {tab === 'table' && <DatasetEvaluation model={model} />}
      {tab === 'diagnose' && <DiagnoseTab model={model} />}
      {tab === 'compare' && <CompareModels model={model} />}
    </Page>
  );
}

export function EvaluateView(): ReactNode {
  return (
    <RequireModel>{(model) => <EvaluatePage key={Object.keys(selectTabs(model)).join()} model={model} />}</RequireModel>
  );
}
