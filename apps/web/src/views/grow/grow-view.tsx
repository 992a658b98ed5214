'use client';

import { Box, Group, Text } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { Redo2, Sprout, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { TreeCanvas } from '../../tree/tree-canvas.tsx';
import { TreeLegend } from '../../tree/tree-legend.tsx';
import { TreeLoader, TreePage } from '../../tree/tree-page.tsx';
import { useExpansion } from '../../tree/use-expansion.ts';
import { type StoredTree, useSelectedNode } from '../../tree/use-tree.ts';
import { formatPercent } from '../../ui/format.ts';
import { IconButton } from '../../ui/icon-button.tsx';
import { EmptyState } from '../../ui/states.tsx';
import { NoModel } from '../../workspace/require-model.tsx';
import { useModelSettings, useWorkspace } from '../../workspace/workspace.ts';
import { EditPanel } from './edit-panel.tsx';
import { FitMetrics } from './fit-metrics.tsx';
import { StartButtons } from './start-buttons.tsx';
import { useEditor } from './use-editor.ts';

function TreeEditor({ stored }: { stored: StoredTree }): ReactNode {
  // An edit returns the new tree, which is rendered without waiting for the workspace to refetch.
  const [edited, setEdited] = useState(stored);
  const tree = stored.version > edited.version ? stored : edited;
  const [nodeId, selectNode] = useSelectedNode(tree);
  const editor = useEditor(tree, nodeId, setEdited);
  const [canUndo, canRedo] = [tree.canUndo && !editor.isDisabled, tree.canRedo && !editor.isDisabled];
  const expansion = useExpansion(tree, nodeId, { expandsFocused: true });
  const runHotkey = (isEnabled: boolean, edit: () => Promise<void>): void =>
    void (isEnabled && !document.querySelector('[role=dialog]') && editor.runAction(edit));
  useHotkeys([
    ['mod+Z', () => runHotkey(canUndo, editor.undo)],
    ['mod+shift+Z', () => runHotkey(canRedo, editor.redo)],
  ]);
  const { holdBack } = useModelSettings();
  return (
    <TreePage
      title="Grow by hand"
      toolbar={
        <>
          <Group gap={0}>
            <IconButton label="Undo" icon={Undo2} disabled={!canUndo} onClick={() => editor.runAction(editor.undo)} />
            <IconButton label="Redo" icon={Redo2} disabled={!canRedo} onClick={() => editor.runAction(editor.redo)} />
          </Group>
          <Box flex="1 1 300px">
            <FitMetrics tree={tree} />
          </Box>
          <StartButtons tree={tree} />
        </>
      }
      footer={
        <>
          <TreeLegend tree={tree} />
          {Boolean(holdBack) && (
            <Text size="xs" c="dimmed">
              Nodes count all rows, including the {formatPercent(holdBack)} that are held out.
            </Text>
          )}
        </>
      }
      sidebar={<EditPanel tree={tree} nodeId={nodeId} editor={editor} />}
    >
      <TreeCanvas tree={tree} expansion={expansion} selectedId={nodeId} onSelect={selectNode} />
    </TreePage>
  );
}

export function GrowView(): ReactNode {
  const { model, scope } = useWorkspace();

  if (model?.kind === 'tree' && !model.origin)
    return <TreeLoader model={model}>{(tree) => <TreeEditor stored={tree} />}</TreeLoader>;
  if (scope.target === null) return <NoModel />;
  return (
    <EmptyState icon={Sprout} title="Grow a tree by hand" action={<StartButtons />}>
      Only a single tree that Leafwise trained can be edited. Choose one as the model, or start a new one and pick each
      split yourself.
    </EmptyState>
  );
}
