import type { Condition } from '../../condition/condition.ts';
import { printQuery } from '../../condition/print-query.ts';
import { intersectCondition, selectBitset } from '../../condition/select-rows.ts';
import { joinSimplified, simplifyCondition } from '../../condition/simplify.ts';
import { withKnownLabels } from '../../condition/specialize.ts';
import { withDefinitions } from '../../condition/test-column.ts';
import type { Model, TreeModel } from '../../model/model.ts';
import { getNodeConditions } from '../../model/node-conditions.ts';
import { type BoundFeatures, bindFeatures } from '../../model/predict/bind-features.ts';
import { deriveModelColumns } from '../../model/predict/derived-features.ts';
import { createEstimate, type Estimate } from '../../model/predict/estimate.ts';
import { createNodeWording, describeNodeCondition } from '../../model/predict/node-wording.ts';
import { predict } from '../../model/predict/predict.ts';
import { averageEstimates, findReachableLeaves } from '../../model/predict/reachable-leaves.ts';
import { distributeRow, getRowNodes } from '../../model/predict/traverse.ts';
import { getNodeEstimates, isLeaf } from '../../model/tree.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { bitsetToRows, countBits } from '../../table/bitmap/bitset.ts';
import { getColumn } from '../../table/lookup.ts';
import type { Rows, Table } from '../../table/table.ts';
import { readWeighting } from '../../table/weighting.ts';
import { resolveWeightOptions } from '../../task/read-target.ts';

export interface MatchedLeaf extends Estimate {
  readonly id: number;
  readonly query: string;
  readonly description: string;
  /** The segment's rows that reach this leaf undistributed. */
  readonly rowCount: number;
  /** The leaf's weight in the estimate; the weights sum to 1. */
  readonly share: number;
}

export interface ModelView {
  /**
   * `rows`: the mean estimate over the segment's rows. `condition`: no row matches, so the average of the leaves that
   * are compatible with the condition.
   */
  readonly basis: 'rows' | 'condition';
  /** Null if there are no rows and no compatible leaf. */
  readonly estimate: Estimate | null;
  /** By descending `share`; empty unless the model is a single tree. */
  readonly leaves: readonly MatchedLeaf[];
  /** The segment's rows outside `model.within`, which are excluded. */
  readonly rowsOutside: number;
}

/** False only if the two conditions are provably disjoint. */
function mayIntersect(condition: Condition, other: Condition): boolean {
  if (condition.kind === 'or') return condition.conditions.some((part) => mayIntersect(part, other));
  if (condition.kind === 'and') return condition.conditions.every((part) => mayIntersect(part, other));
  const both = joinSimplified('and', [other, condition]);
  return both.kind !== 'or' || both.conditions.length > 0;
}

/** The weight of a row: the model's weight column if the table has it, and otherwise 1. */
function createWeightReader(model: Model, table: Table, rows: Rows): (row: number) => number {
  const { weight, weightType } = resolveWeightOptions(table, model.settings);
  if (weight === undefined) return () => 1;
  const { values } = readWeighting(getColumn(table, weight), weightType, new Int32Array(0));
  return rows.some((row) => values[row] > 0) ? (row) => values[row] : () => 1;
}

function computeLeafFractions(model: TreeModel, table: Table, rows: Rows, counts: Int32Array): Map<number, number> {
  const { tree } = model;
  const nodes = getRowNodes(model, table);
  const getWeight = createWeightReader(model, table, rows);
  const weights = new Float64Array(tree.nodeCount);
  let featureValues: BoundFeatures['featureValues'] | undefined;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    counts[nodes[row]]++;
    if (isLeaf(tree, nodes[row])) {
      weights[nodes[row]] += getWeight(row);
      continue;
    }
    featureValues ??= bindFeatures(model, table).featureValues;
    distributeRow(tree, featureValues, row, nodes[row], (leaf, fraction) => {
      weights[leaf] += fraction * getWeight(row);
    });
  }
  const total = computeSum(weights);
  return new Map(
    [...weights.entries()].filter(([, weight]) => weight > 0).map(([leaf, weight]) => [leaf, weight / total]),
  );
}

function computeMeanEstimate(model: Model, table: Table, rows: Rows): Estimate {
  const { estimates, outputs: outputCount } = predict(model, table, rows);
  const weights = Float64Array.from(rows, createWeightReader(model, table, rows));
  const total = computeSum(weights);
  const mean = new Float64Array(outputCount);
  for (let offset = 0; offset < estimates.length; offset++)
    mean[offset % outputCount] += (estimates[offset] * weights[Math.floor(offset / outputCount)]) / total;
  return createEstimate(model, mean);
}

/**
 * The leaves that a segment's rows reach, and the model's estimate for it. Present it separately from observed
 * statistics.
 */
export function segmentInModel(model: Model, rawTable: Table, condition: Condition): ModelView {
  const table = deriveModelColumns(rawTable, model);
  const bits = selectBitset(table, condition);
  const rowCount = countBits(bits);
  const rows = bitsetToRows(intersectCondition(table, model.within, bits));
  const view = { basis: rows.length > 0 ? 'rows' : 'condition', rowsOutside: rowCount - rows.length } as const;
  if (model.kind !== 'tree')
    return { ...view, estimate: rows.length > 0 ? computeMeanEstimate(model, table, rows) : null, leaves: [] };
  const counts = new Int32Array(model.tree.nodeCount);
  const fractions = rows.length > 0 ? computeLeafFractions(model, table, rows, counts) : new Map<number, number>();
  return createModelView(model, table, condition, { counts, fractions, rowsOutside: view.rowsOutside });
}

/** Takes the segment's row count at each node and the fraction of each leaf. `table` is only used for wording. */
export function createModelView(
  model: TreeModel,
  table: Table,
  condition: Condition,
  {
    counts,
    fractions: countedFractions,
    rowsOutside,
  }: { counts: ArrayLike<number>; fractions: Map<number, number>; rowsOutside: number },
): ModelView {
  const view = { basis: countedFractions.size > 0 ? 'rows' : 'condition', rowsOutside } as const;
  const conditions = getNodeConditions(model);
  const simple = simplifyCondition(withDefinitions(condition, table));
  if (countedFractions.size === 0 && (rowsOutside > 0 || !mayIntersect(simple, conditions[0])))
    return { ...view, estimate: null, leaves: [] };
  const fractions =
    countedFractions.size > 0
      ? countedFractions
      : findReachableLeaves(model.tree, (_, child) => mayIntersect(simple, conditions[child]));
  const wording = createNodeWording(model);
  const leaves = [...fractions].map(([id, share]) => ({
    id,
    query: printQuery(withKnownLabels(conditions[id], table)),
    description: describeNodeCondition(wording, id, conditions[id]),
    rowCount: counts[id],
    share,
    ...createEstimate(model, getNodeEstimates(model.tree, id)),
  }));
  return {
    ...view,
    estimate: createEstimate(model, averageEstimates(model, fractions)),
    leaves: leaves.sort((first, second) => second.share - first.share),
  };
}
