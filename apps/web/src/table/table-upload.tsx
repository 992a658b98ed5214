import { Anchor, Stack } from '@mantine/core';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { type ApiError, toApiError } from '../api/api-error.ts';
import type { Options } from '../api/graphql.ts';
import { useUpload } from '../api/use-upload.ts';
import { JobBoundary } from '../jobs/job-boundary.tsx';
import type { FinishedJob } from '../jobs/job-status.ts';
import { ProgressBar } from '../jobs/progress-bar.tsx';
import { FileDrop } from '../ui/file-drop.tsx';
import { Panel } from '../ui/layout.tsx';
import { ErrorMessage, Notice } from '../ui/states.tsx';
import { createUniqueName, getFileStem } from '../ui/unique-name.ts';
import { useSession } from '../workspace/session.ts';
import { FileReview, isReadError } from './file-review.tsx';

export interface TableFile {
  readonly file: File;
  readonly options?: Options;
  /** The default is the file's name. */
  readonly name?: string;
}

interface QueuedUpload extends Required<TableFile> {
  readonly key: number;
  /** False if it was dropped together with other files. It is then opened only on request. */
  readonly opensWhenRead: boolean;
}

interface UploadStatusProps {
  readonly upload: QueuedUpload;
  readonly onOpen: (dataset: string) => void;
  readonly onDismiss: () => void;
}

/** Uploads one file when it mounts, and again with other read options if the server refuses it. */
function UploadStatus({ upload, onOpen, onDismiss }: UploadStatusProps): ReactNode {
  const { file, name, opensWhenRead } = upload;
  const { clearCache } = useSession();
  const { uploadFile, progress, cancel } = useUpload();
  const [attempt, setAttempt] = useState<{ options: Options; job?: string; error?: ApiError }>(upload);

  function sendFile(options: Options): void {
    setAttempt({ options });
    uploadFile<{ job: { id: string } }>('/upload', { ...options, name, filename: file.name, wait: false }, file).then(
      ({ job }) => setAttempt({ options, job: job.id }),
      (error) => setAttempt({ options, error: toApiError(error) }),
    );
  }
  const sendFirstAttempt = useEffectEvent(() => sendFile(upload.options));
  useEffect(() => sendFirstAttempt(), []);

  function handleJobEnd({ status }: FinishedJob): void {
    if (status !== 'succeeded') return;
    if (opensWhenRead) onOpen(name);
    clearCache();
  }

  const renderError = (error: ApiError): ReactNode => (
    <Panel title={`${file.name} was not read`}>
      {isReadError(error) ? (
        <FileReview
          file={file}
          initialOptions={attempt.options}
          refusal={error}
          submitLabel="Read the file"
          onSubmit={sendFile}
          onCancel={onDismiss}
        />
      ) : (
        <ErrorMessage error={error} onRetry={() => sendFile(attempt.options)} />
      )}
    </Panel>
  );
  if (progress) return <ProgressBar title={`Sending ${file.name}`} fraction={progress.fraction} onCancel={cancel} />;
  if (attempt.error) return renderError(attempt.error);
  if (!attempt.job) return null;
  return (
    <JobBoundary id={attempt.job} onEnd={handleJobEnd} renderError={renderError}>
      {!opensWhenRead && (
        <Notice>
          {file.name} is stored.{' '}
          <Anchor component="button" underline="always" onClick={() => onOpen(name)}>
            Open {name}
          </Anchor>
        </Notice>
      )}
    </JobBoundary>
  );
}

interface TableUploadProps {
  readonly title: string;
  readonly existingNames: readonly string[];
  readonly onCreated: (dataset: string) => void;
  /** Renders another way to provide a file. */
  readonly renderAlternative?: (addFiles: (files: TableFile[]) => void) => ReactNode;
}

/** Uploads each dropped file as a dataset named after the file. */
export function TableUpload({ title, existingNames, onCreated, renderAlternative }: TableUploadProps): ReactNode {
  const [{ uploads, nextKey }, setQueue] = useState<{ uploads: QueuedUpload[]; nextKey: number }>({
    uploads: [],
    nextKey: 0,
  });

  function addFiles(files: TableFile[]): void {
    // A file that is dropped again replaces its earlier attempt.
    const queue = uploads.filter((upload) => !files.some(({ file }) => file.name === upload.file.name));
    for (const [index, { file, options = {}, name = getFileStem(file.name) }] of files.entries()) {
      const uniqueName = createUniqueName(name, [...existingNames, ...queue.map((upload) => upload.name)]);
      queue.push({ key: nextKey + index, file, options, name: uniqueName, opensWhenRead: files.length === 1 });
    }
    setQueue({ uploads: queue, nextKey: nextKey + files.length });
  }

  return (
    <Stack gap="xs">
      <FileDrop title={title} multiple onFiles={(files) => addFiles(files.map((file) => ({ file })))} />
      {renderAlternative?.(addFiles)}
      {uploads.map((upload) => (
        <UploadStatus
          key={upload.key}
          upload={upload}
          onOpen={onCreated}
          onDismiss={() => setQueue({ uploads: uploads.filter((other) => other !== upload), nextKey })}
        />
      ))}
    </Stack>
  );
}
