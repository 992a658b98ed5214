import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { LeafwiseError } from '@leafwise/tree-core';
import {
  type ExecutionArgs,
  GraphQLError,
  type GraphQLSchema,
  getOperationAST,
  locatedError,
  parse,
  specifiedRules,
  validate,
} from 'graphql';
import { CloseCode, handleProtocols, makeServer, type Server as Protocol, type SubscribePayload } from 'graphql-ws';
import { type WebSocket, WebSocketServer } from 'ws';
import { toFailure } from '../errors.ts';
import { formatError } from '../graphql/format-error.ts';
import { assertCostWithinLimits, createLimitError, DEPTH_RULE, QUERY_LIMITS } from '../graphql/limits.ts';
import { assertDocumentNesting, assertJsonNesting } from '../graphql/nesting.ts';
import type { Access, Services } from '../services/services.ts';
import type { AccessController } from './access-controller.ts';
import { getHttpStatus } from './respond.ts';

interface Connection {
  readonly request: IncomingMessage;
  readonly signal: AbortSignal;
  /** Set when the client authenticates. Returns null once its session has expired. */
  getAccess?: () => Access | null;
}

const PING_INTERVAL_MS = 30_000;
const GOING_AWAY = 1001;

function withCode(error: GraphQLError, code: string): GraphQLError {
  return new GraphQLError(error.message, { nodes: error.nodes, extensions: { code, ...error.extensions } });
}

/** Apollo's validation does not apply to WebSocket operations, so the same rules are applied here. */
function prepareOperation(
  schema: GraphQLSchema,
  { query, operationName, variables }: SubscribePayload,
): ExecutionArgs | GraphQLError[] {
  assertJsonNesting(variables);
  assertDocumentNesting(query);
  let document: ExecutionArgs['document'];
  try {
    document = parse(query, { maxTokens: QUERY_LIMITS.tokens });
  } catch (error) {
    if (error instanceof GraphQLError) return [withCode(error, 'GRAPHQL_PARSE_FAILED')];
    throw error;
  }
  const errors = validate(schema, document, [...specifiedRules, DEPTH_RULE]);
  if (errors.length > 0) return errors.map((error) => withCode(error, 'GRAPHQL_VALIDATION_FAILED'));
  if (!getOperationAST(document, operationName)) {
    const message = '`operationName` must name one operation of the document.';
    return [withCode(new GraphQLError(message), 'OPERATION_RESOLUTION_FAILURE')];
  }
  assertCostWithinLimits(schema, document, operationName, variables);
  return { schema, document, operationName, variableValues: variables };
}

function createProtocol(
  schema: GraphQLSchema,
  services: Services,
  accessController: AccessController,
): Protocol<Connection> {
  const formatErrors = (errors: readonly GraphQLError[]) => errors.map((error) => formatError(error, services.log));
  return makeServer<Record<string, unknown>, Connection>({
    onConnect({ extra, connectionParams }) {
      extra.getAccess = () => accessController.getAccess(extra.request, connectionParams?.token);
      return extra.getAccess() !== null;
    },
    async onSubscribe({ extra: { request, signal }, connectionParams, subscriptions }, _id, payload) {
      try {
        const access = accessController.requireAccess(request, connectionParams?.token);
        await accessController.consumeRateLimit(request);
        if (Object.keys(subscriptions).length > QUERY_LIMITS.operations)
          throw createLimitError(`A connection may have at most ${QUERY_LIMITS.operations} concurrent operations.`);
        const prepared = prepareOperation(schema, payload);
        return Array.isArray(prepared) ? prepared : { ...prepared, contextValue: { ...services, access, signal } };
      } catch (error) {
        return [locatedError(error, undefined)];
      }
    },
    onError: (_context, _id, _payload, errors) => formatErrors(errors),
    onNext: (_context, _id, _payload, _args, { data, errors }) => ({ data, errors: errors && formatErrors(errors) }),
  });
}

/** Replaces the adapter of graphql-ws, which prints stack traces and sends internal error messages to the client. */
function attachSocket(
  protocol: Protocol<Connection>,
  client: WebSocket,
  request: IncomingMessage,
  { log }: Services,
): void {
  const controller = new AbortController();
  const connection: Connection = { request, signal: controller.signal };
  let isAlive = true;
  const pingTimer = setInterval(() => {
    if (connection.getAccess?.() === null) client.close(CloseCode.Forbidden, 'Forbidden');
    if (isAlive) client.ping();
    else client.terminate();
    isAlive = false;
  }, PING_INTERVAL_MS);
  const onClosed = protocol.opened(
    {
      protocol: client.protocol,
      send: (data) => new Promise((resolve) => client.send(data, () => resolve())),
      close: (code, reason) => client.close(code, reason),
      onMessage: (handle) =>
        client.on('message', (data) =>
          handle(String(data)).catch((error: unknown) =>
            client.close(CloseCode.InternalServerError, toFailure(error, log).code),
          ),
        ),
    },
    connection,
  );
  client.on('pong', () => {
    isAlive = true;
  });
  // ws has already closed the socket with the matching close code.
  client.on('error', () => undefined);
  client.once('close', (code, reason) => {
    clearInterval(pingTimer);
    controller.abort();
    onClosed(code, String(reason)).catch((error: unknown) => toFailure(error, log));
  });
}

/** A server may ignore any other `Upgrade`, such as the `h2c` that Java's HTTP client offers by default. */
export function isWebSocketRequest({ method, headers }: IncomingMessage): boolean {
  return method === 'GET' && headers.upgrade?.toLowerCase() === 'websocket';
}

/** Serves graphql-ws at `/graphql`. Returns a function that closes all sockets. */
export function serveWebSockets(
  server: Server,
  schema: GraphQLSchema,
  services: Services,
  accessController: AccessController,
): () => void {
  const protocol = createProtocol(schema, services, accessController);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: QUERY_LIMITS.bodyBytes, handleProtocols });
  server.on('upgrade', async (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    socket.on('error', () => socket.destroy());
    try {
      if (request.url?.split('?')[0] !== '/graphql')
        throw new LeafwiseError('NOT_FOUND', 'WebSockets are served only at /graphql.');
      accessController.assertAllowedOrigin(request);
      await accessController.consumeRateLimit(request);
      sockets.handleUpgrade(request, socket, head, (client) => attachSocket(protocol, client, request, services));
    } catch (error) {
      socket.end(
        `HTTP/1.1 ${getHttpStatus(toFailure(error, services.log).code)} Refused\r\nConnection: close\r\n\r\n`,
        () => socket.destroy(),
      );
    }
  });
  return () => {
    for (const client of sockets.clients) client.close(GOING_AWAY);
  };
}
