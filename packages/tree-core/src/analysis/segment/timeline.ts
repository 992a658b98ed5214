import type { Condition } from '../../condition/condition.ts';
import { createConjunction } from '../../condition/condition.ts';
import { selectRows } from '../../condition/select-rows.ts';
import { quoteColumn } from '../../expression/quote.ts';
import { resolveTargetColumn } from '../../learn/resolve-target.ts';
import { parseQuery } from '../../query/parse-query.ts';
import { createOptionError, LeafwiseError } from '../../runtime/errors.ts';
import { computeRange } from '../../statistics/range.ts';
import { formatDate, MILLISECONDS_PER_DAY } from '../../table/cells.ts';
import { getColumn } from '../../table/lookup.ts';
import type { NumericColumn, Table } from '../../table/table.ts';
import { getMonthStart } from '../../table/text/format-value.ts';
import type { TargetOptions } from '../../task/definition/target-options.ts';
import { computeGroupStats, getBaselineStats } from '../../task/target-stats.ts';
import { areMultiples, assignHistogramBins } from '../profile/histogram.ts';
import { gatherScopedValues } from '../profile/number-summary.ts';
import type { BreakdownGroup } from './breakdown.ts';
import { createSegment } from './segment.ts';

export const PERIODS = ['hour', 'day', 'week', 'month', 'quarter', 'year'] as const;
export type Period = (typeof PERIODS)[number];

/** The rows of a segment with `start <= date < end`, in milliseconds since 1970. `step` is that condition as a query. */
export type TimelinePoint = BreakdownGroup & { readonly start: number; readonly end: number };

export interface Timeline {
  readonly period: Period;
  /** In order of time. A period without rows is omitted. */
  readonly points: readonly TimelinePoint[];
  /** The rows of the segment that have no date. */
  readonly missing: number;
}

const MAX_PERIOD_COUNT = 10_000;
/** The default period is the shortest that gives at most this many, each with this many rows on average. */
const MAX_DEFAULT_PERIOD_COUNT = 100;
const MIN_ROWS_PER_PERIOD = 20;

const PERIOD_MONTHS = { month: 1, quarter: 3, year: 12 };
const PERIOD_MILLISECONDS = {
  hour: MILLISECONDS_PER_DAY / 24,
  day: MILLISECONDS_PER_DAY,
  week: 7 * MILLISECONDS_PER_DAY,
};
/** 5 January 1970, a Monday. */
const WEEK_ORIGIN = 4 * MILLISECONDS_PER_DAY;

/** The start of the period that is `offset` periods after the one that contains `instant`, in UTC. */
function getPeriodStart(instant: number, period: Period, offset: number): number {
  if (period === 'month' || period === 'quarter' || period === 'year') {
    const monthCount = PERIOD_MONTHS[period];
    return getMonthStart(instant, offset * monthCount - (new Date(instant).getUTCMonth() % monthCount));
  }
  const length = PERIOD_MILLISECONDS[period];
  return (Math.floor((instant - WEEK_ORIGIN) / length) + offset) * length + WEEK_ORIGIN;
}

/** The edges of the periods that cover `min` to `max`; null if there are more than `maxCount` periods. */
function listPeriodEdges(min: number, max: number, period: Period, maxCount: number): number[] | null {
  if (getPeriodStart(min, period, maxCount) <= max) return null;
  const edges = [getPeriodStart(min, period, 0)];
  while (edges[edges.length - 1] <= max) edges.push(getPeriodStart(min, period, edges.length));
  return edges;
}

function formatPeriod(start: number, period: Period): string {
  const text = new Date(start).toISOString();
  if (period === 'quarter') return `${text.slice(0, 4)} Q${new Date(start).getUTCMonth() / 3 + 1}`;
  if (period === 'week') return `Week of ${text.slice(0, 10)}`;
  return text.slice(0, { hour: 16, day: 10, month: 7, year: 4 }[period]).replace('T', ' ');
}

function selectPeriod(column: NumericColumn, min: number, max: number, rowCount: number): Period {
  const maxCount = Math.max(4, Math.min(MAX_DEFAULT_PERIOD_COUNT, Math.floor(rowCount / MIN_ROWS_PER_PERIOD)));
  const shortest = column.input?.notation
    ? 'month'
    : areMultiples(column.values, MILLISECONDS_PER_DAY)
      ? 'day'
      : 'hour';
  return (
    PERIODS.slice(PERIODS.indexOf(shortest)).find((period) => listPeriodEdges(min, max, period, maxCount)) ?? 'year'
  );
}

/** The target within a segment in each calendar period of the date column `by`. Weeks start on Monday. */
export function computeTimeline(
  table: Table,
  condition: Condition,
  by: string,
  { period: requestedPeriod, ...options }: TargetOptions & { readonly period?: Period },
): Timeline {
  const column = getColumn(table, by);
  if (column.type !== 'date')
    throw new LeafwiseError(
      'COLUMN_TYPE',
      `A timeline needs a date column, and "${column.name}" is a ${column.type} column.`,
      { column: column.name },
    );
  const targetColumn = resolveTargetColumn(table, options);
  const rows = selectRows(table, condition);
  const values = gatherScopedValues(column.values, rows);
  const { min, max } = computeRange(values);
  if (min > max) return { period: requestedPeriod ?? 'month', points: [], missing: rows.length };
  const period = requestedPeriod ?? selectPeriod(column, min, max, rows.length);
  const edges = listPeriodEdges(min, max, period, MAX_PERIOD_COUNT);
  if (!edges)
    throw createOptionError('period', `${period} gives more than ${MAX_PERIOD_COUNT} periods. Choose a longer one.`);
  const groups = new Int32Array(rows.length);
  assignHistogramBins(values, Float64Array.from(edges), groups);
  const groupStats = computeGroupStats(targetColumn, groups, edges.length, rows);
  const points = groupStats.slice(0, -1).flatMap((stats, index) => {
    if (stats.rowCount === 0) return [];
    const [start, end] = [edges[index], edges[index + 1]];
    const step = `${formatDate(start)} <= ${quoteColumn(column.name)} < ${formatDate(end)}`;
    const periodCondition = createConjunction([condition, parseQuery(table, step).condition]);
    const segment = createSegment(periodCondition, targetColumn, stats, getBaselineStats(targetColumn), table);
    return { ...segment, label: formatPeriod(start, period), step, start, end };
  });
  return { period, points, missing: groupStats[edges.length - 1].rowCount };
}
