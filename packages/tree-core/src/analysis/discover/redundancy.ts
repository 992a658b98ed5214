import {
  type Bitset,
  countBits,
  countIntersection,
  intersectBitsets,
  subtractBitsets,
} from '../../table/bitmap/bitset.ts';

/** Subgroups with at least this Jaccard index are the same finding. */
const MIN_DUPLICATE_JACCARD = 0.6;

export function computeJaccard(first: Bitset, second: Bitset): number {
  const intersectionCount = countIntersection(first, second);
  return intersectionCount / (countBits(first) + countBits(second) - intersectionCount);
}

/**
 * Whether a subgroup adds nothing to a better one: neither its rows outside `higherRanked` nor those inside differ
 * significantly from the other rows on the same side.
 */
export function isRedundant(
  subgroup: Bitset,
  higherRanked: Bitset,
  all: Bitset,
  isSignificant: (rows: Bitset, reference: Bitset) => boolean,
): boolean {
  const jaccard = computeJaccard(subgroup, higherRanked);
  if (!(jaccard > 0 && jaccard < MIN_DUPLICATE_JACCARD)) return jaccard > 0;
  const outside = subtractBitsets(subgroup.slice(), higherRanked);
  const inside = intersectBitsets(subgroup.slice(), higherRanked);
  return (
    !isSignificant(outside, subtractBitsets(subtractBitsets(all.slice(), higherRanked), outside)) &&
    !isSignificant(inside, subtractBitsets(higherRanked.slice(), inside))
  );
}
