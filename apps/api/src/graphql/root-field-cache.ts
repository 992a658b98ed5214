import type { GraphQLResolveInfo } from 'graphql';

type Path = GraphQLResolveInfo['path'];

/**
 * Memoizes `load` by key for the duration of one root field, so the next mutation or event loads again. Prisma batches
 * only the calls of one tick, and below a field that a worker resolves, each list item has its own tick.
 */
export function createRootFieldCache<Value>(): (path: Path, key: string, load: () => Promise<Value>) => Promise<Value> {
  const caches = new WeakMap<Path, Map<string, Promise<Value>>>();
  return (path, key, load) => {
    let root = path;
    while (root.prev) root = root.prev;
    return caches.getOrInsert(root, new Map()).getOrInsertComputed(key, load);
  };
}
