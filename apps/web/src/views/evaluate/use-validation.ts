import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { useIsRunning } from '../../jobs/job-status.ts';
import { areOptionsEqual, getValidationOptions } from '../../training/learners.ts';
import type { Model } from '../../workspace/workspace.ts';
import { EVALUATE, type EvaluationRequest, useEvaluationJobs } from './use-evaluation-jobs.ts';

export const METHODS = {
  folds10: { label: '10-fold cross-validation', resampling: { folds: 10 } },
  folds5: { label: '5-fold cross-validation', resampling: { folds: 5 } },
  holdout: { label: 'Hold out 30% of the rows', resampling: { holdout: 0.3 } },
  bootstrap: { label: 'Bootstrap, 20 resamples', resampling: { bootstrap: 20 } },
};

export type Method = keyof typeof METHODS;

const METHOD_KEYS = Object.keys(METHODS) as Method[];

/** The controls of the Validate tab, and the job whose request they describe. */
export interface ValidationState {
  readonly method: Method;
  readonly setMethod: (method: Method) => void;
  readonly permutation: boolean;
  readonly setPermutation: (permutation: boolean) => void;
  /** Undefined if the model has not been validated by `method`. */
  readonly jobId: string | undefined;
  /** Whether that job decided by another threshold than the model now has. */
  readonly hasOtherThreshold: boolean;
  readonly hasAnyJob: boolean;
  readonly isLoading: boolean;
  readonly isBusy: boolean;
  readonly start: () => void;
}

function findMethod({ resampling }: EvaluationRequest): Method | undefined {
  return METHOD_KEYS.find((key) => areOptionsEqual({ ...resampling, permutation: undefined }, METHODS[key].resampling));
}

export function useValidation(model: Model): ValidationState {
  const history = useEvaluationJobs(model, 'validation', getValidationOptions(model));
  const jobs = history.jobs.map((job) => ({ ...job, method: findMethod(job.request) })).filter((job) => job.method);
  const [selectedMethod, setMethod] = useQueryState('method', parseAsStringLiteral(METHOD_KEYS));
  const method = selectedMethod ?? jobs.at(0)?.method ?? METHOD_KEYS[0];
  const job = jobs.find((item) => item.method === method);
  const [selectedPermutation, setPermutation] = useState<boolean>();
  // Permutation importance predicts the held-out rows once per feature, which is slow with hundreds of trees.
  const permutation =
    selectedPermutation ?? (job ? job.request.resampling?.permutation === true : model.kind !== 'ensemble');
  const isRunning = useIsRunning(job?.id);
  const resampling = { ...METHODS[method].resampling, permutation };
  const decision = { class: model.threshold?.label, threshold: model.threshold?.probability };
  return {
    method,
    setMethod,
    permutation,
    setPermutation,
    jobId: job?.id,
    hasOtherThreshold: job !== undefined && !areOptionsEqual(job.request.decision ?? {}, decision),
    hasAnyJob: jobs.length > 0,
    isLoading: history.isLoading,
    isBusy: history.isStarting || isRunning,
    start: () => history.start(() => runMutation(EVALUATE, { ...history.variables, ...decision, resampling })),
  };
}
