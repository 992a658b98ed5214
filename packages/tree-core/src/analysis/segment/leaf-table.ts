import { selectClassOfInterest } from '../../model/class-of-interest.ts';
import { type OptionSpecs, type OptionValues, parseOptions } from '../../runtime/options.ts';
import { formatCount, formatNumber, formatPercent } from '../../statistics/format.ts';
import { computeSum } from '../../statistics/impurity.ts';
import type { Target } from '../../table/target-column.ts';
import type { Rate, TargetSummary } from '../../task/definition/results.ts';
import { getClasses, getTask, getTreatmentIndex, listRateLabels } from '../../task/registry.ts';
import type { Segment } from './segment.ts';

const UNBOUNDED = Number.MAX_SAFE_INTEGER;

export const LEAF_TABLE_OPTIONS = {
  class: { type: 'text', placeholder: 'VALUE', help: 'The class whose rate is shown. Default: the rarest.' },
  arm: {
    type: 'text',
    placeholder: 'VALUE',
    help: 'The treatment whose effect sorts and filters the leaves. Default: the first.',
  },
  sort: {
    type: 'choice',
    choices: ['rate', 'lift', 'size', 'tree'],
    default: 'rate',
    help: 'The sort key, highest first; tree keeps the order of the tree.',
  },
  reverse: { type: 'boolean', default: false, help: 'Reverse the order.' },
  minRows: { type: 'integer', min: 0, max: UNBOUNDED, help: 'Omit leaves with fewer rows.' },
  minRate: { type: 'number', min: -UNBOUNDED, max: UNBOUNDED, help: 'Omit leaves with a lower probability or mean.' },
  maxRate: { type: 'number', min: -UNBOUNDED, max: UNBOUNDED, help: 'Omit leaves with a higher probability or mean.' },
  minLift: { type: 'number', min: 0, max: UNBOUNDED, help: 'Omit leaves with a lower lift.' },
  limit: { type: 'integer', min: 1, max: UNBOUNDED, help: 'The maximum number of leaves.' },
} as const satisfies OptionSpecs;

export type RankedLeaf<Leaf extends Segment> = Rate & {
  readonly leaf: Leaf;
  /** The fraction of all rows, or of all weight, in this leaf and the preceding ones. */
  readonly cumulativeShare: number;
  /** Their fraction of the class, or of the sum of the target; null if that is undefined. */
  readonly cumulativeGain: number | null;
};

export interface LeafTable<Leaf extends Segment> {
  /** The class or the treatment; null for a mean or the probability of an event. */
  readonly label: string | null;
  readonly rows: readonly RankedLeaf<Leaf>[];
  /** A sentence about the point where the cumulative gain most exceeds the cumulative share. */
  readonly summary: string | null;
}

const NO_RATE = { rate: null, low: null, high: null, lift: null, total: 0 };

/** The rate of the class `label`, or the mean if `label` is null. */
export function getRate(summary: TargetSummary, target: Target, label: string | null): Rate & { total: number } {
  const rates = getTask(summary).listRates(summary);
  return rates[label === null ? 0 : listRateLabels(target).indexOf(label)] ?? NO_RATE;
}

/** The requested class, by default the rarest; null if the target has no classes. */
function selectClass(leaves: readonly Segment[], target: Target, requested: string | undefined): string | null {
  const classes = getClasses(target);
  if (requested !== undefined) return classes[selectClassOfInterest(target, [], requested) ?? -1] ?? null;
  const leafRates = leaves.map((leaf) => getTask(leaf).listRates(leaf));
  const counts = classes.map((_, code) => computeSum(leafRates.map((rates) => rates[code].total)) || Infinity);
  return classes[counts.lastIndexOf(Math.min(...counts))] ?? null;
}

const getSize = ({ weightType, weightShare, rowCount }: Segment): number => (weightType ? weightShare : rowCount);

function describeTotal(target: Target, label: string | null): string {
  if (target.task === 'treatment') return `the effect of ${label}`;
  if (target.task === 'survival') return `the events by ${target.name} ${formatNumber(target.horizon)}`;
  return label === null ? `all ${target.name}` : `those where ${target.name} is ${label}`;
}

function describeGains(rows: readonly RankedLeaf<Segment>[], subject: string): string | null {
  const advantages = rows.map((row) => (row.cumulativeGain ?? 0) - row.cumulativeShare);
  const best = advantages.reduce((result, advantage, index) => (advantage > advantages[result] ? index : result), 0);
  if (!(advantages[best] > 1e-9)) return null;
  const { cumulativeShare, cumulativeGain } = rows[best];
  const leaves = best === 0 ? 'leaf holds' : `${formatCount(best + 1, 'leaf', 'leaves')} hold`;
  return `The first ${leaves} ${formatPercent(cumulativeShare)} of ${rows[best].leaf.weightType ? 'the weight' : 'rows'} and ${formatPercent(cumulativeGain ?? 0)} of ${subject}.`;
}

/** Sorts and filters the leaves of a tree. Cumulative gains are relative to all leaves. */
export function leafTable<Leaf extends Segment>(
  leaves: readonly Leaf[],
  target: Target,
  options: OptionValues<typeof LEAF_TABLE_OPTIONS> = {},
): LeafTable<Leaf> {
  const {
    class: requested,
    arm,
    sort,
    reverse,
    minRows = 0,
    minRate,
    maxRate,
    minLift,
    limit,
  } = parseOptions(LEAF_TABLE_OPTIONS, options);
  const classLabel = selectClass(leaves, target, requested);
  const label =
    arm === undefined && target.task !== 'treatment'
      ? classLabel
      : listRateLabels(target)[getTreatmentIndex(target, arm)];
  const all = leaves.map((leaf) => ({ leaf, ...getRate(leaf, target, label) }));
  const isWithinLimit = (value: number | null, bound?: number, sign = 1): boolean =>
    bound === undefined || (value !== null && value * sign >= bound * sign);
  const kept = all.filter(
    ({ leaf, rate, lift }) =>
      leaf.rowCount >= minRows &&
      isWithinLimit(rate, minRate) &&
      isWithinLimit(rate, maxRate, -1) &&
      isWithinLimit(lift, minLift),
  );
  const getSortKey = ({ leaf, rate }: (typeof all)[number]): number =>
    sort === 'size' ? getSize(leaf) : (rate ?? (reverse ? Infinity : -Infinity));
  if (sort !== 'tree')
    kept.sort((first, second) => getSortKey(second) - getSortKey(first) || getSize(second.leaf) - getSize(first.leaf));
  if (reverse) kept.reverse();
  const totalSize = computeSum(leaves.map(getSize));
  const targetTotal = computeSum(all.map(({ total }) => total));
  const hasGains = targetTotal > 0 && all.every(({ rate }) => (rate ?? 0) >= 0);
  let cumulativeSize = 0;
  let cumulativeTotal = 0;
  const rows = kept.slice(0, limit).map(({ total, ...entry }) => {
    cumulativeSize += getSize(entry.leaf);
    cumulativeTotal += total;
    return {
      ...entry,
      cumulativeShare: cumulativeSize / totalSize || 0,
      cumulativeGain: hasGains ? Math.min(1, cumulativeTotal / targetTotal) : null,
    };
  });
  return {
    label,
    rows,
    summary: describeGains(rows, describeTotal(target, label)),
  };
}
