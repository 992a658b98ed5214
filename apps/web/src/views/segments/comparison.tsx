import { formatCount } from '@leafwise/tree-core/internal';
import { Select, SimpleGrid, Stack, Text, TextInput } from '@mantine/core';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { StatisticsCard } from '../../segment/statistics-card.tsx';
import type { Segment, SegmentState } from '../../segment/use-segment.ts';
import { useTaskRenderer } from '../../task/renderers.ts';
import { TARGET_STATISTICS } from '../../task/target-statistics.ts';
import { DataTable } from '../../ui/data-table.tsx';
import { formatInterval } from '../../ui/format.ts';
import { Panel, Section } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';
import { LOG_RANK, LogRankNote } from './log-rank-note.tsx';

const COMPARE = graphql(
  `query Compare($dataset: String!, $query: String, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType, $other: String) {
    dataset(name: $dataset) {
      segment(query: $query, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) {
        compare(query: $other) {
          sharedRows
          logRank { ...LogRank }
          first { description ...TargetStatistics }
          second { description ...TargetStatistics }
          differences { label difference low high beyondChance }
        }
      }
    }
  }`,
  [TARGET_STATISTICS, LOG_RANK],
);

type SavedSegments = readonly { id: string; name: string; query: string }[];

interface SavedSelectProps {
  readonly side: 'A' | 'B';
  readonly saved: SavedSegments;
  readonly query: string | null;
  readonly onQuery: (query: string) => void;
}

function SavedSelect({ side, saved, query, onQuery }: SavedSelectProps): ReactNode {
  if (saved.length === 0) return null;
  return (
    <Select
      size="xs"
      w={190}
      aria-label={side === 'A' ? 'Compare a saved segment' : 'Compare with a saved segment'}
      leftSection={side}
      placeholder={side === 'A' ? 'The box above' : 'Or a saved one'}
      data={saved.map(({ id, name }) => ({ value: id, label: name }))}
      value={saved.find((item) => item.query === query)?.id ?? null}
      onChange={(selectedId) => onQuery(saved.find(({ id }) => id === selectedId)?.query ?? '')}
    />
  );
}

/** An empty `versus` is all other rows. */
function ComparisonResult({ segment, versus }: { segment: Segment; versus: string }): ReactNode {
  const variables = { ...useWorkspace().scope, query: segment.query, other: versus || `not (${segment.query})` };
  const result = useGraphqlQuery(COMPARE, variables);
  const { formatDifference: format, renderLabel } = useTaskRenderer();
  return (
    <QueryBoundary result={result} height={260}>
      {({
        dataset: {
          segment: { compare },
        },
      }) => (
        <Stack gap="lg">
          <SimpleGrid cols={{ base: 1, sm: 2 }} spacing={40}>
            <Section title={`A: ${compare.first.description}`}>
              <StatisticsCard statistics={compare.first} peer={compare.second} base={segment.base} />
            </Section>
            <Section title={`B: ${versus ? compare.second.description : 'all other rows'}`}>
              <StatisticsCard statistics={compare.second} peer={compare.first} base={segment.base} />
            </Section>
          </SimpleGrid>
          <DataTable
            label="Differences"
            items={compare.differences}
            columns={[
              { title: 'Outcome', cell: ({ label }, index) => renderLabel(label, index) },
              { title: 'A less B', numeric: true, cell: ({ difference }) => <b>{format(difference)}</b> },
              { title: '95% interval', numeric: true, cell: ({ low, high }) => formatInterval(low, high, format) },
              {
                title: 'Verdict',
                numeric: true,
                cell: ({ beyondChance }) => (beyondChance ? 'Beyond chance' : 'Could be chance'),
              },
            ]}
          />
          <LogRankNote test={compare.logRank} />
          {compare.sharedRows > 0 && (
            <Text size="xs" c="dimmed">
              The two share {formatCount(compare.sharedRows, 'row')}, and the intervals allow for that.
            </Text>
          )}
        </Stack>
      )}
    </QueryBoundary>
  );
}

/** The comparison that a question asks for, as in `is churn higher for women?`. */
export function AskedComparison(props: { segment: Segment; versus: string }): ReactNode {
  return (
    <Panel title="Comparison" hint="The two sides of your question.">
      <ComparisonResult {...props} />
    </Panel>
  );
}

interface ComparisonProps extends SegmentState {
  readonly saved: SavedSegments;
  readonly onQuery: (query: string) => void;
}

export function Comparison({ segment, status, saved, onQuery }: ComparisonProps): ReactNode {
  const [typedVersus, setVersus] = useQueryState('versus', { defaultValue: '' });
  const versus = typedVersus || (segment.versus ?? '');
  const isRefused = status === 'refused';
  const pause = isRefused || (segment.parts.length === 0 && versus === '');
  const controls = (
    <>
      <SavedSelect side="A" saved={saved} query={isRefused ? null : segment.query} onQuery={onQuery} />
      <TextInput
        leftSection="B"
        size="xs"
        w={280}
        aria-label="Compare with"
        placeholder="All other rows, or type a second segment"
        value={typedVersus}
        onChange={({ target }) => setVersus(target.value)}
      />
      <SavedSelect side="B" saved={saved} query={versus} onQuery={setVersus} />
    </>
  );
  return (
    <Panel title="Compare" hint="A is the segment in the box above." actions={controls}>
      {pause ? (
        <Text c="dimmed">
          {isRefused
            ? 'Correct the query above to compare it.'
            : `Describe a segment above${saved.length > 0 ? ', or choose a saved one as A,' : ''} to compare it with the other rows.`}
        </Text>
      ) : (
        <ComparisonResult segment={segment} versus={versus} />
      )}
    </Panel>
  );
}
