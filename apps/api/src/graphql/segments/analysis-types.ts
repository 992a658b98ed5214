import type {
  BreakdownGroup,
  Contrast,
  Difference,
  Discovery,
  Drift,
  Estimate,
  Finding,
  KeyFinding,
  MatchedLeaf,
  ModelView,
  SegmentComparison,
  SegmentDrift,
  Timeline,
  TimelinePoint,
} from '@leafwise/tree-core';
import { PERIODS } from '@leafwise/tree-core/internal';
import { Float, Int } from 'type-graphql';
import type { DatasetDrift } from '../../operations/segments.ts';
import { ColumnTypeEnum } from '../datasets/types.ts';
import { defineEnumType, defineObjectType, type Fields, nullable } from '../define-type.ts';
import { LogRankType } from '../task-types.ts';
import { CARD_INTERFACES, CONDITION_TEXT_FIELDS, ESTIMATE_FIELDS, PlainCardType, TotalsType } from './types.ts';

const DIFFERENCE_FIELDS: Fields<Difference> = {
  label: [nullable(String), 'The class or label; null for a mean or a fraction of rows.'],
  difference: [nullable(Float), 'The difference; null if either side has too few rows.'],
  low: [nullable(Float), 'The lower bound of the 95% interval.'],
  high: [nullable(Float), 'The upper bound of the 95% interval.'],
  beyondChance: [Boolean, 'Whether it is significant, corrected for all comparisons in the result.'],
};

const DifferenceType = defineObjectType<Difference>(
  'Difference',
  'The difference of two statistics.',
  DIFFERENCE_FIELDS,
);

export const ContrastType = defineObjectType<Contrast>(
  'Contrast',
  'The difference between a segment and the other rows on one column: in its mean, or in the fraction of its most distinctive label.',
  {
    column: [String, 'The column name.'],
    type: [ColumnTypeEnum, 'The column type.'],
    inside: [Float, 'The mean or fraction in the segment.'],
    outside: [Float, 'The mean or fraction in the other rows.'],
    effect: [Float, 'The effect size, in standard deviations.'],
    description: [String, 'The difference in plain English.'],
    ...DIFFERENCE_FIELDS,
  },
);

export const BreakdownGroupType = defineObjectType<BreakdownGroup>(
  'BreakdownGroup',
  "One group of a segment's breakdown.",
  {
    label: [String, 'The value or range of the group.'],
    step: [String, "The query to append to the segment's query to select this group."],
  },
  CARD_INTERFACES,
);

export const PeriodEnum = defineEnumType('Period', 'A calendar period. A week starts on Monday.', PERIODS);

const TimelinePointType = defineObjectType<TimelinePoint>(
  'TimelinePoint',
  'The rows of a segment in one period.',
  {
    label: [String, 'The name of the period, such as `2024 Q3`.'],
    step: [String, "The query to append to the segment's query to select this period."],
    start: [Float, 'The first instant, in milliseconds since 1970.'],
    end: [Float, 'The first instant of the next period.'],
  },
  CARD_INTERFACES,
);

export const TimelineType = defineObjectType<Timeline>('Timeline', 'A segment by calendar period.', {
  period: [PeriodEnum, 'The specified or default period.'],
  points: [[TimelinePointType], 'In order of time. A period without rows is omitted.'],
  missing: [Float, 'The number of rows without a date.'],
});

export const ComparisonType = defineObjectType<SegmentComparison>('Comparison', 'A comparison of two segments.', {
  first: [PlainCardType, 'This segment.'],
  second: [PlainCardType, 'The other segment.'],
  sharedRows: [Float, 'The number of rows in both. The intervals account for the overlap.'],
  differences: [
    [DifferenceType],
    'First minus second: one per class or treatment, or one for the mean or the probability of an event by the horizon.',
  ],
  logRank: [
    nullable(LogRankType),
    'For a survival target. A row in both segments is left out or, if one contains the other, counts in the smaller.',
  ],
});

const EstimateType = defineObjectType<Estimate>('Estimate', "A model's prediction.", ESTIMATE_FIELDS);

const MatchedLeafType = defineObjectType<MatchedLeaf>('MatchedLeaf', 'A leaf that overlaps a segment.', {
  id: [Int, 'The node id.'],
  ...CONDITION_TEXT_FIELDS,
  rowCount: [Float, "The number of the segment's rows that reach only this leaf."],
  share: [Float, 'Its weight in the estimate; the weights sum to 1.'],
  ...ESTIMATE_FIELDS,
});

export const ModelViewType = defineObjectType<ModelView>(
  'ModelView',
  "A model's estimate for a segment, as distinct from the segment's observed statistics.",
  {
    basis: [
      defineEnumType(
        'EstimateBasis',
        "The mean over the segment's rows or, without rows, a weighted mean of the leaves compatible with its condition.",
        ['rows', 'condition'],
      ),
      'How the estimate was computed.',
    ],
    estimate: [nullable(EstimateType), 'Null if there are no rows and no compatible leaf.'],
    leaves: [[MatchedLeafType], 'In descending order of `share`; empty unless the model is a single tree.'],
    rowsOutside: [Float, 'The number of rows excluded because they are outside `Model.within`.'],
  },
);

const FindingType = defineObjectType<Finding>(
  'Finding',
  'A significant subgroup. Its intervals are corrected for the search.',
  {
    label: [nullable(String), 'The class that was searched for; null for regression.'],
    heldOut: [nullable(TotalsType), 'The statistics on held-out rows; null if the table was too small to split.'],
    pValue: [Float, 'Corrected for the number of candidates tested.'],
  },
  CARD_INTERFACES,
);

export const KeyFindingType = defineObjectType<KeyFinding>(
  'KeyFinding',
  'One of the subgroups that matter most. Its intervals are corrected for the search.',
  {
    label: [nullable(String), 'The class that the sentence is about; null for regression.'],
    sentence: [String, 'The finding with its counts and interval, and the rate of the whole table.'],
  },
  CARD_INTERFACES,
);

export const DiscoveryType = defineObjectType<Discovery>('Discovery', 'The result of subgroup discovery.', {
  segments: [[FindingType], 'Strongest first; empty if no subgroup is significant.'],
  method: [String, 'How findings were validated: `held-out` or `corrected`.'],
  base: [TotalsType, 'The statistics of the searched rows.'],
  notices: [[String], 'Decisions and warnings of the search.'],
});

const SegmentDriftType = defineObjectType<SegmentDrift>('SegmentDrift', 'A segment or leaf in the old and new table.', {
  name: [nullable(String), 'Null if unnamed.'],
  leaf: [nullable(Int), 'The node id of a leaf; null for a saved segment.'],
  before: [PlainCardType, 'The statistics in the old table.'],
  now: [nullable(PlainCardType), 'The statistics in the new table; null if `problem` is set.'],
  problem: [nullable(String), 'Why the condition is invalid for the new table.'],
  shareChange: [nullable(DifferenceType), 'The change in the fraction of rows, new minus old.'],
  outcomeChanges: [[DifferenceType], 'The changes in the target statistics, new minus old.'],
  beyondChance: [Boolean, 'Whether any of its changes is significant.'],
});

const NewCategoriesType = defineObjectType<Drift['newCategories'][number]>(
  'NewCategories',
  'Labels that occur only in the new table.',
  {
    column: [String, 'The column name.'],
    labels: [[String], 'The first 50 labels.'],
    labelCount: [Int, 'The total number of new labels.'],
  },
);

const InvalidSegmentType = defineObjectType<DatasetDrift['invalidSegments'][number]>(
  'InvalidSegment',
  'A saved segment that no longer fits its dataset.',
  { name: [String, 'The segment name.'], problem: [String, 'Why its condition is invalid.'] },
);

export const DriftType = defineObjectType<DatasetDrift>(
  'Drift',
  'A comparison of segments between an old and a new table.',
  {
    segments: [[SegmentDriftType], 'One entry per segment or leaf.'],
    invalidSegments: [[InvalidSegmentType], 'The saved segments that are left out of `segments`.'],
    missingColumns: [[String], 'Required columns that the new table lacks.'],
    newCategories: [[NewCategoriesType], 'One entry per column with new labels.'],
  },
);
