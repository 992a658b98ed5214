import { type Condition, createConjunction, getConjuncts } from '../../condition/condition.ts';
import { describeCondition } from '../../condition/describe.ts';
import { printQuery } from '../../condition/print-query.ts';
import { intersectCondition } from '../../condition/select-rows.ts';
import { withKnownLabels } from '../../condition/specialize.ts';
import { restoreTrainingContext } from '../../learn/restore-context.ts';
import { getDecisionCosts } from '../../model/decision-threshold.ts';
import type { TreeModel } from '../../model/model.ts';
import { getNodeConditions } from '../../model/node-conditions.ts';
import { getNodeEstimates, listLeaves } from '../../model/tree.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { argMax, computeSum } from '../../statistics/impurity.ts';
import {
  type Bitset,
  bitsetToRows,
  countBits,
  countIntersection,
  intersectBitsets,
  rowsToBitset,
  subtractBitsets,
} from '../../table/bitmap/bitset.ts';
import { selectFirstCopies } from '../../table/expand-frequencies.ts';
import type { Table } from '../../table/table.ts';
import { decideClass } from '../../task/classification/decision.ts';
import { requireClassification } from '../../task/classification/target.ts';
import { createPessimisticErrorEstimator } from '../../tree/prune/error-based.ts';

export interface SimplifiedRule {
  readonly condition: Condition;
  readonly query: string;
  readonly description: string;
  readonly prediction: string;
  /**
   * The training rows that satisfy the rule, including those covered by earlier rules, and how many are of its class.
   */
  readonly rowCount: number;
  readonly correct: number;
  /** One minus the upper confidence limit on the error rate. */
  readonly pessimisticAccuracy: number;
}

/** A decision list: the first matching rule predicts the class. */
export interface RuleSet {
  readonly rules: readonly SimplifiedRule[];
  readonly defaultClass: string;
  /** On the training rows. */
  readonly accuracy: number;
}

/** In leaves times rows. */
const MAX_RULE_SET_WORK = 500_000_000;

interface Rule {
  readonly tests: readonly Condition[];
  readonly classIndex: number;
  readonly errorRate: number;
}

/** Greedily drops the test whose removal gives the lowest pessimistic error, while that error does not increase. */
function generalizeRule(
  tests: readonly Condition[],
  classIndex: number,
  selectMatching: (tests: readonly Condition[]) => Bitset,
  computeErrorRate: (bits: Bitset) => number,
): Rule {
  let conjunctBits = tests.map((test) => ({ test, bits: selectMatching([test]) }));
  const computeRate = (kept: typeof conjunctBits): number =>
    computeErrorRate(kept.reduce((all, { bits }) => intersectBitsets(all, bits), selectMatching([])));
  let errorRate = computeRate(conjunctBits);
  while (conjunctBits.length > 1) {
    const rates = conjunctBits.map((_, dropped) => computeRate(conjunctBits.toSpliced(dropped, 1)));
    const best = argMax(rates.map((rate) => -rate));
    if (rates[best] > errorRate) break;
    errorRate = rates[best];
    conjunctBits = conjunctBits.toSpliced(best, 1);
  }
  return { tests: conjunctBits.map(({ test }) => test), classIndex, errorRate };
}

/**
 * Converts a classification tree to fewer, shorter rules (Quinlan 1993, chapter 5). Each leaf's rule is generalized.
 * Then, in order of pessimistic error, a rule is kept if it is right on most of the rows that no earlier rule covers.
 * Errors and accuracy are weighted; `rowCount` and `correct` count rows.
 */
export function simplifyRules(model: TreeModel, trainingTable: Table): RuleSet {
  const context = restoreTrainingContext(model, trainingTable);
  const { table, rows, weights, settings } = context;
  const sumWeights = (bits: Bitset): number =>
    weights ? bitsetToRows(bits).reduce((sum, row) => sum + weights[row], 0) : countBits(bits);
  const sumIntersection = (first: Bitset, second: Bitset): number =>
    weights ? sumWeights(intersectBitsets(first.slice(), second)) : countIntersection(first, second);
  const countRows = (bits: Bitset): number => selectFirstCopies(context.sourceRows, bitsetToRows(bits)).length;
  const targetColumn = requireClassification(context.targetColumn, 'A rule set');
  const leaves = listLeaves(model.tree).filter((leaf) => leaf > 0 && model.tree.cover[leaf] > 0);
  if (leaves.length * table.rowCount > MAX_RULE_SET_WORK) {
    throw new LeafwiseError(
      'LIMIT_EXCEEDED',
      `Simplifying ${leaves.length} rules over ${table.rowCount} rows exceeds the limit of ${MAX_RULE_SET_WORK} leaves times rows. Prune the tree first.`,
    );
  }
  const trainingBits = rowsToBitset(rows, table.rowCount);
  const byClass = targetColumn.classes.map((_, classIndex) =>
    rowsToBitset(
      rows.filter((row) => targetColumn.codes[row] === classIndex),
      table.rowCount,
    ),
  );
  const selectMatching = (tests: readonly Condition[]): Bitset =>
    intersectCondition(table, createConjunction(tests), trainingBits.slice());
  const estimatePessimisticErrors = createPessimisticErrorEstimator(settings.confidence);
  const conditions = getNodeConditions(model);
  const generalized = leaves.map((leaf) => {
    const classIndex = decideClass(getDecisionCosts(model), getNodeEstimates(model.tree, leaf), 0, byClass.length);
    return generalizeRule(getConjuncts(conditions[leaf]), classIndex, selectMatching, (bits) => {
      const count = sumWeights(bits);
      return count > 0
        ? estimatePessimisticErrors(count, count - sumIntersection(bits, byClass[classIndex])) / count
        : 1;
    });
  });
  const uncovered = trainingBits.slice();
  const kept: (Rule & { rowCount: number; correct: number; newlyCorrect: number })[] = [];
  for (const rule of generalized.sort((first, second) => first.errorRate - second.errorRate)) {
    const bits = selectMatching(rule.tests);
    const newlyCorrect = sumIntersection(intersectBitsets(bits.slice(), uncovered), byClass[rule.classIndex]);
    if (2 * newlyCorrect <= sumIntersection(bits, uncovered)) continue;
    kept.push({
      ...rule,
      rowCount: countRows(bits),
      correct: countRows(intersectBitsets(bits.slice(), byClass[rule.classIndex])),
      newlyCorrect,
    });
    subtractBitsets(uncovered, bits);
  }
  const uncoveredCounts = byClass.map((bits) => sumIntersection(bits, uncovered));
  const defaultIndex = argMax(computeSum(uncoveredCounts) > 0 ? uncoveredCounts : byClass.map(sumWeights));
  const rules = kept.map(({ tests, classIndex, errorRate, rowCount, correct }): SimplifiedRule => {
    const condition = createConjunction(tests);
    return {
      condition,
      query: printQuery(withKnownLabels(condition, table)),
      description: describeCondition(condition, table),
      prediction: targetColumn.classes[classIndex],
      rowCount,
      correct,
      pessimisticAccuracy: 1 - errorRate,
    };
  });
  return {
    rules,
    defaultClass: targetColumn.classes[defaultIndex],
    accuracy:
      (computeSum(kept.map(({ newlyCorrect }) => newlyCorrect)) + uncoveredCounts[defaultIndex]) /
      sumWeights(trainingBits),
  };
}
