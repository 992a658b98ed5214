'use client';

import { Select, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery, useModelQuery } from '../../api/use-graphql-query.ts';
import { useSegment } from '../../segment/use-segment.ts';
import { TableUpload } from '../../table/table-upload.tsx';
import { useSegmentMetric } from '../../task/renderers.ts';
import type { SegmentMetric } from '../../task/task-renderer.ts';
import { Page, Panel } from '../../ui/layout.tsx';
import { Notice, QueryBoundary } from '../../ui/states.tsx';
import { ModelWarnings } from '../../workspace/model-warnings.tsx';
import { useDatasetParameter } from '../../workspace/renamed-dataset.ts';
import { NoModel } from '../../workspace/require-model.tsx';
import { RequireTarget } from '../../workspace/require-target.tsx';
import { useSession } from '../../workspace/session.ts';
import { type Model, useWorkspace } from '../../workspace/workspace.ts';
import { DRIFT, DriftTable } from './drift-table.tsx';
import { DRIVERS, Drivers, useDriverOptions } from './drivers.tsx';
import { PeriodDrivers } from './period-drivers.tsx';

const SEGMENT_DRIFT = graphql(
  `query SegmentDrift($dataset: String!, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType, $against: String!) {
    dataset(name: $dataset) { drift(against: $against, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) { ...Drift } }
  }`,
  [DRIFT],
);
const LEAF_DRIFT = graphql(
  `query LeafDrift($model: ID!, $against: String!) { model(id: $model) { drift(against: $against) { ...Drift } } }`,
  [DRIFT],
);

const DATASET_DRIVERS = graphql(
  `query DatasetDrivers($dataset: String!, $target: String, $options: DriverOptions, $against: String!) {
    dataset(name: $dataset) { drivers(against: $against, target: $target, options: $options) { ...Drivers } }
  }`,
  [DRIVERS],
);

function LeafDrift({ model, against, metric }: { model: Model; against: string; metric: SegmentMetric }): ReactNode {
  return (
    <Panel title="The tree’s leaves" hint="Those that changed beyond chance come first.">
      <QueryBoundary result={useModelQuery(LEAF_DRIFT, model, { against })}>
        {(data) => <DriftTable label="Changes in leaves" drift={data.model.drift} metric={metric} sortByChange />}
      </QueryBoundary>
    </Panel>
  );
}

function DriftPanels({ against }: { against: string }): ReactNode {
  const { dataset, scope, applicableModel: model } = useWorkspace();
  // Without explicit weights, the server gives each dataset its own default.
  const weights = scope.weight === dataset.weight && { weight: null, weightType: null };
  const base = useSegment('').data;
  const metric = useSegmentMetric(base);
  const drivers = useGraphqlQuery(
    DATASET_DRIVERS,
    { dataset: dataset.name, ...useDriverOptions(metric), against },
    { pause: !base },
  );
  // A newer table without outcomes can still be compared by size, which the other panels do.
  const lacksTarget = ['UNKNOWN_COLUMN', 'EMPTY_TARGET'].includes(drivers.error?.code ?? '');
  return (
    <>
      <ModelWarnings />
      <Panel
        title="Why it moved"
        hint="A rate effect is a segment whose outcome changed. A mix effect is one that grew or shrank."
      >
        {lacksTarget ? (
          <Text c="dimmed">No search was made, because the newer table has no outcomes.</Text>
        ) : (
          <QueryBoundary result={drivers}>
            {(data) => <Drivers analysis={data.dataset.drivers} metric={metric} />}
          </QueryBoundary>
        )}
      </Panel>
      <Panel
        title="All rows and saved segments"
        hint={`Then is ${scope.dataset}; now is ${against}.`}
        actions={metric.control}
      >
        <QueryBoundary result={useGraphqlQuery(SEGMENT_DRIFT, { ...scope, ...weights, against })}>
          {(data) => <DriftTable label="Changes in segments" drift={data.dataset.drift} metric={metric} />}
        </QueryBoundary>
      </Panel>
      {model?.kind === 'tree' && <LeafDrift model={model} against={against} metric={metric} />}
    </>
  );
}

export function DriftView(): ReactNode {
  const { dataset, datasetNames, scope } = useWorkspace();
  const { canWrite } = useSession();
  const [against, setAgainst] = useDatasetParameter('against');
  if (scope.target === null) return <NoModel />;
  if (scope.outcome)
    return (
      <Page title="Then and now">
        <Notice>{`Drift does not apply to a ${scope.task} target. Choose a model of a class or a number.`}</Notice>
      </Page>
    );
  const datasetSelect = (
    <Select
      aria-label="Newer dataset"
      placeholder="Choose a stored dataset"
      w={260}
      searchable
      clearable
      data={datasetNames.filter((name) => name !== dataset.name)}
      value={against}
      onChange={(name) => setAgainst(name)}
    />
  );
  const upload = canWrite ? (
    <TableUpload title="Drop the newer table here" existingNames={datasetNames} onCreated={setAgainst} />
  ) : (
    <Notice>Choose the newer dataset above.</Notice>
  );
  return (
    <Page
      title="Then and now"
      hint="Bring a newer table with the same columns, and see why the outcome moved and which segments changed by more than chance."
      actions={datasetSelect}
    >
      {against === null ? (
        <>
          {upload}
          {!dataset.isAttached && (
            <RequireTarget>
              <PeriodDrivers />
            </RequireTarget>
          )}
        </>
      ) : (
        <RequireTarget>
          <DriftPanels against={against} />
        </RequireTarget>
      )}
    </Page>
  );
}
