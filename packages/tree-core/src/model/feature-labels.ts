import { getColumnTests } from '../condition/condition.ts';
import { listSources } from '../expression/sources.ts';
import { findColumn } from '../table/lookup.ts';
import { isNumeric, type Table } from '../table/table.ts';
import { createLabelMatcher } from '../table/text/match-label.ts';
import type { EnsembleModel, Feature, Model, TreeModel } from './model.ts';
import { LEAF, SPLIT_KINDS, type Tree } from './tree.ts';

const GROUPS = SPLIT_KINDS.indexOf('groups');

export function listTrees(model: Model): Tree[] {
  if (model.kind === 'naive-bayes') return [];
  return model.kind === 'tree' ? [model.tree] : model.members.map(({ tree }) => tree);
}

/** Calls `visit` with the index in `tree.keys` of each label code of each split. */
function forEachLabelKey(tree: Tree, visit: (feature: number, key: number) => void): void {
  for (let node = 0; node < tree.nodeCount; node++) {
    if (tree.feature[node] === LEAF || tree.splitKind[node] !== GROUPS) continue;
    for (let key = tree.keyStart[node]; key < tree.keyStart[node + 1]; key++) visit(tree.feature[node], key);
  }
}

/** Recodes the splits for `features`, which must have every label that a split lists, in the same order. */
function replaceFeatures<M extends TreeModel | EnsembleModel>(model: M, features: readonly Feature[]): M {
  const newCodes = model.features.map(({ labels }, feature) => {
    if (labels.length === features[feature].labels.length) return null;
    const codeByLabel = new Map(features[feature].labels.map((label, code) => [label, code]));
    return labels.map((label) => codeByLabel.get(label) ?? -1);
  });
  const recode = (tree: Tree): Tree => {
    const keys = tree.keys.slice();
    forEachLabelKey(tree, (feature, key) => {
      keys[key] = newCodes[feature]?.[keys[key]] ?? keys[key];
    });
    return { ...tree, keys };
  };
  if (newCodes.every((codes) => codes === null)) return { ...model, features };
  if (model.kind === 'tree') return { ...model, features, tree: recode(model.tree) };
  return { ...model, features, members: model.members.map((member) => ({ ...member, tree: recode(member.tree) })) };
}

/** An ordered feature keeps all its labels, because they are the only record of the order. */
function selectLabels(feature: Feature, isKept: (label: string) => boolean): Feature {
  const labels = feature.labels.filter(isKept);
  if (labels.length === feature.labels.length || feature.isOrdered) return feature;
  const aliases = feature.input?.aliases?.filter(([, label]) => isKept(label));
  const labelCount = feature.labelCount ?? feature.labels.length;
  return { ...feature, labels, labelCount, input: { ...feature.input, aliases } };
}

/** Keeps the `required` labels, and those that would otherwise be read as missing or as one of the required. */
export function retainLabels(feature: Feature, required: ReadonlySet<string>): Feature {
  const reduced = selectLabels(feature, (label) => required.has(label));
  if (reduced === feature) return feature;
  const match = createLabelMatcher(reduced.labels, reduced.input ?? {});
  return selectLabels(feature, (label) => match(label) !== undefined);
}

/**
 * The model without the training values that neither prediction nor display needs: the labels that no split lists, and
 * the range of an unused feature. A model of format 1 is unchanged, because its matching rules depend on all labels.
 */
export function removeUnusedValues(model: Model): Model {
  // The splits of an imported model list only one of their branches, so its other labels are not unused.
  if (model.kind === 'naive-bayes' || !model.input || model.origin) return model;
  const listedLabels = model.features.map(() => new Set<string>());
  const isUsed = new Uint8Array(model.features.length);
  for (const tree of listTrees(model)) {
    for (const feature of tree.feature) if (feature !== LEAF) isUsed[feature] = 1;
    forEachLabelKey(tree, (feature, key) => listedLabels[feature].add(model.features[feature].labels[tree.keys[key]]));
  }
  for (const test of getColumnTests(model.within)) {
    const feature = model.features.findIndex(({ name }) => name === test.column);
    if (feature < 0 || test.kind !== 'set') continue;
    isUsed[feature] = 1;
    for (const label of test.values) listedLabels[feature].add(label);
  }
  const removeValues = (feature: Feature): Feature => selectLabels({ ...feature, range: undefined }, () => false);
  const features = model.features.map((feature, index) =>
    isUsed[index] ? retainLabels(feature, listedLabels[index]) : removeValues(feature),
  );
  const { columns, sources } = model.input;
  if (!sources) return replaceFeatures(model, features);
  // An expression can depend on the text of any label, so a source keeps all of them.
  const usedSources = new Set(
    [...features.filter((_, index) => isUsed[index]), ...columns, ...getColumnTests(model.within)].flatMap(
      ({ expression }) => (expression ? listSources(expression).map(({ name }) => name) : []),
    ),
  );
  const reduceSource = (source: Feature): Feature =>
    usedSources.has(source.name) ? source : (features.find(({ name }) => name === source.name) ?? removeValues(source));
  return replaceFeatures({ ...model, input: { ...model.input, sources: sources.map(reduceSource) } }, features);
}

function isSubsequence(items: readonly string[], sequence: readonly string[]): boolean {
  let count = 0;
  for (const item of sequence) if (item === items[count]) count++;
  return count === items.length;
}

/**
 * Restores the labels that a model file omits from the training table, so that the splits use the table's codes. A
 * feature whose column has other labels is unchanged.
 */
export function restoreLabels<M extends Model>(model: M, table: Table): M {
  if (model.kind === 'naive-bayes') return model;
  const features = model.features.map((feature): Feature => {
    const { labelCount, ...rest } = feature;
    const column = labelCount === undefined ? undefined : findColumn(table, feature.name);
    if (!column || isNumeric(column) || column.labels.length !== labelCount) return feature;
    return isSubsequence(feature.labels, column.labels) ? { ...rest, labels: column.labels } : feature;
  });
  if (features.every((feature, index) => feature === model.features[index])) return model;
  return replaceFeatures(model as M & (TreeModel | EnsembleModel), features);
}
