import { formatCount } from '@leafwise/tree-core/internal';
import { Button, Group, Slider, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useAsyncAction } from '../../api/use-async-action.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import type { StoredTree } from '../../tree/use-tree.ts';
import { useSession } from '../../workspace/session.ts';
import { useOpenModel } from '../../workspace/use-open-model.ts';

const PRUNING_PATH = graphql(
  `query PruningPath($model: ID!) { model(id: $model) { leafCount pruningPath { alpha leafCount } } }`,
);
const COPY_PRUNED_TREE = graphql(`
  mutation CopyPrunedTree($model: ID!, $version: Int!, $alpha: Float) { copyTree(model: $model, version: $version, alpha: $alpha) { id } }
`);

interface PruningSliderProps {
  readonly tree: StoredTree;
  /** Null for the unpruned tree. */
  readonly alpha: number | null;
  readonly onAlphaChange: (alpha: number | null) => void;
}

/** Previews each subtree on the pruning path. Nothing is stored until the user saves one. */
export function PruningSlider({ tree, alpha, onAlphaChange }: PruningSliderProps): ReactNode {
  const { data } = useModelQuery(PRUNING_PATH, tree, {});
  const openModel = useOpenModel('tree');
  const { canWrite } = useSession();
  const { runAction, isPending } = useAsyncAction();
  const unpruned = { alpha: null, leafCount: data?.model.leafCount ?? 1 };
  const steps = [
    ...(data?.model.pruningPath.filter(({ leafCount }) => leafCount < unpruned.leafCount).reverse() ?? []),
    unpruned,
  ];
  if (steps.length < 2) return null;
  const stepIndex = steps.findIndex((step) => step.alpha === null || (alpha !== null && step.alpha <= alpha));

  async function savePrunedTree(): Promise<void> {
    const { copyTree } = await runMutation(COPY_PRUNED_TREE, { model: tree.id, version: tree.version, alpha });
    openModel(copyTree.id);
  }

  return (
    <Group gap="sm" wrap="nowrap" h={30}>
      {alpha !== null && canWrite && (
        <Button size="xs" loading={isPending} onClick={() => runAction(savePrunedTree)}>
          Keep as a new tree
        </Button>
      )}
      <Text size="xs" c="dimmed">
        Size
      </Text>
      <Slider
        w={160}
        size="sm"
        thumbLabel="Tree size"
        label={null}
        min={0}
        max={steps.length - 1}
        value={stepIndex}
        onChange={(index) => onAlphaChange(steps[index].alpha)}
      />
      <Text size="xs" w={76}>
        {formatCount(steps[stepIndex].leafCount, 'leaf', 'leaves')}
      </Text>
    </Group>
  );
}
