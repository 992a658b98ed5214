'use client';

import { Box, Group } from '@mantine/core';
import { useQueryState } from 'nuqs';
import { type ReactNode, useMemo } from 'react';
import { Icicle } from '../../tree/icicle.tsx';
import { collectAncestorIds } from '../../tree/tree.ts';
import { TreeCanvas } from '../../tree/tree-canvas.tsx';
import { TreeLegend } from '../../tree/tree-legend.tsx';
import { TreeLoader, TreePage } from '../../tree/tree-page.tsx';
import type { StoredTree } from '../../tree/use-tree.ts';
import { RequireModel } from '../../workspace/require-model.tsx';
import type { Model } from '../../workspace/workspace.ts';
import { ImageExportMenu } from './image-export-menu.tsx';
import { ModelOverview } from './model-overview.tsx';
import { NodePanel } from './node-panel.tsx';
import { PruningSlider } from './pruning-slider.tsx';
import { SolutionLink } from './solution-link.tsx';
import { findNodes, TreeSearch } from './tree-search.tsx';
import { useTreeView } from './use-tree-view.ts';

function TreeExplorer({ model, stored }: { model: Model; stored: StoredTree }): ReactNode {
  const view = useTreeView(stored);
  const { tree, shape, shapeControl, selectedId, selectNode } = view;
  const [search, setSearch] = useQueryState('find', { defaultValue: '' });
  const matches = useMemo(() => findNodes(tree, search), [tree, search]);
  const highlightedIds = useMemo(
    () => (matches.length > 0 ? collectAncestorIds(tree, matches) : undefined),
    [tree, matches],
  );
  const Diagram = shape === 'tree' ? TreeCanvas : Icicle;
  return (
    <TreePage
      title={`Tree of ${model.target.name}`}
      toolbar={
        <>
          {shapeControl}
          <TreeSearch
            text={search}
            onTextChange={setSearch}
            matches={matches}
            selectedId={selectedId}
            onSelect={selectNode}
          />
          <Group ml="auto" gap="xs">
            {!model.origin && <SolutionLink view={view} />}
            <ImageExportMenu model={model} view={view} />
          </Group>
        </>
      }
      footer={
        <>
          <Box flex="1 1 260px" mah={136} style={{ overflowY: 'auto' }} tabIndex={0} role="group" aria-label="Classes">
            <TreeLegend tree={tree} />
          </Box>
          {!model.origin && <PruningSlider tree={stored} alpha={view.alpha} onAlphaChange={view.setAlpha} />}
        </>
      }
      sidebar={<NodePanel model={model} tree={tree} nodeId={selectedId} />}
    >
      <Diagram
        tree={tree}
        expansion={view.expansion}
        selectedId={selectedId}
        highlightedIds={highlightedIds}
        onSelect={selectNode}
      />
    </TreePage>
  );
}

export function TreeView(): ReactNode {
  return (
    <RequireModel>
      {(model) =>
        model.kind === 'tree' ? (
          <TreeLoader model={model}>{(tree) => <TreeExplorer model={model} stored={tree} />}</TreeLoader>
        ) : (
          <ModelOverview model={model} />
        )
      }
    </RequireModel>
  );
}
