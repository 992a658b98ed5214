import { classColor } from '@leafwise/tree-core';
import { argMax, formatCount } from '@leafwise/tree-core/internal';
import { Badge, Group, Select, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { ClassLabel, Legend } from '../charts/class-marks.tsx';
import { StatisticRow } from '../charts/statistic-row.tsx';
import { computeDomain, ValueBar } from '../charts/value-bar.tsx';
import { capitalize, formatCell, formatInterval, formatNumber } from '../ui/format.ts';
import { CLASS_SELECT_PROPS } from './class-metric.tsx';
import { REGRESSION_RENDERER } from './regression-renderer.tsx';
import type { StatisticsProps, TargetStatistics } from './target-statistics.ts';
import type { Formatter, NodeMetric, NodeSelection, NodeStatistics, TaskRenderer } from './task-renderer.ts';
import { PolicySummary, QiniChart } from './treatment-report.tsx';

type Effect = NonNullable<TargetStatistics['effects']>[number];

const HARM_COLOR = '#c4513d';

function computeEffectDomain(segments: readonly (TargetStatistics | undefined)[]): [number, number] {
  return computeDomain(
    segments.flatMap((segment) => segment?.effects?.flatMap(({ effect, low, high }) => [effect, low, high]) ?? []),
  );
}

/** The index of the treatment whose effect best serves `goal`. */
function findBestTreatment(goal: string | null, effects: readonly (number | null)[]): number {
  return argMax(effects.map((effect) => (goal === 'minimize' ? -1 : 1) * (effect ?? 0)));
}

function HarmBadge({ effects }: { effects: readonly Effect[] }): ReactNode {
  const harmful = effects.filter(({ isHarmful }) => isHarmful).map(({ treatment }) => treatment);
  if (harmful.length === 0) return null;
  return (
    <Badge color="red" variant="light" tt="none" flex="none">
      {effects.length > 1 ? `Harmed by ${harmful.join(', ')}` : 'Harmed'}
    </Badge>
  );
}

/** `formatEffect` formats a difference of two outcomes. */
export function createTreatmentRenderer(formatEffect: Formatter, formatOutcome: Formatter): TaskRenderer {
  function EffectStatistics({ statistics, base, peer, isAllRows }: StatisticsProps): ReactNode {
    const { recommended, estimator, estimationRowCount, outcomeLabel } = statistics;
    const [[control, ...treated], effects] = [statistics.arms ?? [], statistics.effects ?? []];
    const [min, max] = computeEffectDomain([statistics, base, peer]);
    const describeArm = ({ outcome, rowCount }: typeof control): string =>
      `${outcomeLabel === null ? 'average' : `${outcomeLabel}:`} ${formatOutcome(outcome)} in ${formatCount(rowCount, 'row')}`;
    return (
      <Stack gap="sm">
        {effects.map(({ treatment, effect, low, high, isHarmful }, index) => (
          <StatisticRow
            key={treatment}
            name={<ClassLabel label={`Effect of ${treatment}`} index={index + 1} />}
            value={formatEffect(effect)}
            left={capitalize(describeArm(treated[index]))}
            right={formatInterval(low, high, formatEffect)}
          >
            <ValueBar
              value={effect}
              low={low}
              high={high}
              base={isAllRows ? null : base.effects?.[index]?.effect}
              color={isHarmful ? HARM_COLOR : classColor(index + 1)}
              domain={[min * 1.1, max * 1.1]}
            />
          </StatisticRow>
        ))}
        <Text size="xs" c="dimmed">
          Against {control.arm} ({describeArm(control)}).
          {estimator === 'doubly-robust' &&
            ` Effects are doubly robust estimates from ${formatCount(estimationRowCount ?? 0, 'row')}.`}
        </Text>
        <Group gap="xs">
          {recommended !== null && (
            <Text data-testid="recommended">
              Recommended: <b>{recommended}</b>
            </Text>
          )}
          <HarmBadge effects={effects} />
        </Group>
      </Stack>
    );
  }

  const createMetric: TaskRenderer['createMetric'] = ({ selectedLabel, onSelect }, base) => {
    const treatments = base?.effects?.map(({ treatment }) => treatment) ?? [];
    const index = Math.max(0, treatments.indexOf(selectedLabel ?? ''));
    const sign = base?.goal === 'minimize' ? -1 : 1;
    return {
      classLabel: null,
      arm: treatments[index],
      title: `Effect of ${treatments[index]}`,
      color: classColor(index + 1),
      getColor: (effect) => (sign * (effect ?? 0) < 0 ? HARM_COLOR : classColor(index + 1)),
      tickFormat: base?.outcomeLabel == null ? undefined : '+%',
      control: treatments.length > 1 && (
        <Select
          {...CLASS_SELECT_PROPS}
          aria-label="Treatment"
          leftSection="Arm"
          data={treatments}
          value={treatments[index]}
          onChange={(label) => onSelect(label)}
        />
      ),
      format: formatEffect,
      getValue: ({ effects }) => {
        const { effect = null, low = null, high = null } = effects?.[index] ?? {};
        return { value: effect, low, high, lift: null };
      },
      getDomain: computeEffectDomain,
    };
  };

  const createColorScale: TaskRenderer['createColorScale'] =
    ({ arms }) =>
    (prediction) =>
      classColor(Math.max(0, arms?.indexOf(String(prediction)) ?? 0));

  function createNodeMetric({ target, nodes }: NodeSelection): NodeMetric {
    const domain = computeDomain(nodes.flatMap(({ summary }) => summary?.effects?.map(({ effect }) => effect) ?? []));
    const getBestEffect = ({ summary }: NodeStatistics): Effect | undefined =>
      summary?.effects?.[
        findBestTreatment(
          target.goal,
          summary.effects.map(({ effect }) => effect),
        )
      ];
    const getColor = (node: NodeStatistics): string =>
      getBestEffect(node)?.isHarmful ? HARM_COLOR : createColorScale(target)(node.prediction);
    return {
      classLabel: null,
      legend: (
        <Text size="xs" c="dimmed">
          Each node shows its recommended arm, and the effect of its best treatment.
        </Text>
      ),
      summarize: (node) => ({
        label: getBestEffect(node)?.isHarmful ? 'Harmed' : formatCell(node.prediction),
        value: formatEffect(getBestEffect(node)?.effect),
      }),
      renderBar: (node) => {
        const { effect = null, low, high } = getBestEffect(node) ?? {};
        return <ValueBar value={effect} low={low} high={high} domain={domain} color={getColor(node)} />;
      },
      getColor,
    };
  }

  return {
    ...REGRESSION_RENDERER,
    Statistics: EffectStatistics,
    createMetric,
    segmentColumns: [
      {
        title: 'Recommended',
        cell: ({ recommended, effects }) => (
          <Group gap={6}>
            {recommended}
            <HarmBadge effects={effects ?? []} />
          </Group>
        ),
      },
    ],
    formatDifference: formatEffect,
    renderLabel: (label) => label,
    createNodeMetric,
    prediction: { title: 'Recommended arm', format: formatCell, rateName: 'effect', formatRate: formatEffect },
    Estimates: ({ target, estimates }) => (
      <Stack gap={2}>
        {estimates.map((effect, index) => (
          <Group key={target.arms?.[index + 1]} justify="space-between" wrap="nowrap">
            <ClassLabel label={`Effect of ${target.arms?.[index + 1]}`} index={index + 1} />
            <b>{formatEffect(effect)}</b>
          </Group>
        ))}
      </Stack>
    ),
    formatEstimate: formatEffect,
    getOutputIndex: ({ goal }, _, estimates = []) => findBestTreatment(goal, estimates),
    describeIncrease: () => 'a higher effect of the best treatment',
    createColorScale,
    createMapColors: (target) => ({
      getFill: () => 'var(--muted)',
      getLeafFill: createColorScale(target),
      scale: { type: 'identity' },
      legend: <Legend classes={target.arms} />,
    }),
    describeBarColors: ({ name, label }) =>
      `A stronger colour is a higher ${label === null ? `average ${name}` : `rate of ${label}`}, over all arms.`,
    permutationLossName: 'loss (the negative Qini area)',
    scores: [
      { key: 'policyValue', title: 'Policy value', format: formatOutcome },
      { key: 'qini', title: 'Qini', format: formatNumber },
    ],
    comparison: { title: 'Policy value against size', isHigherBetter: true },
    formatScores: ({ policyValue }) => `policy value ${formatOutcome(policyValue)}`,
    ReportSummary: ({ report }) => <PolicySummary report={report} format={formatOutcome} />,
    ReportDetails: ({ report }) => <QiniChart report={report} format={formatEffect} />,
  };
}
