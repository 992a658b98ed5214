import { formatCount } from '@leafwise/tree-core/internal';
import { Anchor, Checkbox, Group, Select, Stack, Text } from '@mantine/core';
import { parseAsBoolean, useQueryState } from 'nuqs';
import { type ReactNode, useState } from 'react';
import type { ApiError } from '../../api/api-error.ts';
import { runMutation } from '../../api/client.ts';
import { graphql, type Options } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { useUpload } from '../../api/use-upload.ts';
import { JobBoundary } from '../../jobs/job-boundary.tsx';
import { cancelJob, useIsRunning } from '../../jobs/job-status.ts';
import { ProgressBar } from '../../jobs/progress-bar.tsx';
import { useJob } from '../../jobs/use-job.ts';
import { usePriorField } from '../../model/prior-field.tsx';
import { FileReview, isReadError } from '../../table/file-review.tsx';
import { DownloadButton } from '../../ui/download-button.tsx';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Panel } from '../../ui/layout.tsx';
import { Notice, NoticeList, QueryBoundary } from '../../ui/states.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';
import { useDatasetParameter } from '../../workspace/renamed-dataset.ts';
import { useSession } from '../../workspace/session.ts';
import { type Model, useWorkspace } from '../../workspace/workspace.ts';

const SCORE_DATASET = graphql(`
  mutation ScoreDataset($model: ID!, $dataset: String!, $format: FileFormat, $options: ScoringOptions) { job: scoreDataset(model: $model, dataset: $dataset, format: $format, options: $options) { id } }
`);
const SCORED_FILE = graphql(
  `query ScoredFile($id: ID!) { job(id: $id) { scoredFile { url filename rowCount notices } } }`,
);

function ScoredFile({ id }: { id: string }): ReactNode {
  return (
    <QueryBoundary result={useGraphqlQuery(SCORED_FILE, { id })} height={36}>
      {({ job: { scoredFile: file } }) =>
        file && (
          <Stack gap="sm">
            <Group justify="space-between">
              <Text>
                <b>{file.filename}</b> is ready, with {formatCount(file.rowCount, 'row')}.
              </Text>
              <DownloadButton variant="filled" url={file.url} filename={file.filename}>
                Download predictions
              </DownloadButton>
            </Group>
            <NoticeList notices={file.notices} />
          </Stack>
        )
      }
    </QueryBoundary>
  );
}

const FORMAT_TITLES = { csv: 'CSV', parquet: 'Parquet', jsonl: 'JSON lines' };
type Format = keyof typeof FORMAT_TITLES;

const REASON_COUNT = 3;

interface ScoringRequest {
  readonly filename: string;
  readonly format: Format;
  readonly version: number;
  readonly scoring?: { readonly prior?: readonly string[] };
}

type ScoringSource = { readonly file: File; readonly options: Options } | { readonly dataset: string };

export function ScoreFile({ model }: { model: Model }): ReactNode {
  const { datasetNames } = useWorkspace();
  const { canWrite } = useSession();
  const { job, isStarting, start } = useJob<ScoringRequest>('scoring');
  const isRunning = useIsRunning(job?.id);
  const { uploadFile, progress, cancel } = useUpload();
  const [dataset, setDataset] = useDatasetParameter('score');
  // A file cannot be stored in the URL, so a reload forgets it.
  const [upload, setUpload] = useState<Extract<ScoringSource, { file: File }> | null>(null);
  const [dismissedId, setDismissedId] = useState<string>();
  const source = dataset === null ? upload : { dataset };

  const [hasReasons, setHasReasons] = useQueryState('reasons', parseAsBoolean.withDefault(false));
  const [prior, priorControl] = usePriorField(model);

  function describeOutdated(request: ScoringRequest): string | undefined {
    if (request.format !== format) return `as ${FORMAT_TITLES[request.format]}`;
    if (request.version !== model.version) return 'before the tree was edited';
    return request.scoring?.prior?.[0] === prior?.[0] ? undefined : 'with another prior';
  }

  function startScoring(newSource: ScoringSource, format: Format, addsReasons = hasReasons): void {
    const scoring = { reasons: addsReasons ? REASON_COUNT : 0, prior };
    setUpload('file' in newSource ? newSource : null);
    setDataset('dataset' in newSource ? newSource.dataset : null);
    setDismissedId(job?.id);
    cancel();
    start(async () => {
      if (job && isRunning) await cancelJob(job.id);
      if ('dataset' in newSource)
        return runMutation(SCORE_DATASET, { model: model.id, ...newSource, format, options: scoring });
      const { file, options } = newSource;
      return uploadFile(
        '/upload/score',
        { ...options, ...scoring, requireColumns: true, model: model.id, filename: file.name, format, wait: false },
        file,
      );
    });
  }

  const [format, formatControl] = useSegmentedControl(
    'format',
    'Format of the result',
    FORMAT_TITLES,
    'xs',
    (newFormat) => (source ? startScoring(source, newFormat) : undefined),
  );
  const renderError = (error: ApiError): ReactNode =>
    upload && isReadError(error) ? (
      <FileReview
        file={upload.file}
        initialOptions={upload.options}
        refusal={error}
        modelId={model.id}
        submitLabel="Score the file"
        onSubmit={(options) => startScoring({ file: upload.file, options }, format)}
        onCancel={() => setDismissedId(job?.id)}
      />
    ) : undefined;
  if (!canWrite) return <Notice>Scoring a file needs a read-write token.</Notice>;
  return (
    <>
      <Panel
        title="Score a file"
        hint="It needs the columns that the model uses. Its other columns are kept as they are."
        actions={formatControl}
      >
        <Stack>
          <FileDrop title="Drop a file to score" onFiles={([file]) => startScoring({ file, options: {} }, format)} />
          <Select
            label="Or score a stored dataset"
            placeholder="Choose a dataset"
            maw={320}
            searchable
            data={datasetNames}
            value={dataset}
            onChange={(name) => name !== null && startScoring({ dataset: name }, format)}
          />
          <Checkbox
            label={`Add the ${REASON_COUNT} strongest reasons of each row`}
            checked={hasReasons}
            onChange={({ currentTarget: { checked } }) => {
              setHasReasons(checked);
              if (source) startScoring(source, format, checked);
            }}
          />
          {priorControl}
          {progress && (
            <ProgressBar title={`Sending ${progress.name}`} fraction={progress.fraction} onCancel={cancel} />
          )}
        </Stack>
      </Panel>
      {job && job.id !== dismissedId && !isStarting && (
        <Panel title="Predictions">
          <JobBoundary id={job.id} renderError={renderError}>
            {describeOutdated(job.request) === undefined ? (
              <ScoredFile id={job.id} />
            ) : (
              <Notice>
                {job.request.filename} was scored {describeOutdated(job.request)}.{' '}
                {source ? (
                  <Anchor component="button" underline="always" onClick={() => startScoring(source, format)}>
                    Score it again
                  </Anchor>
                ) : (
                  `Drop it again for the current ${FORMAT_TITLES[format]} result.`
                )}
              </Notice>
            )}
          </JobBoundary>
        </Panel>
      )}
    </>
  );
}
