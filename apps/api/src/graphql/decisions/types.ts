import type { Driver, DriverAnalysis } from '@leafwise/tree-core';
import type {
  CampaignTotals,
  ColumnStability,
  Decomposition,
  LeafCampaign,
  PeriodStats,
} from '@leafwise/tree-core/internal';
import { Float, Int } from 'type-graphql';
import type { CampaignSummary } from '../../operations/decisions.ts';
import type { Fields } from '../define-type.ts';
import { defineObjectType, nullable } from '../define-type.ts';
import { ConditionScalar } from '../scalars.ts';
import { CARD_INTERFACES } from '../segments/types.ts';

const PeriodStatsType = defineObjectType<PeriodStats>('PeriodStats', 'A set of rows in one period.', {
  share: [Float, "Its fraction of the period's weight."],
  rate: [nullable(Float), 'The rate of the class, or the mean; null without rows.'],
});

const DECOMPOSITION_FIELDS: Fields<Decomposition> = {
  before: [PeriodStatsType, 'In the earlier period.'],
  after: [PeriodStatsType, 'In the later period.'],
  contribution: [Float, 'Its part of the overall change: `mixEffect + rateEffect`.'],
  mixEffect: [Float, 'The part that is due to the change of its share.'],
  rateEffect: [Float, 'The part that is due to the change of its rate or mean.'],
};

const DriverType = defineObjectType<Driver>(
  'Driver',
  'A segment of the later period, with its part of a change.',
  {
    ...DECOMPOSITION_FIELDS,
    pValue: [Float, 'On rows that did not choose the segment, corrected for the number of candidates tested.'],
    sentence: [String, 'The driver in plain English.'],
  },
  CARD_INTERFACES,
);

const ColumnStabilityType = defineObjectType<ColumnStability>(
  'ColumnStability',
  'The shift of one column between two periods.',
  {
    name: [String, 'The column name.'],
    psi: [Float, 'The population stability index.'],
    overlap: [Float, 'The fraction of the two distributions that coincides.'],
    beyondChance: [Boolean, 'Whether the shift is significant, corrected for the number of columns.'],
  },
);

export const DriverAnalysisType = defineObjectType<DriverAnalysis>('DriverAnalysis', 'Why a rate or a mean moved.', {
  target: [String, 'The target column.'],
  label: [nullable(String), 'The class; null for a mean.'],
  basis: [String, "`rows`, or `model` if the earlier period is known only from a tree's leaves."],
  beforeRate: [Float, 'The rate or mean of the earlier period.'],
  afterRate: [Float, 'The rate or mean of the later period.'],
  change: [Float, '`afterRate - beforeRate`.'],
  low: [nullable(Float), 'The lower bound of its 95% interval.'],
  high: [nullable(Float), 'The upper bound of its 95% interval.'],
  beyondChance: [Boolean, 'Whether the change is significant.'],
  sentence: [String, 'The overall change in plain English.'],
  drivers: [[DriverType], 'Disjoint segments, largest contribution first. With `remainder` they sum to `change`.'],
  remainder: [
    defineObjectType<Decomposition>('Remainder', 'The rows in no driver.', DECOMPOSITION_FIELDS),
    'The other rows.',
  ],
  columns: [[ColumnStabilityType], 'By descending `psi`; empty if `basis` is `model`.'],
  notices: [[String], 'Decisions and warnings of the search.'],
});

const TOTALS_FIELDS: Fields<CampaignTotals> = {
  selectedCount: [Float, 'The number of rows contacted.'],
  totalCost: [Float, 'The sum of their costs.'],
  expectedProfit: [Float, 'The expected gain minus `totalCost`.'],
  returnOnCost: [nullable(Float), '`expectedProfit / totalCost`; null if there is no cost.'],
};

const CampaignTotalsType = defineObjectType<CampaignTotals>(
  'CampaignTotals',
  'The totals of contacting some rows.',
  TOTALS_FIELDS,
);

export const LeafCampaignType = defineObjectType<LeafCampaign>('LeafCampaign', 'The best selection of whole leaves.', {
  ...TOTALS_FIELDS,
  leaves: [[Int], 'Node ids, best first.'],
  query: [String, 'The leaves as one query.'],
  condition: [ConditionScalar, 'The structured condition.'],
});

export const CampaignType = defineObjectType<CampaignSummary>(
  'Campaign',
  'The rows to contact for the greatest expected profit.',
  {
    ...TOTALS_FIELDS,
    label: [String, 'The class that has the value.'],
    threshold: [nullable(Float), 'The break-even probability; with columns, of their means. Null if there is no gain.'],
    breakEven: [nullable(String), '`threshold` as a sentence.'],
    random: [CampaignTotalsType, 'The same cost, or with `top` as many rows, spent on random rows.'],
    everyone: [CampaignTotalsType, 'Contacting every row.'],
    curve: [[CampaignTotalsType], 'At most 101 points, as the limit rises from 0 to the last profitable row.'],
    wholeLeaves: [nullable(LeafCampaignType), 'Null unless the model is a single tree.'],
    notices: [[String], 'Decisions and warnings, such as rows that were left out.'],
  },
);
