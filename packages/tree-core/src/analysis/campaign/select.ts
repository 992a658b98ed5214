import { takeCodes, takeValues } from '../../runtime/gather.ts';
import { sortKeys } from '../../table/row-hashes.ts';
import { createRowRange, filterRows } from '../../table/rows.ts';
import type { CampaignSettings } from './options.ts';

/** The rounding error of a sum of costs must not exclude the last row within `budget`. */
const BUDGET_TOLERANCE = 1 + 1e-12;
const CURVE_STEP_COUNT = 100;

/** Groups of rows, or leaves, as parallel arrays. `costs` and `profits` are sums over the `counts` rows of each. */
export interface Items {
  /** The index of the group or the leaf. */
  readonly ids: Int32Array;
  readonly counts: Int32Array;
  readonly costs: Float64Array;
  readonly profits: Float64Array;
}

export interface CampaignTotals {
  readonly selectedCount: number;
  readonly totalCost: number;
  /** The expected gain minus `totalCost`. */
  readonly expectedProfit: number;
  /** `expectedProfit / totalCost`; null if there is no cost. */
  readonly returnOnCost: number | null;
}

export function createTotals(selectedCount: number, totalCost: number, expectedProfit: number): CampaignTotals {
  return { selectedCount, totalCost, expectedProfit, returnOnCost: totalCost > 0 ? expectedProfit / totalCost : null };
}

export function sumItems({ costs, profits, counts }: Items): CampaignTotals {
  let [count, cost, profit] = [0, 0, 0];
  for (let index = 0; index < counts.length; index++) {
    count += counts[index];
    cost += costs[index];
    profit += profits[index];
  }
  return createTotals(count, cost, profit);
}

/** Copies the items at `indices`, so that later passes read them sequentially. */
function takeItems({ ids, counts, costs, profits }: Items, indices: Int32Array): Items {
  return {
    ids: takeCodes(ids, indices),
    counts: takeCodes(counts, indices),
    costs: takeValues(costs, indices),
    profits: takeValues(profits, indices),
  };
}

/** The items with a positive profit, by descending profit per unit of `divisor`, and then in their own order. */
export function rankItems(items: Items, divisor: 'costs' | 'counts'): Items {
  const { profits, [divisor]: divisors } = items;
  const profitable = filterRows(createRowRange(profits.length), (index) => profits[index] > 0);
  const keys = new Float64Array(profitable.length);
  for (let position = 0; position < keys.length; position++)
    keys[position] = Math.max(-Number.MAX_VALUE, -profits[profitable[position]] / divisors[profitable[position]]);
  const { values, positions } = sortKeys(keys);
  // `sortKeys` is not stable.
  for (let start = 0, end = 1; start < keys.length; start = end++) {
    while (end < keys.length && values[end] === values[start]) end++;
    if (end - start > 1) positions.subarray(start, end).sort();
  }
  return takeItems(items, takeCodes(profitable, positions));
}

/**
 * Takes each of the `ranked` items that still fits, or if `isDivisible` as many of its rows as fit. That is within one
 * item's profit of the best selection (Dantzig 1957).
 */
export function selectItems(
  ranked: Items,
  { budget = Infinity, top = Infinity }: CampaignSettings,
  { isDivisible }: { isDivisible: boolean },
): Items {
  const { length } = ranked.ids;
  const [ids, counts] = [new Int32Array(length), new Int32Array(length)];
  const [costs, profits] = [new Float64Array(length), new Float64Array(length)];
  let [size, remainingBudget, remainingCount] = [0, budget * BUDGET_TOLERANCE, top];
  for (let index = 0; index < length; index++) {
    const count = ranked.counts[index];
    const rowCost = ranked.costs[index] / count;
    const taken = Math.min(count, remainingCount, rowCost > 0 ? Math.floor(remainingBudget / rowCost) : count);
    if (taken < (isDivisible ? 1 : count)) continue;
    ids[size] = ranked.ids[index];
    counts[size] = taken;
    costs[size] = taken === count ? ranked.costs[index] : taken * rowCost;
    profits[size] = (taken / count) * ranked.profits[index];
    remainingBudget -= costs[size++];
    remainingCount -= taken;
  }
  return {
    ids: ids.subarray(0, size),
    counts: counts.subarray(0, size),
    costs: costs.subarray(0, size),
    profits: profits.subarray(0, size),
  };
}

/** The totals of evenly spaced numbers of the rows of `ranked`, from none to all. */
export function computeProfitCurve(ranked: Items): CampaignTotals[] {
  const { counts, costs, profits } = ranked;
  const rowCount = sumItems(ranked).selectedCount;
  const stepCount = Math.min(CURVE_STEP_COUNT, rowCount);
  const curve = [createTotals(0, 0, 0)];
  let [index, count, cost, profit] = [0, 0, 0, 0];
  for (let step = 1; step <= stepCount; step++) {
    const stepRowCount = Math.round((step * rowCount) / stepCount);
    for (; count + counts[index] < stepRowCount; index++) {
      count += counts[index];
      cost += costs[index];
      profit += profits[index];
    }
    const partCount = stepRowCount - count;
    const [rowCost, rowProfit] = [costs[index] / counts[index], profits[index] / counts[index]];
    curve.push(createTotals(stepRowCount, cost + partCount * rowCost, profit + partCount * rowProfit));
  }
  return curve;
}
