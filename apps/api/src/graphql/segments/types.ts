import type { Completion, EmptyingPart, Estimate, QueryPart, Segment, TargetSummary } from '@leafwise/tree-core';
import { Float, ID, Int } from 'type-graphql';
import type { SegmentResult } from '../../operations/segments.ts';
import type { SavedSegmentRow } from '../../storage/database.ts';
import {
  defineEnumType,
  defineInterfaceType,
  defineObjectType,
  EstimateList,
  type Fields,
  nullable,
} from '../define-type.ts';
import { CellScalar, ConditionScalar, TimeScalar } from '../scalars.ts';
import { FiguresInterface, TaskEnum } from '../task-types.ts';

export const CONDITION_TEXT_FIELDS: Fields<Pick<Segment, 'query' | 'description'>> = {
  query: [String, 'The condition as a canonical query, which parses to the same rows.'],
  description: [String, 'The condition in plain English.'],
};

const CardInterface = defineInterfaceType<Segment>(
  'Card',
  'A condition with the target statistics of its rows. Implemented by nodes, segments and findings.',
  {
    ...CONDITION_TEXT_FIELDS,
    condition: [ConditionScalar, 'The structured condition.'],
    share: [Float, "The fraction of the table's rows."],
    weightShare: [Float, "The fraction of the table's weight; `share` without weights."],
  },
  [FiguresInterface],
);

export const CARD_INTERFACES = [CardInterface, FiguresInterface];
export const TotalsType = defineObjectType<TargetSummary>('Totals', 'Target statistics only.', {}, [FiguresInterface]);
export const PlainCardType = defineObjectType<Segment>('PlainCard', 'The fields of `Card` only.', {}, CARD_INTERFACES);

export const ESTIMATES_HELP =
  'One probability per class; the predicted value; one effect per treatment; or the relative risk, the survival at the horizon and, if it is reached, the median.';

export const ESTIMATE_FIELDS: Fields<Estimate> = {
  prediction: [CellScalar, 'The predicted class or value, the recommended arm, or the relative risk.'],
  estimates: [EstimateList, ESTIMATES_HELP],
};

const QueryPartType = defineObjectType<QueryPart>(
  'QueryPart',
  'A top-level condition of a query. The `query` of any parts, joined by commas, is a valid query.',
  {
    start: [Int, 'The start offset in the query text, in UTF-16 code units.'],
    end: [Int, 'The end offset.'],
    ...CONDITION_TEXT_FIELDS,
    condition: [ConditionScalar, 'The structured condition.'],
  },
);

const EmptyingPartType = defineObjectType<EmptyingPart>('EmptyingPart', 'The conjunct that removed the last rows.', {
  index: [Int, 'The index among the conjuncts.'],
  ...CONDITION_TEXT_FIELDS,
  rowsBefore: [Float, 'The number of rows that satisfy the preceding conjuncts.'],
});

export const SegmentType = defineObjectType<SegmentResult>(
  'Segment',
  'The rows of a table that satisfy a condition.',
  {
    target: [String, 'The target column.'],
    task: [TaskEnum, 'Determines which fields of `Figures` are set.'],
    base: [TotalsType, 'The statistics of the whole table, which are the baseline of lifts.'],
    emptiedBy: [nullable(EmptyingPartType), 'Null unless the segment has no rows.'],
    parts: [[QueryPartType], 'The top-level conditions of the query; empty for a structured condition.'],
    by: [nullable(String), 'The column that the query asks to group by, as in `churn by contract`.'],
    versus: [nullable(String), 'The query of the segment that the query asks to compare with.'],
    notices: [
      [String],
      'How ambiguous query terms, and the columns of a treatment or survival target, were interpreted.',
    ],
  },
  CARD_INTERFACES,
);

export const CompletionType = defineObjectType<Completion>(
  'Completion',
  'A suggestion that replaces the query text from `start` to `end` with `text`.',
  {
    kind: [
      defineEnumType('CompletionKind', 'The kind of a completion.', ['column', 'operator', 'value', 'keyword']),
      'The kind of token.',
    ],
    label: [String, 'The display label.'],
    text: [String, 'The text to insert.'],
    start: [Int, 'In UTF-16 code units.'],
    end: [Int, 'In UTF-16 code units.'],
    column: [nullable(String), 'The column that it refers to.'],
    count: [nullable(Float), 'The number of rows with this value.'],
  },
);

export const SavedSegmentType = defineObjectType<SavedSegmentRow>('SavedSegment', 'A named condition on a dataset.', {
  id: [ID, 'The saved segment id.'],
  name: [String, 'Unique within the dataset.'],
  createdAt: [TimeScalar, 'When the segment was saved.'],
});
