import { Group, Slider, Stack } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { Chart } from '../../charts/chart.tsx';
import { formatNumber } from '../../ui/format.ts';
import { Stat } from '../../ui/stat.tsx';
import type { Campaign } from './campaign-result.tsx';

type CurvePoint = Campaign['curve'][number];

const MARGINS = { marginLeft: 64, marginRight: 24 };
/** Each key press ends a change, and a new budget renders the whole view. */
const COMMIT_DELAY_MS = 150;

/** The curve between its points, which is shown while the slider moves and the exact plan is not yet known. */
function interpolateCurve(curve: readonly CurvePoint[], totalCost: number): CurvePoint {
  const index = curve.findIndex((point) => point.totalCost >= totalCost);
  if (index <= 0) return curve.at(index) as CurvePoint;
  const [low, high] = [curve[index - 1], curve[index]];
  const fraction = (totalCost - low.totalCost) / (high.totalCost - low.totalCost);
  const interpolate = (key: keyof CurvePoint): number => low[key] + fraction * (high[key] - low[key]);
  return {
    totalCost,
    selectedCount: Math.round(interpolate('selectedCount')),
    expectedProfit: interpolate('expectedProfit'),
  };
}

interface ProfitCurveProps {
  readonly campaign: Campaign;
  /** Null for no limit. */
  readonly budget: number | null;
  /** Whether `campaign` is for an earlier budget. */
  readonly isStale: boolean;
  readonly onBudgetChange: (budget: number) => void;
}

export function ProfitCurve({ campaign, budget, isStale, onBudgetChange }: ProfitCurveProps): ReactNode {
  const { curve, everyone } = campaign;
  const [draggedBudget, setDraggedBudget] = useState<number | null>(null);
  const commitBudget = useDebouncedCallback((value: number) => {
    onBudgetChange(value);
    setDraggedBudget(null);
  }, COMMIT_DELAY_MS);
  const maxCost = curve[curve.length - 1].totalCost;
  const step = 10 ** Math.floor(Math.log10(maxCost / 100));
  const maxBudget = Math.ceil(maxCost / step) * step;
  const shownBudget = Math.min(maxBudget, draggedBudget ?? budget ?? maxBudget);
  const point = draggedBudget !== null || (isStale && maxCost > 0) ? interpolateCurve(curve, shownBudget) : campaign;
  const randomLine = [0, maxBudget].map((totalCost) => ({
    totalCost,
    expectedProfit: (totalCost * everyone.expectedProfit) / everyone.totalCost,
  }));
  const channels = { x: 'totalCost', y: 'expectedProfit' };
  return (
    <Stack gap="xs">
      <Group gap="xl" role="status" aria-label="Selection">
        <Stat label="Rows to contact" value={formatNumber(point.selectedCount)} />
        <Stat label="Cost" value={formatNumber(point.totalCost)} />
        <Stat label="Expected profit" value={formatNumber(point.expectedProfit)} />
      </Group>
      {maxCost > 0 && (
        <>
          <Chart
            label="Expected profit by budget"
            getOptions={(Plot) => ({
              ...MARGINS,
              x: { label: 'Budget', domain: [0, maxBudget], ticks: 6 },
              y: { label: 'Expected profit', grid: true, ticks: 5 },
              marks: [
                Plot.line(randomLine, { ...channels, strokeDasharray: '5 4', stroke: 'var(--muted)' }),
                Plot.text(randomLine.slice(1), { ...channels, text: () => 'Random rows', textAnchor: 'end', dy: -10 }),
                Plot.line(curve, { ...channels, stroke: 'var(--mantine-primary-color-filled)', strokeWidth: 2 }),
                Plot.ruleX([point], { x: 'totalCost', stroke: 'var(--border-strong)' }),
                Plot.dot([point], { ...channels, r: 5, fill: 'var(--mantine-primary-color-filled)' }),
              ],
            })}
          />
          <Slider
            ml={MARGINS.marginLeft - 8}
            mr={MARGINS.marginRight - 8}
            thumbLabel="Budget"
            label={(value) => formatNumber(value)}
            max={maxBudget}
            step={step}
            value={shownBudget}
            onChange={setDraggedBudget}
            onChangeEnd={commitBudget}
          />
        </>
      )}
    </Stack>
  );
}
