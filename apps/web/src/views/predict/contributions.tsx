import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { type Cell, graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { BarList } from '../../charts/bar-list.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import { formatSigned } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import type { Model } from '../../workspace/workspace.ts';

const CONTRIBUTIONS = graphql(`
  query Contributions($model: ID!, $values: [ColumnValue!]) {
    model(id: $model) { predict(values: $values) { contributions { scale columns { name values } } } }
  }
`);

const MAX_FEATURES = 10;

interface ContributionsProps {
  readonly model: Model;
  readonly values: { column: string; value: Cell | null }[];
  readonly prediction: Cell;
  readonly estimates: readonly number[];
}

export function Contributions({ model, values, prediction, estimates }: ContributionsProps): ReactNode {
  const {
    getOutputIndex,
    describeIncrease,
    createColorScale,
    formatDifference,
    formatContribution = formatDifference,
  } = useTaskRenderer();
  const index = getOutputIndex(model.target, prediction, estimates);
  const result = useModelQuery(CONTRIBUTIONS, model, { values });
  return (
    <Panel
      title="What each column adds"
      hint={`Toward ${describeIncrease(prediction)} on the right, away from it on the left (Shapley values). An empty field counts as missing here.`}
    >
      <QueryBoundary result={result}>
        {(data) => {
          const { contributions } = data.model.predict;
          const positiveColor = createColorScale(model.target)(prediction);
          const bars = contributions.columns
            .map(({ name, values: effects }) => ({
              label: name,
              value: effects[index],
              color: effects[index] > 0 ? positiveColor : 'var(--muted)',
            }))
            .filter(({ value }) => value !== 0)
            .sort((a, b) => Math.abs(b.value) - Math.abs(a.value))
            .slice(0, MAX_FEATURES);
          if (bars.length === 0) return <Text c="dimmed">No column moves this prediction.</Text>;
          const maxMagnitude = Math.abs(bars[0].value);
          return (
            <BarList
              bars={bars}
              domain={[-maxMagnitude, maxMagnitude]}
              format={contributions.scale === 'estimate' ? formatContribution : formatSigned}
            />
          );
        }}
      </QueryBoundary>
    </Panel>
  );
}
