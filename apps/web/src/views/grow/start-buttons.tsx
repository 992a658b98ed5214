import { Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useAsyncAction } from '../../api/use-async-action.ts';
import { getLearnerOptions } from '../../training/learners.ts';
import type { StoredTree } from '../../tree/use-tree.ts';
import { truncateText } from '../../ui/format.ts';
import { createUniqueName } from '../../ui/unique-name.ts';
import { useSession } from '../../workspace/session.ts';
import { useOpenModel } from '../../workspace/use-open-model.ts';
import { toTargetOptions, useWorkspace } from '../../workspace/workspace.ts';

const START_TREE = graphql(`
  mutation StartTree($dataset: String!, $target: String, $options: LearnerOptions, $query: String, $name: String) {
    created: startTree(dataset: $dataset, target: $target, options: $options, query: $query, name: $name) { id }
  }
`);
const COPY_TREE = graphql(
  `mutation CopyTree($model: ID!, $version: Int!) { created: copyTree(model: $model, version: $version) { id } }`,
);

const HOLDOUT_FRACTION = 0.25;
/** A smaller table needs all its rows for training, and its holdout would be too small to be informative. */
const MIN_ROWS_FOR_HOLDOUT = 100;

export function StartButtons({ tree }: { tree?: StoredTree }): ReactNode {
  const { dataset, applicableModel, scope } = useWorkspace();
  const { canWrite } = useSession();
  const { runAction, isPending } = useAsyncAction();
  const openModel = useOpenModel('grow');
  if (!canWrite) return null;
  const baseModel = tree && applicableModel;
  const options = {
    ...(baseModel && getLearnerOptions(baseModel)),
    ...toTargetOptions(scope),
    holdBack: dataset.rowCount >= MIN_ROWS_FOR_HOLDOUT ? HOLDOUT_FRACTION : undefined,
  };

  const name = createUniqueName(
    `${truncateText(scope.target ?? '', 100)} by hand`,
    dataset.models.map((item) => item.name),
  );

  const variables = { dataset: dataset.name, target: scope.target, options, query: baseModel?.within?.query, name };
  const createTree = (mutation: Promise<{ created: { id: string } }>): Promise<void> =>
    runAction(async () => openModel((await mutation).created.id));

  return (
    <Group gap="xs">
      {tree && (
        <Button
          size="xs"
          variant="default"
          disabled={isPending}
          onClick={() => createTree(runMutation(COPY_TREE, { model: tree.id, version: tree.version }))}
        >
          Work on a copy
        </Button>
      )}
      <Button
        size="xs"
        variant="default"
        disabled={isPending || scope.target === null}
        onClick={() => createTree(runMutation(START_TREE, variables))}
      >
        Start from one leaf
      </Button>
    </Group>
  );
}
