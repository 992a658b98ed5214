import type { SortBuffer } from '../../runtime/value-sorter.ts';
import { SUM } from '../../task/regression/layout.ts';
import { type Criterion, isFeasible, isSizeValid } from '../criterion/criterion.ts';
import { ImpurityCriterion } from '../criterion/impurity-criterion.ts';
import type { NodeRows } from '../input/node-rows.ts';
import type { BestThreshold } from './best-threshold.ts';

/**
 * Scores the threshold between each pair of distinct values in `sorted[from .. to]`. `left` holds the statistics before
 * the first row, and is overwritten.
 */
type Sweep<Kind extends Criterion> = (
  criterion: Kind,
  node: NodeRows,
  sorted: SortBuffer,
  from: number,
  to: number,
  side: number,
  left: Float64Array,
  best: BestThreshold,
) => void;

/** For a numeric target or two classes. The gain is computed only where its upper bound reaches the best so far. */
const sweepScalarSum: Sweep<ImpurityCriterion> = (
  criterion,
  { classCodes, increments, weights },
  { values, positions },
  from,
  to,
  side,
  left,
  best,
) => {
  const { tolerance, resolution, minSize, isClassImpurity, constraint, weight: nodeWeight } = criterion;
  const nodeSum = criterion.stats[SUM];
  const maxSize = criterion.size - minSize;
  const isScaled = weights !== increments;
  let size = criterion.getSize(left, 0);
  let weight = criterion.getWeight(left, 0);
  let sum = left[SUM];
  let minSumOfSquares = criterion.computeMinSumOfSquares(best.gain - tolerance);
  let candidateCount = 0;
  for (let index = from; index < to - 1; index++) {
    const position = positions[index];
    const increment = increments[position];
    size += isScaled ? weights[position] : increment;
    weight = isClassImpurity ? weight + increment : size;
    sum += isClassImpurity ? increment * classCodes[position] : increment;
    if (values[index] + resolution >= values[(index + 1) | 0] || size < minSize) continue;
    if (size > maxSize) break;
    candidateCount = (candidateCount + 1) | 0;
    const centeredSum = sum * nodeWeight - nodeSum * weight;
    if (centeredSum * centeredSum < minSumOfSquares * weight * (nodeWeight - weight)) continue;
    if (constraint !== null && !constraint.isFeasible(weight, sum)) continue;
    const gain = criterion.computeScalarGain(weight, sum);
    if (gain >= best.gain - tolerance) best.update(gain, values[index], values[index + 1], side, weight, tolerance);
    minSumOfSquares = criterion.computeMinSumOfSquares(
      (best.applyMdlPenalty ? Math.max(best.gain, Math.log(candidateCount)) : best.gain) - tolerance,
    );
  }
  best.candidateCount += candidateCount;
};

/** Updates the impurity terms of one class per row, so that the cost does not depend on the class count. */
const sweepClasses: Sweep<ImpurityCriterion> = (
  criterion,
  { classCodes, increments, weights },
  { values, positions },
  from,
  to,
  side,
  left,
  best,
) => {
  const { stats, tolerance, resolution, minSize, weight: nodeWeight } = criterion;
  const maxSize = criterion.size - minSize;
  let size = criterion.getSize(left, 0);
  let weight = criterion.getWeight(left, 0);
  let leftTerms = criterion.sumTerms(left, 0);
  let rightTerms = 0;
  for (let classCode = 0; classCode < stats.length; classCode++)
    rightTerms += criterion.computeTerm(stats[classCode] - left[classCode]);
  let minProxy = best.gain - tolerance + criterion.proxyImprovement;
  let candidateCount = 0;
  for (let index = from; index < to - 1; index++) {
    const position = positions[index];
    const increment = increments[position];
    const classCode = classCodes[position];
    const leftClassWeight = left[classCode];
    const rightClassWeight = stats[classCode] - leftClassWeight;
    left[classCode] = leftClassWeight + increment;
    leftTerms += criterion.computeTerm(leftClassWeight + increment) - criterion.computeTerm(leftClassWeight);
    rightTerms += criterion.computeTerm(rightClassWeight - increment) - criterion.computeTerm(rightClassWeight);
    weight += increment;
    size += weights[position];
    if (values[index] + resolution >= values[(index + 1) | 0] || size < minSize) continue;
    if (size > maxSize) break;
    candidateCount = (candidateCount + 1) | 0;
    const proxyImprovement =
      criterion.computeProxyFromTerms(leftTerms, weight) +
      criterion.computeProxyFromTerms(rightTerms, nodeWeight - weight);
    if (proxyImprovement < minProxy || !isFeasible(criterion, left)) continue;
    best.update(
      proxyImprovement - criterion.proxyImprovement,
      values[index],
      values[index + 1],
      side,
      weight,
      tolerance,
    );
    minProxy = best.gain - tolerance + criterion.proxyImprovement;
  }
  best.candidateCount += candidateCount;
};

/** The exhaustive scan, which assumes nothing about the criterion. */
const sweepGeneric: Sweep<Criterion> = (criterion, node, { values, positions }, from, to, side, left, best) => {
  const { tolerance, resolution } = criterion;
  for (let index = from; index < to - 1; index++) {
    node.addRow(positions[index], left, 0);
    if (values[index] + resolution >= values[index + 1] || !isSizeValid(criterion, criterion.getSize(left, 0)))
      continue;
    best.candidateCount++;
    const gain = criterion.computeGain(left);
    if (gain >= best.gain - tolerance && isFeasible(criterion, left))
      best.update(gain, values[index], values[index + 1], side, criterion.getWeight(left, 0), tolerance);
  }
};

export const sweepSorted: Sweep<Criterion> = (criterion, node, sorted, from, to, side, left, best) => {
  if (!(criterion instanceof ImpurityCriterion)) sweepGeneric(criterion, node, sorted, from, to, side, left, best);
  else (criterion.hasScalarSum ? sweepScalarSum : sweepClasses)(criterion, node, sorted, from, to, side, left, best);
};
