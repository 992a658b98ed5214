import { Group, Stack } from '@mantine/core';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { BarList } from '../../charts/bar-list.tsx';
import { computeDomain } from '../../charts/value-bar.tsx';
import { useColumnSearch } from '../../table/use-column-search.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import { CodeBlock } from '../../ui/code-block.tsx';
import { formatNumber } from '../../ui/format.ts';
import { Panel, SidebarLayout } from '../../ui/layout.tsx';
import { Stat } from '../../ui/stat.tsx';
import { Notice, NoticeList, QueryBoundary } from '../../ui/states.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';
import { toTargetOptions, useWorkspace } from '../../workspace/workspace.ts';
import { GainCurve } from './gain-curve.tsx';
import { ImpurityChart } from './impurity-chart.tsx';

const RANK = graphql(`
  query Rank($dataset: String!, $target: String, $options: RankOptions) {
    dataset(name: $dataset) {
      rank(target: $target, options: $options) {
        target weight weightType entropy variance formula notices
        attributes {
          name type gain gainRatio giniGain threshold formulas branchCount
          chiSquare { adjustedPValue }
          branches { label weight entropy variance }
        }
      }
    }
  }
`);

export function Ranking(): ReactNode {
  const { scope } = useWorkspace();
  const { impurity } = useTaskRenderer();
  const [unit, unitControl] = useSegmentedControl('unit', 'Unit', { bits: 'Bits', nats: 'Nats' }, 'xs');
  const [selectedName, setSelectedName] = useQueryState('column', { history: 'push' });
  const result = useGraphqlQuery(RANK, {
    dataset: scope.dataset,
    target: scope.target,
    options: { unit, ...toTargetOptions(scope) },
  });
  const { matches, searchInput, noMatchMessage } = useColumnSearch(result.data?.dataset.rank.attributes ?? []);
  return (
    <QueryBoundary result={result} height={420}>
      {({ dataset: { rank } }) => {
        const column = rank.attributes.find(({ name }) => name === selectedName) ?? rank.attributes.at(0);

        return (
          <SidebarLayout>
            <Panel
              title="Columns by gain"
              hint={`How much one split on each tells about ${rank.target}.`}
              actions={impurity.hasUnit && unitControl}
            >
              <Stack>
                {searchInput}
                {noMatchMessage}
                <BarList
                  domain={computeDomain(rank.attributes.map(({ gain }) => gain))}
                  bars={matches.map(({ name, gain }) => ({ label: name, value: gain }))}
                  format={(gain) => formatNumber(gain, 3)}
                  selectedLabel={column?.name}
                  onSelect={setSelectedName}
                />
                <NoticeList notices={rank.notices} />
              </Stack>
            </Panel>
            {column && (
              <Stack>
                <Panel
                  title={`Splitting on ${column.name}`}
                  hint={`Each branch is as wide as its share of the ${rank.weightType ? 'weight' : 'rows'} and as tall as its ${impurity.key}. The area left under the dashed line is the gain.`}
                >
                  <Stack>
                    <Group gap={40}>
                      <Stat label="Gain" value={formatNumber(column.gain)} />
                      <Stat label="Gain ratio" value={formatNumber(column.gainRatio)} />
                      {column.giniGain !== null && <Stat label="Gini gain" value={formatNumber(column.giniGain)} />}
                      <Stat
                        label="p-value"
                        value={
                          column.chiSquare.adjustedPValue < 0.001
                            ? '< 0.001'
                            : formatNumber(column.chiSquare.adjustedPValue, 2)
                        }
                      />
                    </Group>
                    <ImpurityChart
                      parentImpurity={rank[impurity.key] ?? 0}
                      branches={column.branches}
                      totalWeight={rank.weight}
                      isWeighted={rank.weightType !== null}
                    />
                    {column.branchCount > column.branches.length && (
                      <Notice>
                        The chart shows the {column.branches.length} largest of {formatNumber(column.branchCount)}{' '}
                        branches. The figures count them all.
                      </Notice>
                    )}
                    <CodeBlock label="arithmetic" text={[rank.formula, ...column.formulas].join('\n')} />
                  </Stack>
                </Panel>
                {column.threshold !== null && (
                  <Panel title="Gain at every cut" hint={`What is gained by cutting ${column.name} at each value.`}>
                    <GainCurve key={column.name} column={column} bestThreshold={column.threshold} unit={unit} />
                  </Panel>
                )}
              </Stack>
            )}
          </SidebarLayout>
        );
      }}
    </QueryBoundary>
  );
}
