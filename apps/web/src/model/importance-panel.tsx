import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../api/graphql.ts';
import { useModelQuery } from '../api/use-graphql-query.ts';
import { BarList } from '../charts/bar-list.tsx';
import { formatPercent } from '../ui/format.ts';
import { Panel } from '../ui/layout.tsx';
import { QueryBoundary } from '../ui/states.tsx';
import type { Model } from '../workspace/workspace.ts';

export const IMPORTANCE = graphql(
  `query Importance($model: ID!) { model(id: $model) { importance { name importance } } }`,
);

export const MAX_FEATURES = 15;

export function ImportancePanel({
  model,
  ...selectionProps
}: {
  model: Model;
  selectedLabel?: string;
  onSelect?: (column: string) => void;
}): ReactNode {
  const result = useModelQuery(IMPORTANCE, model, {});
  return (
    <Panel
      title="What the model relies on"
      hint={`Each column’s share of what the splits explain${model.origin ? '' : ' beyond chance'}.`}
    >
      <QueryBoundary result={result}>
        {({ model: { importance } }) => {
          const bars = importance
            .filter((item) => item.importance > 0)
            .map((item) => ({ label: item.name, value: item.importance }));
          if (bars.length === 0) return <Text c="dimmed">No column has a gain beyond chance.</Text>;
          return <BarList bars={bars.slice(0, MAX_FEATURES)} format={formatPercent} {...selectionProps} />;
        }}
      </QueryBoundary>
    </Panel>
  );
}
