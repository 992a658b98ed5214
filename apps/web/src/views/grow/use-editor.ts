import { useState } from 'react';
import { toApiError } from '../../api/api-error.ts';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useAsyncAction } from '../../api/use-async-action.ts';
import { parseStoredTree, STORED_TREE, type StoredTree, type StoredTreeData } from '../../tree/use-tree.ts';
import { useSession } from '../../workspace/session.ts';
import { useWorkspace } from '../../workspace/workspace.ts';

const SPLIT_NODE = graphql(
  `
  mutation SplitNode($model: ID!, $version: Int!, $node: Int!, $column: String, $cuts: [Float!], $groups: [[String!]!]) {
    edited: splitNode(model: $model, version: $version, node: $node, column: $column, cuts: $cuts, groups: $groups) { ...StoredTree }
  }
`,
  [STORED_TREE],
);
const GROW_NODE = graphql(
  `mutation GrowNode($model: ID!, $version: Int!, $node: Int!) { edited: growNode(model: $model, version: $version, node: $node) { ...StoredTree } }`,
  [STORED_TREE],
);
const PRUNE_NODE = graphql(
  `mutation PruneNode($model: ID!, $version: Int!, $node: Int!) { edited: pruneNode(model: $model, version: $version, node: $node) { ...StoredTree } }`,
  [STORED_TREE],
);
const LOCK_NODE = graphql(
  `
  mutation LockNode($model: ID!, $version: Int!, $node: Int!, $locked: Boolean!) {
    edited: lockNode(model: $model, version: $version, node: $node, locked: $locked) { ...StoredTree }
  }
`,
  [STORED_TREE],
);
const NAME_NODE = graphql(
  `
  mutation NameNode($model: ID!, $version: Int!, $node: Int!, $name: String!) {
    edited: nameNode(model: $model, version: $version, node: $node, name: $name) { ...StoredTree }
  }
`,
  [STORED_TREE],
);
const UNDO = graphql(
  `mutation Undo($model: ID!, $version: Int!) { edited: undo(model: $model, version: $version) { ...StoredTree } }`,
  [STORED_TREE],
);
const REDO = graphql(
  `mutation Redo($model: ID!, $version: Int!) { edited: redo(model: $model, version: $version) { ...StoredTree } }`,
  [STORED_TREE],
);

export interface SplitSpec {
  readonly column?: string;
  readonly cuts?: number[];
  readonly groups?: string[][];
}

/** Each edit rejects with an `ApiError`. Event handlers start one through `runAction`. */
export interface Editor {
  /** True while an edit is pending, or if the session is read-only. */
  readonly isDisabled: boolean;
  /** The last edit was rejected because another client had changed the tree. */
  readonly hasConflict: boolean;
  /** Null unless `growNode` is pending. */
  readonly stopGrowing: (() => void) | null;
  readonly runAction: (edit: () => Promise<void>) => void;
  readonly splitNode: (splitSpec?: SplitSpec) => Promise<void>;
  readonly growNode: () => Promise<void>;
  readonly pruneNode: () => Promise<void>;
  readonly lockNode: (locked: boolean) => Promise<void>;
  readonly nameNode: (name: string) => Promise<void>;
  readonly undo: () => Promise<void>;
  readonly redo: () => Promise<void>;
}

/** Every edit sends the displayed `version`, so the server rejects one that would overwrite another tab's edit. */
export function useEditor(
  { id: modelId, version }: StoredTree,
  nodeId: number,
  onEdited: (tree: StoredTree) => void,
): Editor {
  const { refetch } = useWorkspace();
  const { canWrite } = useSession();
  const { runAction, isPending } = useAsyncAction();
  const [hasConflict, setConflict] = useState(false);
  const [growController, setGrowController] = useState<AbortController | null>(null);
  const variables = { model: modelId, version, node: nodeId };

  async function applyEdit(edit: Promise<{ edited: StoredTreeData }>): Promise<void> {
    try {
      onEdited(parseStoredTree((await edit).edited));
      setConflict(false);
    } catch (error) {
      if (toApiError(error).code !== 'CONFLICT') throw error;
      setConflict(true);
    } finally {
      refetch();
    }
  }

  function growNode(): Promise<void> {
    const controller = new AbortController();
    setGrowController(controller);
    return applyEdit(runMutation(GROW_NODE, variables, controller.signal)).finally(() => setGrowController(null));
  }

  return {
    isDisabled: !canWrite || isPending,
    hasConflict,
    stopGrowing: growController && (() => growController.abort()),
    runAction,
    growNode,
    splitNode: (splitSpec) => applyEdit(runMutation(SPLIT_NODE, { ...variables, ...splitSpec })),
    pruneNode: () => applyEdit(runMutation(PRUNE_NODE, variables)),
    lockNode: (locked) => applyEdit(runMutation(LOCK_NODE, { ...variables, locked })),
    nameNode: (name) => applyEdit(runMutation(NAME_NODE, { ...variables, name })),
    undo: () => applyEdit(runMutation(UNDO, { model: modelId, version })),
    redo: () => applyEdit(runMutation(REDO, { model: modelId, version })),
  };
}
