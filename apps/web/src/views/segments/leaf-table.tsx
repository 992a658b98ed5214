import { formatCount, hasScoreTask } from '@leafwise/tree-core/internal';
import { Button, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery, useModelQuery } from '../../api/use-graphql-query.ts';
import { Chart } from '../../charts/chart.tsx';
import { JobBoundary } from '../../jobs/job-boundary.tsx';
import { useIsRunning } from '../../jobs/job-status.ts';
import { STARTED_JOB, useJob } from '../../jobs/use-job.ts';
import { useSegmentMetric, useTaskRenderer } from '../../task/renderers.ts';
import { getWeight, TARGET_STATISTICS, type TargetStatistics } from '../../task/target-statistics.ts';
import type { SegmentMetric } from '../../task/task-renderer.ts';
import { formatPercent, formatSize, markWeighted, truncateText } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';
import { useSession } from '../../workspace/session.ts';
import type { Model } from '../../workspace/workspace.ts';
import { type ListedSegment, SegmentTable } from './segment-table.tsx';

const LEAF_TABLE = graphql(
  `query LeafTable($model: ID!, $options: LeafTableOptions) {
    model(id: $model) {
      segment(node: 0) { base { ...TargetStatistics } }
      leafTable(options: $options) { summary rows { cumulativeShare cumulativeGain leaf { id name query description ...TargetStatistics } } }
    }
  }`,
  [TARGET_STATISTICS],
);
const CHECK_LEAVES = graphql(
  `mutation CheckLeaves($model: ID!) { job: checkLeaves(model: $model) { ...StartedJob } }`,
  [STARTED_JOB],
);
const HONEST_LEAVES = graphql(
  `query HonestLeaves($id: ID!) { job(id: $id, wait: true) { id honestLeaves { id method stability heldOut { ...TargetStatistics } } } }`,
  [TARGET_STATISTICS],
);

const MAX_LEAVES = 1000;
const METHOD_TITLES: Record<string, string> = { 'held-out': 'On unseen rows', resampled: 'Adjusted for the search' };

interface LeafProps {
  readonly base: TargetStatistics;
  readonly onOpen: (query: string) => void;
}

function LeafScatterPlot({
  leaves,
  base,
  metric,
  onOpen,
}: LeafProps & { leaves: readonly ListedSegment[]; metric: SegmentMetric }): ReactNode {
  const dots = leaves.filter(({ rowCount }) => rowCount > 0).map((leaf) => ({ ...leaf, ...metric.getValue(leaf) }));
  const baseValue = metric.getValue(base).value;
  type Dot = (typeof dots)[number];
  const getColor = ({ value }: Dot): string => metric.getColor(value, baseValue);
  return (
    <Chart<Dot>
      label={`${metric.title} against the size of each leaf`}
      height={300}
      onSelect={({ query }) => onOpen(query)}
      getOptions={(Plot) => ({
        x: { type: 'log', label: 'Rows in the leaf', inset: 16, tickFormat: ',', ticks: 6 },
        y: {
          label: markWeighted(truncateText(metric.title, 60), base.weightType !== null),
          grid: true,
          zero: true,
          tickFormat: metric.tickFormat,
        },
        marks: [
          Plot.ruleY([baseValue], { strokeDasharray: '5 4' }),
          Plot.ruleX(dots, {
            x: 'rowCount',
            y1: 'low',
            y2: 'high',
            stroke: getColor,
            strokeOpacity: 0.45,
            strokeWidth: 1.5,
          }),
          Plot.dot(dots, {
            x: 'rowCount',
            y: 'value',
            r: 5,
            fill: getColor,
            stroke: 'var(--surface)',
            tip: { lineWidth: 32 },
            title: (dot: Dot) =>
              `${dot.name ?? dot.description}\n${metric.format(dot.value)} in ${formatSize(dot.rowCount, getWeight(dot))}`,
          }),
        ],
      })}
    />
  );
}

export function LeafTable({ model, base, onOpen }: LeafProps & { model: Model }): ReactNode {
  const { canWrite } = useSession();
  const metric = useSegmentMetric(base);
  const { Overlay } = useTaskRenderer();
  const [sort, sortControl] = useSegmentedControl(
    'sort',
    'Order',
    { rate: 'By rate', size: 'By size', tree: 'As in the tree' },
    'xs',
  );
  const result = useModelQuery(LEAF_TABLE, model, {
    options: { class: metric.classLabel, arm: metric.arm, sort, limit: MAX_LEAVES },
  });
  const { job, isStarting, start } = useJob<{ version: number }>('check');
  const checkId = job?.request.version === model.version ? job.id : undefined;
  const isChecking = useIsRunning(checkId);
  const check = useGraphqlQuery(HONEST_LEAVES, { id: checkId ?? '' }, { pause: checkId === undefined }).data?.job;
  const honestLeaves = new Map(check?.id === checkId ? check?.honestLeaves?.map((leaf) => [leaf.id, leaf]) : []);
  const getHeldOutValue = (id: number): number | null => {
    const statistics = honestLeaves.get(id)?.heldOut;
    return statistics ? metric.getValue(statistics).value : null;
  };
  const actions = (
    <>
      {sortControl}
      {canWrite && !model.origin && !hasScoreTask(model.target) && (
        <Button
          size="xs"
          variant="default"
          loading={isStarting}
          disabled={isChecking}
          onClick={() => start(() => runMutation(CHECK_LEAVES, { model: model.id }))}
        >
          Check the leaves
        </Button>
      )}
    </>
  );
  return (
    <QueryBoundary result={result} height={420}>
      {({ model: { leafTable, segment } }) => {
        // The leaves have the model's weights, which may differ from those of `base`.
        const modelBase = segment.base;
        const [checkedLeaf] = honestLeaves.values();
        const leaves = leafTable.rows.map(({ leaf, ...cumulative }) => ({ ...cumulative, ...leaf }));
        const truncationHint =
          (model.leafCount ?? 0) > MAX_LEAVES
            ? ` Only the first ${formatCount(MAX_LEAVES, 'leaf', 'leaves')} are shown.`
            : '';
        return (
          <Stack>
            <Panel
              title="Size against rate"
              hint={`Each dot is a leaf, with its 95% interval. The dashed line is the whole table. Click a dot to open it.${truncationHint}`}
              actions={metric.control}
            >
              <LeafScatterPlot leaves={leaves} base={modelBase} metric={metric} onOpen={onOpen} />
            </Panel>
            {Overlay && (
              <Panel title="The leaves’ curves" hint="In the order of the table below.">
                <Overlay segments={leaves.map((leaf) => ({ ...leaf, label: leaf.name ?? leaf.description }))} />
              </Panel>
            )}
            <Panel title="Leaves" hint={`${leafTable.summary ?? ''}${truncationHint}`} actions={actions}>
              {checkId && <JobBoundary id={checkId} />}
              <SegmentTable
                label="Leaf table"
                items={leaves}
                base={modelBase}
                metric={metric}
                onOpen={onOpen}
                extraColumns={[
                  {
                    title: `${modelBase.weightType ? 'Weight' : 'Rows'} so far`,
                    numeric: true,
                    cell: (leaf) => formatPercent(leaf.cumulativeShare),
                  },
                  { title: 'Outcome so far', numeric: true, cell: (leaf) => formatPercent(leaf.cumulativeGain) },
                  honestLeaves.size > 0 && {
                    title: METHOD_TITLES[checkedLeaf.method],
                    numeric: true,
                    cell: ({ id }) => metric.format(getHeldOutValue(id)),
                  },
                  honestLeaves.size > 0 && {
                    title: 'Found again',
                    numeric: true,
                    cell: ({ id }) => formatPercent(honestLeaves.get(id)?.stability),
                  },
                ]}
              />
            </Panel>
          </Stack>
        );
      }}
    </QueryBoundary>
  );
}
