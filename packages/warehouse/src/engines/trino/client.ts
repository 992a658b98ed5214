import { setTimeout as sleep } from 'node:timers/promises';
import pRetry, { AbortError } from 'p-retry';
import { QueryTooLargeError, type SqlRow } from '../engine.ts';

// This implements Trino's client protocol, because its Node client cannot retry, or cancel a query before the first
// rows.

export interface Page {
  readonly nextUri?: string;
  readonly columns?: readonly { readonly name: string; readonly type: string }[];
  readonly data?: readonly SqlRow[];
  readonly error?: { readonly message: string; readonly errorName?: string };
}

/** The protocol requires retrying these. Both a page request and a read-only query are idempotent. */
const RETRYABLE_STATUSES = [429, 502, 503, 504];
/** Per request. Trino abandons a query whose client is silent for five minutes. */
const RETRY_TIMEOUT_MS = 120_000;
const RETRY_OPTIONS = { retries: Infinity, minTimeout: 100, maxTimeout: 5000, maxRetryTime: RETRY_TIMEOUT_MS };
/** An address that has never answered is probably wrong, so it is retried only briefly. */
const MAX_FIRST_CONTACT_ATTEMPTS = 5;
const TOO_LARGE_ERROR_NAME = /COMPILER|QUERY_TEXT_TOO_LARGE/;
const CANCEL_TIMEOUT_MS = 5000;
const MAX_ERROR_BODY_LENGTH = 500;

/** `Retry-After` is a number of seconds or an HTTP date. Returns milliseconds; 0 if it is absent or invalid. */
function parseRetryAfter({ headers }: Response): number {
  const value = headers.get('Retry-After') ?? '';
  return Math.max(0, /^[\d.]+$/.test(value) ? 1000 * Number(value) : Date.parse(value) - Date.now()) || 0;
}

/** The body has the cause. From a proxy it may be HTML, and may repeat the request's headers. */
async function describeResponse(response: Response, credentials: string): Promise<string> {
  const body = (await response.text().catch(() => ''))
    .replaceAll(credentials, '***')
    .replace(/<[^<>]*>|\p{Cc}/gu, ' ')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, MAX_ERROR_BODY_LENGTH);
  return `Trino responded with ${response.status} ${response.statusText}${body && `: ${body}`}`;
}

/** Returns a function that runs a query. `address` is the URL of the coordinator, with the user and any password. */
export function createTrinoClient(address: URL, signal?: AbortSignal): (sql: string) => AsyncGenerator<Page> {
  const user = decodeURIComponent(address.username) || 'leafwise';
  const credentials = Buffer.from(`${user}:${decodeURIComponent(address.password)}`).toString('base64');
  const headers = {
    'X-Trino-User': user,
    'X-Trino-Source': 'leafwise',
    'X-Trino-Time-Zone': 'UTC',
    ...(address.password ? { Authorization: `Basic ${credentials}` } : {}),
  };
  /** Credentials are sent only to the configured coordinator, whichever host a response names. */
  const toCoordinatorUrl = (uri: string): string => {
    const { pathname, search } = new URL(uri, address.origin);
    return address.origin + pathname + search;
  };
  let hasAnswered = false;

  function fetchPage(uri: string, body?: string): Promise<Page> {
    const deadline = Date.now() + RETRY_TIMEOUT_MS;
    const method = body ? 'POST' : 'GET';
    const attempt = async (): Promise<Page> => {
      const response = await fetch(toCoordinatorUrl(uri), { method, headers, body, signal, redirect: 'manual' });
      if (response.ok) {
        const page = (await response.json()) as Page;
        hasAnswered = true;
        return page;
      }
      const message = await describeResponse(response, credentials);
      if (!RETRYABLE_STATUSES.includes(response.status)) throw new AbortError(message);
      hasAnswered = true;
      const delay = parseRetryAfter(response);
      if (Date.now() + delay > deadline) throw new AbortError(`${message} (retry after ${Math.ceil(delay / 1000)} s)`);
      await sleep(delay, undefined, { signal });
      throw new Error(message);
    };
    return pRetry(attempt, {
      ...RETRY_OPTIONS,
      signal,
      shouldRetry: ({ attemptNumber }) => hasAnswered || attemptNumber < MAX_FIRST_CONTACT_ATTEMPTS,
    });
  }

  return async function* fetchPages(sql) {
    let page = await fetchPage('/v1/statement', sql);
    try {
      for (;;) {
        const { error } = page;
        if (error) {
          const ErrorClass = TOO_LARGE_ERROR_NAME.test(error.errorName ?? '') ? QueryTooLargeError : Error;
          throw Object.assign(new ErrorClass(error.message), { code: error.errorName });
        }
        yield page;
        if (!page.nextUri) return;
        page = await fetchPage(page.nextUri);
      }
    } finally {
      // If this fails, Trino abandons the query after its client timeout.
      if (page.nextUri)
        await fetch(toCoordinatorUrl(page.nextUri), {
          method: 'DELETE',
          headers,
          redirect: 'manual',
          signal: AbortSignal.timeout(CANCEL_TIMEOUT_MS),
        }).catch(() => undefined);
    }
  };
}
