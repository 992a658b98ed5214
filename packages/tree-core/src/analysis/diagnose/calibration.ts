import { createRowRange, filterRows } from '../../table/rows.ts';
import { getTargetValues } from '../../table/target-column.ts';
import { decideClass } from '../../task/classification/decision.ts';
import type { ScoredTable } from './scored-table.ts';
import { computeWeightedMean, getOutputValues } from './scored-table.ts';

const BIN_COUNT = 10;

export interface CalibrationGroup {
  readonly rowCount: number;
  readonly predicted: number;
  readonly observed: number;
}

/** The top probability of each row, and whether its class is the actual one. */
function getConfidenceValues(scored: ScoredTable): ReturnType<typeof getOutputValues> {
  const { table, estimates, targetColumn } = scored;
  const [outputCount, codes] = [estimates.length / table.rowCount, getTargetValues(targetColumn)];
  const topClasses = createRowRange(table.rowCount).map((row) =>
    decideClass(null, estimates, row * outputCount, outputCount),
  );
  return {
    predicted: Float64Array.from(topClasses, (output, row) => estimates[row * outputCount + output]),
    observed: Float64Array.from(topClasses, (output, row) => Number(codes[row] === output)),
  };
}

/** The mean prediction and outcome in each decile of the predictions, ascending. Equal predictions share a group. */
export function computeCalibration(scored: ScoredTable): CalibrationGroup[] {
  const { predicted, observed } =
    scored.output === null ? getConfidenceValues(scored) : getOutputValues(scored, scored.output);
  const sorted = predicted.toSorted();
  const edges = new Set(
    Array.from({ length: BIN_COUNT }, (_, bin) => sorted[Math.ceil(((bin + 1) * sorted.length) / BIN_COUNT) - 1]),
  );
  const allRows = createRowRange(sorted.length);
  return [-Infinity, ...edges].flatMap((low, index, bounds) => {
    if (index === edges.size) return [];
    const high = bounds[index + 1];
    const rows = filterRows(allRows, (row) => predicted[row] > low && predicted[row] <= high);
    return {
      rowCount: rows.length,
      predicted: computeWeightedMean(scored, predicted, rows),
      observed: computeWeightedMean(scored, observed, rows),
    };
  });
}
