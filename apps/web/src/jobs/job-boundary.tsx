import { type ReactNode, useEffect, useEffectEvent } from 'react';
import type { ApiError } from '../api/api-error.ts';
import { graphql } from '../api/graphql.ts';
import { useAsyncAction } from '../api/use-async-action.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { ErrorMessage } from '../ui/states.tsx';
import { useSession } from '../workspace/session.ts';
import { cancelJob, type FinishedJob, getJobError, useFinishedJob } from './job-status.ts';
import { ProgressBar } from './progress-bar.tsx';

const JOB_PROGRESS = graphql(`query JobProgress($id: ID!) { job(id: $id) { title status progress } }`);

const POLL_INTERVAL_MS = 300;

function RunningJob({ id }: { id: string }): ReactNode {
  const { data, refetch } = useGraphqlQuery(JOB_PROGRESS, { id });
  const { canWrite } = useSession();
  const { runAction } = useAsyncAction();
  useEffect(() => {
    const timer = setInterval(refetch, POLL_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [refetch]);
  const { title = 'Starting', status, progress = 0 } = data?.job ?? {};
  return (
    <ProgressBar
      title={status === 'queued' ? `Queued: ${title}` : title}
      fraction={progress}
      onCancel={canWrite ? () => runAction(() => cancelJob(id)) : undefined}
    />
  );
}

interface JobBoundaryProps {
  readonly id: string;
  /** Called once, for any final status. */
  readonly onEnd?: (job: FinishedJob) => void;
  /** Replaces the default error message. */
  readonly renderError?: (error: ApiError) => ReactNode;
  readonly children?: ReactNode;
}

/** Renders a job's progress, then its error or, on success, `children`. */
export function JobBoundary({ id, onEnd, renderError, children }: JobBoundaryProps): ReactNode {
  const { data: job, error, refetch } = useFinishedJob(id);
  const notifyEnd = useEffectEvent(() => job && onEnd?.(job));
  const finishedJobId = job?.id;
  useEffect(() => void (finishedJobId && notifyEnd()), [finishedJobId]);
  if (error) return <ErrorMessage error={error} onRetry={refetch} />;
  if (!job) return <RunningJob id={id} />;
  const failure = getJobError(job);
  return failure ? (renderError?.(failure) ?? <ErrorMessage error={failure} />) : children;
}
