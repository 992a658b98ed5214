import { formatCount } from '@leafwise/tree-core/internal';
import { Group, Modal, SimpleGrid, Stack, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import { Table2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { Legend } from '../../charts/class-marks.tsx';
import { ColumnFlags, TYPE_NAMES } from '../../table/column-flags.tsx';
import { Distribution } from '../../table/distribution.tsx';
import { useColumnSearch } from '../../table/use-column-search.tsx';
import { getTaskRenderer } from '../../task/renderers.ts';
import { VALUE_GROUP, type ValueGroup } from '../../task/value-group.ts';
import { formatColumnValue, formatNumber } from '../../ui/format.ts';
import { IconButton } from '../../ui/icon-button.tsx';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useShowMore } from '../../ui/use-show-more.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';
import { ColumnStatistics } from './column-statistics.tsx';

const PROFILE = graphql(
  `query Profile($dataset: String!, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType) {
    dataset(name: $dataset) {
      profile(target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType, labels: 8) {
        weightType
        target { name task classes arms label goal horizon }
        columns {
          name type notation missing distinct median flags
          histogram { low high count weight }
          frequencies { label count weight }
          byTarget { ...ValueGroup }
        }
      }
    }
  }`,
  [VALUE_GROUP],
);

type Profile = ResultOf<typeof PROFILE>['dataset']['profile'];
type ColumnProfile = Profile['columns'][number];

const INITIAL_CARD_COUNT = 48;

/** Builds the groups of a column without `byTarget`: the target itself, or any column when there is no target. */
function createFallbackGroups(
  { histogram, frequencies, ...column }: ColumnProfile,
  classes: readonly string[] | null,
): ValueGroup[] {
  const emptyGroup = { low: null, high: null, classWeights: null, mean: null };
  return [
    ...histogram.map((bin) => ({
      ...emptyGroup,
      ...bin,
      kind: 'bin' as const,
      label: `${formatColumnValue(bin.low, column)} to under ${formatColumnValue(bin.high, column)}`,
    })),
    ...(histogram.length > 0 ? [] : frequencies).map((frequency) => ({
      ...emptyGroup,
      ...frequency,
      kind: 'label' as const,
      classWeights: classes?.map((label) => (label === frequency.label ? frequency.weight : 0)) ?? null,
    })),
  ];
}

interface ColumnCardProps {
  readonly column: ColumnProfile;
  readonly target: Profile['target'];
  readonly isWeighted: boolean;
  readonly onOpen: (name: string) => void;
}

function ColumnCard({ column, target, isWeighted, onOpen }: ColumnCardProps): ReactNode {
  const { getViewHref, scope } = useWorkspace();
  const router = useRouter();
  const { name, type, missing, distinct, median, flags, byTarget } = column;
  const details = [
    name === target?.name ? 'The outcome' : TYPE_NAMES[type],
    median === null
      ? formatCount(distinct, 'value')
      : `${isWeighted && name !== scope.weight ? 'weighted ' : ''}median ${formatColumnValue(median, column)}`,
    missing > 0 && `${formatNumber(missing)} missing`,
  ];
  return (
    <Panel
      title={name}
      hint={details.filter(Boolean).join(' · ')}
      actions={<IconButton label={`Figures of ${name}`} icon={Table2} onClick={() => onOpen(name)} />}
    >
      <Stack gap="xs">
        <ColumnFlags flags={flags} />
        <Distribution
          column={column}
          target={target}
          isWeighted={isWeighted}
          groups={byTarget ?? createFallbackGroups(column, target?.classes ?? null)}
          onSelect={(q) => router.push(getViewHref('segments', { q }))}
        />
      </Stack>
    </Panel>
  );
}

function ColumnCards({ target, columns, weightType }: Profile): ReactNode {
  const [openColumn, setOpenColumn] = useQueryState('figures', { history: 'push' });
  const { matches, searchInput, noMatchMessage } = useColumnSearch(columns);
  const [visibleColumns, showMoreButton] = useShowMore(
    matches.toSorted(
      (a, b) =>
        Number(b.name === target?.name) - Number(a.name === target?.name) ||
        Number(a.flags.includes('identifier')) - Number(b.flags.includes('identifier')),
    ),
    INITIAL_CARD_COUNT,
  );
  return (
    <Stack>
      <Group justify="space-between" align="flex-start" wrap="nowrap">
        <Stack gap={4}>
          <Text size="xs" c="dimmed">
            {target && `${getTaskRenderer(target).describeBarColors(target)} `}
            Click a bar to open its rows as a segment.
          </Text>
          <Legend classes={target?.classes} />
        </Stack>
        {searchInput}
      </Group>
      {noMatchMessage}
      <SimpleGrid cols={{ base: 1, xs: 2, lg: 3 }}>
        {visibleColumns.map((column) => (
          <ColumnCard
            key={column.name}
            column={column}
            target={target}
            isWeighted={weightType !== null}
            onOpen={setOpenColumn}
          />
        ))}
      </SimpleGrid>
      {showMoreButton}
      <Modal opened={openColumn !== null} onClose={() => setOpenColumn(null)} title={openColumn} size="lg">
        {openColumn !== null && <ColumnStatistics name={openColumn} />}
      </Modal>
    </Stack>
  );
}

export function Profiles(): ReactNode {
  return (
    <QueryBoundary result={useGraphqlQuery(PROFILE, useWorkspace().scope)} height={420}>
      {({ dataset }) => <ColumnCards {...dataset.profile} />}
    </QueryBoundary>
  );
}
