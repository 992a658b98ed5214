import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { LeafwiseError } from '@leafwise/tree-core';
import pino from 'pino';
import { readCatalog } from './config/catalog.ts';
import type { Settings } from './config/settings.ts';
import { startApollo } from './graphql/apollo.ts';
import { createSchema } from './graphql/schema.ts';
import { AccessController } from './http/access-controller.ts';
import { createApp } from './http/app.ts';
import { createMessageClasses } from './http/message-classes.ts';
import { isWebSocketRequest, serveWebSockets } from './http/websocket.ts';
import { JobScheduler } from './jobs/job-scheduler.ts';
import { ServerMetrics } from './metrics.ts';
import { AliasRegistry } from './services/alias-registry.ts';
import { PredictionBatcher } from './services/prediction-batcher.ts';
import { addSamples } from './services/samples.ts';
import type { Services } from './services/services.ts';
import { ChangePublisher } from './storage/change-publisher.ts';
import { restrictDataDirectory } from './storage/permissions.ts';
import { Store } from './storage/store.ts';
import { WorkerDispatcher } from './workers/dispatcher.ts';

export { TOKEN_FILES } from './http/access-controller.ts';

export interface RunningServer {
  readonly url: string;
  /** Marks unfinished jobs as failed, drains requests and unlocks the data directory. */
  close(): Promise<void>;
}

/** Long enough for the largest upload on a slow connection. The upload route has a much shorter idle timeout. */
const REQUEST_TIMEOUT_MS = 6 * 3600 * 1000;
const SHUTDOWN_TIMEOUT_MS = 10_000;
/** A download URL contains a segment query, which may list thousands of labels. */
const MAX_HEADER_BYTES = 256 * 1024;
const LISTEN_FAILURES = new Map([
  ['EADDRINUSE', 'the port is in use. Choose another with `port`'],
  ['EACCES', 'permission is denied. Set `port` above 1023'],
]);

async function listen(server: Server, { host, port }: Settings): Promise<string> {
  await once(server.listen(port, host), 'listening').catch(({ code = '' }: NodeJS.ErrnoException) => {
    const problem = LISTEN_FAILURES.get(code) ?? 'this machine has no such address. Check `host`';
    const option = LISTEN_FAILURES.has(code) ? 'port' : 'host';
    throw new LeafwiseError('BAD_OPTION', `Cannot listen on ${host} port ${port}: ${problem}.`, { option });
  });
  const hostname = host === '0.0.0.0' || host === '::' ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  return `http://${hostname}:${(server.address() as AddressInfo).port}`;
}

async function openServices(settings: Settings): Promise<Services> {
  // A log on a full disk or a closed pipe loses lines, but must not stop the server.
  process.stderr.on('error', () => undefined);
  const log = pino(
    {
      level: settings.logLevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    process.stderr,
  );
  const catalog = await readCatalog(settings.sources);
  const store = await Store.open(settings);
  if (!(await restrictDataDirectory(settings.dataDir)))
    log.warn('Cannot restrict the data directory to its owner. Check the owner and mode of its files.');
  const dependencies = {
    settings,
    log,
    metrics: new ServerMetrics(),
    store,
    workers: new WorkerDispatcher(store, settings, catalog),
    changes: new ChangePublisher(),
  };
  const services = {
    ...dependencies,
    jobs: new JobScheduler(dependencies),
    aliases: new AliasRegistry(store),
    predictions: new PredictionBatcher(dependencies.workers),
  };
  await services.jobs.recover();
  await store.collectGarbage();
  if (settings.samples) await addSamples(services);
  return services;
}

/** Opens the data directory and serves the API and the dashboard on one port. */
export async function startServer(settings: Settings): Promise<RunningServer> {
  const services = await openServices(settings);
  const { log, store, workers, jobs } = services;
  const accessController = await AccessController.open(settings);
  const schema = createSchema(services.changes);
  const apollo = await startApollo(schema, services);
  let shutdown: Promise<void> | undefined;
  const app = createApp(services, accessController, apollo, () => shutdown !== undefined);
  const server = createServer(
    {
      ...createMessageClasses(app),
      maxHeaderSize: MAX_HEADER_BYTES,
      requestTimeout: REQUEST_TIMEOUT_MS,
      headersTimeout: 60_000,
      keepAliveTimeout: 65_000,
      shouldUpgradeCallback: isWebSocketRequest,
    },
    app,
  );
  const closeSockets = serveWebSockets(server, schema, services, accessController);
  const url = await listen(server, settings);
  workers.warmUp();
  log.info(
    { url, database: settings.databaseUrl ? 'postgresql' : 'libsql', needsToken: settings.needsToken },
    'listening',
  );

  async function shutDown(): Promise<void> {
    const drained = new Promise((resolve) => server.close(resolve));
    const idleTimer = setInterval(() => server.closeIdleConnections(), 20);
    await jobs.close();
    closeSockets();
    await Promise.race([drained, sleep(SHUTDOWN_TIMEOUT_MS, null, { ref: false })]);
    clearInterval(idleTimer);
    server.closeAllConnections();
    await jobs.close();
    await apollo.stop();
    await workers.close();
    await store.close();
    log.info('stopped');
  }

  return { url, close: () => (shutdown ??= shutDown()) };
}
