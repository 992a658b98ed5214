import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';

const REQUEST_BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];
const JOB_BUCKETS = [0.1, 0.5, 1, 5, 15, 60, 300, 1800];

/** The Prometheus metrics of a server. Every label has a fixed set of values, so none holds text from a client. */
export class ServerMetrics {
  readonly registry = new Registry();
  private readonly registers = [this.registry];

  readonly requests = new Counter({
    name: 'leafwise_http_requests_total',
    help: 'Finished HTTP requests.',
    labelNames: ['route', 'method', 'status'],
    registers: this.registers,
  });
  readonly requestDuration = new Histogram({
    name: 'leafwise_http_request_duration_seconds',
    help: 'The time from the headers of a request to the end of its response.',
    labelNames: ['route'],
    buckets: REQUEST_BUCKETS,
    registers: this.registers,
  });
  readonly graphqlErrors = new Counter({
    name: 'leafwise_graphql_errors_total',
    help: 'Errors in GraphQL responses over HTTP, which may have the status 200.',
    labelNames: ['code'],
    registers: this.registers,
  });
  readonly predictedRows = new Counter({
    name: 'leafwise_predicted_rows_total',
    help: 'Rows predicted by predict, predictRows and scoring jobs.',
    labelNames: ['source'],
    registers: this.registers,
  });
  readonly activeJobs = new Gauge({
    name: 'leafwise_jobs',
    help: 'Unfinished jobs.',
    labelNames: ['status'],
    registers: this.registers,
  });
  readonly finishedJobs = new Counter({
    name: 'leafwise_jobs_total',
    help: 'Finished jobs.',
    labelNames: ['kind', 'status'],
    registers: this.registers,
  });
  readonly jobDuration = new Histogram({
    name: 'leafwise_job_duration_seconds',
    help: 'The time from the acceptance of a job to its end.',
    labelNames: ['kind'],
    buckets: JOB_BUCKETS,
    registers: this.registers,
  });
  readonly tableCacheBytes = new Gauge({
    name: 'leafwise_table_cache_bytes',
    help: 'The size of the cached tables and their indexes.',
    registers: this.registers,
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }
}
