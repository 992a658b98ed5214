import { type Condition, mapColumnTests, TRUE_CONDITION } from '../../condition/condition.ts';
import { printSql } from '../../condition/print-sql.ts';
import type { Feature } from '../../model/model.ts';
import { getBranchCondition } from '../../model/node-conditions.ts';
import {
  computeNodeDepths,
  FRACTIONAL_BRANCH,
  getChildren,
  isLeaf,
  listLeaves,
  type Split,
  splitAt,
  type Tree,
} from '../../model/tree.ts';
import { renderDoubleSql } from '../../sql/sql-dialect.ts';
import { findMainChildren } from '../model-terms/decision-list.ts';
import { distributesRowsAt, getBranchFraction } from '../model-terms/fractional-rows.ts';
import { materializeSums } from './arithmetic.ts';
import {
  createFragment,
  getTotalSize,
  type QueryBuilder,
  type SqlFragment,
  splitIntoLambdas,
} from './query-builder.ts';

/** The number of levels multiplied inline before the product is materialized. 500 levels then fit SQLite's 64 joins. */
const MAX_LEVELS_PER_STEP = 12;

export interface TreeSql {
  readonly query: QueryBuilder;
  readonly features: readonly Feature[];
  readonly tree: Tree;
  /** For each node but the root, the test that a row at its parent takes only this branch. Never NULL. */
  readonly tests: readonly string[];
  readonly main: Int32Array;
}

export function prepareTreeSql(query: QueryBuilder, features: readonly Feature[], tree: Tree): TreeSql {
  const tests = new Array<string>(tree.nodeCount).fill('');
  for (let node = 0; node < tree.nodeCount; node++) {
    const split = splitAt(tree, node);
    if (!split) continue;
    for (const [branch, child] of getChildren(tree, node).entries()) {
      const condition = mapColumnTests(getBranchCondition(features, split, branch), (test) => ({
        ...test,
        expression: undefined,
        ...(test.kind === 'range' && { isDate: false, notation: undefined }),
      }));
      tests[child] = printSql(condition, query.dialect, query.feature);
    }
  }
  return { query, features, tree, tests, main: findMainChildren(tree) };
}

/** The value of a row's leaf, or `distributedSql` for a distributed row. A constant subtree is folded. */
export function renderTreeCaseSql(
  { query, tree, tests, main }: TreeSql,
  renderLeaf: (leaf: number) => string,
  distributedSql = '0',
): SqlFragment {
  const constants = new Array<string | null>(tree.nodeCount);
  for (let node = tree.nodeCount - 1; node >= 0; node--) {
    const first = isLeaf(tree, node) ? renderLeaf(node) : constants[tree.firstChild[node]];
    const isConstant =
      !distributesRowsAt(tree, node) && getChildren(tree, node).every((child) => constants[child] === first);
    constants[node] = isConstant ? first : null;
  }
  // The recursion depth is the nesting that `findMainChildren` leaves, not the tree depth.
  const renderCase = (root: number, indent: string): SqlFragment => {
    const whenClauses: SqlFragment[] = [];
    let node = root;
    for (; constants[node] === null; node = main[node]) {
      for (const child of getChildren(tree, node)) {
        if (child === main[node]) continue;
        const value = renderCase(child, `${indent}  `);
        whenClauses.push(createFragment(`\n${indent}  WHEN ${tests[child]} THEN ${value.sql}`, value.size + 1));
      }
      if (distributesRowsAt(tree, node))
        whenClauses.push(createFragment(`\n${indent}  WHEN NOT (${tests[main[node]]}) THEN ${distributedSql}`));
    }
    const defaultSql = constants[node] ?? distributedSql;
    if (whenClauses.length === 0) return createFragment(defaultSql, 0);
    const runs = splitIntoLambdas(whenClauses, query.dialect, (run) => `CASE${run.join('')}\n${indent}END`);
    if (runs)
      return createFragment(`COALESCE(${runs.map(({ sql }) => sql).join(', ')}, ${defaultSql})`, getTotalSize(runs));
    return createFragment(
      `CASE${whenClauses.map(({ sql }) => sql).join('')}\n${indent}  ELSE ${defaultSql}\n${indent}END`,
      getTotalSize(whenClauses),
    );
  };
  return renderCase(0, '  ');
}

function createSingleBranchCondition({ name: column, labels }: Feature, split: Split): Condition {
  const orMissing = split.kind === 'presence' || split.missingBranch !== FRACTIONAL_BRANCH;
  if (split.kind !== 'groups' || split.otherBranch !== FRACTIONAL_BRANCH) {
    return orMissing ? TRUE_CONDITION : { kind: 'not', condition: { kind: 'missing', column } };
  }
  return { kind: 'set', column, values: split.groups.flat().map((code) => labels[code]), negated: false, orMissing };
}

/** The fraction of a row that each node receives: one factor per level, multiplied in the order of `distributeRow`. */
function renderNodeFractions({ query, tree, tests, features }: TreeSql): SqlFragment[] {
  const depths = computeNodeDepths(tree);
  const fractions = [createFragment(renderDoubleSql(1, query.dialect))];
  let level = [0];
  while (level.length > 0) {
    if (depths[level[0]] > 0 && depths[level[0]] % MAX_LEVELS_PER_STEP === 0) {
      const materialized = query.materialize(level.map((node) => fractions[node]));
      for (const [index, node] of level.entries()) fractions[node] = materialized[index];
    }
    for (const node of level) {
      const children = getChildren(tree, node);
      const split = splitAt(tree, node);
      if (!split) continue;
      const singleBranchSql = printSql(
        createSingleBranchCondition(features[split.feature], split),
        query.dialect,
        query.feature,
      );
      for (const child of children) {
        const distributedSql = renderDoubleSql(getBranchFraction(tree, child), query.dialect);
        const factor = `CASE WHEN ${tests[child]} THEN 1 WHEN ${singleBranchSql} THEN 0 ELSE ${distributedSql} END`;
        fractions[child] = createFragment(`${fractions[node].sql} * ${factor}`, fractions[node].size + 3);
      }
    }
    level = level.flatMap((node) => getChildren(tree, node)).filter((node) => !isLeaf(tree, node));
  }
  return fractions;
}

/** C4.5's weighted average of leaves, one sum per output, evaluated only for the rows that satisfy `filterSql`. */
export function renderLeafAverageSql(source: TreeSql, filterSql: string): SqlFragment[] {
  const { query, tree } = source;
  const fractions = renderNodeFractions(source);
  const leaves = listLeaves(tree).filter((leaf) => tree.cover[leaf] > 0);
  const terms = Array.from({ length: tree.outputCount }, (_, output) =>
    leaves.flatMap((leaf) => {
      const estimate = tree.estimates[leaf * tree.outputCount + output];
      return estimate === 0
        ? []
        : [
            createFragment(
              `${fractions[leaf].sql} * ${renderDoubleSql(estimate, query.dialect)}`,
              fractions[leaf].size,
            ),
          ];
    }),
  );
  return materializeSums(
    query,
    terms.map(() => 0),
    terms,
    filterSql,
  );
}
