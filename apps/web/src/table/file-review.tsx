import { formatCount } from '@leafwise/tree-core/internal';
import { Button, Group, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { ApiError } from '../api/api-error.ts';
import type { Options } from '../api/graphql.ts';
import { DataTable } from '../ui/data-table.tsx';
import { truncateText } from '../ui/format.ts';
import { ErrorMessage, NoticeList } from '../ui/states.tsx';
import styles from '../ui/ui.module.css';
import { TYPE_NAMES } from './column-flags.tsx';
import { formatGridCell } from './format-grid-cell.ts';
import { ReadingSettings } from './reading-settings.tsx';
import { type FilePreview, useFilePreview } from './use-file-preview.ts';

const MAX_PREVIEW_COLUMNS = 12;
const READ_ERROR_CODES = new Set(['BAD_FILE', 'AMBIGUOUS_FILE', 'BAD_OPTION', 'EMPTY_TABLE', 'UNKNOWN_COLUMN']);

function listNamedOptions(error: ApiError | undefined): string[] {
  const { option, relatedOptions = [] } = (error?.details ?? {}) as { option?: string; relatedOptions?: string[] };
  return option ? [option, ...relatedOptions] : [];
}

/** Whether other read options may avoid `error`. */
export function isReadError(error: ApiError): boolean {
  return READ_ERROR_CODES.has(error.code) || listNamedOptions(error).length > 0;
}

function PreviewTable({ preview, firstColumn }: { preview: FilePreview; firstColumn: unknown }): ReactNode {
  const columns = preview.columns
    .map((column, index) => ({ ...column, index }))
    .toSorted((a, b) => Number(b.name === firstColumn) - Number(a.name === firstColumn));
  return (
    <Stack gap="xs">
      <DataTable
        label="Preview"
        items={preview.rows}
        columns={columns.slice(0, MAX_PREVIEW_COLUMNS).map(({ name, type, index }) => ({
          title: `${name} (${TYPE_NAMES[type].toLowerCase()})`,
          cell: ({ cells }) => truncateText(formatGridCell(cells[index]), 40),
        }))}
      />
      <Text size="xs" c="dimmed">
        The first rows, as they will be read
        {columns.length > MAX_PREVIEW_COLUMNS &&
          `, in ${MAX_PREVIEW_COLUMNS} of ${formatCount(columns.length, 'column')}`}
        .
      </Text>
      <NoticeList notices={preview.notices.map(({ message }) => message)} />
    </Stack>
  );
}

interface FileReviewProps {
  readonly file: File;
  /** The options of the last attempt, and the error that it ended with. */
  readonly initialOptions: Options;
  readonly refusal?: ApiError;
  /** Previews the file as this model would score it. */
  readonly modelId?: string;
  readonly submitLabel: string;
  readonly onSubmit: (options: Options) => void;
  readonly onCancel: () => void;
}

/** Asks for the read options that a file needs, and previews their effect. */
export function FileReview(props: FileReviewProps): ReactNode {
  const { file, refusal, modelId, submitLabel, onSubmit, onCancel } = props;
  const [initialOptions] = useState(props.initialOptions);
  const [options, setOptions] = useState(initialOptions);
  const { preview, error: previewError, isPending } = useFilePreview(file, options, modelId);
  const error = (options === initialOptions ? refusal : undefined) ?? previewError;
  // A field stays once an error has named it, so that it does not vanish when it is filled in.
  const [primaryKeys, setPrimaryKeys] = useState(Object.keys(options).filter((key) => options[key] !== undefined));
  const newKeys = [...listNamedOptions(error), ...(preview && preview.sheets.length > 1 ? ['sheet'] : [])].filter(
    (key) => !primaryKeys.includes(key),
  );
  if (newKeys.length > 0) setPrimaryKeys([...primaryKeys, ...newKeys]);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(options);
      }}
    >
      <Stack gap="sm">
        <ReadingSettings
          values={options}
          onChange={setOptions}
          primaryKeys={primaryKeys}
          sheets={preview?.sheets ?? (error?.details.sheets as string[] | undefined)}
        />
        <div className={styles.queryContent} aria-busy={isPending && !error}>
          {error ? (
            <ErrorMessage error={error} />
          ) : (
            preview && <PreviewTable preview={preview} firstColumn={refusal?.details.column} />
          )}
        </div>
        <Group gap="xs">
          <Button type="submit">{submitLabel}</Button>
          <Button variant="default" onClick={onCancel}>
            Cancel
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
