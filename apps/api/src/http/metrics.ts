import type { RequestHandler } from 'express';
import type { Services } from '../services/services.ts';

const ROUTES = new Set([
  '/graphql',
  '/session',
  '/metrics',
  '/healthz',
  '/readyz',
  '/upload',
  '/upload/score',
  '/upload/model',
  '/download',
]);
/** nginx's status for a request whose client disconnected. */
const CLIENT_CLOSED_STATUS = 499;

/** Downloads share one label, as do the files of the dashboard and unknown paths. */
function getRouteLabel(path: string): string {
  const route = path.toLowerCase().replace(/(?<=^\/download)\/.*|\/$/s, '');
  return ROUTES.has(route) ? route : 'other';
}

/** Records the metrics of each request, and logs it at the level `debug`. */
export function createRequestObserver({ log, metrics }: Services): RequestHandler {
  return ({ method, path }, response, next) => {
    const startTime = performance.now();
    response.once('close', () => {
      const milliseconds = performance.now() - startTime;
      const [route, status] = [
        getRouteLabel(path),
        response.writableFinished ? response.statusCode : CLIENT_CLOSED_STATUS,
      ];
      metrics.requests.inc({ route, method, status });
      metrics.requestDuration.observe({ route }, milliseconds / 1000);
      // The query string contains user queries and names, so it is not logged.
      log.debug({ method, route: path, status, ms: Math.round(milliseconds) }, 'request');
    });
    next();
  };
}

export function createMetricsHandler({ metrics, jobs, workers }: Services): RequestHandler {
  return async (_request, response) => {
    for (const [status, count] of Object.entries(jobs.countActiveJobs())) metrics.activeJobs.set({ status }, count);
    metrics.tableCacheBytes.set(workers.tables.getByteLength());
    response.set('Content-Type', metrics.registry.contentType).end(await metrics.registry.metrics());
  };
}
