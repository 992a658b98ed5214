import { formatCount } from '@leafwise/tree-core/internal';
import { Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { formatNumber } from '../../ui/format.ts';

export const LOG_RANK = graphql(`fragment LogRank on LogRank { chiSquare degrees pValue }`);

export function LogRankNote({ test }: { test: ResultOf<typeof LOG_RANK> | null }): ReactNode {
  if (!test) return null;
  const { chiSquare, degrees, pValue } = test;
  return (
    <Text size="sm">
      Log-rank test of the whole curves: χ² = {formatNumber(chiSquare)} on {formatCount(degrees, 'degree')} of freedom,
      p {pValue < 0.001 ? '< 0.001' : `= ${formatNumber(pValue, 2)}`}.
    </Text>
  );
}
