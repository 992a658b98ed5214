import type { Condition } from '../../condition/condition.ts';
import { findLabelCode } from '../../table/label-index.ts';
import { getColumn } from '../../table/lookup.ts';
import { isNumeric } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import type { SumOperations } from '../../task/definition/task-definition.ts';
import { getClasses, getImpurityTask } from '../../task/registry.ts';
import { SQUARES, SUM, WEIGHT } from '../../task/regression/layout.ts';
import {
  type AggregateRow,
  type AggregateSource,
  type AggregateWindow,
  createSourceChangedError,
} from './aggregate-source.ts';

/** The rows with values from `low` to `high`; for a label, both are its code. */
export interface AggregateBin {
  low: number;
  high: number;
  /** Additive sums in the layout of the splitter, relative to the histograms' `center`. */
  readonly sums: number[];
}

/** One column at one node. The bins are ascending and disjoint. */
export interface ColumnHistogram {
  bins: AggregateBin[];
  readonly missing: number[];
}

/** Histograms of several columns at several nodes, as `byNode[node][column]`. */
export interface NodeHistograms {
  readonly source: AggregateSource;
  readonly target: Target | null;
  readonly center: number;
  readonly nodes: readonly Condition[];
  readonly columns: readonly string[];
  readonly byNode: ColumnHistogram[][];
}

const INITIAL_BIN_COUNT = 256;
const REFINED_BIN_COUNT = 1024;
/** A range with at most this many rows is grouped by exact value. */
const MAX_ROWS_FOR_EXACT_VALUES = 4096;
/** After this many rounds, all remaining candidate bins are grouped by exact value. */
const MAX_REFINEMENT_ROUNDS = 5;

/** Without a target, the sums are the row count alone. */
export function getSumCount(target: Target | null): number {
  return target ? getImpurityTask(target).getStatCount(target) : 1;
}

export function getRowCount(sums: ArrayLike<number>, target: Target | null): number {
  return target ? getImpurityTask(target).getWeight(sums) : sums[WEIGHT];
}

export function addSums(parts: readonly (readonly number[])[], statCount: number): number[] {
  const sum = new Array<number>(statCount).fill(0);
  for (const part of parts)
    for (let statIndex = 0; statIndex < statCount; statIndex++) sum[statIndex] += part[statIndex];
  return sum;
}

export function sumHistogram({ bins, missing }: ColumnHistogram): number[] {
  return addSums([missing, ...bins.map(({ sums }) => sums)], missing.length);
}

export function toNodeStats(sums: readonly number[], { target, center }: NodeHistograms): number[] {
  return target ? getImpurityTask(target).convertSums(sums, center) : [...sums];
}

function computeBinScale(low: number, high: number, binCount: number): number {
  const scale = (binCount - 1) / (high - low);
  return Number.isFinite(scale) ? scale : 0;
}

type RowAccumulator = (sums: number[], row: AggregateRow, target: Target) => void;

const ROW_ACCUMULATORS: Record<SumOperations['sqlAggregates'], RowAccumulator> = {
  'class-counts'(sums, { classLabel, count }, target) {
    const code = findLabelCode(getClasses(target), classLabel ?? '');
    if (code < 0) throw createSourceChangedError(`"${target.name}" has the new class "${classLabel}"`);
    sums[code] += count;
  },
  moments(sums, { count, sum, squares }) {
    sums[WEIGHT] += count;
    sums[SUM] += sum;
    sums[SQUARES] += squares;
  },
};

function addRow(sums: number[], row: AggregateRow, target: Target | null): void {
  if (target) ROW_ACCUMULATORS[getImpurityTask(target).sqlAggregates](sums, row, target);
  else sums[WEIGHT] += row.count;
}

async function readWindows(
  { source, nodes, target, center }: Omit<NodeHistograms, 'byNode'>,
  windows: readonly AggregateWindow[],
): Promise<ColumnHistogram[]> {
  const createZeros = (): number[] => new Array(getSumCount(target)).fill(0);
  const accumulators = windows.map(({ column }) => ({
    column: getColumn(source.schema, column),
    groups: new Map<number, AggregateBin>(),
    missing: createZeros(),
  }));
  for await (const page of source.queryAggregates({
    nodes,
    windows,
    target: target && { name: target.name, aggregates: getImpurityTask(target).sqlAggregates, center },
  })) {
    for (const row of page) {
      const { column, groups, missing } = accumulators[row.window];
      const code = row.label === null || isNumeric(column) ? null : findLabelCode(column.labels, row.label);
      if (code === -1) throw createSourceChangedError(`"${column.name}" has a new value`);
      const group = code ?? row.group;
      if (group === null) {
        addRow(missing, row, target);
        continue;
      }
      const bin = groups.get(group) ?? { low: Infinity, high: -Infinity, sums: createZeros() };
      bin.low = Math.min(bin.low, row.low ?? group);
      bin.high = Math.max(bin.high, row.high ?? group);
      addRow(bin.sums, row, target);
      groups.set(group, bin);
    }
  }
  return accumulators.map(({ groups, missing }) => ({
    bins: [...groups.values()].sort((first, second) => first.low - second.low),
    missing,
  }));
}

/**
 * One query for all nodes: each numeric column in equal-width bins over its range, or by exact value if
 * `groupsByValue`.
 */
export async function queryHistograms(
  source: AggregateSource,
  target: Target | null,
  nodes: readonly Condition[],
  columns: readonly string[],
  groupsByValue = false,
): Promise<NodeHistograms> {
  const center = (target && source.columnStatistics.get(target.name)?.mean) ?? 0;
  const windows = nodes.flatMap((_, node) =>
    columns.map((column): AggregateWindow => {
      const low = source.columnStatistics.get(column)?.min ?? 0;
      const high = source.columnStatistics.get(column)?.max ?? 0;
      return {
        node,
        column,
        low,
        high,
        scale: groupsByValue ? 0 : computeBinScale(low, high, INITIAL_BIN_COUNT),
        isWholeColumn: true,
      };
    }),
  );
  const histograms = { source, target, center, nodes, columns };
  const flat = windows.length > 0 ? await readWindows(histograms, windows) : [];
  const byNode = nodes.map((_, node) => flat.slice(node * columns.length, (node + 1) * columns.length));
  for (const nodeHistograms of byNode) {
    if (new Set(nodeHistograms.map((histogram) => getRowCount(sumHistogram(histogram), target))).size > 1)
      throw createSourceChangedError('it has values outside the surveyed range');
  }
  return { ...histograms, byNode };
}

/**
 * Subdivides bins, with one query per round for all nodes, until `getCandidateBins` marks none. It returns, for each
 * column of a node, 1 at the index of each bin to subdivide. A single-value bin is never subdivided.
 */
export async function refineBins(
  histograms: NodeHistograms,
  getCandidateBins: (node: number) => readonly ArrayLike<number>[],
): Promise<void> {
  const { byNode, columns, target } = histograms;
  for (let round = 1; ; round++) {
    const runs: {
      window: AggregateWindow;
      histogram: ColumnHistogram;
      first: number;
      length: number;
      rowCount: number;
    }[] = [];
    for (const [node, nodeHistograms] of byNode.entries()) {
      for (const [column, isCandidate] of getCandidateBins(node).entries()) {
        const { bins } = nodeHistograms[column];
        for (let first = 0, end = 0; first < bins.length; first = end + 1) {
          for (end = first; end < bins.length && isCandidate[end] && bins[end].low < bins[end].high;) end++;
          if (end === first) continue;
          const rowCount = bins.slice(first, end).reduce((count, { sums }) => count + getRowCount(sums, target), 0);
          const [low, high] = [bins[first].low, bins[end - 1].high];
          const scale =
            rowCount <= MAX_ROWS_FOR_EXACT_VALUES || round > MAX_REFINEMENT_ROUNDS
              ? 0
              : computeBinScale(low, high, Math.max(REFINED_BIN_COUNT, 4 * (end - first)));
          runs.push({
            window: { node, column: columns[column], low, high, scale, isWholeColumn: false },
            histogram: nodeHistograms[column],
            first,
            length: end - first,
            rowCount,
          });
        }
      }
    }
    if (runs.length === 0) return;
    const refined = await readWindows(
      histograms,
      runs.map(({ window }) => window),
    );
    for (const [index, { histogram, first, length, rowCount }] of [...runs.entries()].reverse()) {
      if (getRowCount(sumHistogram(refined[index]), target) !== rowCount)
        throw createSourceChangedError('two counts of the same rows differ');
      histogram.bins = histogram.bins.slice(0, first).concat(refined[index].bins, histogram.bins.slice(first + length));
    }
  }
}
