import { Stack, Text, Title } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import type { ReactNode } from 'react';
import { graphql } from '../api/graphql.ts';
import { type QueryResult, useModelQuery } from '../api/use-graphql-query.ts';
import { StatisticsCard } from '../segment/statistics-card.tsx';
import { getTaskRenderer } from '../task/renderers.ts';
import { TARGET_STATISTICS } from '../task/target-statistics.ts';
import { formatCell, formatPercent } from '../ui/format.ts';
import type { Tree } from './tree.ts';
import type { StoredTree } from './use-tree.ts';

const NODE_CARD = graphql(
  `query NodeCard($model: ID!, $node: Int!) {
    model(id: $model) {
      target { name task classes arms label goal horizon }
      root: nodes(ids: [0]) { ...TargetStatistics }
      nodes(ids: [$node]) { id name query description prediction estimates ...TargetStatistics }
    }
  }`,
  [TARGET_STATISTICS],
);

/** A longer rule uses a small font, so that the card below it stays visible. */
const MAX_HEADING_LENGTH = 160;

export interface NodeProps {
  readonly tree: StoredTree;
  readonly nodeId: number;
}

type NodeCardData = ResultOf<typeof NODE_CARD>;

export function useNodeCard({ tree, nodeId }: NodeProps): QueryResult<NodeCardData> {
  return useModelQuery(NODE_CARD, tree, { node: nodeId });
}

/** Whether the node is a leaf comes from `tree`, which may be a pruned view of the stored one. */
export function NodeHeading({ tree, model: { target, nodes } }: NodeCardData & { tree: Tree }): ReactNode {
  const [card] = nodes;
  const split = tree.nodes.at(card.id)?.split;
  const { hasProbabilities, getOutputIndex, prediction } = getTaskRenderer(target);
  const suffix = hasProbabilities
    ? ` at ${formatPercent(card.estimates[getOutputIndex(target, card.prediction)])}`
    : '';
  const predictionText = prediction
    ? `${prediction.title}: ${prediction.format(card.prediction)}`
    : `predicts ${target.name} ${formatCell(card.prediction)}${suffix}`;
  return (
    <Stack gap={2}>
      <Text size="xs" c="dimmed">
        {split ? `Splits on ${split.column}` : `Leaf · ${predictionText}`}
      </Text>
      <Title
        order={2}
        lh={1.4}
        {...(!card.name && card.description.length > MAX_HEADING_LENGTH && { fz: 'xs', fw: 500 })}
      >
        {card.name ?? (card.description === 'all rows' ? 'All rows' : card.description)}
      </Title>
      {card.name && <Text c="dimmed">{card.description}</Text>}
    </Stack>
  );
}

export function NodeCard({ tree, model }: NodeCardData & { tree: Tree }): ReactNode {
  return (
    <Stack gap="sm">
      <NodeHeading tree={tree} model={model} />
      <StatisticsCard statistics={model.nodes[0]} base={model.root[0]} />
    </Stack>
  );
}
