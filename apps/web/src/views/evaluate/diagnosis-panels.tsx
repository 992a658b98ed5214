import { formatCount } from '@leafwise/tree-core/internal';
import { Anchor, Group, Stack, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import Link from 'next/link';
import { type ReactNode, useMemo } from 'react';
import { graphql } from '../../api/graphql.ts';
import { Chart } from '../../charts/chart.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import { REPORT } from '../../task/report.ts';
import { EmbeddedTree } from '../../tree/embedded-tree.tsx';
import { parseSketch, SKETCH } from '../../tree/tree.ts';
import { DataTable } from '../../ui/data-table.tsx';
import { formatNumber, formatPercent } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { Stat } from '../../ui/stat.tsx';
import { NoticeList } from '../../ui/states.tsx';
import { buildViewHref, useWorkspace } from '../../workspace/workspace.ts';

export const DIAGNOSIS = graphql(
  `fragment Diagnosis on Diagnosis {
    ...Report
    label notices
    calibration { rowCount predicted observed }
    surrogate { fidelity agreement testRowCount target { name task classes arms label goal horizon } sketch { ...Sketch } }
    errorSegments { query description kind label rowCount predicted observed loss }
  }`,
  [REPORT, SKETCH],
);

type Diagnosis = ResultOf<typeof DIAGNOSIS>;

const KIND_TITLES = { underestimate: 'Too low', overestimate: 'Too high', inaccuracy: 'Inaccurate' };

function ErrorSegments({ diagnosis, dataset }: { diagnosis: Diagnosis; dataset: string }): ReactNode {
  const { formatEstimate, permutationLossName } = useTaskRenderer();
  const workspace = useWorkspace();
  const { errorSegments, label, classes, brier, rmse } = diagnosis;
  const getHref = (q: string): string =>
    dataset === workspace.dataset.name
      ? workspace.getViewHref('segments', { q })
      : buildViewHref('segments', { dataset, q });
  return (
    <Panel
      title="Where it is most wrong"
      hint={`Segments whose errors are beyond chance. Over all rows, the ${permutationLossName} is ${formatNumber(brier ?? rmse)}.`}
    >
      {errorSegments.length === 0 ? (
        <Text c="dimmed">In no segment are the predictions wrong beyond chance.</Text>
      ) : (
        <DataTable
          label="Segments with wrong predictions"
          items={errorSegments}
          columns={[
            {
              title: 'Segment',
              cell: ({ query, description }) => (
                <Anchor component={Link} prefetch={false} href={getHref(query)}>
                  {description}
                </Anchor>
              ),
            },
            { title: 'Prediction', cell: ({ kind }) => KIND_TITLES[kind] },
            label === null && classes.length > 0 && { title: 'Class', cell: (segment) => segment.label },
            { title: 'Rows', numeric: true, cell: ({ rowCount }) => formatNumber(rowCount) },
            { title: 'Predicted', numeric: true, cell: ({ predicted }) => formatEstimate(predicted) },
            { title: 'Observed', numeric: true, cell: ({ observed }) => formatEstimate(observed) },
            {
              title: classes.length > 0 ? 'Brier score' : 'RMSE',
              numeric: true,
              cell: ({ loss }) => formatNumber(loss),
            },
          ]}
        />
      )}
    </Panel>
  );
}

function CalibrationPanel({ diagnosis: { calibration, label, classes } }: { diagnosis: Diagnosis }): ReactNode {
  const { formatEstimate, hasProbabilities } = useTaskRenderer();
  const values = calibration.flatMap(({ predicted, observed }) => [predicted, observed]);
  const diagonal = [Math.min(...values), Math.max(...values)].map((value) => [value, value]);
  const subject = classes.length === 0 ? '' : ` of ${label ?? 'the most probable class'}`;
  const tickFormat = hasProbabilities ? '%' : undefined;
  return (
    <Panel
      title={`Calibration${subject}`}
      hint="Each dot is a decile of the predictions. Right predictions lie on the dashed line."
    >
      <Chart
        label="Observed against predicted values"
        height={260}
        getOptions={(Plot) => ({
          x: { label: 'Predicted', inset: 8, tickFormat },
          y: { label: 'Observed', inset: 8, grid: true, tickFormat },
          marks: [
            Plot.line(diagonal, { strokeDasharray: '5 4', strokeOpacity: 0.5 }),
            Plot.dot(calibration, {
              x: 'predicted',
              y: 'observed',
              r: 4,
              fill: 'var(--accent)',
              tip: true,
              title: ({ rowCount, predicted, observed }: Diagnosis['calibration'][number]) =>
                `${formatEstimate(predicted)} predicted, ${formatEstimate(observed)} observed in ${formatCount(rowCount, 'row')}`,
            }),
          ],
        })}
      />
    </Panel>
  );
}

function SurrogatePanel({ surrogate }: { surrogate: NonNullable<Diagnosis['surrogate']> }): ReactNode {
  const { sketch, target, fidelity, agreement, testRowCount } = surrogate;
  const tree = useMemo(() => ({ nodes: parseSketch(sketch), target }), [sketch, target]);
  const note = `on ${formatCount(testRowCount, 'held-out row')}`;
  return (
    <Panel title="A small tree that imitates it" hint={`It is trained on the ${target.name}, not on the outcome.`}>
      <Group gap="xl" mb="sm">
        {target.task === 'regression' && <Stat label="Fidelity (R²)" value={formatNumber(fidelity, 3)} note={note} />}
        {agreement !== null && <Stat label="Same class" value={formatPercent(agreement)} note={note} />}
      </Group>
      <EmbeddedTree tree={tree} height={520} />
    </Panel>
  );
}

export function DiagnosisPanels({ diagnosis, dataset }: { diagnosis: Diagnosis; dataset: string }): ReactNode {
  const { ReportSummary } = useTaskRenderer();
  const { rowCount, weightType, surrogate, notices } = diagnosis;
  return (
    <Stack>
      <Panel
        title={`On ${dataset}`}
        hint={`${formatCount(rowCount, 'row')}${weightType ? ` · with ${weightType} weights` : ''}`}
      >
        <ReportSummary report={diagnosis} />
      </Panel>
      <ErrorSegments diagnosis={diagnosis} dataset={dataset} />
      <NoticeList notices={notices} />
      <CalibrationPanel diagnosis={diagnosis} />
      {surrogate && <SurrogatePanel surrogate={surrogate} />}
    </Stack>
  );
}
