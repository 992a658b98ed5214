'use client';

import { formatCount } from '@leafwise/tree-core/internal';
import { Button, Select } from '@mantine/core';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useAsyncAction } from '../../api/use-async-action.ts';
import { DatasetRows } from '../../table/segment-rows.tsx';
import { useTraining } from '../../training/use-training.tsx';
import { Page, Panel } from '../../ui/layout.tsx';
import { ImportModelButton } from '../../workspace/import-model-button.tsx';
import { useSession } from '../../workspace/session.ts';
import { useWorkspace } from '../../workspace/workspace.ts';
import { ColumnTypes } from './column-types.tsx';
import { WeightControl } from './weight-control.tsx';

const SET_TARGET = graphql(
  `mutation SetTarget($dataset: String!, $target: String!) { setTarget(dataset: $dataset, target: $target) { id } }`,
);

export function SetupView(): ReactNode {
  const { dataset, getViewHref, model, openTrainingDialog } = useWorkspace();
  const { canWrite } = useSession();
  const training = useTraining(undefined, dataset.isAttached ? 'tree' : 'findings');
  const { runAction } = useAsyncAction();
  const trainDefaultTree = (target: string): Promise<void> =>
    runMutation(SET_TARGET, { dataset: dataset.name, target }).then(() => training.start({ target }));
  const backLink = model && (
    <Button variant="default" component={Link} href={getViewHref('data')}>
      Back to the data
    </Button>
  );
  return (
    <Page
      title={dataset.name}
      hint={`${formatCount(dataset.rowCount, 'row')} and ${formatCount(dataset.columns.length, 'column')}`}
      actions={backLink || <ImportModelButton>Import a model</ImportModelButton>}
    >
      {canWrite && (
        <Panel
          title="What do you want to explain?"
          hint="Check the weights and types below first. A tree is grown as soon as you choose."
        >
          <Select
            aria-label="Outcome"
            placeholder="Choose the outcome column"
            size="md"
            maw={420}
            mb={4}
            searchable
            data={dataset.columns.map(({ name }) => name)}
            value={null}
            disabled={training.isPending}
            onChange={(target) => target !== null && runAction(() => trainDefaultTree(target))}
          />
          {!dataset.isAttached && (
            <Button variant="subtle" size="compact-sm" onClick={() => openTrainingDialog()}>
              Analyse a treatment or a time to an event…
            </Button>
          )}
          {training.status}
        </Panel>
      )}
      <WeightControl />
      <ColumnTypes />
      <Panel title="Rows as they were read">
        <DatasetRows height={330} />
      </Panel>
    </Page>
  );
}
