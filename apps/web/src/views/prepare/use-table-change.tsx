import { type ReactNode, useState } from 'react';
import { useAsyncAction } from '../../api/use-async-action.ts';
import { JobBoundary } from '../../jobs/job-boundary.tsx';
import type { FinishedJob } from '../../jobs/job-status.ts';
import { useIsRunning } from '../../jobs/job-status.ts';
import { useSession } from '../../workspace/session.ts';

export interface TableChange {
  /** `send` starts a job. `onSuccess` is called when the job has changed the dataset. */
  readonly start: (send: () => Promise<{ job: { id: string } }>, onSuccess?: (job: FinishedJob) => void) => void;
  readonly isPending: boolean;
  /** The progress bar or the error message. */
  readonly status: ReactNode;
}

/** Runs a job that changes a dataset, and then discards the cached results. */
export function useTableChange(): TableChange {
  const { clearCache } = useSession();
  const { runAction, isPending } = useAsyncAction();
  const [job, setJob] = useState<{ id: string; onSuccess?: (job: FinishedJob) => void }>();
  const isRunning = useIsRunning(job?.id);

  function handleJobEnd(finishedJob: FinishedJob): void {
    if (finishedJob.status !== 'succeeded') return;
    setJob(undefined);
    job?.onSuccess?.(finishedJob);
    clearCache();
  }

  return {
    start: (send, onSuccess) => void runAction(async () => setJob({ id: (await send()).job.id, onSuccess })),
    isPending: isPending || isRunning,
    status: job && <JobBoundary key={job.id} id={job.id} onEnd={handleJobEnd} />,
  };
}
