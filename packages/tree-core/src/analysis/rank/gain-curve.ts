import { LeafwiseError } from '../../runtime/errors.ts';
import { ValueSorter } from '../../runtime/value-sorter.ts';
import { createCriterion } from '../../split/criterion/registry.ts';
import { NodeRows } from '../../split/input/node-rows.ts';
import { createSample } from '../../split/input/sample.ts';
import { sortNodeRows } from '../../split/numeric/sort-node-rows.ts';
import { computeDateThreshold, computeNumberThreshold } from '../../table/binning/threshold.ts';
import { getColumn } from '../../table/lookup.ts';
import { filterRows } from '../../table/rows.ts';
import { isNumeric, type Table } from '../../table/table.ts';
import { createRankingContext, getRankingParams, type RankRequest } from './rank.ts';

export interface GainPoint {
  readonly threshold: number;
  /** Information gain, or variance reduction, among the rows that have a value. */
  readonly gain: number;
  /** The fraction of those rows at or below the threshold. */
  readonly shareBelow: number;
}

const MAX_CURVE_POINTS = 500;

/**
 * The gain at every threshold of a numeric column. Above `MAX_CURVE_POINTS` thresholds, the best of each equal bucket.
 */
export function gainCurve(table: Table, name: string, request: RankRequest): GainPoint[] {
  const column = getColumn(table, name);
  if (!isNumeric(column))
    throw new LeafwiseError(
      'COLUMN_TYPE',
      `Column "${column.name}" has type ${column.type}; a gain curve requires a number or a date.`,
    );
  // The scores of a treatment depend on the other columns.
  const ignore = request.treatment === undefined ? table.columns.map((other) => other.name) : request.ignore;
  const context = createRankingContext(table, { ...request, ignore, bins: [] });
  const rows = filterRows(context.rows, (row) => !Number.isNaN(column.values[row]));
  const params = getRankingParams(context.target);
  const node = new NodeRows(context.splitTarget, rows.length);
  node.load(createSample(rows, context.weights));
  const criterion = createCriterion(params, node.layout.sumCount);
  criterion.setNode(node.stats);
  const values = new Float64Array(rows.length);
  const positions = new Int32Array(rows.length);
  sortNodeRows(node, column.values, { values, positions }, 0, new ValueSorter());
  let thresholdCount = 0;
  for (let index = 1; index < values.length; index++) thresholdCount += +(values[index] !== values[index - 1]);
  const isInBits = params.criterion === 'entropy' && request.unit !== 'nats';
  const scale = (isInBits ? 1 / Math.LN2 : node.scale.unit ** 2) / criterion.weight;
  const left = new Float64Array(criterion.statCount);
  const best: { index: number; gain: number; shareBelow: number }[] = [];
  for (let index = 0, thresholdIndex = 0; index < values.length - 1; index++) {
    node.addRow(positions[index], left, 0);
    if (values[index] === values[index + 1]) continue;
    const gain = node.isPure ? 0 : Math.max(0, criterion.computeGain(left) * scale);
    const bucket =
      thresholdCount > MAX_CURVE_POINTS
        ? Math.floor((thresholdIndex++ * MAX_CURVE_POINTS) / thresholdCount)
        : thresholdIndex++;
    if (bucket === best.length || gain > best[bucket].gain)
      best[bucket] = { index, gain, shareBelow: criterion.getWeight(left, 0) / criterion.weight };
  }
  const computeThreshold = column.type === 'date' ? computeDateThreshold : computeNumberThreshold;
  return best.map(({ index, ...point }) => ({
    threshold: computeThreshold(values[index], values[index + 1]),
    ...point,
  }));
}
