'use client';

import type { ReactNode } from 'react';
import { formatPercent } from '../../ui/format.ts';
import { Page } from '../../ui/layout.tsx';
import { Notice } from '../../ui/states.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';
import { RequireModel } from '../../workspace/require-model.tsx';
import { ScoreFile } from './score-file.tsx';
import { SinglePrediction } from './single-prediction.tsx';

const HINTS = {
  case: 'Fill in what you know. The answer follows as you type.',
  file: 'Add a prediction and its probabilities to every row of a file.',
};

export function PredictView(): ReactNode {
  const [tab, tabControl] = useSegmentedControl('tab', 'Show', { case: 'One case', file: 'A whole file' });
  return (
    <RequireModel>
      {(model) => (
        <Page title="Predict" hint={HINTS[tab]} actions={tabControl}>
          {model.threshold && (
            <Notice>
              {model.threshold.label} is predicted where its probability is at least{' '}
              {formatPercent(model.threshold.probability)}. Evaluate changes this threshold.
            </Notice>
          )}
          {tab === 'case' ? <SinglePrediction model={model} /> : <ScoreFile model={model} />}
        </Page>
      )}
    </RequireModel>
  );
}
