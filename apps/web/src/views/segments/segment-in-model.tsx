import { formatCount } from '@leafwise/tree-core/internal';
import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { useTaskRenderer } from '../../task/renderers.ts';
import { HighlightedTree } from '../../tree/highlighted-tree.tsx';
import { TreeLoader } from '../../tree/tree-page.tsx';
import { formatCell, formatPercent } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { ErrorMessage, QueryBoundary } from '../../ui/states.tsx';
import { type Model, useWorkspace } from '../../workspace/workspace.ts';

const SEGMENT_IN_MODEL = graphql(`
  query SegmentInModel($dataset: String!, $query: String, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType, $model: ID!) {
    dataset(name: $dataset) {
      segment(query: $query, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) {
        inModel(model: $model) { basis rowsOutside estimate { prediction estimates } leaves { id } }
      }
    }
  }
`);

interface SegmentInModelProps {
  readonly model: Model;
  readonly query: string;
  readonly isAllRows: boolean;
}

export function SegmentInModel({ model, query, isAllRows }: SegmentInModelProps): ReactNode {
  const isTree = model.kind === 'tree';
  const pause = isTree && isAllRows;
  const result = useGraphqlQuery(
    SEGMENT_IN_MODEL,
    { ...useWorkspace().scope, query, model: model.id },
    { version: model.version, pause },
  );
  const inModel = pause ? undefined : result.data?.dataset.segment.inModel;
  const { Estimates, hasProbabilities, getOutputIndex, renderLabel } = useTaskRenderer();
  if (!isTree)
    return (
      <Panel
        title="The model’s estimate"
        hint="What the model predicts for these rows, on average. This is not a count."
      >
        <QueryBoundary result={result}>
          {() =>
            inModel?.estimate ? (
              <Estimates target={model.target} estimates={inModel.estimate.estimates} />
            ) : (
              'With no rows, this model has no estimate.'
            )
          }
        </QueryBoundary>
      </Panel>
    );
  const index = inModel?.estimate ? getOutputIndex(model.target, inModel.estimate.prediction) : 0;
  const estimate = inModel?.estimate && (
    <Group gap={6} fz="xs">
      <Text size="xs" c="dimmed">
        The tree’s estimate
      </Text>
      {renderLabel(formatCell(inModel.estimate.prediction), index)}
      {hasProbabilities && <b>{formatPercent(inModel.estimate.estimates[index])}</b>}
    </Group>
  );
  const coverageHint = inModel && [
    `${inModel.basis === 'rows' ? 'These rows fall' : 'Such a row could fall'} in ${formatCount(inModel.leaves.length, 'leaf', 'leaves')} of ${model.leafCount?.toLocaleString('en')}.`,
    inModel.rowsOutside > 0 ? ` Outside the tree’s own segment: ${formatCount(inModel.rowsOutside, 'row')}.` : '',
  ];
  return (
    <Panel
      title="In the tree"
      hint={coverageHint ?? 'The leaves that a segment falls in are highlighted here.'}
      actions={estimate}
    >
      <Stack gap="xs">
        {result.error && !pause && <ErrorMessage error={result.error} onRetry={result.refetch} />}
        <TreeLoader model={model}>
          {(tree) => <HighlightedTree tree={tree} leaves={inModel?.leaves} height={540} />}
        </TreeLoader>
      </Stack>
    </Panel>
  );
}
