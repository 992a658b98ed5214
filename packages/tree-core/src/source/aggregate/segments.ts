import type { SegmentComparison } from '../../analysis/segment/compare.ts';
import { createComparison } from '../../analysis/segment/compare.ts';
import type { SegmentCard } from '../../analysis/segment/segment.ts';
import { createSegmentCard } from '../../analysis/segment/segment.ts';
import type { ModelView } from '../../analysis/segment/segment-in-model.ts';
import { createModelView } from '../../analysis/segment/segment-in-model.ts';
import type { Condition } from '../../condition/condition.ts';
import { createConjunction, getConjuncts, TRUE_CONDITION } from '../../condition/condition.ts';
import type { Model } from '../../model/model.ts';
import { getNodeConditions } from '../../model/node-conditions.ts';
import { FRACTIONAL_BRANCH, listLeaves } from '../../model/tree.ts';
import { assertKnownOptions } from '../../runtime/options.ts';
import { computeSum } from '../../statistics/impurity.ts';
import type { Target } from '../../table/target-column.ts';
import type { TargetStats } from '../../task/definition/results.ts';
import type { TargetOptions } from '../../task/definition/target-options.ts';
import { TARGET_OPTIONS } from '../../task/definition/target-options.ts';
import { createRowsRequiredError } from '../data-source.ts';
import type { AggregateSource } from './aggregate-source.ts';
import { MAX_NODES_PER_QUERY } from './aggregate-source.ts';
import { getRowCount, queryHistograms, sumHistogram, toNodeStats } from './node-histograms.ts';
import { createUsableRowsCondition, queryTarget } from './target.ts';

/** The node statistics of the rows that satisfy a condition and have a target value. */
export async function queryNodeStats(
  source: AggregateSource,
  target: Target,
  condition?: Condition,
): Promise<number[]> {
  const histograms = await queryHistograms(
    source,
    target,
    [createUsableRowsCondition(target, condition)],
    [target.name],
  );
  return toNodeStats(sumHistogram(histograms.byNode[0][0]), histograms);
}

/** The row count of each of several disjoint conditions. */
async function countDisjoint(source: AggregateSource, conditions: readonly Condition[]): Promise<number[]> {
  const { name } = source.schema.columns.find(({ type }) => type !== 'text') ?? source.schema.columns[0];
  const counts: number[] = [];
  for (let first = 0; first < conditions.length; first += MAX_NODES_PER_QUERY) {
    const { byNode } = await queryHistograms(source, null, conditions.slice(first, first + MAX_NODES_PER_QUERY), [
      name,
    ]);
    counts.push(...byNode.map(([histogram]) => getRowCount(sumHistogram(histogram), null)));
  }
  return counts;
}

export async function queryRowCount(source: AggregateSource, condition: Condition): Promise<number> {
  return getConjuncts(condition).length === 0 ? source.rowCount : (await countDisjoint(source, [condition]))[0];
}

async function queryTargetStats(source: AggregateSource, target: Target, condition: Condition): Promise<TargetStats> {
  const values = Float64Array.from(await queryNodeStats(source, target, condition));
  const isComplete = source.columnStatistics.get(target.name)?.count === source.rowCount;
  return { rowCount: isComplete ? getRowCount(values, target) : await queryRowCount(source, condition), values };
}

export async function querySegmentCard(
  source: AggregateSource,
  condition: Condition,
  options: TargetOptions,
): Promise<SegmentCard> {
  assertKnownOptions(options, TARGET_OPTIONS, 'target');
  const target = await queryTarget(source, options);
  const base = await queryTargetStats(source, target, TRUE_CONDITION);
  const stats = await queryTargetStats(source, target, condition);
  const conjuncts = getConjuncts(condition);
  const prefixCounts: number[] = [];
  for (let length = 0; stats.rowCount === 0 && prefixCounts.at(-1) !== 0; length++)
    prefixCounts.push(
      length < conjuncts.length ? await queryRowCount(source, createConjunction(conjuncts.slice(0, length))) : 0,
    );
  return createSegmentCard(source.schema, target, condition, { stats, base, prefixCounts });
}

export async function queryComparison(
  source: AggregateSource,
  first: Condition,
  second: Condition,
  options: TargetOptions,
): Promise<SegmentComparison> {
  assertKnownOptions(options, TARGET_OPTIONS, 'target');
  const target = await queryTarget(source, options);
  const conditions = [first, second, createConjunction([first, second]), TRUE_CONDITION];
  const stats = await Array.fromAsync(conditions, (condition) => queryTargetStats(source, target, condition));
  return createComparison(source.schema, target, first, second, stats);
}

/** Requires a tree that sends each row to one leaf. */
export async function queryModelView(source: AggregateSource, model: Model, condition: Condition): Promise<ModelView> {
  if (model.kind !== 'tree' || model.tree.missingBranch.includes(FRACTIONAL_BRANCH))
    throw createRowsRequiredError(`The estimate of a ${model.settings.algorithm} model for a segment`);
  const conditions = getNodeConditions(model);
  const leaves = listLeaves(model.tree);
  const leafCounts = await countDisjoint(
    source,
    leaves.map((leaf) => createConjunction([condition, conditions[leaf]])),
  );
  const insideCount = computeSum(leafCounts);
  const rowCount = getConjuncts(model.within).length === 0 ? insideCount : await queryRowCount(source, condition);
  const counts = new Float64Array(model.tree.nodeCount);
  for (const [index, leaf] of leaves.entries()) counts[leaf] = leafCounts[index];
  const fractions = new Map(
    leaves.filter((leaf) => counts[leaf] > 0).map((leaf) => [leaf, counts[leaf] / insideCount]),
  );
  return createModelView(model, source.schema, condition, { counts, fractions, rowsOutside: rowCount - insideCount });
}
