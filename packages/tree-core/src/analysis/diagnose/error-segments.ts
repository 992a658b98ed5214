import { selectRows } from '../../condition/select-rows.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { createProgressStage } from '../../runtime/executor.ts';
import { bitsetToRows } from '../../table/bitmap/bitset.ts';
import { numericColumn } from '../../table/create-table.ts';
import { getColumn } from '../../table/lookup.ts';
import { filterRows } from '../../table/rows.ts';
import type { NumericColumn, Rows } from '../../table/table.ts';
import { computeMetrics, getClasses } from '../../task/registry.ts';
import type { Discovery } from '../discover/discover.ts';
import { discoverWithTest } from '../discover/discover.ts';
import type { Segment } from '../segment/segment.ts';
import type { Residuals } from './residuals.ts';
import { computeLogTail, listResiduals } from './residuals.ts';
import type { ScoredTable } from './scored-table.ts';
import {
  computeWeightedMean,
  createColumnName,
  getOutputValues,
  getWeightOptions,
  takeEstimates,
} from './scored-table.ts';

/** The probability that right predictions get any segment, over all searches. */
const SIGNIFICANCE_LEVEL = 0.01;
/** A segment must be this significant in the rows that no stronger segment has. */
const REMAINDER_SIGNIFICANCE_LEVEL = 1e-4;

/** A subgroup in which the predictions are wrong beyond chance. Its statistics cover all its rows. */
export interface ErrorSegment extends Pick<Segment, 'query' | 'description' | 'condition' | 'rowCount' | 'share'> {
  /** `inaccuracy` is a larger error than the probabilities imply or, for regression, than in the other rows. */
  readonly kind: Residuals['kind'];
  /** The class that `predicted` and `observed` refer to; null for regression, and where they are null. */
  readonly label: string | null;
  readonly predicted: number | null;
  readonly observed: number | null;
  /** The Brier score or the RMSE. */
  readonly loss: number;
  /** On the rows that confirmed it, adjusted for all candidates. */
  readonly pValue: number;
}

function searchResiduals(scored: ScoredTable, residuals: Residuals, execution: ExecutionOptions): Discovery {
  const { table: source, excludedNames, seed } = scored;
  const [target, varianceName] = ['residual', 'residual variance'].map((name) => createColumnName(source, name));
  // As columns, both are repeated with the rows that have frequency weights.
  const added = [
    numericColumn(target, residuals.values),
    ...(residuals.variances ? [numericColumn(varianceName, residuals.variances)] : []),
  ];
  const ignore = [...excludedNames, ...added.slice(1).map(({ name }) => name)];
  const request = { ...getWeightOptions(scored), target, task: 'regression', ignore, seed } as const;
  return discoverWithTest(
    { ...source, columns: [...source.columns, ...added] },
    request,
    execution,
    ({ table, targetColumn }, bits) => {
      const [values, variances = null] = added.map(({ name }) => (getColumn(table, name) as NumericColumn).values);
      return Math.exp(computeLogTail({ values, variances }, targetColumn.weighting, bitsetToRows(bits)));
    },
  );
}

function computeLoss({ targetColumn, estimates, classes, table }: ScoredTable, rows: Rows): number {
  const outputCount = estimates.length / table.rowCount;
  const predictions = {
    rows,
    classes: classes && rows.map((row) => classes[row]),
    estimates: takeEstimates(estimates, outputCount, rows),
  };
  const { brier, rmse } = computeMetrics(predictions, {
    targetColumn,
    weights: targetColumn.weighting?.values ?? null,
  });
  return brier ?? rmse ?? 0;
}

/**
 * Runs subgroup discovery on each kind of residual. A finding differs from the other rows and from 0, both on the rows
 * that discovery holds out. The strongest come first.
 */
export function findErrorSegments(
  scored: ScoredTable,
  limit: number,
  execution: ExecutionOptions,
): { segments: ErrorSegment[]; notices: readonly string[] } {
  const { table, targetColumn } = scored;
  const searches = listResiduals(scored).map((residuals, index, { length }) => ({
    residuals,
    discovery: searchResiduals(scored, residuals, createProgressStage(execution, index / length, (index + 1) / length)),
  }));
  const candidates = searches
    .flatMap(({ residuals, discovery }) =>
      discovery.segments.map((finding) => {
        const rows = selectRows(table, finding.condition);
        const logTail = computeLogTail(residuals, targetColumn.weighting, rows);
        return { residuals, finding, rows, logTail, pValue: finding.pValue * searches.length };
      }),
    )
    .filter(({ pValue }) => pValue < SIGNIFICANCE_LEVEL)
    .sort((first, second) => first.logTail - second.logTail);

  const isCovered = new Uint8Array(table.rowCount);
  const segments: ErrorSegment[] = [];
  for (const { residuals, finding, rows, pValue } of candidates) {
    if (segments.length === limit) break;
    const remainder = filterRows(rows, (row) => !isCovered[row]);
    if (
      remainder.length < rows.length &&
      computeLogTail(residuals, targetColumn.weighting, remainder) > Math.log(REMAINDER_SIGNIFICANCE_LEVEL)
    )
      continue;
    for (const row of rows) isCovered[row] = 1;
    const { kind, output } = residuals;
    const values = output === null ? null : getOutputValues(scored, output);
    const { query, description, condition, rowCount, share } = finding;
    segments.push({
      query,
      description,
      condition,
      rowCount,
      share,
      kind,
      label: (output !== null && getClasses(targetColumn).at(output)) || null,
      predicted: values && computeWeightedMean(scored, values.predicted, rows),
      observed: values && computeWeightedMean(scored, values.observed, rows),
      loss: computeLoss(scored, rows),
      pValue,
    });
  }
  return { segments, notices: searches[0].discovery.notices };
}
