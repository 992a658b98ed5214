import { getConjuncts, TRUE_CONDITION } from '../../condition/condition.ts';
import type { TreeModel } from '../../model/model.ts';
import { getBranchCondition, getNodeConditions } from '../../model/node-conditions.ts';
import { bindFeatures } from '../../model/predict/bind-features.ts';
import { conformTableToModel } from '../../model/predict/derived-features.ts';
import { createEstimate, type Estimate } from '../../model/predict/estimate.ts';
import { averageEstimates } from '../../model/predict/reachable-leaves.ts';
import { shortenThresholds } from '../../model/predict/shorten-bound.ts';
import type { UnseenLabels } from '../../model/predict/unseen-labels.ts';
import { listUnseenLabels } from '../../model/predict/unseen-labels.ts';
import { FRACTIONAL_BRANCH, getNodeEstimates, isLeaf, splitAt } from '../../model/tree.ts';
import { formatNames } from '../../runtime/names.ts';
import { type Cell, getCell } from '../../table/cells.ts';
import { getColumn } from '../../table/lookup.ts';
import type { Table } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import { listRateLabels } from '../../task/registry.ts';
import { findBestTreatment } from '../../task/treatment/effects.ts';
import { getRate } from '../segment/leaf-table.ts';
import { createNodeSegments } from '../segment/node-segments.ts';
import type { Alternative, InputValues } from './alternatives.ts';
import { describeTest, findAlternatives, findInputBranch, findInputLeaves } from './alternatives.ts';
import type { ColumnValue } from './input-row.ts';
import { addMissingFeatures, createInputRow, takeRow } from './input-row.ts';
import { describeUnusualValues } from './unusual-values.ts';

export interface ExplanationStep {
  /** The node that the step leads to. */
  readonly node: number;
  readonly column: string;
  readonly value: Cell;
  readonly description: string;
  readonly estimates: readonly number[];
  /** What the step adds to each estimate. */
  readonly effects: readonly number[];
}

export interface ReachedLeaf extends Estimate {
  readonly id: number;
  readonly share: number;
  readonly description: string;
  /** The training rows that satisfy the leaf's condition. */
  readonly rowCount: number;
  /** Among those rows, the rate of the leaf's predicted class or the mean, with its 95% interval. */
  readonly rate: number | null;
  readonly low: number | null;
  readonly high: number | null;
}

export interface Explanation extends Estimate {
  /** The estimates of the root. */
  readonly start: readonly number[];
  /** The path up to the first split on an unknown or distributed value. */
  readonly steps: readonly ExplanationStep[];
  /** One leaf or, if a value is unknown or distributed, all leaves that the estimate averages. */
  readonly leaves: readonly ReachedLeaf[];
  /** Sorted by the number of changed columns, then by distance. */
  readonly alternatives: readonly Alternative[];
  readonly notices: readonly string[];
}

/** The label of the rate behind a prediction: its class, or the best treatment even where that is not recommended. */
export function getPredictedLabel(target: Target, { prediction, estimates }: Estimate): string | null {
  if (target.task === 'treatment') return listRateLabels(target)[findBestTreatment(target, estimates)];
  return typeof prediction === 'string' ? prediction : null;
}

/** A tree's prediction for one row, without the descriptions and the search that an `Explanation` needs. */
export interface TreePrediction extends Estimate {
  /** The node ids from the root to the first split on an unknown or distributed value. */
  readonly path: readonly number[];
  /** Null if several leaves are averaged. */
  readonly leaf: number | null;
  readonly notices: readonly string[];
}

interface BoundRow {
  readonly row: Table;
  readonly unseen: readonly UnseenLabels[];
  readonly values: InputValues;
  readonly notices: readonly string[];
}

/** A feature that `knownColumns` lacks is unknown; `fullRow` has it as missing. */
function bindRow(model: TreeModel, fullRow: Table, knownColumns: Table): BoundRow {
  const row = conformTableToModel(fullRow, model);
  const bound = bindFeatures(model, row);
  const unseen = listUnseenLabels(model, row, bound);
  const knownNames = new Set(knownColumns.columns.map(({ name }) => name));
  const values = model.features.map(({ name }, feature) =>
    fullRow === knownColumns || knownNames.has(name) ? bound.featureValues[feature][0] : undefined,
  );
  const notices = [
    ...unseen.map(
      ({ column, labels, isNew }) =>
        `The tree never saw ${formatNames(labels)} in "${column}"${isNew ? '' : ' at a split on it'}.`,
    ),
    ...describeUnusualValues(model, knownColumns),
  ];
  return { row, unseen, values, notices };
}

/** `fullRow` and `knownColumns` are as for `bindRow`. */
export function predictTreeRow(model: TreeModel, fullRow: Table, knownColumns: Table): TreePrediction {
  const { tree } = model;
  const { values, notices } = bindRow(model, fullRow, knownColumns);
  const path = [0];
  for (let node = 0; !isLeaf(tree, node); path.push(node)) {
    const branch = findInputBranch(tree, node, values);
    if (branch === FRACTIONAL_BRANCH) break;
    node = tree.firstChild[node] + branch;
  }
  const reached = findInputLeaves(tree, values);
  const leaf = reached.size === 1 ? [...reached.keys()][0] : null;
  return { ...createEstimate(model, averageEstimates(model, reached)), path, leaf, notices };
}

function explainSingleRow(model: TreeModel, fullRow: Table, knownColumns: Table): Explanation {
  const { tree, features } = model;
  const { row, unseen, values, notices } = bindRow(model, fullRow, knownColumns);
  const getBranch = (node: number): number => findInputBranch(tree, node, values);
  const getValue = (column: string): Cell => getCell(getColumn(row, column), 0);
  const steps: ExplanationStep[] = [];
  for (
    let node = 0, split = splitAt(tree, 0);
    split && getBranch(node) !== FRACTIONAL_BRANCH;
    split = splitAt(tree, node)
  ) {
    const feature = features[split.feature];
    const value = getValue(feature.name);
    const isUnseen = unseen.some(({ column }) => column === feature.name);
    const description = describeTest(
      shortenThresholds(model, getBranchCondition(features, split, getBranch(node))),
      isUnseen ? undefined : feature,
      value === null,
    );
    const before = getNodeEstimates(tree, node);
    node = tree.firstChild[node] + getBranch(node);
    const estimates = Array.from(getNodeEstimates(tree, node));
    steps.push({
      node,
      column: feature.name,
      value,
      description,
      estimates,
      effects: estimates.map((estimate, output) => estimate - before[output]),
    });
  }
  const reached = findInputLeaves(tree, values);
  const estimate = createEstimate(model, averageEstimates(model, reached));
  const conditions = getNodeConditions({ ...model, within: TRUE_CONDITION });
  const byName = new Map(features.map((feature) => [feature.name, feature]));
  const leaves = createNodeSegments(model, undefined, [...reached.keys()]).map((segment): ReachedLeaf => {
    const { id, rowCount, prediction, estimates } = segment;
    const { rate, low, high } = getRate(segment, model.target, getPredictedLabel(model.target, segment));
    const descriptions = getConjuncts(shortenThresholds(model, conditions[id])).map((part) => {
      const feature = 'column' in part ? byName.get(part.column) : undefined;
      return describeTest(
        part,
        unseen.length > 0 ? undefined : feature,
        steps.some((step) => step.column === feature?.name && step.value === null),
      );
    });
    const description = descriptions.join(' and ') || 'all rows';
    return { id, share: reached.get(id) ?? 0, description, prediction, estimates, rowCount, rate, low, high };
  });
  return {
    ...estimate,
    start: Array.from(getNodeEstimates(tree, 0)),
    steps,
    leaves: leaves.sort((first, second) => second.share - first.share),
    alternatives: findAlternatives(model, conditions, values, estimate, getValue),
    notices,
  };
}

/** Explains the prediction of a tree for one row; `row` is zero-based. */
export function explainRow(model: TreeModel, table: Table, row: number): Explanation {
  const singleRow = takeRow(table, row);
  return explainSingleRow(model, singleRow, singleRow);
}

/**
 * `explainRow` for explicit values. A null or empty value is missing and takes the learned missing branch. An omitted
 * column is unknown: the estimate averages the leaves that the row may reach.
 */
export function explainValues(model: TreeModel, values: readonly ColumnValue[]): Explanation {
  const row = createInputRow(model, values);
  return explainSingleRow(model, addMissingFeatures(model, row), row);
}
