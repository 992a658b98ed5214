import { Group, Stack, UnstyledButton } from '@mantine/core';
import type { ReactNode } from 'react';
import { BarRow, BarRows } from '../charts/bar-list.tsx';
import styles from '../charts/charts.module.css';
import { type BarPart, StackedBar } from '../charts/class-marks.tsx';
import { DEFAULT_COLOR } from '../charts/value-bar.tsx';
import { getTaskRenderer } from '../task/renderers.ts';
import { buildGroupQuery, type Column, formatGroupSize, type ValueGroup } from '../task/value-group.ts';
import { formatColumnValue, formatSize } from '../ui/format.ts';
import type { Target } from '../workspace/workspace.ts';

/** With fewer bins, as for a 0/1 column, labelled bars are more readable than a histogram. */
const MIN_HISTOGRAM_BINS = 5;

interface DistributionProps {
  readonly column: Column;
  readonly groups: readonly ValueGroup[];
  readonly target: Target | null;
  readonly isWeighted: boolean;
  /** Split thresholds to mark on the histogram. */
  readonly thresholds?: readonly number[] | null;
  /** Called with the query of the clicked bar. */
  readonly onSelect?: (query: string) => void;
}

/** Returns the coloured parts of a group's bar, and a text alternative to the colours. */
function describeBar(
  { target, groups, isWeighted }: DistributionProps,
  group: ValueGroup,
): { parts: BarPart[]; title: string } {
  const { label, count, weight } = group;
  const renderer = target && getTaskRenderer(target);
  const details = (target && renderer?.describeGroup(target, group)) ?? [];
  return {
    parts: renderer?.getBarParts(group, groups) ?? [{ count: weight, color: DEFAULT_COLOR }],
    title: [`${label}: ${formatSize(count, isWeighted ? weight : null)}`, ...details].join(', '),
  };
}

function Histogram(props: DistributionProps): ReactNode {
  const { column, groups, thresholds, onSelect } = props;
  const maxWeight = Math.max(...groups.map(({ weight }) => weight)) || 1;
  const [low, high] = [groups[0].low ?? 0, groups.at(-1)?.high ?? 0];
  const bars = groups.map((group) => ({ group, ...describeBar(props, group) }));
  return (
    <div>
      <div className={styles.histogram}>
        {bars.map(({ group, parts, title }) => (
          <UnstyledButton
            key={group.low}
            className={styles.bin}
            title={title}
            disabled={!onSelect || group.count === 0}
            onClick={() => onSelect?.(buildGroupQuery(column, group) ?? '')}
          >
            {[...parts.entries()].map(([index, { count, color }]) => (
              <span key={index} style={{ height: `${(count / maxWeight) * 100}%`, background: color }} />
            ))}
          </UnstyledButton>
        ))}
        {thresholds
          ?.filter((threshold) => threshold >= low && threshold <= high)
          .map((threshold) => (
            <span
              key={threshold}
              className={styles.threshold}
              style={{ left: `${((threshold - low) / (high - low)) * 100}%` }}
            />
          ))}
      </div>
      <Group justify="space-between" fz="xs" c="dimmed" mt={2}>
        <span>{formatColumnValue(low, column)}</span>
        <span>{formatColumnValue((low + high) / 2, column)}</span>
        <span>{formatColumnValue(high, column)}</span>
      </Group>
    </div>
  );
}

/** A column's histogram or frequency bars, coloured by the target. */
export function Distribution(props: DistributionProps): ReactNode {
  const { column, groups, target, isWeighted, onSelect } = props;
  const allBins = groups.filter(({ kind }) => kind === 'bin');
  const bins = allBins.length >= MIN_HISTOGRAM_BINS ? allBins : [];
  const maxWeight = Math.max(...groups.map(({ weight }) => weight)) || 1;
  return (
    <Stack gap={4}>
      {bins.length > 0 && <Histogram {...props} groups={bins} />}
      <BarRows>
        {groups
          .filter((group) => !bins.includes(group))
          .map((group) => {
            const { kind, label, weight } = group;
            const sizeText = formatGroupSize(weight, isWeighted);
            const { parts, title } = describeBar(props, group);
            const query = buildGroupQuery(column, group);
            return (
              <BarRow
                key={`${kind} ${label}`}
                label={label}
                title={title}
                value={target ? getTaskRenderer(target).formatGroupValue(sizeText, group) : sizeText}
                onClick={query === null || !onSelect ? undefined : () => onSelect(query)}
              >
                <span style={{ width: `${(weight / maxWeight) * 100}%`, minWidth: 2 }}>
                  <StackedBar parts={parts} height={12} />
                </span>
              </BarRow>
            );
          })}
      </BarRows>
    </Stack>
  );
}
