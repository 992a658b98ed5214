import { randomUUID } from 'node:crypto';
import { LeafwiseError } from '@leafwise/tree-core';
import type { Logger } from 'pino';
import { toLookupKey } from '../config/names.ts';
import type { Settings } from '../config/settings.ts';
import { createNotFoundError, type Failure, toFailure } from '../errors.ts';
import type { ServerMetrics } from '../metrics.ts';
import type { OperationTarget } from '../operations/define-operation.ts';
import type { OperationInput, OperationName, OperationOutput } from '../operations/registry.ts';
import { OPERATIONS } from '../operations/registry.ts';
import type { ChangePublisher } from '../storage/change-publisher.ts';
import type { JobRow, Transaction } from '../storage/database.ts';
import type { CreateFilename, Store } from '../storage/store.ts';
import { POOL_SIZES, type WorkerDispatcher } from '../workers/dispatcher.ts';
import type { Acquire } from './semaphore.ts';
import { createSemaphore } from './semaphore.ts';

export const JOB_KINDS = [
  'import',
  'reread',
  'append',
  'replace',
  'derive',
  'join',
  'train',
  'evaluate',
  'errorBySize',
  'honestLeaves',
  'discover',
  'score',
] as const;
export const JOB_STATUSES = ['queued', 'running', 'succeeded', 'failed', 'cancelled'] as const;
const UNFINISHED = { status: { in: ['queued', 'running'] } };
/** Applies to all finished jobs except successful evaluations, which are retained until they are deleted. */
const MAX_RETAINED_JOBS = 200;
const RETRY_INTERVAL_MS = 5000;
const SHUTDOWN_ERROR = new LeafwiseError(
  'WORKER_FAILED',
  'The server stopped before this job finished. Start it again.',
);

type JobLinks = Partial<Pick<JobRow, 'datasetId' | 'testDatasetId' | 'modelId'>>;

interface JobOutput {
  readonly result?: object;
  readonly outputFile?: string;
  /** Stores what the job created, in the same transaction that marks it as succeeded. */
  commit?(tx: Transaction): Promise<JobLinks | undefined>;
}

export type RunOperation<Name extends OperationName> = (
  input: OperationInput<Name>,
  target?: OperationTarget,
) => Promise<OperationOutput<Name>>;

export interface JobSpec<Name extends OperationName> extends JobLinks, Partial<Pick<JobRow, 'inputFile' | 'testFile'>> {
  readonly kind: (typeof JOB_KINDS)[number];
  readonly title: string;
  readonly request: object;
  /** Determines the queue that the job waits in. */
  readonly operation: Name;
  readonly target: OperationTarget;
  /** Jobs that change the table of `datasetId` run one at a time, each on the result of the one before. */
  readonly changesTable?: boolean;
  /** `run` runs `operation`, by default on `target`, with the job's progress and cancellation. */
  execute(run: RunOperation<Name>, createFilename: CreateFilename): Promise<JobOutput>;
}

interface ActiveJob {
  readonly id: string;
  readonly controller: AbortController;
  progress: number;
  isRunning?: boolean;
  completion?: Promise<void>;
}

export interface JobDependencies {
  readonly settings: Settings;
  readonly log: Logger;
  readonly metrics: ServerMetrics;
  readonly store: Store;
  readonly workers: WorkerDispatcher;
  readonly changes: ChangePublisher;
}

export function isFinished({ status }: JobRow): boolean {
  return !UNFINISHED.status.in.includes(status);
}

export function parseJobFailure({ failure }: JobRow): Failure | null {
  return failure === null ? null : JSON.parse(failure);
}

/** Runs long operations as jobs. A job is stored from the moment that it is accepted; only its progress is not. */
export class JobScheduler {
  private readonly activeJobs = new Map<string, ActiveJob>();
  /** Failures that could not be written to the database yet, for example because the disk is full. */
  private readonly unsavedFailures = new Map<string, Partial<JobRow>>();
  private readonly acquireTrainingSlot = createSemaphore(POOL_SIZES.training);
  /** One background thread is reserved for requests, such as downloads. */
  private readonly acquireBackgroundSlot = createSemaphore(POOL_SIZES.background - 1);
  /** By dataset id. An entry lives as long as a job holds it. */
  private readonly tableLocks = new Map<string, { acquire: Acquire; jobCount: number }>();
  private readonly services: JobDependencies;

  constructor(services: JobDependencies) {
    this.services = services;
  }

  /** Marks the jobs that the previous process left unfinished as failed. */
  async recover(): Promise<void> {
    const data = this.createFailureUpdate(SHUTDOWN_ERROR);
    await this.services.store.cleanupTransaction((tx) => tx.job.updateMany({ where: UNFINISHED, data }));
  }

  countActiveJobs(): { queued: number; running: number } {
    const running = [...this.activeJobs.values()].filter(({ isRunning }) => isRunning).length;
    return { queued: this.activeJobs.size - running, running };
  }

  assertCapacity(): void {
    const { maxJobs } = this.services.settings;
    if (this.activeJobs.size < maxJobs) return;
    throw new LeafwiseError('BUSY', `The limit of ${maxJobs} unfinished jobs is reached. Wait for one, or cancel one.`);
  }

  async start<Name extends OperationName>(wait: boolean | undefined, spec: JobSpec<Name>): Promise<JobRow> {
    const { store } = this.services;
    const { operation, target, execute, request, changesTable, ...fields } = spec;
    this.assertCapacity();
    const id = randomUUID();
    const job: ActiveJob = { id, controller: new AbortController(), progress: 0 };
    this.activeJobs.set(id, job);
    const insertion = store.transaction(async (tx) => {
      await assertLinksExist(tx, spec);
      store.assertFileExists(spec.inputFile);
      store.assertFileExists(spec.testFile);
      return tx.job.create({ data: { ...fields, id, status: 'queued', request: JSON.stringify(request) } });
    });
    job.completion = insertion
      .then(
        () => this.supervise(job, spec),
        () => undefined,
      )
      .finally(() => this.activeJobs.delete(id));
    const row = await insertion;
    return wait ? this.waitUntilFinished(id) : row;
  }

  async get(id: string): Promise<JobRow> {
    const row = await this.services.store.db.job.findUnique({ where: { id: toLookupKey(id) } });
    if (row) return { ...row, ...this.unsavedFailures.get(id) };
    throw createNotFoundError('job', id);
  }

  async waitUntilFinished(id: string): Promise<JobRow> {
    await this.activeJobs.get(id)?.completion;
    return this.get(id);
  }

  getProgress(row: JobRow): number {
    return row.status === 'succeeded' ? 1 : (this.activeJobs.get(row.id)?.progress ?? 0);
  }

  /** The stored result of `job`; null unless it has this `kind` and has succeeded. */
  async getResult<Result>(job: JobRow, kind: (typeof JOB_KINDS)[number]): Promise<Result | null> {
    if (job.kind !== kind || job.status !== 'succeeded') return null;
    const row = await this.services.store.db.jobResult.findUnique({ where: { jobId: job.id } });
    return row && JSON.parse(row.value);
  }

  /** Resolves when the job has finished, with any status. */
  async cancel(id: string, reason = new LeafwiseError('CANCELLED', 'The job was cancelled.')): Promise<void> {
    const job = this.activeJobs.get(id);
    job?.controller.abort(reason);
    await job?.completion;
  }

  /** Cancels the jobs that match one of `links`, runs the deletion `remove`, and deletes the files that it releases. */
  async deleteAndCancel<Result>(
    links: readonly JobLinks[],
    remove: (tx: Transaction) => Promise<Result>,
  ): Promise<Result> {
    const { store } = this.services;
    const findJobs = (tx: Transaction): Promise<{ id: string }[]> =>
      tx.job.findMany({ where: { OR: [...links], ...UNFINISHED }, select: { id: true } });
    const cancelJobs = (rows: { id: string }[]): Promise<unknown> => Promise.all(rows.map(({ id }) => this.cancel(id)));
    await cancelJobs(await findJobs(store.db));
    // More jobs may have started during that wait. None can start after this transaction.
    const [lateJobs, result] = await store.cleanupTransaction(
      async (tx) => [await findJobs(tx), await remove(tx)] as const,
    );
    await cancelJobs(lateJobs);
    await store.collectGarbage();
    return result;
  }

  async close(): Promise<void> {
    await Promise.all([...this.activeJobs.keys()].map((id) => this.cancel(id, SHUTDOWN_ERROR)));
  }

  private createFailureUpdate(error: unknown): Partial<JobRow> {
    const failure = toFailure(error, this.services.log);
    const status = failure.code === 'CANCELLED' ? 'cancelled' : 'failed';
    return { status, failure: JSON.stringify(failure), finishedAt: new Date(), inputFile: null, testFile: null };
  }

  private async saveFailure(id: string, data: Partial<JobRow>): Promise<void> {
    this.unsavedFailures.set(id, data);
    try {
      await this.services.store.transaction((tx) => tx.job.updateMany({ where: { id }, data }));
      this.unsavedFailures.delete(id);
    } catch {
      setTimeout(() => this.saveFailure(id, data), RETRY_INTERVAL_MS).unref();
    }
  }

  private async withTableLock(datasetId: string, signal: AbortSignal, callback: () => Promise<void>): Promise<void> {
    const lock = this.tableLocks.getOrInsertComputed(datasetId, () => ({ acquire: createSemaphore(1), jobCount: 0 }));
    lock.jobCount++;
    try {
      const release = await lock.acquire(signal);
      await callback().finally(release);
    } finally {
      if (--lock.jobCount === 0) this.tableLocks.delete(datasetId);
    }
  }

  private async supervise<Name extends OperationName>(job: ActiveJob, spec: JobSpec<Name>): Promise<void> {
    const { store, changes, log, metrics } = this.services;
    const stopTimer = metrics.jobDuration.startTimer({ kind: spec.kind });
    const { signal } = job.controller;
    const isTraining = OPERATIONS[spec.operation].queue === 'training';
    let status = 'succeeded';
    await store.withPendingFiles(async (createFilename) => {
      const executeInSlot = async (): Promise<void> => {
        const release = await (isTraining ? this.acquireTrainingSlot(signal) : this.acquireBackgroundSlot(signal));
        await this.execute(job, spec, createFilename).finally(release);
      };
      try {
        const { changesTable, datasetId } = spec;
        await (changesTable && datasetId ? this.withTableLock(datasetId, signal, executeInSlot) : executeInSlot());
      } catch (error) {
        const data = this.createFailureUpdate(signal.aborted ? signal.reason : error);
        status = String(data.status);
        await this.saveFailure(job.id, data);
      }
      await store.transaction(deleteExpiredJobs).catch((error: unknown) => toFailure(error, log));
    });
    stopTimer();
    metrics.finishedJobs.inc({ kind: spec.kind, status });
    log.info({ job: job.id, kind: spec.kind, status }, 'job ended');
    changes.publish(job.id);
  }

  private async execute<Name extends OperationName>(
    job: ActiveJob,
    spec: JobSpec<Name>,
    createFilename: CreateFilename,
  ): Promise<void> {
    const { store, workers, changes } = this.services;
    const { id } = job;
    const { signal } = job.controller;
    const writeIfActive = (write: (tx: Transaction) => Promise<unknown>): Promise<unknown> =>
      store.transaction(async (tx) => {
        signal.throwIfAborted();
        if ((await tx.job.count({ where: { id } })) > 0) return write(tx);
        throw new LeafwiseError('CANCELLED', "The job's dataset was deleted.");
      });
    await writeIfActive((tx) => tx.job.update({ where: { id }, data: { status: 'running', startedAt: new Date() } }));
    job.isRunning = true;
    changes.publish(id);
    const onProgress = (fraction: number): void => {
      if (!(fraction > job.progress)) return;
      job.progress = Math.min(1, fraction);
      changes.publish(id);
    };
    const { result, outputFile, commit } = await spec.execute(
      (input, target = spec.target) => workers.run(spec.operation, target, input, { signal, onProgress }),
      createFilename,
    );
    await writeIfActive(async (tx) => {
      const links = await commit?.(tx);
      if (result) await tx.jobResult.create({ data: { jobId: id, value: JSON.stringify(result) } });
      const data = { ...links, outputFile, status: 'succeeded', finishedAt: new Date(), inputFile: null };
      await tx.job.update({ where: { id }, data });
    });
  }
}

/** The datasets and the model of a job are looked up before its transaction, and may have been deleted since. */
async function assertLinksExist(tx: Transaction, { datasetId, testDatasetId, modelId }: JobLinks): Promise<void> {
  for (const id of [datasetId, testDatasetId])
    if (id && (await tx.dataset.count({ where: { id } })) === 0) throw createNotFoundError('dataset', id);
  if (modelId && (await tx.model.count({ where: { id: modelId } })) === 0) throw createNotFoundError('model', modelId);
}

async function deleteExpiredJobs(tx: Transaction): Promise<void> {
  const expired = await tx.job.findMany({
    where: { finishedAt: { not: null }, NOT: { kind: 'evaluate', status: 'succeeded' } },
    orderBy: { finishedAt: 'desc' },
    skip: MAX_RETAINED_JOBS,
    take: MAX_RETAINED_JOBS,
    select: { id: true },
  });
  if (expired.length > 0) await tx.job.deleteMany({ where: { id: { in: expired.map(({ id }) => id) } } });
}
