import type { ColumnProfile, Frequency, HistogramBin, RowPage, TableProfile, TargetGroup } from '@leafwise/tree-core';
import type { CrossTab, IndependenceTest, ValueGroup } from '@leafwise/tree-core/internal';
import { Float, Int } from 'type-graphql';
import { ColumnTypeEnum, NOTATION_FIELD } from '../datasets/types.ts';
import { defineEnumType, defineObjectType, type Fields, nullable } from '../define-type.ts';
import { CellScalar } from '../scalars.ts';
import { TargetType, WeightTypeEnum } from '../task-types.ts';

const GROUP_FIELDS: Fields<ValueGroup> = {
  kind: [
    defineEnumType('GroupKind', 'One label, a numeric bin, all remaining labels, or the missing values.', [
      'label',
      'bin',
      'other',
      'missing',
    ]),
    'The kind of group.',
  ],
  label: [String, 'The display label.'],
  low: [nullable(Float), 'The inclusive lower edge of a bin.'],
  high: [nullable(Float), 'The exclusive upper edge of a bin.'],
};

const ValueGroupType = defineObjectType<ValueGroup>('ValueGroup', 'A group of the values of a column.', GROUP_FIELDS);

export const TargetGroupType = defineObjectType<TargetGroup>(
  'TargetGroup',
  'A group of values with its target statistics.',
  {
    ...GROUP_FIELDS,
    count: [Float, 'The number of rows with a target value.'],
    classCounts: [nullable([Float]), "In the order of the target's classes; null for regression."],
    weight: [Float, 'The total weight of those rows; `count` without weights.'],
    classWeights: [nullable([Float]), 'The total weight of each class; `classCounts` without weights.'],
    mean: [nullable(Float), 'The target mean; null for classification.'],
    deviation: [nullable(Float), 'The standard deviation of the target.'],
  },
);

const BinType = defineObjectType<HistogramBin>('HistogramBin', 'The values with `low <= value < high`.', {
  low: [Float, 'The lower edge.'],
  high: [Float, 'The upper edge.'],
  count: [Float, 'The number of rows.'],
  weight: [Float, 'Their total weight; `count` without weights.'],
});

const FrequencyType = defineObjectType<Frequency>(
  'Frequency',
  'An entry of a frequency table. Percentages are from 0 to 100.',
  {
    label: [String, 'The label.'],
    count: [Float, 'The number of rows.'],
    weight: [Float, 'Their total weight; `count` without weights.'],
    percent: [Float, 'The percentage of all rows, or of their weight.'],
    validPercent: [Float, 'The percentage of non-missing rows, or of their weight.'],
    cumulativePercent: [Float, 'The cumulative sum of `validPercent`.'],
  },
);

const ColumnProfileType = defineObjectType<ColumnProfile>(
  'ColumnProfile',
  'Summary statistics of a column. Dates are in milliseconds since 1970. Numeric statistics are null for labels.',
  {
    name: [String, 'The column name.'],
    type: [ColumnTypeEnum, 'The column type.'],
    notation: NOTATION_FIELD,
    count: [Float, 'The number of non-missing values.'],
    missing: [Float, 'The number of missing values.'],
    distinct: [Float, 'The number of distinct values.'],
    min: [nullable(Float), 'The minimum.'],
    q1: [nullable(Float), 'The first quartile.'],
    median: [nullable(Float), 'The median.'],
    mean: [nullable(Float), 'The mean.'],
    q3: [nullable(Float), 'The third quartile.'],
    max: [nullable(Float), 'The maximum.'],
    deviation: [nullable(Float), 'The sample standard deviation.'],
    histogram: [[BinType], 'Empty for category and text columns.'],
    frequencies: [
      [FrequencyType],
      'The most frequent labels. A number or a date lists all its values in order, or none if they exceed `labels` or 100.',
    ],
    flags: [[String], 'Any of `identifier`, `constant`, `empty` and `gives-target-away`.'],
    byTarget: [
      nullable([TargetGroupType]),
      'The target statistics per group of values; null without a target, and for the target column.',
    ],
  },
);

export const ProfileType = defineObjectType<TableProfile>('Profile', 'Summary statistics of every column.', {
  rowCount: [Float, 'The number of rows profiled.'],
  target: [nullable(TargetType), 'The target of `byTarget`.'],
  weightType: [
    nullable(WeightTypeEnum),
    'Set if means, quartiles and percentages are weighted. Counts are always of rows.',
  ],
  columns: [[ColumnProfileType], 'In table order.'],
});

const IndependenceType = defineObjectType<IndependenceTest>('IndependenceTest', "Pearson's chi-square test.", {
  chiSquare: [Float, 'The test statistic.'],
  degrees: [Int, 'The degrees of freedom.'],
  pValue: [Float, 'The p-value under independence.'],
  cramersV: [Float, "Cramér's V, from 0 to 1."],
  isSparse: [Boolean, 'Whether many expected counts are below 5, which makes the p-value unreliable.'],
});

export const CrossTabType = defineObjectType<CrossTab>('CrossTab', 'A contingency table of two columns.', {
  rowColumn: [String, 'The column that defines the rows.'],
  columnColumn: [String, 'The column that defines the columns.'],
  rows: [[ValueGroupType], 'The groups of `rowColumn`.'],
  columns: [[ValueGroupType], 'The groups of `columnColumn`.'],
  weightType: [nullable(WeightTypeEnum), 'Set if `counts` and the totals sum weights instead of rows.'],
  counts: [[[Float]], '`counts[row][column]`.'],
  rowTotals: [[Float], 'The sum of each row.'],
  columnTotals: [[Float], 'The sum of each column.'],
  total: [Float, 'The grand total.'],
  test: [nullable(IndependenceType), 'Null unless both columns have at least two groups.'],
});

export const RowType = defineObjectType<RowPage['rows'][number]>('Row', 'One row of a table.', {
  row: [Int, 'The zero-based row index.'],
  cells: [[nullable(CellScalar)], 'In the order of `columns`; null where missing.'],
});

export const RowPageType = defineObjectType<RowPage>('RowPage', 'One page of rows.', {
  rowCount: [Float, 'The total number of rows on all pages.'],
  columns: [[String], 'The column names.'],
  rows: [[RowType], 'The rows of this page.'],
});
