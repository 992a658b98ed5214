import { graphql, type Options } from '../../api/graphql.ts';
import { type JobHistory, STARTED_JOB, useJobHistory } from '../../jobs/use-job.ts';
import { areOptionsEqual } from '../../training/learners.ts';
import { type Model, useWorkspace } from '../../workspace/workspace.ts';

export const EVALUATE = graphql(
  `mutation Evaluate($dataset: String!, $target: String, $query: String, $options: LearnerOptions, $learners: [LearnerOptions!], $resampling: EvaluationOptions, $class: String, $threshold: Float) {
    job: evaluate(dataset: $dataset, target: $target, query: $query, options: $options, learners: $learners, resampling: $resampling, class: $class, threshold: $threshold) { ...StartedJob }
  }`,
  [STARTED_JOB],
);

export interface EvaluationRequest {
  readonly target?: string;
  readonly query?: string;
  readonly condition?: unknown;
  readonly testDataset?: string;
  readonly options?: Options;
  readonly learners?: readonly Options[];
  readonly resampling?: Options;
  readonly decision?: Options;
}

export interface EvaluationJobs extends JobHistory<EvaluationRequest> {
  /** The mutation variables that select the model's training rows and target, with `options`. */
  readonly variables: { dataset: string; target: string; query: string | undefined; options: Options };
}

/** The jobs of this `kind` that were started for the model's rows and target, with these `options`. */
export function useEvaluationJobs(
  model: Model,
  kind: 'validation' | 'comparison' | 'sizes',
  options: Options,
): EvaluationJobs {
  const { dataset } = useWorkspace();
  const history = useJobHistory<EvaluationRequest>(kind, kind === 'sizes' ? 'errorBySize' : 'evaluate');
  const variables = { dataset: dataset.name, target: model.target.name, query: model.within?.query, options };
  const jobs = history.jobs.filter(({ createdAt, request }) => {
    const isComparison = request.learners?.some((learner) => Object.keys(learner).length > 0) ?? false;
    return (
      createdAt >= model.createdAt &&
      isComparison === (kind === 'comparison') &&
      request.target === variables.target &&
      request.query === variables.query &&
      request.condition === undefined &&
      request.testDataset === undefined &&
      areOptionsEqual(request.options ?? {}, options)
    );
  });
  return { ...history, jobs, variables };
}
