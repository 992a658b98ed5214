import { type ReactNode, useState } from 'react';
import { type ApiError, toApiError } from '../api/api-error.ts';
import { runMutation } from '../api/client.ts';
import { graphql, type Options } from '../api/graphql.ts';
import { JobBoundary } from '../jobs/job-boundary.tsx';
import type { FinishedJob } from '../jobs/job-status.ts';
import { ErrorMessage } from '../ui/states.tsx';
import { useOpenModel } from '../workspace/use-open-model.ts';
import { useWorkspace, type View } from '../workspace/workspace.ts';

const TRAIN = graphql(`
  mutation Train($dataset: String!, $target: String!, $options: LearnerOptions, $query: String, $name: String) {
    job: train(dataset: $dataset, target: $target, options: $options, query: $query, name: $name) { id }
  }
`);

const RETRAIN = graphql(`mutation Retrain($model: ID!) { job: retrain(model: $model) { id } }`);

interface TrainingRequest {
  readonly target: string;
  readonly options?: Options;
  readonly query?: string;
  readonly name?: string;
}

export interface Training {
  readonly start: (request: TrainingRequest) => Promise<void>;
  readonly retrain: (modelId: string) => Promise<void>;
  readonly isPending: boolean;
  /** The progress bar or the error message. */
  readonly status: ReactNode;
}

/** Trains a model on the workspace's dataset and opens `view` with it. */
export function useTraining(onTrained?: () => void, view: View = 'tree'): Training {
  const { dataset } = useWorkspace();
  const openModel = useOpenModel(view);
  const [submission, setSubmission] = useState<{ jobId?: string; error?: ApiError }>({});
  const [isPending, setIsPending] = useState(false);

  async function submit(send: () => Promise<{ job: { id: string } }>): Promise<void> {
    setIsPending(true);
    setSubmission({});
    try {
      setSubmission({ jobId: (await send()).job.id });
    } catch (error) {
      setSubmission({ error: toApiError(error) });
      setIsPending(false);
    }
  }

  function handleJobEnd({ model }: FinishedJob): void {
    setIsPending(false);
    if (!model) return;
    openModel(model.id);
    onTrained?.();
  }

  const { jobId, error } = submission;
  return {
    start: (request) => submit(() => runMutation(TRAIN, { dataset: dataset.name, ...request })),
    retrain: (model) => submit(() => runMutation(RETRAIN, { model })),
    isPending,
    status: error ? <ErrorMessage error={error} /> : jobId && <JobBoundary id={jobId} onEnd={handleJobEnd} />,
  };
}
