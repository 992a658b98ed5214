import type { Table, Target, TargetGroup, TargetOptions } from '@leafwise/tree-core';
import { suggestDerivedColumns } from '@leafwise/tree-core';
import type { DefinitionError } from '@leafwise/tree-core/internal';
import {
  checkDefinitions,
  completeDefinition,
  getColumn,
  getTargetColumn,
  getTask,
  previewColumn,
} from '@leafwise/tree-core/internal';
import type { ImportResult } from './datasets.ts';
import { listColumns } from './datasets.ts';
import type { TableContext } from './define-operation.ts';
import { defineOperation } from './define-operation.ts';

interface DraftInput {
  /** A complete or partial `NAME = EXPRESSION`. */
  readonly text: string;
  /** The derived column that `text` is to replace. */
  readonly replaces?: string;
}

export interface DefinitionPreview {
  readonly error: DefinitionError | null;
  readonly column: ImportResult['columns'][number] | null;
  readonly missing: number | null;
  readonly target: Target | null;
  readonly distribution: readonly TargetGroup[];
}

const MAX_PREVIEW_LABELS = 12;

/** The columns that a definition may use: those before the one that it replaces. */
function getDraftScope(schema: Table, { replaces }: DraftInput): Table {
  if (replaces === undefined) return schema;
  return { ...schema, columns: schema.columns.slice(0, schema.columns.indexOf(getColumn(schema, replaces))) };
}

function previewDefinition(
  { getSchema, table }: TableContext,
  input: DraftInput & Partial<TargetOptions>,
): DefinitionPreview {
  const { table: derived, errors } = checkDefinitions(getDraftScope(getSchema(), input), [input.text]);
  const empty = { error: errors[0], column: null, missing: null, target: null, distribution: [] };
  if (errors[0]) return empty;
  const column = derived.columns[derived.columns.length - 1];
  const [summary] = listColumns({ ...derived, columns: [column] });
  if (!table) return { ...empty, column: summary };
  const targetColumn = input.target === undefined ? null : getTargetColumn(table, { ...input, target: input.target });
  return {
    error: null,
    column: summary,
    target: targetColumn && getTask(targetColumn).toTarget(targetColumn),
    ...previewColumn(column, targetColumn, { labels: MAX_PREVIEW_LABELS }),
  };
}

export const DEFINITION_OPERATIONS = {
  previewDefinition: defineOperation({ queue: 'interactive', reads: 'table' }, previewDefinition),
  completeDefinition: defineOperation(
    { queue: 'interactive', reads: 'table' },
    ({ getSchema, table }, input: DraftInput & { cursor?: number }) => {
      const completions = completeDefinition(getDraftScope(getSchema(), input), input.text, input.cursor);
      return table ? completions : completions.map((completion) => ({ ...completion, count: null }));
    },
  ),
  suggestDerivedColumns: defineOperation(
    { queue: 'background', reads: 'table', isCached: true },
    ({ getTable, execution }, options: Partial<TargetOptions>) =>
      suggestDerivedColumns(getTable('Suggesting columns'), options, execution),
  ),
};
