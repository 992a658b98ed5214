import { Select } from '@mantine/core';
import type { ReactNode } from 'react';
import { Notice } from '../../ui/states.tsx';
import { useDatasetParameter } from '../../workspace/renamed-dataset.ts';
import type { Model } from '../../workspace/workspace.ts';
import { useWorkspace } from '../../workspace/workspace.ts';

interface TestDataset {
  readonly name: string;
  readonly control: ReactNode;
  /** A warning if the model was, or may have been, trained on that dataset. */
  readonly biasNotice: ReactNode;
}

export function useTestDataset(model: Model): TestDataset {
  const { dataset, datasetNames } = useWorkspace();
  const [selectedName, setName] = useDatasetParameter('on');
  const name = selectedName ?? dataset.name;
  const control = (
    <Select
      aria-label="Dataset to test on"
      leftSection="Test on"
      leftSectionWidth={68}
      w={320}
      searchable
      data={datasetNames}
      value={name}
      onChange={(value) => setName(value)}
    />
  );
  const biasNotice = name === dataset.name && (
    <Notice>
      {model.origin
        ? 'If the model was trained on rows of this table, these scores are optimistic.'
        : 'The model was trained on this table, so these scores are optimistic. Choose another for an unbiased test.'}
    </Notice>
  );
  return { name, control, biasNotice };
}
