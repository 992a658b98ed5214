import { ApolloServer, type ApolloServerPlugin } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { GraphQLError, type GraphQLSchema } from 'graphql';
import type { Context, Services } from '../services/services.ts';
import { formatError } from './format-error.ts';
import { assertCostWithinLimits, DEPTH_RULE, QUERY_LIMITS } from './limits.ts';

const OPERATION_PLUGIN: ApolloServerPlugin<Context> = {
  requestDidStart: async () => ({
    async didResolveOperation({ schema, document, operation, request }) {
      if (operation?.operation === 'subscription')
        throw new GraphQLError('A subscription needs a WebSocket at /graphql, with the graphql-ws protocol.', {
          extensions: { code: 'BAD_REQUEST', http: { status: 400 } },
        });
      assertCostWithinLimits(schema, document, request.operationName, request.variables);
    },
  }),
};

export async function startApollo(schema: GraphQLSchema, { log, metrics }: Services): Promise<ApolloServer<Context>> {
  const apollo = new ApolloServer<Context>({
    schema,
    logger: log,
    introspection: true,
    persistedQueries: false,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    parseOptions: { maxTokens: QUERY_LIMITS.tokens },
    validationRules: [DEPTH_RULE],
    formatError(_, error) {
      const formatted = formatError(error, log);
      metrics.graphqlErrors.inc({ code: String(formatted.extensions?.code) });
      return formatted;
    },
    plugins: [
      OPERATION_PLUGIN,
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  await apollo.start();
  return apollo;
}
