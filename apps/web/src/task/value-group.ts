import { formatValue, quoteColumn, quoteValue } from '@leafwise/tree-core/internal';
import type { ResultOf } from 'gql.tada';
import { graphql } from '../api/graphql.ts';
import { type ColumnFormat, formatDate, formatNumber, toValueFormat } from '../ui/format.ts';

export const VALUE_GROUP = graphql(
  `fragment ValueGroup on TargetGroup { kind label low high count weight classWeights mean }`,
);

export type ValueGroup = ResultOf<typeof VALUE_GROUP>;

export interface Column extends ColumnFormat {
  readonly name: string;
  readonly orderedLabels?: readonly string[] | null;
}

/** The size beside a group's bar. A bare number is a row count. */
export function formatGroupSize(weight: number, isWeighted: boolean): string {
  return `${isWeighted ? 'weight ' : ''}${formatNumber(weight)}`;
}

/** Returns the query that selects a group's rows, or null for the `other` group of rare labels. */
export function buildGroupQuery(
  { name, ...format }: Column,
  { kind, label, low, high }: Pick<ValueGroup, 'kind' | 'label' | 'low' | 'high'>,
): string | null {
  const column = quoteColumn(name);
  const formatBound =
    format.type === 'date' ? formatDate : (bound: number) => formatValue(toValueFormat(format), bound);
  if (kind === 'missing') return `${column} is missing`;
  if (kind === 'other') return null;
  if (low !== null && high !== null) return `${formatBound(low)} <= ${column} < ${formatBound(high)}`;
  return `${column} = ${quoteValue(label)}`;
}
