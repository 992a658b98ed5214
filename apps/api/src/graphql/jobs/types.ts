import { ID } from 'type-graphql';
import type { Failure } from '../../errors.ts';
import { JOB_KINDS, JOB_STATUSES } from '../../jobs/job-scheduler.ts';
import type { JobRow } from '../../storage/database.ts';
import { arg } from '../decorators.ts';
import { defineEnumType, defineObjectType, nullable } from '../define-type.ts';
import { JsonScalar, TimeScalar } from '../scalars.ts';

export const JobKindEnum = defineEnumType('JobKind', 'The kind of a job.', JOB_KINDS);
export const JobStatusEnum = defineEnumType(
  'JobStatus',
  'The status of a job. The last three are terminal.',
  JOB_STATUSES,
);

export const FailureType = defineObjectType<Failure>('Failure', 'The error of a failed or cancelled job.', {
  code: [String, 'A stable error code, as in `extensions.code`.'],
  message: [String, 'The error message.'],
  details: [JsonScalar, 'Additional fields of the error, such as `column`, `option` and `relatedOptions`.'],
});

export const JobType = defineObjectType<JobRow>(
  'Job',
  'A long-running operation. It is stored with its result, and persists across requests and restarts.',
  {
    id: [ID, 'The job id.'],
    kind: [JobKindEnum, 'Determines which result field is set.'],
    title: [String, 'A human-readable summary.'],
    status: [JobStatusEnum, 'The current status.'],
    createdAt: [TimeScalar, 'When the job was accepted.'],
    startedAt: [nullable(TimeScalar), 'When the job started running.'],
    finishedAt: [nullable(TimeScalar), 'When the job finished.'],
  },
);

export const waitArg = arg('wait', nullable(Boolean), 'Respond when the job has finished instead of immediately.');
