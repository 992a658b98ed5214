import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import compression from 'compression';
import express, { type RequestHandler, type Response } from 'express';

const INLINE_SCRIPT = /<script(?![^>]*\ssrc=)[^>]*>(.*?)<\/script>/gis;

/** Allows only the inline scripts of `html` and same-origin resources. */
function createContentSecurityPolicy(html: string): string {
  const hashes = [...html.matchAll(INLINE_SCRIPT)].map(
    ([, script]) => `'sha256-${createHash('sha256').update(script.replace(/\r\n?/g, '\n')).digest('base64')}'`,
  );
  return [
    "default-src 'self'",
    ["script-src 'self'", ...new Set(hashes)].join(' '),
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "font-src 'self' data:",
    "worker-src 'self' blob:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ');
}

const DEFAULT_QUERY = `{
  dataset(name: "drug200") {
    segment(query: "female, BP HIGH", target: "Drug") {
      rowCount
      description
      classes { label count probability low high lift }
    }
  }
}
`;

/** Serves GraphiQL to a browser at `/graphql`. The page embeds all its code, and is rendered on the first request. */
export function createExplorerHandler(): RequestHandler {
  let page: { html: string; policy: string } | undefined;
  return async (request, response, next) => {
    if (!request.headers.accept?.includes('text/html')) return next();
    if (!page) {
      const { renderGraphiQL } = await import('@graphql-yoga/render-graphiql');
      const html = renderGraphiQL({
        title: 'Leafwise API',
        endpoint: '/graphql',
        subscriptionsProtocol: 'WS',
        defaultQuery: DEFAULT_QUERY,
        credentials: 'same-origin',
      });
      page = { html, policy: createContentSecurityPolicy(html) };
    }
    response.set({ 'Content-Security-Policy': page.policy, Vary: 'Accept' }).send(page.html);
  };
}

/** A Next.js static export, in which `/tree` is `tree.html` or `tree/index.html`. */
export function createDashboardHandlers(directory: string): RequestHandler[] {
  if (!existsSync(join(directory, 'index.html')))
    return [(request, response, next) => (request.path === '/' ? response.redirect('/graphql') : next())];
  const policies = new Map<string, { modified: number; policy: string }>();

  function setHeaders(response: Response, path: string): void {
    response.set(
      'Cache-Control',
      path.startsWith(join(directory, '_next', 'static')) ? 'public, max-age=31536000, immutable' : 'no-cache',
    );
    if (!path.endsWith('.html')) return;
    const modified = statSync(path).mtimeMs;
    const cached = policies.get(path);
    const policy =
      cached?.modified === modified ? cached.policy : createContentSecurityPolicy(readFileSync(path, 'utf8'));
    policies.set(path, { modified, policy });
    response.set('Content-Security-Policy', policy);
  }

  const serveStatic = express.static(directory, { redirect: false, setHeaders });
  const createFallback =
    (rewritePath: (path: string) => string, status = 200): RequestHandler =>
    (request, response, next) => {
      request.url = rewritePath(request.originalUrl.split('?')[0].replace(/\/$/, ''));
      serveStatic(request, response.status(status), next);
    };
  return [
    compression(),
    serveStatic,
    createFallback((path) => `${path}.html`),
    createFallback((path) => `${path}/index.html`),
    createFallback(() => '/404.html', 404),
  ];
}
