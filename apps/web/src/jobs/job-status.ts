import type { ResultOf } from 'gql.tada';
import { ApiError } from '../api/api-error.ts';
import { runMutation } from '../api/client.ts';
import { graphql, type Options } from '../api/graphql.ts';
import { type QueryResult, useGraphqlQuery } from '../api/use-graphql-query.ts';

const JOB_END = graphql(`
  query JobEnd($id: ID!) {
    job(id: $id, wait: true) { id status error { code message details } model { id } dataset { name } }
  }
`);
const CANCEL_JOB = graphql(`mutation CancelJob($id: ID!) { cancelJob(id: $id) { id } }`);

export type FinishedJob = ResultOf<typeof JOB_END>['job'];

/** `data` is undefined until the job has finished. */
export function useFinishedJob(id: string | undefined): QueryResult<FinishedJob> {
  const result = useGraphqlQuery(JOB_END, { id: id ?? '' }, { pause: id === undefined });
  return { ...result, data: result.data?.job.id === id ? result.data?.job : undefined };
}

export function useIsRunning(id: string | undefined): boolean {
  const { data, error } = useFinishedJob(id);
  return id !== undefined && !data && !error;
}

export function getJobError({ error }: FinishedJob): ApiError | undefined {
  return error ? new ApiError(error.code, error.message, error.details as Options) : undefined;
}

/** Has no effect on a finished job. */
export function cancelJob(id: string): Promise<unknown> {
  return runMutation(CANCEL_JOB, { id });
}
