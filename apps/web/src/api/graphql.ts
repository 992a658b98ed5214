import { initGraphQLTada } from 'gql.tada';
import type { introspection } from '../../generated/graphql-env.d.ts';

export type Cell = string | number;
export type Options = Readonly<Record<string, unknown>>;

/** The subset of the `Condition` scalar that the dashboard renders. */
export type Condition =
  | { kind: 'range'; lower?: { value: number } | null; upper?: { value: number } | null }
  | { kind: 'set'; values: string[]; negated?: boolean }
  | { kind: 'missing' }
  | { kind: 'not'; condition: Condition }
  | { kind: 'and' | 'or'; conditions: Condition[] };

/** Parses a GraphQL document and infers its variable and result types from the committed schema. */
export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: { ID: string; JSON: unknown; Time: string; Cell: Cell; Condition: Condition };
}>();

export type Task = ReturnType<typeof graphql.scalar<'Task'>>;
export type ColumnType = ReturnType<typeof graphql.scalar<'ColumnType'>>;
