import type { ResultOf } from 'gql.tada';
import { parseAsString, useQueryState } from 'nuqs';
import { useMemo } from 'react';
import { graphql } from '../api/graphql.ts';
import { type QueryResult, useModelQuery } from '../api/use-graphql-query.ts';
import type { Model } from '../workspace/workspace.ts';
import { encodeNodePath, parseSketch, resolveNodePath, SKETCH, type Tree } from './tree.ts';

export const STORED_TREE = graphql(
  `fragment StoredTree on Model { id version canUndo canRedo target { name task classes arms label goal horizon } sketch { ...Sketch } }`,
  [SKETCH],
);
const TREE = graphql(`query Tree($model: ID!) { model(id: $model) { ...StoredTree } }`, [STORED_TREE]);

export type StoredTreeData = ResultOf<typeof STORED_TREE>;

/** `id` and `version` are the model's. Node ids are valid only for this `version`. */
export interface StoredTree extends Tree {
  readonly id: string;
  readonly version: number;
  readonly canUndo: boolean;
  readonly canRedo: boolean;
}

export function parseStoredTree({ sketch, ...fields }: StoredTreeData): StoredTree {
  return { ...fields, nodes: parseSketch(sketch) };
}

export function useTree(model: Model): QueryResult<StoredTree> {
  const result = useModelQuery(TREE, model, {});
  const stored = result.data?.model;
  const data = useMemo(() => stored && parseStoredTree(stored), [stored]);
  return { ...result, data };
}

/** Stores the selected node's path in the URL. Defaults to the root. */
export function useSelectedNode(tree: Tree): [number, (id: number) => void] {
  const [path, setPath] = useQueryState('node', parseAsString.withDefault('').withOptions({ history: 'push' }));
  return [resolveNodePath(tree, path), (id) => setPath(encodeNodePath(tree, id))];
}
