'use client';

import { Box } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { usePathname, useSearchParams } from 'next/navigation';
import { type ReactNode, useMemo, useState } from 'react';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { BackgroundTraining } from '../training/background-training.tsx';
import { TrainingDialog } from '../training/training-dialog.tsx';
import { ErrorBoundary } from '../ui/error-boundary.tsx';
import { QueryBoundary } from '../ui/states.tsx';
import {
  buildViewHref,
  getOutcomeOptions,
  hasTargetColumns,
  resolveWeights,
  WORKSPACE,
  type Workspace,
  WorkspaceContext,
} from '../workspace/workspace.ts';
import { Header } from './header.tsx';
import { MissingWorkspace } from './missing-workspace.tsx';
import { NotFoundPage } from './not-found-page.tsx';
import { ViewTabs } from './view-tabs.tsx';
import { WorkspaceSelectors } from './workspace-selectors.tsx';

export function WorkspaceLayout({ children }: { children: ReactNode }): ReactNode {
  const view = usePathname();
  const parameters = useSearchParams();
  const [name, modelId] = [parameters.get('dataset'), parameters.get('model')];
  const classLabel = parameters.get('class');
  const result = useGraphqlQuery(WORKSPACE, { dataset: name ?? '' }, { pause: name === null });
  const { data, error, isFetching, refetch } = result;
  const [trainingDialog, setTrainingDialog] = useState<{ query: string } | null>(null);
  // Another tab may have edited the tree while this one was unfocused.
  useWindowEvent('focus', () => data && refetch());

  const workspace = useMemo((): Workspace | null => {
    if (data?.dataset.name !== name) return null;
    const { dataset, datasets } = data;
    const model = modelId === null ? dataset.models.at(0) : dataset.models.find(({ id }) => id === modelId);
    if (modelId !== null && !model) return null;
    const modelTarget = model && hasTargetColumns(dataset, model) ? model.target : undefined;
    const target = modelTarget?.name ?? dataset.target;
    const task = modelTarget?.task ?? dataset.task;
    return {
      dataset,
      datasetNames: datasets.map((item) => item.name),
      model,
      applicableModel: modelTarget && !model?.problem ? model : undefined,
      scope: {
        dataset: name,
        target,
        task,
        outcome: model && modelTarget ? getOutcomeOptions(model) : null,
        ...resolveWeights(dataset, model, target),
      },
      task: model?.target.task ?? task,
      getViewHref: (view, extraParameters) =>
        buildViewHref(view, {
          dataset: name,
          ...(model && { model: model.id }),
          ...(classLabel !== null && { class: classLabel }),
          ...extraParameters,
        }),
      refetch,
      openTrainingDialog: (query = '') => setTrainingDialog({ query }),
    };
  }, [data, name, modelId, classLabel, refetch]);

  if (name === null) return <NotFoundPage reason="The URL has no “dataset” parameter." />;
  if (!workspace && !isFetching && error?.code === 'NOT_FOUND')
    return <MissingWorkspace key={name} name={name} reason={error.message} />;
  if (!workspace && !isFetching && data)
    return <MissingWorkspace key={name} name={name} reason={`Dataset “${name}” has no model with id “${modelId}”.`} />;
  if (!workspace)
    return (
      <>
        <Header />
        <Box component="main" p="lg">
          <QueryBoundary result={{ ...result, data: undefined }} height={320}>
            {() => null}
          </QueryBoundary>
        </Box>
      </>
    );
  return (
    <WorkspaceContext value={workspace}>
      <Header tabs={<ViewTabs />}>
        <WorkspaceSelectors />
      </Header>
      <main key={`${workspace.dataset.id} ${workspace.model?.id}`}>
        <ErrorBoundary>{children}</ErrorBoundary>
      </main>
      {trainingDialog ? (
        <TrainingDialog query={trainingDialog.query} onClose={() => setTrainingDialog(null)} />
      ) : (
        <BackgroundTraining key={view} />
      )}
    </WorkspaceContext>
  );
}
