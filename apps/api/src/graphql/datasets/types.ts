import type { ReadNotice } from '@leafwise/table-io';
import type { Weighting } from '@leafwise/tree-core/internal';
import { Float, ID } from 'type-graphql';
import type { AppendedFile } from '../../operations/table-steps.ts';
import type { Dataset } from '../../services/datasets.ts';
import { defineEnumType, defineObjectType, nullable } from '../define-type.ts';
import { JsonScalar, TimeScalar } from '../scalars.ts';
import { TaskEnum, WeightTypeEnum } from '../task-types.ts';

export const ColumnTypeEnum = defineEnumType('ColumnType', 'The data type of a column.', [
  'number',
  'date',
  'category',
  'text',
]);

export const NOTATION_FIELD = [
  nullable(String),
  'How times or months are written, such as `h:mm` or `mmm-yy`; otherwise null. A time is a number of seconds.',
] as const;

export const DatasetColumnType = defineObjectType<Dataset['columns'][number]>('Column', 'A column of a dataset.', {
  name: [String, 'The column name.'],
  type: [ColumnTypeEnum, 'The inferred or specified type.'],
  notation: NOTATION_FIELD,
  orderedLabels: [nullable([String]), 'The labels of an ordered category, lowest first; null for any other column.'],
  expression: [nullable(String), 'The expression of a derived column, as it was written; null for a raw column.'],
});

export const ReadNoticeType = defineObjectType<ReadNotice>('ReadNotice', 'A decision made while reading a file.', {
  kind: [String, 'The kind of notice, such as `type`, `stray-values` or `merged-spellings`.'],
  column: [nullable(String), 'Null if the notice applies to the whole file.'],
  message: [String, 'Refers to an option as `key` or `key: value`, in backticks.'],
  option: [nullable(String), 'The field of `ReadOptions` that overrides the decision.'],
});

export const AppendedFileType = defineObjectType<AppendedFile>(
  'AppendedFile',
  'A file whose rows were appended to a dataset.',
  {
    filename: [String, 'The name of the file.'],
    rowCount: [Float, 'The number of rows that it added.'],
    notices: [[ReadNoticeType], 'The decisions made while reading it.'],
    appendedAt: [String, 'When it was appended, in ISO 8601.'],
  },
);

export const WeightingType = defineObjectType<Weighting>('Weighting', 'A weight column and how it is interpreted.', {
  name: [String, 'The column name.'],
  type: [WeightTypeEnum, 'The specified or inferred type.'],
});

export const DatasetType = defineObjectType<Dataset>(
  'Dataset',
  'A stored table. `POST /upload?name=&filename=` creates one from a file, and with `mode=append` or `mode=replace` changes its rows.',
  {
    id: [ID, 'Unchanged by a rename.'],
    name: [String, 'The unique name.'],
    filename: [String, 'The name of the original file.'],
    rowCount: [Float, 'The number of rows. All row counts are floats, because they may exceed 32 bits.'],
    columns: [[DatasetColumnType], 'The columns, in file order, and then the derived ones.'],
    appendedFiles: [[AppendedFileType], 'The files whose rows follow those of the original file, oldest first.'],
    target: [nullable(String), 'The default target.'],
    task: [nullable(TaskEnum), 'The task of the default target, if it was specified rather than inferred.'],
    weight: [nullable(String), 'The default weight column of analyses and training.'],
    weightType: [
      nullable(WeightTypeEnum),
      'The type of the default weights, if it was specified rather than inferred.',
    ],
    notices: [[ReadNoticeType], 'The decisions made while reading the file.'],
    readOptions: [JsonScalar, 'The `ReadOptions` that were provided.'],
    format: [String, 'The file format, `source` or `join`.'],
    sheets: [[String], 'The sheets of a workbook; empty for other formats.'],
    sheet: [nullable(String), 'The sheet that was read.'],
    isSample: [Boolean, 'Whether it is a bundled sample.'],
    createdAt: [TimeScalar, 'When the dataset was created.'],
  },
);
