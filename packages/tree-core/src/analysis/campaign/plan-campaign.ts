import type { Condition } from '../../condition/condition.ts';
import { getConjuncts } from '../../condition/condition.ts';
import { printQuery } from '../../condition/print-query.ts';
import { selectRows } from '../../condition/select-rows.ts';
import type { Model, TreeModel } from '../../model/model.ts';
import { requireTree } from '../../model/model.ts';
import { getNodeCondition } from '../../model/node-conditions.ts';
import { conformTableToModel } from '../../model/predict/derived-features.ts';
import { NO_LEAF } from '../../model/predict/score-rows.ts';
import { getChildren, isLeaf, listPreorder, mayDistributeRows } from '../../model/tree.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { takeCodes, takeValues } from '../../runtime/gather.ts';
import { formatNames } from '../../runtime/names.ts';
import { formatCount, formatEffect, formatNumber, formatPercent } from '../../statistics/format.ts';
import { getPresentRows } from '../../table/bitmap/column-index.ts';
import { getColumn } from '../../table/lookup.ts';
import { createRowRange, filterRows } from '../../table/rows.ts';
import type { Rows, Table } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import { getClasses, hasScoreTask } from '../../task/registry.ts';
import { getGoalSign } from '../../task/treatment/effects.ts';
import type { CampaignOptions, CampaignSettings } from './options.ts';
import { listAmountColumns, parseCampaignOptions, readAmounts } from './options.ts';
import { estimateProbabilities } from './probabilities.ts';
import { createSingletonGroups, groupRowsByLeaf, listGroupRows } from './row-groups.ts';
import { estimateScoreGains } from './score-gains.ts';
import type { CampaignTotals, Items } from './select.ts';
import { computeProfitCurve, createTotals, rankItems, selectItems, sumItems } from './select.ts';

/** The best selection of whole leaves, which needs no model to apply. */
export interface LeafCampaign extends CampaignTotals {
  /** Node ids, best first. */
  readonly leaves: readonly number[];
  readonly query: string;
  readonly condition: Condition;
}

export interface Campaign extends CampaignTotals {
  /** The class that has the value. */
  readonly label: string;
  /** The break-even probability, `cost / (value * successRate)`; with columns, of their means. Null if there is no gain. */
  readonly threshold: number | null;
  /** `threshold` as a sentence. */
  readonly breakEven: string | null;
  /** The same cost, or with `top` as many rows, spent on random rows. */
  readonly random: CampaignTotals;
  readonly everyone: CampaignTotals;
  /** The totals as the limit rises from 0 to the last profitable row. */
  readonly curve: readonly CampaignTotals[];
  /** Null unless the model is a single tree. */
  readonly wholeLeaves: LeafCampaign | null;
  /** The selected rows by descending expected profit; the other arrays are parallel to `rows`. */
  readonly list: {
    readonly rows: Rows;
    readonly probabilities: Float64Array;
    readonly profits: Float64Array;
    readonly leaves: Int32Array | null;
  };
  readonly notices: readonly string[];
}

/** The condition of `leaves`, with a node in place of its leaves if all of them are among those. */
function createLeafCondition(model: TreeModel, leaves: Int32Array): Condition {
  const { tree } = model;
  const isSelected = new Uint8Array(tree.nodeCount);
  for (const leaf of leaves) isSelected[leaf] = 1;
  // A row that C4.5 distributes satisfies the condition of a split but of none of its leaves.
  for (let node = tree.nodeCount - 1; node >= 0 && !mayDistributeRows(tree); node--)
    if (!isLeaf(tree, node)) isSelected[node] = Number(getChildren(tree, node).every((child) => isSelected[child]));
  const nodes = listPreorder(tree).filter((node) => isSelected[node] && !isSelected[tree.parent[node]]);
  const conditions = nodes.map((node) => getNodeCondition(model, node));
  return conditions.length === 1 ? conditions[0] : { kind: 'or', conditions };
}

/** With `top` the limit is on rows, so items are ranked by profit per row. */
function getRankDivisor({ top }: CampaignSettings): 'costs' | 'counts' {
  return top === undefined ? 'costs' : 'counts';
}

function selectWholeLeaves(
  model: TreeModel,
  leafByGroup: Int32Array,
  groups: Items,
  settings: CampaignSettings,
): LeafCampaign {
  const { nodeCount } = model.tree;
  const items = {
    ids: createRowRange(nodeCount),
    counts: new Int32Array(nodeCount),
    costs: new Float64Array(nodeCount),
    profits: new Float64Array(nodeCount),
  };
  for (let group = 0; group < leafByGroup.length; group++) {
    const leaf = leafByGroup[group];
    if (leaf === NO_LEAF) continue;
    items.costs[leaf] += groups.costs[group];
    items.profits[leaf] += groups.profits[group];
    items.counts[leaf] += groups.counts[group];
  }
  const selected = selectItems(rankItems(items, getRankDivisor(settings)), settings, { isDivisible: false });
  const condition = createLeafCondition(model, selected.ids);
  return { ...sumItems(selected), leaves: [...selected.ids], query: printQuery(condition), condition };
}

function describeBreakEven(target: Target, label: string, threshold: number): string {
  const outcome =
    target.task === 'survival'
      ? `an event by ${target.name} ${formatNumber(target.horizon)}`
      : `${target.name} = ${label}`;
  const condition =
    target.task === 'treatment'
      ? `the treatment changes ${target.name} by ${formatEffect(getGoalSign(target) * threshold, target.label)}`
      : `the probability of ${outcome} is ${formatPercent(threshold)}`;
  return `A contact breaks even where ${condition}.`;
}

function takeAmounts(amounts: number | Float64Array, rows: Rows): Float64Array {
  return typeof amounts === 'number' ? new Float64Array(rows.length).fill(amounts) : takeValues(amounts, rows);
}

/** The totals of each group, and the expected profit of one of its rows. The other arguments are per row of a group. */
function computeGroupProfits(
  counts: Int32Array,
  probabilities: Float64Array,
  values: Float64Array,
  costs: Float64Array,
  successRate: number,
): { items: Items; rowProfits: Float64Array; totalValue: number } {
  const [rowProfits, profits, totalCosts] = [0, 1, 2].map(() => new Float64Array(counts.length));
  let totalValue = 0;
  for (let group = 0; group < counts.length; group++) {
    rowProfits[group] = probabilities[group] * successRate * values[group] - costs[group];
    profits[group] = counts[group] * rowProfits[group];
    totalCosts[group] = counts[group] * costs[group];
    totalValue += counts[group] * successRate * values[group];
  }
  return { items: { ids: createRowRange(counts.length), counts, costs: totalCosts, profits }, rowProfits, totalValue };
}

/**
 * Selects the rows to contact for the greatest expected profit, `probability * successRate * value - cost`, within a budget
 * or a number of rows. A row whose expectation is not positive is never selected. For a treatment model the effect of the
 * row's best treatment replaces the probability.
 */
export function planCampaign(
  model: Model,
  table: Table,
  options: CampaignOptions,
  execution: ExecutionOptions = {},
): Campaign {
  const settings = parseCampaignOptions(options);
  const [values, costs] = [readAmounts(table, settings, 'value'), readAmounts(table, settings, 'cost')];
  const { output, computeProbabilities, leaves, notices } = hasScoreTask(model.target)
    ? estimateScoreGains(requireTree(model), table, settings, execution)
    : estimateProbabilities(model, table, settings, execution);
  const rowsWithin =
    getConjuncts(model.within).length > 0
      ? selectRows(conformTableToModel(table, model), model.within)
      : createRowRange(table.rowCount);
  const amountColumns = [values, costs].filter((amounts) => typeof amounts !== 'number');
  const rows = amountColumns.reduce(
    (kept, amounts) => filterRows(kept, (row) => !Number.isNaN(amounts[row])),
    rowsWithin,
  );
  const groups =
    model.kind === 'tree' && leaves && amountColumns.length === 0
      ? groupRowsByLeaf(rows, leaves, model.tree.nodeCount)
      : createSingletonGroups(rows);
  const probabilities = computeProbabilities(groups.firstRows);
  const leafByGroup = leaves && takeCodes(leaves, groups.firstRows);
  const { items, rowProfits, totalValue } = computeGroupProfits(
    groups.counts,
    probabilities,
    takeAmounts(values, groups.firstRows),
    takeAmounts(costs, groups.firstRows),
    settings.successRate,
  );
  const ranked = rankItems(items, getRankDivisor(settings));
  const selected = selectItems(ranked, settings, { isDivisible: true });
  const isRankedByProfit = settings.top !== undefined || Number(settings.cost) > 0;
  const listed = isRankedByProfit ? selected : rankItems(selected, 'counts');
  const list = listGroupRows(groups, listed.ids, listed.counts);
  const [totals, everyone] = [sumItems(selected), sumItems(items)];
  const limitKey = settings.top === undefined && everyone.totalCost > 0 ? 'totalCost' : 'selectedCount';
  const fraction = totals[limitKey] / everyone[limitKey] || 0;
  const gapCount = rowsWithin.length - rows.length;
  const gapColumns = listAmountColumns(settings).filter(
    (name) => getPresentRows(getColumn(table, name)).count < table.rowCount,
  );
  const { target } = model;
  const label = 'label' in target ? (target.label ?? target.name) : getClasses(target)[output];
  const isConstant = typeof costs === 'number' && typeof values === 'number';
  const threshold =
    totalValue > 0 ? (isConstant ? costs / (settings.successRate * values) : everyone.totalCost / totalValue) : null;
  return {
    label,
    ...totals,
    threshold,
    breakEven: threshold === null ? null : describeBreakEven(target, label, threshold),
    random: createTotals(
      Math.round(fraction * rows.length),
      fraction * everyone.totalCost,
      fraction * everyone.expectedProfit,
    ),
    everyone,
    curve: computeProfitCurve(ranked),
    wholeLeaves: model.kind === 'tree' && leafByGroup ? selectWholeLeaves(model, leafByGroup, items, settings) : null,
    list: {
      rows: list.rows,
      probabilities: takeValues(probabilities, list.groupByPosition),
      profits: takeValues(rowProfits, list.groupByPosition),
      leaves: leafByGroup && takeCodes(leafByGroup, list.groupByPosition),
    },
    notices: [
      ...notices,
      ...(gapCount > 0
        ? [`Left out because ${formatNames(gapColumns)} is missing: ${formatCount(gapCount, 'row')}.`]
        : []),
      ...(rowsWithin.length < table.rowCount
        ? [
            `Left out because the model covers only ${printQuery(model.within)}: ${formatCount(table.rowCount - rowsWithin.length, 'row')}.`,
          ]
        : []),
    ],
  };
}
