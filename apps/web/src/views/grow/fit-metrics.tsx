import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { FIT } from '../../model/fit.ts';
import { useTaskRenderer } from '../../task/renderers.ts';
import { isWeightedTree } from '../../tree/tree.ts';
import type { StoredTree } from '../../tree/use-tree.ts';
import { formatNumber } from '../../ui/format.ts';
import { QueryBoundary } from '../../ui/states.tsx';

function FitMetric({ label, value }: { label: string; value: string }): ReactNode {
  return (
    <div>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <Text fw={600}>{value}</Text>
    </div>
  );
}

export function FitMetrics({ tree }: { tree: StoredTree }): ReactNode {
  const { formatScores } = useTaskRenderer();
  const suffix = isWeightedTree(tree) ? ', weighted' : '';
  return (
    <QueryBoundary result={useModelQuery(FIT, tree, {})} height={38}>
      {({ model: { leafCount, fit } }) => (
        <Group gap="2px 24px" role="status" aria-label="Fit">
          <FitMetric label="Leaves" value={formatNumber(leafCount)} />
          <FitMetric label={`On training rows${suffix}`} value={formatScores(fit.training)} />
          <FitMetric
            label={`On held-out rows${suffix}`}
            value={fit.heldOut ? formatScores(fit.heldOut) : 'None held out'}
          />
        </Group>
      )}
    </QueryBoundary>
  );
}
