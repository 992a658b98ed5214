import { formatCount } from '@leafwise/tree-core/internal';
import { Button, Checkbox, Group, Image, Select, Stack } from '@mantine/core';
import { Download } from 'lucide-react';
import { parseAsBoolean, parseAsInteger, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useAsyncAction } from '../../api/use-async-action.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import type { Tree } from '../../tree/tree.ts';
import { formatBranch } from '../../tree/tree.ts';
import { NoticeList, QueryBoundary } from '../../ui/states.tsx';
import type { Model } from '../../workspace/workspace.ts';
import { savePicture } from './save-picture.ts';
import type { TreeViewState } from './use-tree-view.ts';
import { getPictureOptions } from './use-tree-view.ts';

const SLIDE = graphql(
  `query Slide($model: ID!, $options: ExportOptions) { model(id: $model) { export(options: $options) exportNotices(options: $options) } }`,
);

const ON_SCREEN_KEY = 'screen';
const MAX_DEPTH = 8;

function computeSubtreeDepth(tree: Tree, rootId: number): number {
  let depth = 0;
  for (let level = tree.nodes[rootId].children; level.length > 0; depth++)
    level = level.flatMap((id) => tree.nodes[id].children);
  return depth;
}

/** The slide of the tree on screen, or of a part of it. The downloads save the previewed picture. */
export function SlidePreview({ model, view }: { model: Model; view: TreeViewState }): ReactNode {
  const { tree, selectedId } = view;
  const { runAction, isPending } = useAsyncAction();
  const [isSubtree, setIsSubtree] = useQueryState('subtree', parseAsBoolean.withDefault(false));
  const [requestedDepth, setDepth] = useQueryState('depth', parseAsInteger);
  const hasSubtree = selectedId > 0 && tree.nodes[selectedId].split !== null;
  const rootId = isSubtree && hasSubtree ? selectedId : 0;
  const maxDepth = Math.min(MAX_DEPTH, computeSubtreeDepth(tree, rootId));
  const depth = Math.min(Math.max(0, requestedDepth ?? 0), maxDepth) || null;
  const options = { ...getPictureOptions(view, rootId), slide: true, ...(depth && { depth, fold: [] }) };
  const result = useModelQuery(SLIDE, tree, { options });
  const svg = result.isFetching || result.error ? undefined : result.data?.model.export;
  const depthOptions = Array.from({ length: maxDepth }, (_, index) => ({
    value: String(index + 1),
    label: formatCount(index + 1, 'level'),
  }));
  return (
    <Stack gap="sm">
      <Group gap="sm">
        <Select
          size="xs"
          w={190}
          aria-label="Depth"
          leftSection="Depth"
          leftSectionWidth={52}
          data={[{ value: ON_SCREEN_KEY, label: 'As on screen' }, ...depthOptions]}
          value={String(depth ?? ON_SCREEN_KEY)}
          onChange={(key) => setDepth(Number(key) || null)}
        />
        <Checkbox
          size="xs"
          flex={1}
          label="Start at the selected node"
          description={hasSubtree ? formatBranch(tree, tree.nodes[selectedId]) : 'Select a split below the root first.'}
          disabled={!hasSubtree}
          checked={rootId > 0}
          onChange={({ target }) => setIsSubtree(target.checked)}
        />
        {(['svg', 'png'] as const).map((format) => (
          <Button
            key={format}
            size="xs"
            variant={format === 'png' ? 'filled' : 'default'}
            leftSection={<Download size={14} />}
            disabled={svg === undefined || isPending}
            onClick={() =>
              runAction(() =>
                savePicture(new Blob([svg ?? ''], { type: 'image/svg+xml' }), `${model.name} slide`, format),
              )
            }
          >
            Download {format.toUpperCase()}
          </Button>
        ))}
      </Group>
      <QueryBoundary result={result} height={540}>
        {({ model: { export: text, exportNotices } }) => (
          <>
            <NoticeList notices={exportNotices} />
            <Image
              src={`data:image/svg+xml,${encodeURIComponent(text)}`}
              alt="The slide"
              radius="md"
              bd="1px solid var(--border)"
            />
          </>
        )}
      </QueryBoundary>
    </Stack>
  );
}
