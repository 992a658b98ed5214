import { Button, type ButtonProps } from '@mantine/core';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { downloadFile } from '../api/http.ts';
import { useAsyncAction } from '../api/use-async-action.ts';

export function DownloadButton({
  url,
  filename,
  ...buttonProps
}: ButtonProps & { url: string; filename: string }): ReactNode {
  const { runAction, isPending } = useAsyncAction();
  return (
    <Button
      variant="default"
      leftSection={<Download size={14} />}
      loading={isPending}
      onClick={() => runAction(() => downloadFile(url, filename))}
      {...buttonProps}
    />
  );
}
