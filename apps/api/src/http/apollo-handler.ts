import { type ApolloServer, type BaseContext, HeaderMap } from '@apollo/server';
import type { Request, RequestHandler, Response } from 'express';

import { assertDocumentNesting, assertJsonNesting } from '../graphql/nesting.ts';

/** Apollo reports a parameter that is not JSON. */
function parseJsonParameter(text: string | null): unknown {
  try {
    return JSON.parse(text ?? 'null');
  } catch {
    return null;
  }
}

function assertRequestNesting({ body }: Request, search: string): void {
  const parameters = new URLSearchParams(search);
  for (const json of [body, parseJsonParameter(parameters.get('variables'))]) assertJsonNesting(json);
  for (const query of [body?.query, parameters.get('query')]) assertDocumentNesting(query);
}

/** Replaces `@as-integrations/express5`, whose call to the deprecated `url.parse` prints DEP0169 once bundled. */
export function createApolloHandler<Context extends BaseContext>(
  apollo: ApolloServer<Context>,
  createContext: (request: Request, response: Response) => Promise<Context>,
): RequestHandler {
  return async (request, response) => {
    const search = /\?[^#]*/.exec(request.url)?.[0] ?? '';
    const { status, headers, body } = await apollo.executeHTTPGraphQLRequest({
      httpGraphQLRequest: {
        method: request.method,
        headers: new HeaderMap(Object.entries(request.headers).map(([name, value]) => [name, String(value)])),
        search,
        body: request.body ?? {},
      },
      // Apollo creates the context before it parses the request, and formats an error from it like any other.
      async context() {
        assertRequestNesting(request, search);
        return createContext(request, response);
      },
    });
    if (body.kind !== 'complete') throw new Error(`Expected a complete GraphQL response body, found "${body.kind}".`);
    response
      .setHeaders(headers)
      .status(status ?? 200)
      .send(body.string);
  };
}
