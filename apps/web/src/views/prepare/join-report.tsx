import { formatCount, formatNames } from '@leafwise/tree-core/internal';
import { Group, Progress, Stack, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { formatNumber, formatPercent } from '../../ui/format.ts';
import { Stat } from '../../ui/stat.tsx';
import { NoticeList } from '../../ui/states.tsx';

export const JOIN_REPORT = graphql(`
  fragment JoinReport on JoinReport {
    keys { left right } rowCount matchedCount unmatchedCount missingKeyCount unusedRightCount unmatchedKeys addedColumns notices
  }
`);

export function JoinSummary({ report }: { report: ResultOf<typeof JOIN_REPORT> }): ReactNode {
  const { rowCount, matchedCount, unmatchedCount, missingKeyCount, unusedRightCount, unmatchedKeys, addedColumns } =
    report;
  const fraction = matchedCount / rowCount;
  return (
    <Stack gap="sm" role="group" aria-label="Matches">
      <Group gap={40} align="flex-start">
        <Stat
          label="Match rate"
          value={formatPercent(fraction)}
          note={`${formatNumber(matchedCount)} of ${formatCount(rowCount, 'row')}`}
        />
        <Stat
          label="Unmatched rows"
          value={formatNumber(unmatchedCount)}
          note={missingKeyCount > 0 ? `${formatNumber(missingKeyCount)} without a key` : undefined}
        />
        <Stat label="Unused rows of the other dataset" value={formatNumber(unusedRightCount)} />
      </Group>
      <Progress value={fraction * 100} maw={640} aria-label="Match rate" />
      {unmatchedKeys.length > 0 && (
        <Text style={{ overflowWrap: 'anywhere' }}>
          Unmatched rows stay, with the new columns missing. Their keys include {formatNames(unmatchedKeys)}.
        </Text>
      )}
      <Text style={{ overflowWrap: 'anywhere' }}>
        {addedColumns.length > 0
          ? `Adds ${formatNames(addedColumns)}.`
          : 'The other dataset has no column besides the keys.'}
      </Text>
      <NoticeList notices={report.notices} />
    </Stack>
  );
}
