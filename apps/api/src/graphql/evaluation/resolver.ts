import {
  LEARNER_OPTIONS,
  LeafwiseError,
  type LearnerOptions,
  type Resampling,
  type RowPage,
  type SizePoint,
} from '@leafwise/tree-core';
import type { PageOptions, WeightType } from '@leafwise/tree-core/internal';
import {
  createOptionError,
  EVALUATION_OPTIONS,
  parseOptions,
  resolveOptions,
  THRESHOLD_OPTIONS,
} from '@leafwise/tree-core/internal';
import { Ctx, Float, Int, Resolver, Root } from 'type-graphql';
import type { AssessmentReport, FitMetrics, StoredEvaluation } from '../../operations/evaluation.ts';
import { getDataset } from '../../services/datasets.ts';
import { getEvaluations } from '../../services/job-results.ts';
import type { StoredModel } from '../../services/models.ts';
import { getDatasetScope, resolveModelWeights, resolveWeights } from '../../services/scope.ts';
import type { Context } from '../../services/services.ts';
import { prepareTraining } from '../../services/training.ts';
import type { JobRow } from '../../storage/database.ts';
import { conditionArg, datasetArg, queryArg, targetArg, weightArg, weightTypeArg } from '../arguments.ts';
import { arg, field, mutation } from '../decorators.ts';
import { nullable } from '../define-type.ts';
import { JobType, waitArg } from '../jobs/types.ts';
import { learnerArg, ModelType } from '../models/types.ts';
import { EvaluationInput, LearnerInput } from '../options/types.ts';
import { pageArg } from '../profiles/resolver.ts';
import { RowPageType } from '../profiles/types.ts';
import { AssessmentType, EvaluationType, FitType, SizePointType } from './types.ts';

const MAX_LEARNERS = 20;
type JobEvaluation = StoredEvaluation & { readonly job: JobRow };

@Resolver(() => JobType)
export class EvaluateResolver {
  @mutation(
    JobType,
    'Evaluates one or more learners on the same folds. The result is `Job.evaluations`, stored until the job is deleted.',
  )
  async evaluate(
    @Ctx() context: Context,
    @datasetArg name: string,
    @targetArg target?: string,
    @learnerArg options?: LearnerOptions,
    @arg('learners', nullable([LearnerInput]), `Up to ${MAX_LEARNERS} learners, each overriding \`options\`.`)
    learners: LearnerOptions[] = [{}],
    @arg('resampling', nullable(EvaluationInput), 'Default: 10-fold cross-validation.') resampling?: Resampling,
    @arg('foldOfRow', nullable([Int]), 'Predefined folds: one fold number per row.') foldOfRow?: number[],
    @arg('testDataset', nullable(String), 'The name of a test dataset. Training then uses all of `dataset`.')
    testDataset?: string,
    @queryArg query?: string,
    @conditionArg condition?: unknown,
    @arg('class', nullable(String), 'The class of `threshold`. Default: the rarer of two.') label?: string,
    @arg('threshold', nullable(Float), 'Decide by this threshold, as after `setThreshold`.') threshold?: number,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    if (learners.length === 0 || learners.length > MAX_LEARNERS)
      throw createOptionError('learners', `must have 1 to ${MAX_LEARNERS} entries, not ${learners.length}.`);
    for (const learner of learners) resolveOptions(LEARNER_OPTIONS, learner);
    resolveOptions(EVALUATION_OPTIONS, resampling ?? {});
    const decision = threshold === undefined ? undefined : parseOptions(THRESHOLD_OPTIONS, { class: label, threshold });
    const { datasetId, tableFile, request } = await prepareTraining(context, name, target, options, {
      query,
      condition,
    });
    const testSet = testDataset === undefined ? undefined : await getDataset(context, testDataset);
    const resolveLearner = (learner: LearnerOptions): LearnerOptions =>
      learner.weight === undefined ? learner : { ...learner, ...resolveWeights(request, learner) };
    const subject = learners.length > 1 ? `Compare ${learners.length} learners` : 'Evaluate a learner';
    return context.jobs.start(wait, {
      kind: 'evaluate',
      title: `${subject} of ${request.target}`,
      request: { target: request.target, options, learners, resampling, testDataset, query, condition, decision },
      datasetId,
      inputFile: tableFile,
      testFile: testSet?.tableFile ?? tableFile,
      testDatasetId: testSet?.id,
      operation: 'compareLearners',
      target: { tableFile, secondTableFile: testSet?.tableFile },
      async execute(run, createFilename) {
        const outputFile = createFilename('table');
        const input = {
          request: { ...request, ...resampling, foldOfRow, decision },
          learners: learners.map(resolveLearner),
          outputFile,
        };
        return { outputFile, result: await run({ ...input, hasTestTable: testSet !== undefined }) };
      },
    });
  }

  @mutation(JobType, 'Computes training and validation error along the pruning path. The result is `Job.errorBySize`.')
  async measureErrorBySize(
    @Ctx() context: Context,
    @datasetArg name: string,
    @targetArg target?: string,
    @learnerArg options?: LearnerOptions,
    @queryArg query?: string,
    @conditionArg condition?: unknown,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    const { datasetId, tableFile, request } = await prepareTraining(context, name, target, options, {
      query,
      condition,
    });
    return context.jobs.start(wait, {
      kind: 'errorBySize',
      title: `Measure error against size for ${request.target}`,
      request: { target: request.target, options, query, condition },
      datasetId,
      inputFile: tableFile,
      operation: 'errorBySize',
      target: { tableFile },
      execute: async (run) => ({ result: await run(request) }),
    });
  }

  @field(nullable([EvaluationType]), 'The result of an `evaluate` job: one per learner, in order.')
  async evaluations(@Root() job: JobRow, @Ctx() context: Context): Promise<JobEvaluation[] | null> {
    const evaluations = await getEvaluations(context, job);
    return evaluations?.map((evaluation) => ({ ...evaluation, job })) ?? null;
  }

  @field(nullable([SizePointType]), 'The result of `measureErrorBySize`, smallest tree first.')
  errorBySize(@Root() job: JobRow, @Ctx() context: Context): Promise<SizePoint[] | null> {
    return context.jobs.getResult(job, 'errorBySize');
  }
}

@Resolver(() => EvaluationType)
export class EvaluationResolver {
  @field(RowPageType, 'The rows in one cell of the confusion matrix.')
  confusionRows(
    @Root() { job, target, targetDerivation, start, end, classes }: JobEvaluation,
    @Ctx() { workers }: Context,
    @arg('actual', String, 'The actual class.') actual: string,
    @arg('predicted', String, 'The predicted class.') predicted: string,
    @pageArg page?: PageOptions,
  ): Promise<RowPage> {
    if (classes.length === 0)
      throw new LeafwiseError('UNSUPPORTED', `The target "${target}" has no classes, so it has no confusion matrix.`);
    if (job.testFile === null)
      throw new LeafwiseError('NOT_FOUND', 'The test dataset of this evaluation has been deleted.');
    const labels = classes.map(({ label }) => label);
    const files = { tableFile: job.testFile, secondTableFile: job.outputFile };
    return workers.run('listConfusionRows', files, {
      target,
      targetDerivation,
      start,
      end,
      labels,
      actual,
      predicted,
      page,
    });
  }
}

@Resolver(() => ModelType)
export class FitResolver {
  @field(FitType, 'The metrics on the training rows and the held-out rows.')
  fit(@Root() model: StoredModel, @Ctx() { workers }: Context): Promise<FitMetrics> {
    return workers.run('computeFitMetrics', model, null);
  }

  @field(
    AssessmentType,
    "Evaluates the model on a dataset, by default with the dataset's weights, or else the model's.",
    'long',
  )
  async assess(
    @Root() { modelFile, target }: StoredModel,
    @Ctx() context: Context,
    @datasetArg name: string,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
  ): Promise<AssessmentReport> {
    const scope = getDatasetScope(await getDataset(context, name));
    const weightOptions = resolveModelWeights(scope, { target: target.name, weight, weightType });
    return context.workers.run('assessModel', { tableFile: scope.tableFile, modelFile }, weightOptions, {
      signal: context.signal,
    });
  }
}
