import { useQueryState } from 'nuqs';
import { useState } from 'react';
import { graphql } from '../api/graphql.ts';
import { useAsyncAction } from '../api/use-async-action.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { useWorkspace } from '../workspace/workspace.ts';

export const STARTED_JOB = graphql(`fragment StartedJob on Job { id createdAt request }`);
const JOB_REQUEST = graphql(`query JobRequest($id: ID!) { job(id: $id) { ...StartedJob } }`, [STARTED_JOB]);
const PAST_JOBS = graphql(
  `query PastJobs($dataset: String!, $kind: JobKind!) {
    jobs(dataset: $dataset, kind: $kind, status: [queued, running, succeeded]) { ...StartedJob }
    rereads: jobs(dataset: $dataset, kind: reread, status: [succeeded], limit: 1) { finishedAt }
    appends: jobs(dataset: $dataset, kind: append, status: [succeeded], limit: 1) { finishedAt }
    replacements: jobs(dataset: $dataset, kind: replace, status: [succeeded], limit: 1) { finishedAt }
    derivations: jobs(dataset: $dataset, kind: derive, status: [succeeded], limit: 1) { finishedAt }
  }`,
  [STARTED_JOB],
);

/** A view shows a job's result only while `request` is what its controls show. */
export interface StartedJob<Request = unknown> {
  readonly id: string;
  readonly createdAt: string;
  readonly request: Request;
}

interface JobStarter {
  readonly isLoading: boolean;
  readonly isStarting: boolean;
  /** If the response has only the job's id, its request is fetched. */
  readonly start: (send: () => Promise<{ job: StartedJob | { id: string } }>) => Promise<void>;
}

/** Stores a job's id in the URL, so that a reload restores its progress or result. */
export function useJob<Request>(parameter: string): JobStarter & { readonly job: StartedJob<Request> | undefined } {
  const [id, setId] = useQueryState(parameter, { history: 'push' });
  const [started, setStarted] = useState<StartedJob>();
  const { runAction, isPending } = useAsyncAction();
  const { data, error } = useGraphqlQuery(JOB_REQUEST, { id: id ?? '' }, { pause: id === null || id === started?.id });
  const job = [started, data?.job].find((candidate) => candidate?.id === id) as StartedJob<Request> | undefined;
  return {
    job,
    isLoading: id !== null && !job && !error,
    isStarting: isPending,
    start: (send) =>
      runAction(async () => {
        const response = await send();
        if ('request' in response.job) setStarted(response.job);
        await setId(response.job.id);
      }),
  };
}

export interface JobHistory<Request> extends JobStarter {
  /** The job in the URL, then the others, newest first. */
  readonly jobs: readonly StartedJob<Request>[];
}

/** `useJob` with the dataset's earlier jobs of one kind, except those from before its table last changed. */
export function useJobHistory<Request>(
  parameter: string,
  kind: ReturnType<typeof graphql.scalar<'JobKind'>>,
): JobHistory<Request> {
  const { job, isLoading, isStarting, start } = useJob<Request>(parameter);
  const dataset = useWorkspace().dataset.name;
  const { data, error, refetch } = useGraphqlQuery(PAST_JOBS, { dataset, kind }, { revalidate: true });
  const pastJobs = (data?.jobs ?? []).filter(({ id }) => id !== job?.id) as StartedJob<Request>[];
  const changes = data ? [...data.rereads, ...data.appends, ...data.replacements, ...data.derivations] : [];
  return {
    jobs: [...(job ? [job] : []), ...pastJobs].filter(({ createdAt }) =>
      changes.every(({ finishedAt }) => createdAt >= (finishedAt ?? '')),
    ),
    isLoading: isLoading || (!data && !error),
    isStarting,
    start: (send) => start(send).then(refetch),
  };
}
