import gammaln from '@stdlib/math-base-special-gammaln';

/** Which labels may merge (Kass 1980): any two, adjacent ones, or adjacent ones and the missing label with any. */
export type PredictorKind = 'free' | 'monotonic' | 'floating';

function computeLogBinomial(count: number, chosenCount: number): number {
  return gammaln(count + 1) - gammaln(chosenCount + 1) - gammaln(count - chosenCount + 1);
}

/** Stirling's number of the second kind. It is finite for up to 200 labels. */
function countPartitions(labelCount: number, groupCount: number): number {
  const counts = new Float64Array(groupCount + 1).fill(1, 1, 2);
  for (let label = 2; label <= labelCount; label++)
    for (let groups = groupCount; groups > 1; groups--) counts[groups] = groups * counts[groups] + counts[groups - 1];
  return counts[groupCount];
}

/** ln of the number of ways in which `labelCount` labels can merge into `groupCount` groups: equations 3.1 to 3.3 of Kass. */
export function computeLogMultiplier(kind: PredictorKind, labelCount: number, groupCount: number): number {
  if (kind === 'free') return Math.log(countPartitions(labelCount, groupCount));
  const logRunCount = computeLogBinomial(labelCount - 1, groupCount - 1);
  if (kind === 'monotonic') return logRunCount;
  // C(c - 2, r - 2) + r C(c - 2, r - 1), as a multiple of C(c - 1, r - 1).
  return logRunCount + Math.log((groupCount - 1 + groupCount * (labelCount - groupCount)) / (labelCount - 1));
}
