import { Ctx, Float, ID, Int, Resolver, Root, Subscription } from 'type-graphql';
import { toLookupKey } from '../../config/names.ts';
import type { Failure } from '../../errors.ts';
import { isFinished, parseJobFailure } from '../../jobs/job-scheduler.ts';
import { createDatasetFilter } from '../../services/datasets.ts';
import type { Context } from '../../services/services.ts';
import type { JobRow } from '../../storage/database.ts';
import { arg, field, mutation, query } from '../decorators.ts';
import { nullable } from '../define-type.ts';
import { offsetArg, validateRange } from '../paging.ts';
import { JsonScalar } from '../scalars.ts';
import { FailureType, JobKindEnum, JobStatusEnum, JobType, waitArg } from './types.ts';

const idArg = arg('id', ID, 'The job id.');
const MAX_LISTED_JOBS = 1000;

@Resolver(() => JobType)
export class JobResolver {
  @query(JobType, 'A job by id, for polling. Fails with `NOT_FOUND` if it does not exist.')
  job(@Ctx() { jobs }: Context, @idArg id: string, @waitArg wait?: boolean): Promise<JobRow> {
    return wait ? jobs.waitUntilFinished(id) : jobs.get(id);
  }

  @query([JobType], 'Jobs, newest first. Stored evaluations have the kind `evaluate`.', 'list')
  jobs(
    @Ctx() { store }: Context,
    @arg('dataset', nullable(String), 'Filter by dataset name or id.') name?: string,
    @arg('model', nullable(ID), 'Filter by the model that a job created or analyzed.') modelId?: string,
    @arg('kind', nullable(JobKindEnum), 'Filter by kind.') kind?: string,
    @arg('status', nullable([JobStatusEnum]), 'Filter by status.') statuses?: string[],
    @arg('limit', nullable(Int), `The maximum number of jobs, up to ${MAX_LISTED_JOBS}. Default: 100.`) limit = 100,
    @offsetArg offset?: number,
  ): Promise<JobRow[]> {
    const dataset = createDatasetFilter(name);
    const where = { dataset, modelId: modelId && toLookupKey(modelId), kind, status: statuses && { in: statuses } };
    return store.db.job.findMany({
      where,
      orderBy: [{ createdAt: 'desc' }, { id: 'asc' }],
      skip: validateRange({ offset }).offset,
      take: Math.max(0, Math.min(limit, MAX_LISTED_JOBS)),
    });
  }

  @mutation(JobType, 'Cancels a job and terminates its thread. Has no effect on a finished job.')
  async cancelJob(@Ctx() { jobs }: Context, @idArg id: string): Promise<JobRow> {
    await jobs.cancel(id);
    return jobs.get(id);
  }

  @mutation(ID, 'Cancels a job and deletes it with its result, but not a model or dataset that it created.')
  async deleteJob(@Ctx() { jobs, store }: Context, @idArg id: string): Promise<string> {
    await jobs.get(id);
    await jobs.cancel(id);
    await store.cleanupTransaction((tx) => tx.job.deleteMany({ where: { id } }));
    await store.collectGarbage();
    return id;
  }

  @Subscription(() => JobType, {
    description: 'Emits the current state of a job and each change, until it finishes.',
    subscribe: ({ args, context }: { args: Record<string, string>; context: Context }) =>
      context.changes.watch(args.id, () => context.jobs.get(args.id), isFinished),
  })
  jobChanged(@Root() job: JobRow, @idArg _id: string): JobRow {
    return job;
  }

  @field(Float, 'The completed fraction, from 0 to 1.', 'plain')
  progress(@Root() job: JobRow, @Ctx() { jobs }: Context): number {
    return jobs.getProgress(job);
  }

  @field(nullable(FailureType), 'Set if the job failed or was cancelled.', 'plain')
  error(@Root() job: JobRow): Failure | null {
    return parseJobFailure(job);
  }

  @field(JsonScalar, 'The arguments that the job was started with.', 'plain')
  request(@Root() job: JobRow): unknown {
    return JSON.parse(job.request);
  }
}
