import type { Model } from '../../model/model.ts';
import { bindFeatures, getFeatureIndex, getUsedFeatures } from '../../model/predict/bind-features.ts';
import { predictBound } from '../../model/predict/predict.ts';
import { createRandom } from '../../statistics/random.ts';
import { type Cell, formatDate } from '../../table/cells.ts';
import { takeRows } from '../../table/rows.ts';
import type { Table } from '../../table/table.ts';

export interface DependencePoint {
  readonly value: Cell;
  /** The mean estimates with the feature set to `value` in every row. */
  readonly estimates: readonly number[];
}

const MAX_SAMPLE_ROWS = 500;
const MAX_GRID_POINTS = 24;

function createGrid(featureValues: Float64Array, isCategory: boolean): number[] {
  const counts = new Map<number, number>();
  const present = featureValues
    .filter((featureValue) => (isCategory ? featureValue >= 0 : !Number.isNaN(featureValue)))
    .sort();
  for (const featureValue of present) counts.set(featureValue, (counts.get(featureValue) ?? 0) + 1);
  if (counts.size <= MAX_GRID_POINTS) return [...counts.keys()];
  if (isCategory)
    return [...counts]
      .sort((first, second) => second[1] - first[1])
      .slice(0, MAX_GRID_POINTS)
      .map(([code]) => code)
      .sort((first, second) => first - second);
  return [
    ...new Set(
      Array.from(
        { length: MAX_GRID_POINTS },
        (_, step) => present[Math.floor(((step + 0.5) / MAX_GRID_POINTS) * present.length)],
      ),
    ),
  ];
}

/** The partial dependence on one feature (Friedman 2001), at its quantiles or most frequent labels. */
export function partialDependence(model: Model, table: Table, column: string): DependencePoint[] {
  const feature = getFeatureIndex(model.features, column);
  const random = createRandom(model.settings.seed);
  const rowCount = Math.min(table.rowCount, MAX_SAMPLE_ROWS);
  const rows = Int32Array.from({ length: rowCount }, (_, row) =>
    rowCount === table.rowCount ? row : random.nextInt(table.rowCount),
  );
  const { featureValues } = bindFeatures(model, takeRows(table, rows), [
    ...new Set([feature, ...getUsedFeatures(model)]),
  ]);
  const { type, labels } = model.features[feature];
  return createGrid(featureValues[feature], type === 'category').map((featureValue) => {
    const { estimates, outputs: outputCount } = predictBound(
      model,
      featureValues.with(feature, new Float64Array(rowCount).fill(featureValue)),
      rowCount,
    );
    const means = new Array<number>(outputCount).fill(0);
    for (const [offset, estimate] of estimates.entries()) means[offset % outputCount] += estimate / rowCount;
    return {
      value: type === 'category' ? labels[featureValue] : type === 'date' ? formatDate(featureValue) : featureValue,
      estimates: means,
    };
  });
}
