import 'reflect-metadata';
import { LeafwiseError } from '@leafwise/tree-core';
import { Arg, FieldResolver, type MiddlewareFn, Mutation, Query, type Root, UseMiddleware } from 'type-graphql';
import type { Context } from '../services/services.ts';
import { resolveTypeRef, type TypeRef } from './define-type.ts';

/** The complexity that a field adds to a query. */
const COSTS = {
  plain: 1,
  /** Runs an operation in a worker. */
  computed: 100,
  /** May take seconds. */
  long: 2000,
  /** Lists stored objects, each of which resolves the child selection. */
  list: ({ childComplexity }: { childComplexity: number }): number => 10 * (1 + childComplexity),
};
type Cost = keyof typeof COSTS;

/** Forms send null for an empty field, whereas the library expects an omitted key. */
function dropNulls(input: unknown, depth: number): void {
  if (typeof input !== 'object' || input === null || depth === 0) return;
  if (Array.isArray(input)) {
    // The lists in a list hold cells, whose nulls are values.
    for (const item of input) if (!Array.isArray(item)) dropNulls(item, depth - 1);
    return;
  }
  for (const [key, value] of Object.entries(input)) {
    if (value === null) Reflect.deleteProperty(input, key);
    else dropNulls(value, depth - 1);
  }
}

const dropNullArguments: MiddlewareFn<Context> = ({ args }, next) => {
  dropNulls(args, 3);
  return next();
};

export function assertWriteAccess({ access }: Pick<Context, 'access'>): void {
  if (access !== 'write')
    throw new LeafwiseError('FORBIDDEN', 'This token is read-only. Sign in with the read-write token.');
}

const requireWriteAccess: MiddlewareFn<Context> = ({ context }, next) => {
  assertWriteAccess(context);
  return next();
};

function createDecoratorFactory(register: typeof Query, defaultCost: Cost, ...middlewares: MiddlewareFn<Context>[]) {
  return (typeRef: TypeRef, description: string, cost: Cost = defaultCost): MethodDecorator =>
    (target, key, descriptor) => {
      const { type, nullable } = resolveTypeRef(typeRef);
      UseMiddleware(...middlewares, dropNullArguments)(target, key, descriptor);
      register(type, { nullable, description, complexity: COSTS[cost] })(target, key, descriptor);
    };
}

export const field = createDecoratorFactory(FieldResolver, 'computed');
export const query = createDecoratorFactory(Query, 'plain');
/** Every mutation requires the read-write token. */
export const mutation = createDecoratorFactory(Mutation, 'computed', requireWriteAccess);

export function arg(name: string, typeRef: TypeRef, description: string): ReturnType<typeof Root> {
  const { type, nullable } = resolveTypeRef(typeRef);
  return Arg(name, type, { nullable, description });
}
