import { sortLabels } from '@leafwise/tree-core/internal';
import type { Cell, Condition } from '../../api/graphql.ts';
import type { Column } from '../../task/value-group.ts';

export type Interval = readonly [number, number];

/** An axis of the region map. Categories are bands of width 1, so that every region is a union of rectangles. */
export interface MapAxis {
  readonly domain: Interval;
  /** Null for a number or a date. */
  readonly labels: readonly string[] | null;
  readonly getPosition: (value: Cell, row: number) => number;
  /** Returns the intervals of the axis on which `condition` is true. */
  readonly getIntervals: (condition: Condition) => Interval[];
}

function evaluateCondition(condition: Condition, value: Cell): boolean {
  switch (condition.kind) {
    case 'range':
      return (
        Number(value) > (condition.lower?.value ?? -Infinity) && Number(value) < (condition.upper?.value ?? Infinity)
      );
    case 'set':
      return condition.values.includes(String(value)) !== Boolean(condition.negated);
    case 'missing':
      return false;
    case 'not':
      return !evaluateCondition(condition.condition, value);
    case 'and':
      return condition.conditions.every((part) => evaluateCondition(part, value));
    case 'or':
      return condition.conditions.some((part) => evaluateCondition(part, value));
  }
}

function collectThresholds(condition: Condition): number[] {
  if (condition.kind === 'range') return [condition.lower, condition.upper].flatMap((bound) => bound?.value ?? []);
  if (condition.kind === 'not') return collectThresholds(condition.condition);
  return 'conditions' in condition ? condition.conditions.flatMap(collectThresholds) : [];
}

/** Returns the intervals between consecutive `edges` whose midpoint satisfies `predicate`, merging adjacent ones. */
function mergeIntervals(edges: readonly number[], predicate: (midpoint: number) => boolean): Interval[] {
  const intervals: [number, number][] = [];
  for (let index = 1; index < edges.length; index++) {
    if (!predicate((edges[index - 1] + edges[index]) / 2)) continue;
    const last = intervals.at(-1);
    if (last?.[1] === edges[index - 1]) last[1] = edges[index];
    else intervals.push([edges[index - 1], edges[index]]);
  }
  return intervals;
}

/** `jitterStep` is an irrational number that spreads rows within a band. It must differ between the two axes. */
export function createMapAxis({ type, orderedLabels }: Column, values: readonly Cell[], jitterStep: number): MapAxis {
  if (type === 'category' || type === 'text') {
    const present = new Set(values.map(String));
    const labels = orderedLabels?.filter((label) => present.has(label)) ?? sortLabels([...present]);
    const bands = new Map(labels.map((label, band) => [label, band]));
    const edges = [...labels.keys(), labels.length];
    return {
      domain: [0, labels.length],
      labels,
      getPosition: (value, row) => (bands.get(String(value)) ?? 0) + 0.15 + 0.7 * ((row * jitterStep) % 1),
      getIntervals: (condition) =>
        mergeIntervals(edges, (midpoint) => evaluateCondition(condition, labels[Math.floor(midpoint)])),
    };
  }
  const getPosition = (value: Cell): number => (typeof value === 'string' ? Date.parse(value) : value);
  const [min, max] = [Math.min(...values.map(getPosition)), Math.max(...values.map(getPosition))];
  const margin = (max - min || 1) * 0.03;
  const [low, high] = [min - margin, max + margin];
  return {
    domain: [low, high],
    labels: null,
    getPosition,
    getIntervals: (condition) => {
      const thresholds = collectThresholds(condition).filter((threshold) => threshold > low && threshold < high);
      return mergeIntervals(
        [...new Set([low, ...thresholds, high])].sort((a, b) => a - b),
        (midpoint) => evaluateCondition(condition, midpoint),
      );
    },
  };
}
