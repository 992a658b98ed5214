import { Affix, Paper } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../api/graphql.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { JobBoundary } from '../jobs/job-boundary.tsx';
import { useSession } from '../workspace/session.ts';
import { useWorkspace } from '../workspace/workspace.ts';

const TRAINING_JOBS = graphql(
  `query TrainingJobs($dataset: String!) { jobs(dataset: $dataset, kind: train, status: [queued, running], limit: 3) { id } }`,
);

/** Shows training jobs that outlive their dialog or a page reload, so that they can be cancelled. */
export function BackgroundTraining(): ReactNode {
  const { clearCache } = useSession();
  const { data } = useGraphqlQuery(TRAINING_JOBS, { dataset: useWorkspace().dataset.name }, { revalidate: true });
  if (!data?.jobs.length) return null;
  return (
    <Affix position={{ bottom: 20, right: 20 }} zIndex={30}>
      <Paper component="aside" aria-label="Training" withBorder shadow="md" px="md" py="xs" w={380}>
        {data.jobs.map(({ id }) => (
          <JobBoundary key={id} id={id} onEnd={({ status }) => status !== 'failed' && clearCache()} />
        ))}
      </Paper>
    </Affix>
  );
}
