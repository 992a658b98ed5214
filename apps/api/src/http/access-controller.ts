import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { writeFileAtomic } from '@leafwise/table-io';
import { LeafwiseError } from '@leafwise/tree-core';
import { parseCookie } from 'cookie';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { isLoopback, type Settings } from '../config/settings.ts';
import type { Access } from '../services/services.ts';

export const TOKEN_FILES: Record<Access, string> = { write: 'token', read: 'read-token' };
export const SESSION_LIFETIME_MS = 14 * 24 * 3600 * 1000;
const RATE_WINDOW_SECONDS = 10;

function isTimingSafeEqual(first: string, second: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(first), digest(second));
}

function signSession(token: string, expiry: string): string {
  return `${expiry}.${createHmac('sha256', token).update(`session:${expiry}`).digest('base64url')}`;
}

async function readOrCreateToken(dataDir: string, access: Access): Promise<string> {
  const path = join(dataDir, TOKEN_FILES[access]);
  if (!existsSync(path)) await writeFileAtomic(path, `${randomBytes(32).toString('base64url')}\n`, 0o600);
  const token = (await readFile(path, 'utf8')).trim();
  if (token.length >= 16) return token;
  throw new LeafwiseError(
    'BAD_OPTION',
    `The token in "${path}" has ${token.length} characters, expected at least 16. Delete the file to generate a new token.`,
  );
}

/** Host, origin, rate and token checks for both HTTP and WebSocket. */
export class AccessController {
  private readonly limiter: RateLimiterMemory;
  /** Browsers send a cookie to every port of a host, so the name includes the port. */
  readonly cookieName: string;
  private readonly settings: Settings;
  private readonly tokens: ReadonlyMap<Access, string>;

  private constructor(settings: Settings, tokens: ReadonlyMap<Access, string>) {
    this.settings = settings;
    this.tokens = tokens;
    this.limiter = new RateLimiterMemory({
      points: settings.rateLimit * RATE_WINDOW_SECONDS,
      duration: RATE_WINDOW_SECONDS,
    });
    this.cookieName = `leafwise-${settings.port}`;
  }

  /**
   * If neither token is configured, both are generated at first start. If the read-write token is configured, none is.
   */
  static async open(settings: Settings): Promise<AccessController> {
    const { needsToken, dataDir, token, readToken } = settings;
    const tokens = new Map<Access, string>();
    if (needsToken) tokens.set('write', token ?? (await readOrCreateToken(dataDir, 'write')));
    if (needsToken && (readToken ?? !token))
      tokens.set('read', readToken ?? (await readOrCreateToken(dataDir, 'read')));
    return new AccessController(settings, tokens);
  }

  /**
   * Prevents DNS rebinding: a foreign page can resolve its own host name to loopback and pass the same-origin check.
   */
  assertAllowedHost({ headers }: IncomingMessage): void {
    if (!isLoopback(this.settings.host)) return;
    const host = headers.host?.toLowerCase() ?? '';
    // A proxy may forward the default port of its scheme, which an origin omits.
    const matchesHost = (origin: string): boolean =>
      URL.parse(`${new URL(origin).protocol}//${host}`)?.origin === origin;
    if (isLoopback(host.replace(/:\d+$/, '')) || this.settings.origins.some(matchesHost)) return;
    throw new LeafwiseError(
      'FORBIDDEN',
      'The Host header is not allowed. If it names your reverse proxy, add it to --origins.',
    );
  }

  /**
   * Non-browser clients send neither `Origin` nor `Sec-Fetch-Site`. A browser sends at least one, and a page cannot
   * forge them.
   */
  assertAllowedOrigin(request: IncomingMessage): void {
    this.assertAllowedHost(request);
    const { origin, host, 'sec-fetch-site': site = 'none' } = request.headers;
    const isAllowed =
      origin === undefined
        ? site === 'none' || site === 'same-origin'
        : this.settings.origins.includes(origin) ||
          (URL.canParse(origin) && new URL(origin).host === host?.toLowerCase());
    if (!isAllowed)
      throw new LeafwiseError(
        'FORBIDDEN',
        'Cross-origin requests are not allowed. To allow this origin, add it to --origins.',
      );
  }

  async consumeRateLimit({ socket }: IncomingMessage): Promise<void> {
    await this.limiter.consume(socket.remoteAddress ?? '').catch(({ msBeforeNext }: { msBeforeNext: number }) => {
      const retryAfter = Math.ceil(msBeforeNext / 1000);
      throw new LeafwiseError('BUSY', `Too many requests. Try again in ${retryAfter} s.`, { retryAfter });
    });
  }

  /**
   * The access level of `explicitToken`, else of the `Authorization` header, else of the session cookie; null if
   * invalid.
   */
  getAccess({ headers }: IncomingMessage, explicitToken?: unknown): Access | null {
    if (!this.settings.needsToken) return 'write';
    const presented =
      typeof explicitToken === 'string' ? explicitToken : /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
    const session = parseCookie(headers.cookie ?? '')[this.cookieName] ?? '';
    const [expiry] = session.split('.');
    const matchesToken = (token: string): boolean =>
      presented === undefined
        ? Number(expiry) > Date.now() && isTimingSafeEqual(session, signSession(token, expiry))
        : isTimingSafeEqual(presented, token);
    return [...this.tokens].find(([, token]) => matchesToken(token))?.[0] ?? null;
  }

  requireAccess(request: IncomingMessage, explicitToken?: unknown): Access {
    const access = this.getAccess(request, explicitToken);
    if (access) return access;
    throw new LeafwiseError(
      'UNAUTHENTICATED',
      'This server needs a valid token. Sign in, or send it as "Authorization: Bearer TOKEN".',
    );
  }

  /** A session contains a signature instead of the token, and becomes invalid when the token changes. */
  createSession(access: Access): string {
    return signSession(this.tokens.get(access) ?? '', String(Date.now() + SESSION_LIFETIME_MS));
  }
}
