import { getDecisionCosts } from '../../model/decision-threshold.ts';
import type { Feature, Model, TreeModel } from '../../model/model.ts';
import { listInputColumns } from '../../model/predict/bind-features.ts';
import { createEstimate } from '../../model/predict/estimate.ts';
import { getChildren, getNodeEstimates, isLeaf, splitAt, type Tree } from '../../model/tree.ts';
import { getClasses, hasScoreTask, listEstimateNames } from '../../task/registry.ts';
import { computeBayesTerms, computeLogPriors } from '../model-terms/bayes-terms.ts';
import { distributesRowsAt, getBranchFraction } from '../model-terms/fractional-rows.ts';
import { createDateRules, createLabelRules, createNumberRules } from '../model-terms/input-rules.ts';

const RULE_FACTORIES = { category: createLabelRules, number: createNumberRules, date: createDateRules };

/** The distinct types of the columns that the model reads. */
export function listInputTypes(model: Model): Feature['type'][] {
  return [...new Set(listInputColumns(model).map(({ type }) => type))];
}

function serializeNode(features: readonly Feature[], tree: Tree, node: number): object {
  const split = splitAt(tree, node);
  if (!split) return { values: hasScoreTask(tree) ? [] : Array.from(getNodeEstimates(tree, node)) };
  const { name: column, labels } = features[split.feature];
  const first = tree.firstChild[node];
  if (split.kind === 'presence') return { column, first, missing: 1, thresholds: [] };
  const test =
    split.kind === 'cuts'
      ? { thresholds: split.cuts }
      : { groups: split.groups.map((codes) => codes.map((code) => labels[code])), other: split.otherBranch };
  const fractions = distributesRowsAt(tree, node)
    ? getChildren(tree, node).map((child) => getBranchFraction(tree, child))
    : undefined;
  return { column, first, missing: split.missingBranch, ...test, fractions };
}

/** For a score task, the name and value of each output of each leaf, by node. JSON writes an undefined median as null. */
function listLeafResults(model: TreeModel): [name: string, value: string | number][][] | undefined {
  const { target, tree } = model;
  if (!hasScoreTask(target)) return undefined;
  return Array.from(tree.feature, (_, node) => {
    if (!isLeaf(tree, node)) return [];
    const { prediction, estimates } = createEstimate(model, getNodeEstimates(tree, node));
    return [
      ['prediction', prediction],
      ...listEstimateNames(target).map((name, output): [string, number] => [name, estimates[output]]),
      ['leaf', node],
    ];
  });
}

function joinJsonLines(items: readonly string[]): string {
  return `[\n${items.join(',\n')}\n]`;
}

/**
 * The JSON that the TypeScript and Python scorers read, one node per line. User-supplied names appear only as values,
 * never as keys.
 */
export function serializeScorerData(model: Model): string {
  const { features, target } = model;
  const head = {
    columns: Object.fromEntries(
      listInputTypes(model).map((type) => [
        type,
        listInputColumns(model).flatMap((feature) =>
          feature.type === type ? [[feature.name, RULE_FACTORIES[type](feature)]] : [],
        ),
      ]),
    ),
    classes: getClasses(target),
    costs: getDecisionCosts(model) ?? [],
  };
  const openJsonObject = (fields: object): string => JSON.stringify(fields).slice(0, -1);
  if (model.kind === 'naive-bayes') {
    const terms = computeBayesTerms(model).map(({ feature, ...fields }) =>
      JSON.stringify({ column: features[feature].name, labels: features[feature].labels, ...fields }),
    );
    return `${openJsonObject({ ...head, priors: computeLogPriors(model) })},"terms":${joinJsonLines(terms)}}`;
  }
  const serializeNodes = (tree: Tree): string =>
    joinJsonLines(Array.from(tree.feature, (_, node) => JSON.stringify(serializeNode(features, tree, node))));
  if (model.kind === 'tree')
    return `${openJsonObject({ ...head, results: listLeafResults(model) })},"nodes":${serializeNodes(model.tree)}}`;
  const members = model.members.map(
    ({ tree, weight, firstOutput }) =>
      `${openJsonObject({ weight, output: firstOutput })},"nodes":${serializeNodes(tree)}}`,
  );
  return `${openJsonObject({ ...head, base: model.base })},"members":${joinJsonLines(members)}}`;
}

export function usesSoftmax(model: Model): boolean {
  return model.kind === 'naive-bayes' || (model.kind === 'ensemble' && model.link === 'softmax');
}
