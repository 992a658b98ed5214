import { computeSum } from '@leafwise/tree-core/internal';
import { Button, Group, Slider, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { runMutation } from '../api/client.ts';
import { graphql } from '../api/graphql.ts';
import { useAsyncAction } from '../api/use-async-action.ts';
import { DataTable } from '../ui/data-table.tsx';
import { formatNumber, formatPercent } from '../ui/format.ts';
import { ColumnLayout, Panel } from '../ui/layout.tsx';
import { useSession } from '../workspace/session.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import type { Report } from './report.ts';
import { useClassReport } from './use-class-report.ts';

const SET_THRESHOLD = graphql(`
  mutation SetThreshold($model: ID!, $version: Int!, $class: String, $threshold: Float) {
    setThreshold(model: $model, version: $version, class: $class, threshold: $threshold) { id }
  }
`);

type ClassReport = Report['classes'][number];

function SaveThreshold({ label, threshold }: { label: string; threshold: number }): ReactNode {
  const { model, refetch } = useWorkspace();
  const { canWrite } = useSession();
  const { runAction, isPending } = useAsyncAction();
  if (!model) return null;
  const saved = model.threshold;
  const saveThreshold = (newThreshold?: number): unknown =>
    runAction(async () => {
      const variables = { model: model.id, version: model.version, class: label, threshold: newThreshold };
      await runMutation(SET_THRESHOLD, variables).finally(refetch);
    });
  const isDisabled = !canWrite || isPending;
  return (
    <Group gap="sm">
      <Button
        size="xs"
        disabled={isDisabled || (saved?.label === label && saved.probability === threshold)}
        onClick={() => saveThreshold(threshold)}
      >
        Save with the model
      </Button>
      {saved && (
        <>
          <Text size="sm">
            The model and its exports predict {saved.label} from {formatPercent(saved.probability)}.
          </Text>
          <Button size="xs" variant="subtle" disabled={isDisabled} onClick={() => saveThreshold()}>
            Remove the threshold
          </Button>
        </>
      )}
    </Group>
  );
}

/** The slider moves over the points of the curve, at which the counts are exact. */
function ThresholdSlider({
  classReport,
  total,
  hasCosts,
}: {
  classReport: ClassReport;
  total: number;
  hasCosts: boolean;
}): ReactNode {
  const { label, support, curve, bestThreshold } = classReport;
  const { model } = useWorkspace();
  const [chosenIndex, setIndex] = useState<number>();
  const points = curve.toReversed();
  const initial = (model?.threshold?.label === label ? model.threshold.probability : bestThreshold) ?? 1;
  const findIndex = (value: number): number => points.findIndex((point) => point.threshold >= value);
  const index = Math.min(points.length - 1, chosenIndex ?? (findIndex(initial) < 0 ? Infinity : findIndex(initial)));
  const { truePositiveRate, falsePositiveRate, precision } = points[index];
  const threshold =
    bestThreshold !== null && findIndex(bestThreshold) === index ? bestThreshold : points[index].threshold;
  const rows = [
    { actual: label, size: support, rate: truePositiveRate },
    { actual: 'Other', size: total - support, rate: falsePositiveRate },
  ];
  return (
    <ColumnLayout>
      <Stack gap="sm">
        <Text role="status" aria-label="Threshold rule">
          Predicting {label} from <b>{formatPercent(threshold)}</b> has a recall of {formatPercent(truePositiveRate)}{' '}
          and a precision of {formatPercent(precision)}.
        </Text>
        <Slider thumbLabel="Threshold" label={null} max={points.length - 1} value={index} onChange={setIndex} />
        {bestThreshold !== null && (
          <Text size="sm" c="dimmed">
            {hasCosts ? 'The cost is least' : 'F1 is greatest'} at {formatPercent(bestThreshold)}.
          </Text>
        )}
        <SaveThreshold label={label} threshold={threshold} />
      </Stack>
      <DataTable
        label="Confusion matrix at the threshold"
        items={rows}
        columns={[
          { title: 'Actual', cell: ({ actual }) => actual },
          { title: `Predicted ${label}`, numeric: true, cell: ({ size, rate }) => formatNumber(size * rate) },
          { title: 'Predicted other', numeric: true, cell: ({ size, rate }) => formatNumber(size - size * rate) },
        ]}
      />
    </ColumnLayout>
  );
}

export function ThresholdPanel({ report: { classes, expectedCost } }: { report: Report }): ReactNode {
  const { classReport } = useClassReport(classes);
  if (classReport.curve.length < 2) return null;
  return (
    <Panel
      title="Decision threshold"
      hint={`A lower threshold finds more of ${classReport.label}, with more false alarms.`}
    >
      <ThresholdSlider
        key={classReport.label}
        classReport={classReport}
        total={computeSum(classes.map(({ support }) => support))}
        hasCosts={expectedCost !== null && classes.length === 2}
      />
    </Panel>
  );
}
