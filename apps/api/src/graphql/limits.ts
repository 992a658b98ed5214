import { maxDepthRule } from '@escape.tech/graphql-armor-max-depth';
import {
  BREAK,
  type DocumentNode,
  GraphQLError,
  type GraphQLSchema,
  getOperationAST,
  type ValidationRule,
  visit,
} from 'graphql';
import {
  type ComplexityEstimator,
  fieldExtensionsEstimator,
  getComplexity,
  simpleEstimator,
} from 'graphql-query-complexity';

export const QUERY_LIMITS = {
  bodyBytes: 4 * 2 ** 20,
  tokens: 5000,
  depth: 15,
  /** Of brackets in a document or in JSON. The deepest valid condition has 128 levels of an object and a list. */
  nesting: 300,
  aliases: 100,
  cost: 200_000,
  /** Concurrent operations per WebSocket. */
  operations: 100,
};

export function createLimitError(message: string): GraphQLError {
  return new GraphQLError(message, { extensions: { code: 'LIMIT_EXCEEDED', http: { status: 400 } } });
}

export const DEPTH_RULE: ValidationRule = maxDepthRule({
  n: QUERY_LIMITS.depth,
  flattenFragments: true,
  propagateOnRejection: false,
  onReject: [
    (context) => context?.reportError(createLimitError(`A query may be at most ${QUERY_LIMITS.depth} fields deep.`)),
  ],
});

const countAliases: ComplexityEstimator = ({ node, childComplexity }) => childComplexity + (node.alias ? 1 : 0);

/**
 * The operation names of each document that are within the limits for any variables. Computing a cost coerces the
 * variables, which is slow for a batch of rows, and only a directive makes it depend on them.
 */
const acceptedOperations = new WeakMap<DocumentNode, Set<string | undefined>>();

function hasDirective(query: DocumentNode): boolean {
  let isFound = false;
  visit(query, {
    Directive() {
      isFound = true;
      return BREAK;
    },
  });
  return isFound;
}

/**
 * Rejects a valid operation that exceeds the alias or cost limit. It needs the variables, so it cannot be a validation
 * rule.
 */
export function assertCostWithinLimits(
  schema: GraphQLSchema,
  query: DocumentNode,
  operationName?: string | null,
  variables?: Record<string, unknown> | null,
): void {
  if (acceptedOperations.get(query)?.has(operationName ?? undefined)) return;
  // Execution reports an `operationName` that selects no operation.
  if (!getOperationAST(query, operationName)) return;
  const computeComplexity = (...estimators: ComplexityEstimator[]): number => {
    try {
      return getComplexity({
        schema,
        query,
        operationName: operationName ?? undefined,
        variables: variables ?? {},
        estimators,
      });
    } catch (error) {
      if (!(error instanceof GraphQLError)) throw error;
      if (/number of nodes/.test(error.message))
        throw createLimitError('The query has too many fields after its fragments are expanded.');
      throw new GraphQLError(error.message, { extensions: { code: 'BAD_USER_INPUT', http: { status: 400 } } });
    }
  };
  if (computeComplexity(countAliases) > QUERY_LIMITS.aliases)
    throw createLimitError(`A query may have at most ${QUERY_LIMITS.aliases} aliases.`);
  const cost = computeComplexity(fieldExtensionsEstimator(), simpleEstimator());
  if (cost > QUERY_LIMITS.cost)
    throw createLimitError(`The query cost is ${cost}, and the limit is ${QUERY_LIMITS.cost}. Select fewer fields.`);
  if (!hasDirective(query)) acceptedOperations.getOrInsert(query, new Set()).add(operationName ?? undefined);
}
