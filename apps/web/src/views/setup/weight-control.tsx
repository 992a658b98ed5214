import { Group, Select, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useAsyncAction } from '../../api/use-async-action.ts';
import { Panel } from '../../ui/layout.tsx';
import { useSession } from '../../workspace/session.ts';
import { WeightingNotice } from '../../workspace/weighting-notice.tsx';
import type { Weights } from '../../workspace/workspace.ts';
import { useWorkspace } from '../../workspace/workspace.ts';

const SET_WEIGHT = graphql(`
  mutation SetWeight($dataset: String!, $weight: String, $weightType: WeightType) {
    setWeight(dataset: $dataset, weight: $weight, weightType: $weightType) { id }
  }
`);

const WEIGHT_TYPES = [
  { value: 'frequency', label: 'Frequency: repeated rows' },
  { value: 'sampling', label: 'Sampling: survey weights' },
];

/** Stores the default weight column of the dataset. */
export function WeightControl(): ReactNode {
  const { dataset } = useWorkspace();
  const { canWrite, clearCache } = useSession();
  const { runAction, isPending } = useAsyncAction();
  const { weight, weightType } = dataset;
  const columns = dataset.columns.filter(({ type }) => type === 'number').map(({ name }) => name);
  const storeWeights = (weights: Weights): Promise<void> =>
    runAction(() => runMutation(SET_WEIGHT, { dataset: dataset.name, ...weights }).then(clearCache));
  if (columns.length === 0 || dataset.isAttached) return null;
  return (
    <Panel
      title="Row weights"
      hint="Choose a column of counts or survey weights, if there is one. Every analysis and every new model then uses it."
    >
      <Stack gap="xs">
        <Group gap="xs">
          <Select
            label="Weight column"
            placeholder="None"
            w={240}
            searchable
            clearable
            clearButtonProps={{ 'aria-label': 'Clear the weight column', 'aria-hidden': false }}
            data={columns}
            value={weight}
            disabled={!canWrite || isPending}
            onChange={(name) => storeWeights({ weight: name, weightType: null })}
          />
          <Select
            label="Weight type"
            placeholder="Automatic"
            w={240}
            clearable
            data={WEIGHT_TYPES}
            value={weightType}
            disabled={!canWrite || isPending || weight === null}
            onChange={(type) => storeWeights({ weight, weightType: type as Weights['weightType'] })}
          />
        </Group>
        <WeightingNotice weights={dataset} />
      </Stack>
    </Panel>
  );
}
