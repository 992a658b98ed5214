import { formatCount } from '@leafwise/tree-core/internal';
import { Button, Group, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { ApiError } from '../../api/api-error.ts';
import { toApiError } from '../../api/api-error.ts';
import type { Options } from '../../api/graphql.ts';
import { useUpload } from '../../api/use-upload.ts';
import { JobBoundary } from '../../jobs/job-boundary.tsx';
import type { FinishedJob } from '../../jobs/job-status.ts';
import { ProgressBar } from '../../jobs/progress-bar.tsx';
import { FileReview, isReadError } from '../../table/file-review.tsx';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Panel } from '../../ui/layout.tsx';
import { ErrorMessage, Notice } from '../../ui/states.tsx';
import { useSession } from '../../workspace/session.ts';
import { useWorkspace } from '../../workspace/workspace.ts';

type Mode = 'append' | 'replace';

interface Attempt {
  readonly file: File;
  readonly mode?: Mode;
  readonly options: Options;
  readonly jobId?: string;
  readonly error?: ApiError;
}

/** Takes a file, asks whether it adds to the rows or replaces them, and uploads it. */
export function RowUpload(): ReactNode {
  const { dataset } = useWorkspace();
  const { clearCache } = useSession();
  const { uploadFile, progress, cancel } = useUpload();
  const [attempt, setAttempt] = useState<Attempt | null>(null);
  const [message, setMessage] = useState<string | null>(null);

  function sendFile(file: File, mode: Mode, options: Options): void {
    const sent = { file, mode, options };
    setAttempt(sent);
    const parameters = { ...options, name: dataset.name, filename: file.name, mode, wait: false };
    uploadFile<{ job: { id: string } }>('/upload', parameters, file).then(
      ({ job }) => setAttempt({ ...sent, jobId: job.id }),
      (error) => setAttempt({ ...sent, error: toApiError(error) }),
    );
  }

  function renderAttempt({ file, mode, options, jobId, error }: Attempt): ReactNode {
    const dismiss = (): void => setAttempt(null);
    if (mode === undefined)
      return (
        <Stack gap="xs">
          <Text>
            Add the rows of <b>{file.name}</b> to the {formatCount(dataset.rowCount, 'row')} here, or replace them?
            Replacing cannot be undone.
          </Text>
          <Group gap="xs">
            <Button onClick={() => sendFile(file, 'append', options)}>Append the rows</Button>
            <Button variant="default" onClick={() => sendFile(file, 'replace', options)}>
              Replace all rows
            </Button>
            <Button variant="subtle" onClick={dismiss}>
              Cancel
            </Button>
          </Group>
        </Stack>
      );
    const renderError = (refusal: ApiError): ReactNode => (
      <Stack gap="xs">
        <Text fw={500}>{file.name} was not used, and the dataset is unchanged.</Text>
        {isReadError(refusal) ? (
          <FileReview
            file={file}
            initialOptions={options}
            refusal={refusal}
            submitLabel={mode === 'append' ? 'Append the rows' : 'Replace all rows'}
            onSubmit={(newOptions) => sendFile(file, mode, newOptions)}
            onCancel={dismiss}
          />
        ) : (
          <ErrorMessage error={refusal} onRetry={() => sendFile(file, mode, options)} />
        )}
      </Stack>
    );
    const handleJobEnd = ({ status }: FinishedJob): void => {
      if (status !== 'succeeded') return;
      setMessage(mode === 'append' ? `${file.name} is appended.` : `${file.name} has replaced the rows.`);
      dismiss();
      clearCache();
    };
    if (progress) return <ProgressBar title={`Sending ${file.name}`} fraction={progress.fraction} onCancel={cancel} />;
    if (error) return renderError(error);
    return jobId && <JobBoundary key={jobId} id={jobId} onEnd={handleJobEnd} renderError={renderError} />;
  }

  function chooseFile([file]: File[]): void {
    setMessage(null);
    setAttempt({ file, options: {} });
  }

  return (
    <Panel
      title="Append or replace rows"
      hint="The file needs the same raw columns. Reading settings, derived columns and saved segments are kept, and so is the table of every model."
    >
      <Stack>
        <FileDrop title="Drop the new rows here" onFiles={chooseFile} />
        {attempt && renderAttempt(attempt)}
        {message && <Notice>{message}</Notice>}
      </Stack>
    </Panel>
  );
}
