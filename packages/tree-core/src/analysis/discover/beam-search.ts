import {
  type Bitset,
  bitsetToRows,
  countBits,
  createEmptyBitset,
  createFullBitset,
  findLowestBit,
  intersectBitsets,
  subtractBitsets,
} from '../../table/bitmap/bitset.ts';
import { computeQuality, findBestSelector, type ScoredSelector, type SearchObjective } from './best-selector.ts';
import { computeJaccard, isRedundant } from './redundancy.ts';
import { getSelectedBins, type SearchColumn, type Selector } from './search-space.ts';

/** Subgroups with at least this Jaccard index are duplicates within the beam. */
const MAX_BEAM_JACCARD = 0.9;
/**
 * The z-score that a condition needs against the rows it excludes. It is high because the condition is the best of
 * many.
 */
const MIN_CONDITION_Z_SCORE = 3.3;

export interface Subgroup {
  readonly selectors: readonly Selector[];
  /** Indexed by position in the search rows. */
  readonly bits: Bitset;
  readonly count: number;
  readonly sum: number;
  readonly quality: number;
}

function sumScores(scores: Float64Array, bits: Bitset): number {
  let sum = 0;
  for (let word = 0; word < bits.length; word++) {
    for (let remaining = bits[word]; remaining !== 0; remaining &= remaining - 1)
      sum += scores[(word << 5) + findLowestBit(remaining)];
  }
  return sum;
}

const selectorBits = new WeakMap<Selector, Bitset>();

function getSelectorBitset(selector: Selector): Bitset {
  const cached = selectorBits.get(selector);
  if (cached) return cached;
  const { bins } = selector.column;
  const isSelected = getSelectedBins(selector);
  const bits = createEmptyBitset(bins.length);
  for (let row = 0; row < bins.length; row++) bits[row >>> 5] |= isSelected[bins[row]] << row;
  selectorBits.set(selector, bits);
  return bits;
}

export function createSubgroup(objective: SearchObjective, selectors: readonly Selector[]): Subgroup {
  const bits = selectors.map(getSelectorBitset).reduce(intersectBitsets, createFullBitset(objective.scores.length));
  const [count, sum] = [countBits(bits), sumScores(objective.scores, bits)];
  return { selectors, bits, count, sum, quality: computeQuality(objective, count, sum) };
}

function findRefinements(
  objective: SearchObjective,
  { bits }: Subgroup,
  columns: readonly SearchColumn[],
): ScoredSelector[] {
  const rows = bitsetToRows(bits);
  const scores = new Float64Array(rows.length);
  for (let index = 0; index < rows.length; index++) scores[index] = objective.scores[rows[index]];
  return columns
    .map((column) => findBestSelector(objective, column, rows, scores))
    .filter(({ quality }) => quality > -Infinity);
}

/** The z-score of the difference in mean score between two row sets; 0 if either is empty. */
function computeMeanDifferenceZ(objective: SearchObjective, first: Bitset, second: Bitset): number {
  const [firstCount, secondCount] = [countBits(first), countBits(second)];
  const difference =
    sumScores(objective.scores, first) / firstCount - sumScores(objective.scores, second) / secondCount;
  return difference / Math.sqrt(1 / firstCount + 1 / secondCount) || 0;
}

/** Unscored halves of a column. They seed the search for interactions without a main effect. */
function createMedianSelectors(column: SearchColumn): Selector[] {
  if (column.binCount < 2) return [];
  if (!column.isOrdered) return [0, 1].map((bin) => ({ kind: 'labels', column, bins: [bin], negated: false }));
  const middle = column.binCount >> 1;
  return [
    { kind: 'range', column, first: 0, last: middle - 1 },
    { kind: 'range', column, first: middle, last: column.binCount - 1 },
  ];
}

function advanceBeam(
  objective: SearchObjective,
  beam: readonly Subgroup[],
  columns: readonly SearchColumn[],
  beamWidth: number,
): Subgroup[] {
  const candidates = beam.flatMap((parent) => {
    const unused = columns.filter((column) => parent.selectors.every((selector) => selector.column !== column));
    const better = findRefinements(objective, parent, unused).filter(({ quality }) => quality > parent.quality);
    return better.map(({ selector, quality }) => ({ selectors: [...parent.selectors, selector], quality }));
  });
  const next: Subgroup[] = [];
  for (const { selectors } of candidates.sort((first, second) => second.quality - first.quality)) {
    const subgroup = createSubgroup(objective, selectors);
    if (
      next.every((other) => computeJaccard(subgroup.bits, other.bits) < MAX_BEAM_JACCARD) &&
      next.push(subgroup) === beamWidth
    )
      break;
  }
  return next;
}

/** Refits each selector given the others, since the first was chosen on a weak signal, and drops insignificant ones. */
function refitSubgroup(objective: SearchObjective, start: Subgroup): Subgroup {
  let subgroup = start;
  for (const { column } of start.selectors.length > 1 ? start.selectors : []) {
    const others = createSubgroup(
      objective,
      subgroup.selectors.filter((selector) => selector.column !== column),
    );
    const [best] = findRefinements(objective, others, [column]);
    const refitted =
      best &&
      createSubgroup(
        objective,
        subgroup.selectors.map((selector) => (selector.column === column ? best.selector : selector)),
      );
    if (refitted && refitted.quality > subgroup.quality) subgroup = refitted;
    if (
      others.selectors.length > 0 &&
      computeMeanDifferenceZ(objective, subgroup.bits, subtractBitsets(others.bits.slice(), subgroup.bits)) <
        MIN_CONDITION_Z_SCORE
    )
      subgroup = others;
  }
  return subgroup;
}

/** Beam search for the best distinct subgroups, best first. It does not test their significance. */
export function searchSubgroups(
  objective: SearchObjective,
  columns: readonly SearchColumn[],
  {
    maxConditions,
    beamWidth,
    limit,
  }: { readonly maxConditions: number; readonly beamWidth: number; readonly limit: number },
): Subgroup[] {
  const root = createSubgroup(objective, []);
  let beam = advanceBeam(objective, [root], columns, beamWidth);
  const pool = [...beam];
  const medianSelectors = columns.flatMap(createMedianSelectors).slice(0, 2 * beamWidth);
  beam = [...beam, ...medianSelectors.map((selector) => createSubgroup(objective, [selector]))];
  for (let level = 2; level <= maxConditions; level++) {
    beam = advanceBeam(objective, beam, columns, beamWidth);
    pool.push(...beam.map((subgroup) => refitSubgroup(objective, subgroup)));
  }
  const isSignificant = (rows: Bitset, reference: Bitset): boolean =>
    computeMeanDifferenceZ(objective, rows, reference) >= MIN_CONDITION_Z_SCORE;
  const kept: Subgroup[] = [];
  for (const subgroup of pool.sort((first, second) => second.quality - first.quality)) {
    if (
      kept.length < limit &&
      subgroup.quality > 0 &&
      !kept.some((other) => isRedundant(subgroup.bits, other.bits, root.bits, isSignificant))
    )
      kept.push(subgroup);
  }
  return kept;
}
