import { formatCount } from '@leafwise/tree-core/internal';
import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { FIT } from '../../model/fit.ts';
import { useTaskRenderer } from '../../task/renderers.ts';
import type { Scores } from '../../task/task-renderer.ts';
import { formatNumber } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { Stat } from '../../ui/stat.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import type { Model } from '../../workspace/workspace.ts';

/** The scores of an edited tree itself, which no resampling can train again. */
export function EditedTreePanel({ model }: { model: Model }): ReactNode {
  const { formatScores } = useTaskRenderer();
  const renderScores = (label: string, metrics: Scores & { rowCount: number }): ReactNode => (
    <Stat label={`${label} (${formatNumber(metrics.rowCount)})`} value={formatScores(metrics)} />
  );
  return (
    <Panel
      title="This tree, with its edits"
      hint={`Validation cannot repeat manual edits. Below, it tests the tree’s learner with at most ${formatCount(model.leafCount ?? 1, 'leaf', 'leaves')} instead.`}
    >
      <QueryBoundary result={useModelQuery(FIT, model, {})} height={48}>
        {({ model: { fit } }) => (
          <Group gap={40} align="flex-start">
            {fit.heldOut ? (
              renderScores('On held-out rows', fit.heldOut)
            ) : (
              <Stat label="On held-out rows" value="None held out" note="“Test on a table” scores it on other rows" />
            )}
            {renderScores('On training rows, optimistic', fit.training)}
          </Group>
        )}
      </QueryBoundary>
    </Panel>
  );
}
