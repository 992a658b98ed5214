import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { BarList } from '../../charts/bar-list.tsx';
import { MAX_FEATURES } from '../../model/importance-panel.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import { formatNumber } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';

const PERMUTATION = graphql(`
  query PermutationImportance($id: ID!) {
    job(id: $id, wait: true) { evaluations { permutationImportance { name importance } } }
  }
`);

const NOT_MEASURED_MESSAGE = <Text c="dimmed">Run a validation with “Shuffle each column” ticked to measure it.</Text>;

function PermutationBars({ id }: { id: string }): ReactNode {
  return (
    <QueryBoundary result={useGraphqlQuery(PERMUTATION, { id })}>
      {({ job }) => {
        const importances = job.evaluations?.at(0)?.permutationImportance ?? [];
        if (importances.length === 0) return NOT_MEASURED_MESSAGE;
        const bars = importances
          .filter(({ importance }) => importance > 0)
          .map(({ name, importance }) => ({ label: name, value: importance }));
        if (bars.length === 0) return <Text c="dimmed">No column helps on unseen rows.</Text>;
        return (
          <BarList bars={bars.slice(0, MAX_FEATURES)} format={(lossIncrease) => `+${formatNumber(lossIncrease, 3)}`} />
        );
      }}
    </QueryBoundary>
  );
}

/** `id` is that of the validation on screen, if there is one. */
export function PermutationPanel({ id }: { id: string | undefined }): ReactNode {
  const lossName = useTaskRenderer().permutationLossName;
  return (
    <Panel
      title="What helps on unseen rows"
      hint={`How much the held-out ${lossName} rises when a column is shuffled.`}
    >
      {id === undefined ? NOT_MEASURED_MESSAGE : <PermutationBars id={id} />}
    </Panel>
  );
}
