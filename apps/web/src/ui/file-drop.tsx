import { formatCount } from '@leafwise/tree-core/internal';
import { Stack } from '@mantine/core';
import { Dropzone } from '@mantine/dropzone';
import { Upload } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ApiError } from '../api/api-error.ts';
import { EmptyState, ErrorMessage } from './states.tsx';

interface FileDropProps {
  readonly title: string;
  readonly multiple?: boolean;
  readonly onFiles: (files: File[]) => void;
}

export function FileDrop({ title, multiple = false, onFiles }: FileDropProps): ReactNode {
  const [rejectedCount, setRejectedCount] = useState(0);

  // The drop zone would otherwise take the first of several files and discard the rest.
  function handleDrop(files: File[], rejections: readonly unknown[]): void {
    const count = files.length + rejections.length;
    const isAccepted = multiple || count === 1;
    setRejectedCount(isAccepted ? 0 : count);
    if (isAccepted && files.length > 0) onFiles(files);
  }

  return (
    <Stack gap="xs">
      <Dropzone
        multiple={multiple}
        onDropAny={handleDrop}
        onDrop={() => {}}
        inputProps={{ 'aria-label': title }}
        radius="lg"
        p={0}
      >
        <EmptyState icon={Upload} title={title}>
          Or click to choose one: CSV, Excel, Parquet, Arrow, JSON, SPSS or ARFF.
        </EmptyState>
      </Dropzone>
      {rejectedCount > 0 && (
        <ErrorMessage
          error={new ApiError('BAD_FILE', `You dropped ${formatCount(rejectedCount, 'file')}. Drop one at a time.`)}
        />
      )}
    </Stack>
  );
}
