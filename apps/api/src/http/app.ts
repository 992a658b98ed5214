import { resolve } from 'node:path';
import type { ApolloServer } from '@apollo/server';
import { LeafwiseError } from '@leafwise/tree-core';
import cors from 'cors';
import express, { type CookieOptions, type Express, type Request, type RequestHandler, Router } from 'express';
import helmet from 'helmet';
import { ASSETS } from '../config/assets.ts';
import { assertWriteAccess } from '../graphql/decorators.ts';
import { QUERY_LIMITS } from '../graphql/limits.ts';
import type { Context, Services } from '../services/services.ts';
import { type AccessController, SESSION_LIFETIME_MS } from './access-controller.ts';
import { createApolloHandler } from './apollo-handler.ts';
import { createApiCompression } from './compression.ts';
import { createDownloadRouter } from './downloads.ts';
import { createMetricsHandler, createRequestObserver } from './metrics.ts';
import { createDashboardHandlers, createExplorerHandler } from './pages.ts';
import { createDisconnectSignal, createErrorHandler } from './respond.ts';
import { createUploadRouter } from './uploads.ts';

const API_PATHS = ['/graphql', '/upload', '/download', '/session', '/metrics'];
const EXPOSED_HEADERS = ['Content-Disposition', 'Leafwise-Job', 'Leafwise-Model', 'Leafwise-Absent-Columns'];

function createGuard(assert: (request: Request) => unknown): RequestHandler {
  return async (request, _response, next) => {
    await assert(request);
    next();
  };
}

function createSessionRouter(accessController: AccessController): Router {
  const getCookieOptions = ({ headers }: Request): CookieOptions => ({
    httpOnly: true,
    sameSite: 'strict',
    secure: headers.origin?.startsWith('https:'),
  });
  return Router()
    .get('/', (request, response) => void response.json({ access: accessController.getAccess(request) }))
    .post('/', express.json({ limit: '4kb' }), (request, response) => {
      const token: unknown = request.body?.token;
      const access = accessController.requireAccess(request, typeof token === 'string' ? token.trim() : '');
      response
        .cookie(accessController.cookieName, accessController.createSession(access), {
          ...getCookieOptions(request),
          maxAge: SESSION_LIFETIME_MS,
        })
        .json({ access });
    })
    .delete(
      '/',
      (request, response) =>
        void response.clearCookie(accessController.cookieName, getCookieOptions(request)).status(204).end(),
    );
}

export function createApp(
  services: Services,
  accessController: AccessController,
  apollo: ApolloServer<Context>,
  isStopping: () => boolean,
): Express {
  const { settings, store, log } = services;
  const requireAuthentication = createGuard((request) => accessController.requireAccess(request));
  const app = express().set('etag', false).set('query parser', false);
  app.use(
    createRequestObserver(services),
    // This server uses plain HTTP; HSTS is left to the proxy that terminates TLS.
    helmet({
      contentSecurityPolicy: {
        useDefaults: false,
        directives: { defaultSrc: "'none'", styleSrc: "'unsafe-inline'", frameAncestors: "'none'" },
      },
      strictTransportSecurity: false,
      frameguard: { action: 'deny' },
    }),
    createGuard((request) => accessController.assertAllowedHost(request)),
  );
  app.get('/healthz', (_request, response) => void response.json({ status: 'ok' }));
  app.get('/readyz', async (_request, response) => {
    const isReady = !isStopping() && (await store.db.setting.count().then(Boolean, () => false));
    response.status(isReady ? 200 : 503).json({ status: isReady ? 'ready' : 'unavailable' });
  });
  app.get('/graphql', createExplorerHandler());
  app.use(
    API_PATHS,
    createGuard((request) => accessController.assertAllowedOrigin(request)),
    cors({ origin: [...settings.origins], credentials: true, exposedHeaders: EXPOSED_HEADERS }),
    createGuard((request) => accessController.consumeRateLimit(request)),
    (_request, response, next) => {
      response.set('Cache-Control', 'no-store');
      next();
    },
    createApiCompression(),
  );
  app.get('/metrics', requireAuthentication, createMetricsHandler(services));
  app.use('/session', createSessionRouter(accessController));
  app.use(
    '/graphql',
    requireAuthentication,
    express.json({ limit: QUERY_LIMITS.bodyBytes }),
    createApolloHandler(apollo, async (request, response) => ({
      ...services,
      access: accessController.requireAccess(request),
      signal: createDisconnectSignal(response),
    })),
  );
  app.use(
    '/upload',
    createGuard((request) => assertWriteAccess({ access: accessController.requireAccess(request) })),
    createUploadRouter(services),
  );
  app.use('/download', requireAuthentication, createDownloadRouter(services));
  const rejectUnknownRoute = createGuard(() =>
    Promise.reject(new LeafwiseError('NOT_FOUND', 'No route matches this method and path.')),
  );
  app.use(API_PATHS, rejectUnknownRoute);
  app.use(createDashboardHandlers(resolve(settings.dashboardDir ?? ASSETS.dashboard)), rejectUnknownRoute);
  return app.use(createErrorHandler(log));
}
