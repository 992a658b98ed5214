import { Button, Menu, Modal } from '@mantine/core';
import { Download } from 'lucide-react';
import { parseAsBoolean, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { formatQueryString, sendRequest } from '../../api/http.ts';
import { useAsyncAction } from '../../api/use-async-action.ts';
import type { Model } from '../../workspace/workspace.ts';
import { savePicture } from './save-picture.ts';
import { SlidePreview } from './slide-preview.tsx';
import type { TreeViewState } from './use-tree-view.ts';
import { getPictureOptions } from './use-tree-view.ts';

export function ImageExportMenu({ model, view }: { model: Model; view: TreeViewState }): ReactNode {
  const { runAction, isPending } = useAsyncAction();
  const [isSlideOpen, setIsSlideOpen] = useQueryState(
    'slide',
    parseAsBoolean.withDefault(false).withOptions({ history: 'push' }),
  );
  async function saveImage(format: 'svg' | 'png'): Promise<void> {
    const parameters = { model: model.id, ...getPictureOptions(view) };
    const svg = await (await sendRequest(`/download/export?${formatQueryString(parameters)}`)).blob();
    await savePicture(svg, model.name, format);
  }
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <Button variant="default" size="xs" leftSection={<Download size={14} />} loading={isPending}>
            Picture
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>The tree as it is on screen</Menu.Label>
          <Menu.Item onClick={() => runAction(() => saveImage('svg'))}>Download as SVG</Menu.Item>
          <Menu.Item onClick={() => runAction(() => saveImage('png'))}>Download as PNG</Menu.Item>
          <Menu.Item onClick={() => setIsSlideOpen(true)}>For a slide (16:9)…</Menu.Item>
        </Menu.Dropdown>
      </Menu>
      <Modal opened={isSlideOpen} onClose={() => setIsSlideOpen(false)} size={1080} title="A picture for a slide">
        {isSlideOpen && <SlidePreview model={model} view={view} />}
      </Modal>
    </>
  );
}
