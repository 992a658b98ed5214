import { formatCount } from '@leafwise/tree-core/internal';
import { Button, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { Chart } from '../../charts/chart.tsx';
import { JobBoundary } from '../../jobs/job-boundary.tsx';
import { useIsRunning } from '../../jobs/job-status.ts';
import { STARTED_JOB } from '../../jobs/use-job.ts';
import { useTaskRenderer } from '../../task/renderers.ts';
import { getLearnerOptions } from '../../training/learners.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useSession } from '../../workspace/session.ts';
import type { Model } from '../../workspace/workspace.ts';
import { useEvaluationJobs } from './use-evaluation-jobs.ts';

const MEASURE_ERROR_BY_SIZE = graphql(
  `
  mutation MeasureErrorBySize($dataset: String!, $target: String, $query: String, $options: LearnerOptions) {
    job: measureErrorBySize(dataset: $dataset, target: $target, query: $query, options: $options) { ...StartedJob }
  }
`,
  [STARTED_JOB],
);
const ERROR_BY_SIZE = graphql(
  `query ErrorBySize($id: ID!) { job(id: $id) { errorBySize { leafCount trainingError validationError standardError } } }`,
);

function ErrorCurves({ id, model }: { id: string; model: Model }): ReactNode {
  const { title, format, tickFormat } = useTaskRenderer().loss;
  return (
    <QueryBoundary result={useGraphqlQuery(ERROR_BY_SIZE, { id })} height={300}>
      {({ job }) => {
        const sizes = job.errorBySize ?? [];
        type Size = (typeof sizes)[number];
        return (
          <Chart
            label="Training and validation error against the number of leaves"
            height={300}
            getOptions={(Plot) => ({
              x: { type: 'log', label: 'Leaves', tickFormat: ',', ticks: 6 },
              y: { label: title, grid: true, zero: true, ticks: 5, tickFormat },
              marks: [
                Plot.areaY(sizes, {
                  x: 'leafCount',
                  y1: (size: Size) => size.validationError - size.standardError,
                  y2: (size: Size) => size.validationError + size.standardError,
                  fill: 'var(--accent)',
                  fillOpacity: 0.15,
                }),
                Plot.line(sizes, { x: 'leafCount', y: 'trainingError', strokeDasharray: '5 4' }),
                Plot.line(sizes, {
                  x: 'leafCount',
                  y: 'validationError',
                  stroke: 'var(--accent)',
                  strokeWidth: 2,
                  tip: true,
                  title: (size: Size) =>
                    `${formatCount(size.leafCount, 'leaf', 'leaves')}\nUnseen rows: ${format(size.validationError)}\nTraining rows: ${format(size.trainingError)}`,
                }),
                Plot.ruleX([model.leafCount], { strokeOpacity: 0.5 }),
                Plot.text([model.leafCount], {
                  x: (leaves) => leaves,
                  frameAnchor: 'top',
                  dy: -2,
                  dx: -4,
                  textAnchor: 'end',
                  text: () => 'This tree',
                  fill: 'var(--text)',
                }),
              ],
            })}
          />
        );
      }}
    </QueryBoundary>
  );
}

export function ErrorBySize({ model }: { model: Model }): ReactNode {
  const { canWrite } = useSession();
  const { jobs, isStarting, start, variables } = useEvaluationJobs(model, 'sizes', getLearnerOptions(model));
  const id = jobs.at(0)?.id;
  const isRunning = useIsRunning(id);
  const measureButton = canWrite && (
    <Button
      size="xs"
      variant="default"
      loading={isStarting}
      disabled={isRunning}
      onClick={() => start(() => runMutation(MEASURE_ERROR_BY_SIZE, variables))}
    >
      Measure
    </Button>
  );
  return (
    <Panel
      title="Error against size"
      hint="The solid line is on unseen rows, the dashed one on training rows."
      actions={measureButton}
    >
      {id ? (
        <JobBoundary id={id}>
          <ErrorCurves id={id} model={model} />
        </JobBoundary>
      ) : (
        <Text c="dimmed">Not measured yet. It shows how many leaves a tree can have before it overfits.</Text>
      )}
    </Panel>
  );
}
