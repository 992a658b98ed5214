import { GraphQLError, Lexer, Source, TokenKind } from 'graphql';
import { createLimitError, QUERY_LIMITS } from './limits.ts';

// graphql-js parses, coerces and prints values recursively, so their depth is checked before it sees them.

const DEPTH_CHANGES = new Map<TokenKind, number>([
  [TokenKind.BRACE_L, 1],
  [TokenKind.BRACKET_L, 1],
  [TokenKind.BRACE_R, -1],
  [TokenKind.BRACKET_R, -1],
]);

function isContainer(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

/** The recursion ends at `maxDepth`. A batch has many thousands of cells, so this allocates nothing for a list. */
function exceedsDepth(container: object, maxDepth: number): boolean {
  if (maxDepth === 0) return true;
  const values: unknown[] = Array.isArray(container) ? container : Object.values(container);
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (isContainer(value) && exceedsDepth(value, maxDepth - 1)) return true;
  }
  return false;
}

export function assertJsonNesting(json: unknown): void {
  if (isContainer(json) && exceedsDepth(json, QUERY_LIMITS.nesting))
    throw createLimitError(`The JSON of a request may be nested at most ${QUERY_LIMITS.nesting} levels deep.`);
}

/** The depth of the brackets that the parser would reach before a lexical error or the token limit. */
function computeBracketDepth(query: string): number {
  const lexer = new Lexer(new Source(query));
  let maxDepth = 0;
  try {
    for (let depth = 0, count = 0; count <= QUERY_LIMITS.tokens && lexer.advance().kind !== TokenKind.EOF; count++) {
      depth += DEPTH_CHANGES.get(lexer.token.kind) ?? 0;
      maxDepth = Math.max(maxDepth, depth);
    }
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
  }
  return maxDepth;
}

export function assertDocumentNesting(query: unknown): void {
  if (
    typeof query === 'string' &&
    query.length > QUERY_LIMITS.nesting &&
    computeBracketDepth(query) > QUERY_LIMITS.nesting
  )
    throw createLimitError(`The brackets of a query may be nested at most ${QUERY_LIMITS.nesting} levels deep.`);
}
