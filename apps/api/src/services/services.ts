import type { JobDependencies, JobScheduler } from '../jobs/job-scheduler.ts';
import type { AliasRegistry } from './alias-registry.ts';
import type { PredictionBatcher } from './prediction-batcher.ts';

export interface Services extends JobDependencies {
  readonly jobs: JobScheduler;
  readonly aliases: AliasRegistry;
  readonly predictions: PredictionBatcher;
}

export type Access = 'read' | 'write';

/** The GraphQL context of one request. */
export interface Context extends Services {
  readonly access: Access;
  /** Aborts when the client disconnects. */
  readonly signal: AbortSignal;
}
