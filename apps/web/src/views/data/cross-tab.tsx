import { formatCount } from '@leafwise/tree-core/internal';
import { Anchor, Box, Select, Stack, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import Link from 'next/link';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { DEFAULT_COLOR } from '../../charts/value-bar.tsx';
import { appendCondition } from '../../segment/append-condition.ts';
import { buildGroupQuery } from '../../task/value-group.ts';
import { formatNumber, formatPercent } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';
import styles from './cross-tab.module.css';

const CROSS_TAB = graphql(`
  query CrossTab($dataset: String!, $down: String!, $across: String!, $weight: String, $weightType: WeightType) {
    dataset(name: $dataset) {
      crossTab(rows: $down, columns: $across, bins: 12, labels: 20, weight: $weight, weightType: $weightType) {
        rowColumn columnColumn counts rowTotals columnTotals total weightType
        rows { kind label low high }
        columns { kind label low high }
        test { chiSquare degrees pValue cramersV isSparse }
      }
    }
  }
`);

type CrossTabData = ResultOf<typeof CROSS_TAB>['dataset']['crossTab'];

const MAX_HORIZONTAL_HEADERS = 12;
const AXIS_PARAMS = { down: parseAsString, across: parseAsString };

function describeTest({ cramersV, chiSquare, degrees, pValue, isSparse }: NonNullable<CrossTabData['test']>): string {
  const pValueText = pValue < 0.001 ? 'p < 0.001' : `p = ${formatNumber(pValue, 2)}`;
  return [
    `Strength of the link (Cramér’s V, from 0 to 1): ${formatNumber(cramersV, 2)}.`,
    `χ² = ${formatNumber(chiSquare)} on ${formatCount(degrees, 'degree')} of freedom, ${pValueText}.`,
    isSparse ? 'Many cells have an expected count below 5, so p is approximate.' : '',
  ].join(' ');
}

function CountTable({ crossTab }: { crossTab: CrossTabData }): ReactNode {
  const { dataset, getViewHref } = useWorkspace();
  const { rowColumn, columnColumn, rows, columns, counts, rowTotals, columnTotals, total } = crossTab;
  const totalHeading = crossTab.weightType ? 'Total weight' : 'All';
  const buildQueries = (name: string, groups: CrossTabData['rows']): (string | null)[] => {
    const column = dataset.columns.find((item) => item.name === name);
    return groups.map((group) => (column ? buildGroupQuery(column, group) : null));
  };
  const [rowQueries, columnQueries] = [buildQueries(rowColumn, rows), buildQueries(columnColumn, columns)];
  return (
    <Box style={{ overflowX: 'auto' }} tabIndex={0} role="group" aria-label="Counts">
      <table className={styles.counts} data-dense={columns.length > MAX_HORIZONTAL_HEADERS}>
        <thead>
          <tr>
            <th scope="col">
              {rowColumn} ↓ {columnColumn} →
            </th>
            {columns.map(({ kind, label }) => (
              <th key={kind + label} scope="col">
                <span>{label}</span>
              </th>
            ))}
            <th scope="col">{totalHeading}</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((group, row) => (
            <tr key={group.kind + group.label}>
              <th scope="row">{group.label}</th>
              {columns.map(({ kind, label }, column) => {
                const [count, rowQuery, columnQuery] = [counts[row][column], rowQueries[row], columnQueries[column]];
                const fraction = count / rowTotals[row];
                return (
                  <td
                    key={kind + label}
                    title={`${formatPercent(fraction)} of ${group.label}`}
                    style={{ background: `color-mix(in oklab, ${DEFAULT_COLOR} ${60 * fraction}%, var(--background))` }}
                  >
                    {count > 0 && rowQuery && columnQuery ? (
                      <Anchor
                        component={Link}
                        prefetch={false}
                        inherit
                        c="inherit"
                        href={getViewHref('segments', { q: appendCondition(rowQuery, columnQuery) })}
                      >
                        {formatNumber(count)}
                      </Anchor>
                    ) : (
                      formatNumber(count)
                    )}
                  </td>
                );
              })}
              <td>{formatNumber(rowTotals[row])}</td>
            </tr>
          ))}
          <tr>
            <th scope="row">{totalHeading}</th>
            {columns.map(({ kind, label }, column) => (
              <td key={kind + label}>{formatNumber(columnTotals[column])}</td>
            ))}
            <td>{formatNumber(total)}</td>
          </tr>
        </tbody>
      </table>
    </Box>
  );
}

export function CrossTab(): ReactNode {
  const { dataset, scope } = useWorkspace();
  const [params, setParams] = useQueryStates(AXIS_PARAMS, { history: 'push' });
  const names = dataset.columns.map(({ name }) => name);
  const across = names.find((name) => name === params.across) ?? scope.target ?? names[names.length - 1];
  const otherColumns = dataset.columns.filter(({ name }) => name !== across);
  const defaultColumn = otherColumns.find(({ type }) => type === 'category') ?? otherColumns.at(0);
  const down = names.find((name) => name === params.down) ?? defaultColumn?.name ?? across;
  const selectProps = { data: names, searchable: true, w: 230, leftSectionWidth: 64 };
  return (
    <Panel
      title="Cross-tab"
      hint="A stronger colour is a larger fraction of its row. Click a count to open its rows as a segment."
      actions={
        <>
          <Select
            {...selectProps}
            aria-label="Down"
            leftSection="Down"
            value={down}
            onChange={(name) => setParams({ down: name })}
          />
          <Select
            {...selectProps}
            aria-label="Across"
            leftSection="Across"
            value={across}
            onChange={(name) => setParams({ across: name })}
          />
        </>
      }
    >
      <QueryBoundary
        result={useGraphqlQuery(CROSS_TAB, {
          dataset: dataset.name,
          down,
          across,
          weight: scope.weight ?? '',
          weightType: scope.weightType,
        })}
        height={240}
      >
        {({ dataset: { crossTab } }) => (
          <Stack gap="xs">
            <CountTable crossTab={crossTab} />
            {crossTab.test && (
              <Text size="xs" c="dimmed">
                {describeTest(crossTab.test)}
              </Text>
            )}
          </Stack>
        )}
      </QueryBoundary>
    </Panel>
  );
}
