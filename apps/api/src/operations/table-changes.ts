import { stat } from 'node:fs/promises';
import type { ReadNotice, ReadOptions, ReadResult } from '@leafwise/table-io';
import { saveTable } from '@leafwise/table-io';
import type { InputFormat, JoinOptions, JoinReport, Table } from '@leafwise/tree-core';
import { appendRows, joinTables, previewJoin } from '@leafwise/tree-core';
import { assertAnyMatch, assertDefinitionList, suggestJoin } from '@leafwise/tree-core/internal';
import { openAttachment } from '../storage/attachment.ts';
import { hashFile } from '../storage/checksums.ts';
import type { Replacement, TableSummary } from './datasets.ts';
import { listColumns, storeAttachment, storeTable } from './datasets.ts';
import type { OperationContext, TableContext } from './define-operation.ts';
import { defineOperation } from './define-operation.ts';
import type { Upload } from './read-upload.ts';
import type { TableSteps } from './table-steps.ts';
import {
  applyStepsToStoredTable,
  assertOrderKept,
  finishTable,
  listColumnDefinitions,
  omitDerivedColumns,
  readMatchingUpload,
  restoreDerivedColumns,
} from './table-steps.ts';

export const UPLOAD_MODES = ['append', 'replace'] as const;

interface RowChange {
  readonly mode: (typeof UPLOAD_MODES)[number];
  readonly upload: Upload;
  /** The read options of the dataset after the change. */
  readonly options: ReadOptions;
  /** The files whose rows the dataset has. */
  readonly existingFiles: readonly Pick<Upload, 'file' | 'filename'>[];
  readonly tableFile: string;
}

interface DefinitionChange {
  /** All definitions after the change, and the new ones among them. */
  readonly definitions: readonly string[];
  readonly newDefinitions: readonly string[];
  /** The current file of an attached table. */
  readonly attachmentFile?: string;
  readonly tableFile: string;
}

export interface JoinInput extends Partial<JoinOptions> {
  readonly tableFile: string;
  /** Receives the joined raw columns, which are the base rows of the new dataset. */
  readonly baseFile: string;
  /** Set for an existing dataset. A new one takes over the derived columns of the left table. */
  readonly steps?: TableSteps;
}

async function describeRepeatedFile(
  { getPath }: OperationContext,
  { upload, existingFiles }: RowChange,
): Promise<ReadNotice[]> {
  const { size } = await stat(getPath(upload.file));
  for (const { file, filename } of existingFiles) {
    if ((await stat(getPath(file))).size !== size) continue;
    const [first, second] = await Promise.all([file, upload.file].map((name) => hashFile(getPath(name))));
    const message = `The file is identical to "${filename}", so the dataset now has those rows twice.`;
    if (first === second) return [{ kind: 'layout', column: null, message, option: null }];
  }
  return [];
}

/** The value that all columns with one agree on. */
function getCommonFormat<Key extends keyof Replacement>({ columns }: Table, key: Key): InputFormat[Key] | undefined {
  const values = [...new Set(columns.map(({ input }) => input?.[key]))].filter((value) => value !== undefined);
  return values.length === 1 ? values[0] : undefined;
}

async function changeRows(
  context: TableContext,
  change: RowChange,
): Promise<{ file: Omit<ReadResult, 'table'>; fileRowCount: number; replacement: Replacement } & TableSummary> {
  const { mode, upload, options, tableFile } = change;
  const current = context.getTable(mode === 'append' ? 'Appending rows' : 'Replacing rows');
  const [reference, previous] = [omitDerivedColumns(current), listColumns(current)];
  const { table: rows, ...file } = await readMatchingUpload(context, reference, upload, options);
  const table = finishTable(mode === 'append' ? appendRows(reference, rows) : rows, options, previous);
  assertOrderKept(table, previous);
  const repeats = mode === 'append' ? await describeRepeatedFile(context, change) : [];
  return {
    ...(await storeTable(context, tableFile, table)),
    file: { ...file, notices: [...repeats, ...file.notices] },
    fileRowCount: rows.rowCount,
    replacement: { decimal: getCommonFormat(rows, 'decimal'), dateOrder: getCommonFormat(rows, 'dateOrder') },
  };
}

function getJoinTables({ getTable, getSecondTable }: TableContext): [left: Table, right: Table] {
  const right = getSecondTable('A join');
  // A definition of the right table refers to its own names, so its values are joined as raw columns.
  return [getTable('A join'), { ...right, columns: right.columns.map(({ derivation: _, ...column }) => column) }];
}

async function joinDatasets(
  context: TableContext,
  { on = [], exactKeys, tableFile, baseFile, steps }: JoinInput,
): Promise<TableSummary & { report: JoinReport }> {
  const [left, right] = getJoinTables(context);
  const { table, report } = joinTables(left, right, { on, exactKeys });
  assertAnyMatch(report);
  const base = omitDerivedColumns(table);
  await saveTable(context.getPath(baseFile), base);
  const finished = await applyStepsToStoredTable(
    context,
    base,
    steps ?? { options: {}, appended: [], previous: listColumns(left) },
  );
  return { ...(await storeTable(context, tableFile, finished)), report };
}

export const TABLE_CHANGE_OPERATIONS = {
  changeRows: defineOperation({ queue: 'background', reads: 'table' }, changeRows),
  changeDefinitions: defineOperation(
    {
      queue: 'background',
      reads: 'table',
      connects: ({ attachmentFile }: DefinitionChange) => attachmentFile !== undefined,
    },
    async (context, { definitions, newDefinitions, attachmentFile, tableFile }: DefinitionChange) => {
      if (attachmentFile !== undefined) {
        const attachment = await openAttachment(context.getPath(attachmentFile));
        return storeAttachment(context, tableFile, attachment, definitions, newDefinitions);
      }
      const table = context.getTable('A derived column');
      const current = listColumnDefinitions(listColumns(table));
      // The columns before the first change cannot depend on it.
      const keptCount = [...current, null].findIndex((definition, index) => definition !== definitions[index]);
      const kept = { ...table, columns: table.columns.slice(0, table.columns.length - current.length + keptCount) };
      assertDefinitionList(definitions);
      return storeTable(context, tableFile, restoreDerivedColumns(kept, definitions.slice(keptCount), newDefinitions));
    },
  ),
  joinDatasets: defineOperation({ queue: 'background', reads: 'table' }, joinDatasets),
  previewJoin: defineOperation(
    { queue: 'analysis', reads: 'table', isCached: true },
    (context, { on, exactKeys }: Partial<JoinOptions>) =>
      on
        ? previewJoin(...getJoinTables(context), { on, exactKeys })
        : suggestJoin(...getJoinTables(context), { exactKeys }),
  ),
};
