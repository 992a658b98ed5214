import { readTable, readTableToScore } from '@leafwise/table-io';
import { type RowPage, segmentRows } from '@leafwise/tree-core';
import { listInputColumns, TRUE_CONDITION } from '@leafwise/tree-core/internal';
import { type ImportResult, listColumns } from './datasets.ts';
import type { OperationContext } from './define-operation.ts';
import { readUpload, type Upload } from './read-upload.ts';

const PREVIEW_ROW_COUNT = 5;

export interface FilePreview extends Pick<ImportResult, 'columns' | 'notices' | 'sheets'> {
  readonly rows: RowPage['rows'];
}

/** Reads an upload as an import does or, with `isScored`, as scoring with the target's model does. */
export async function previewUpload(
  context: OperationContext,
  { upload, isScored }: { upload: Upload; isScored: boolean },
): Promise<FilePreview> {
  const { table, notices, sheets } = await readUpload(context, upload, (source, options) =>
    isScored
      ? readTableToScore(source, listInputColumns(context.model), { ...options, layout: context.model.input?.layout })
      : readTable(source, options),
  );
  const { rows } = segmentRows(table, TRUE_CONDITION, { limit: PREVIEW_ROW_COUNT });
  return { columns: listColumns(table), rows, notices, sheets };
}
