import { type ColumnCondition, type Condition, createConjunction, getConjuncts } from '../../condition/condition.ts';
import { describeCondition } from '../../condition/describe.ts';
import { selectRows } from '../../condition/select-rows.ts';
import { snapToIntegers, toPositiveSet } from '../../condition/specialize.ts';
import { findColumn } from '../../table/lookup.ts';
import { type Column, isNumeric, type Table } from '../../table/table.ts';
import type { TreeModel } from '../model.ts';
import { getPath, splitAt, type Tree } from '../tree.ts';
import { shortenBounds } from './shorten-bound.ts';
import { getRowNodes } from './traverse.ts';

/** What the rows of a node hold in one column. */
interface NodeValues {
  readonly hasMissing: boolean;
  /** Null if they are not known. */
  readonly labels: readonly string[] | null;
}

/** Rewords a test of a node for display. It selects the same rows among those that the wording is based on. */
export type NodeWording = (node: number, test: ColumnCondition) => ColumnCondition;

const MAX_PRESENCE_BYTES = 2 ** 24;
const presenceCache = new WeakMap<Tree, WeakMap<Column, Uint8Array>>();

/** For each node, a byte for missing values and one for each label: whether a row of the node has it. */
function computePresence(model: TreeModel, table: Table, column: Column, slotCount: number): Uint8Array {
  const { parent, nodeCount } = model.tree;
  const presence = new Uint8Array(nodeCount * slotCount);
  const nodes = getRowNodes(model, table);
  for (const row of selectRows(table, model.within)) {
    const slot = isNumeric(column) ? Number(!Number.isNaN(column.values[row])) : column.codes[row] + 1;
    presence[nodes[row] * slotCount + slot] = 1;
  }
  for (let node = nodeCount - 1; node > 0; node--) {
    for (let slot = 0; slot < slotCount; slot++)
      presence[parent[node] * slotCount + slot] |= presence[node * slotCount + slot];
  }
  return presence;
}

/** Null if the node has no rows, or the column has too many labels. */
function findTableValues(model: TreeModel, table: Table, node: number, column: Column): NodeValues | null {
  const slotCount = 1 + (isNumeric(column) ? 1 : column.labels.length);
  if (model.tree.nodeCount * slotCount > MAX_PRESENCE_BYTES) return null;
  const slots = presenceCache
    .getOrInsertComputed(model.tree, () => new WeakMap())
    .getOrInsertComputed(column, () => computePresence(model, table, column, slotCount))
    .subarray(node * slotCount, (node + 1) * slotCount);
  if (!slots.includes(1)) return null;
  return {
    hasMissing: slots[0] === 1,
    labels: isNumeric(column) ? null : column.labels.filter((_, code) => slots[code + 1]),
  };
}

/** Whether every split on `feature` above `node` sends missing values toward it. */
function canReachWithMissing(tree: Tree, node: number, feature: number): boolean {
  const path = getPath(tree, node);
  return path
    .slice(1)
    .every(
      (child, depth) =>
        tree.feature[path[depth]] !== feature ||
        child === tree.firstChild[path[depth]] + tree.missingBranch[path[depth]],
    );
}

/** A split lists the labels that its training rows had, so the last split on a feature bounds those of a node. */
function findTrainingValues({ tree, features, origin }: TreeModel, node: number, feature: number): NodeValues {
  let child = node;
  while (child > 0 && tree.feature[tree.parent[child]] !== feature) child = tree.parent[child];
  const split = child > 0 ? splitAt(tree, tree.parent[child]) : null;
  const codes = split?.kind === 'groups' ? split.groups[child - tree.firstChild[tree.parent[child]]] : [];
  const { labels, isComplete } = features[feature];
  return {
    hasMissing: origin ? canReachWithMissing(tree, node, feature) : !isComplete,
    labels: codes.length > 0 ? codes.toSorted((a, b) => a - b).map((code) => labels[code]) : null,
  };
}

/** Words tests by the rows of `table` or, without rows, by the training rows. Labels and missing values that none has are omitted. */
export function createNodeWording(model: TreeModel, table?: Table): NodeWording {
  const featureByName = new Map(model.features.map(({ name }, index) => [name, index]));
  return (node, exactTest) => {
    const test = model.origin && exactTest.kind === 'range' ? shortenBounds(exactTest, model.origin) : exactTest;
    const feature = featureByName.get(test.column);
    if (test.kind === 'missing' || feature === undefined) return test;
    const column = table && !table.isSchema ? findColumn(table, test.column) : undefined;
    const { range, hasSmallIntegers } = model.features[feature];
    const needsValues = test.kind === 'set' || test.orMissing;
    const values = column
      ? needsValues && findTableValues(model, table as Table, node, column)
      : findTrainingValues(model, node, feature);
    if (!values) return test;
    const orMissing = test.orMissing && values.hasMissing;
    if (test.kind === 'range')
      return !table && range && hasSmallIntegers
        ? snapToIntegers({ ...test, orMissing }, range)
        : { ...test, orMissing };
    if (!values.labels?.length) return { ...test, orMissing };
    if (test.negated) return toPositiveSet({ ...test, orMissing }, [...new Set([...values.labels, ...test.values])]);
    const present = new Set(values.labels);
    const labels = test.values.filter((label) => present.has(label));
    return { ...test, orMissing, values: labels.length > 0 ? labels : test.values };
  };
}

/** The condition of `node` in English. */
export function describeNodeCondition(
  wording: NodeWording,
  node: number,
  condition: Condition,
  table?: Table,
  labelLimit?: number,
): string {
  // The tests of `model.within` can be alternatives, which a row of the node need not satisfy.
  const parts = getConjuncts(condition).map((part) => ('column' in part ? wording(node, part) : part));
  return describeCondition(createConjunction(parts), table, labelLimit);
}
