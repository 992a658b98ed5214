import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';

interface SocketOptions {
  readonly token?: string;
  readonly headers?: Record<string, string>;
  readonly operationName?: string;
  readonly variables?: Record<string, unknown>;
}

/** Runs an operation over a WebSocket and yields each result. */
export async function* iterateOverSocket(
  url: string,
  query: string,
  { token, headers, ...payload }: SocketOptions = {},
) {
  class SocketWithHeaders extends WebSocket {
    constructor(address: string, protocol: string) {
      super(address, protocol, { headers });
    }
  }
  const client = createClient({
    url: `${url.replace('http', 'ws')}/graphql`,
    webSocketImpl: SocketWithHeaders,
    connectionParams: { token },
    retryAttempts: 0,
  });
  try {
    for await (const result of client.iterate({ query, ...payload })) yield JSON.parse(JSON.stringify(result));
  } finally {
    await Promise.resolve(client.dispose()).catch(() => undefined);
  }
}

/** Returns the first result, or the error of the socket. */
export async function requestOverSocket(...args: Parameters<typeof iterateOverSocket>) {
  try {
    for await (const result of iterateOverSocket(...args)) return result;
  } catch (failure) {
    return Array.isArray(failure) ? { errors: failure } : { failure };
  }
}
