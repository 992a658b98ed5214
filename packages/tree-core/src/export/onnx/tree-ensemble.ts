import type { Feature } from '../../model/model.ts';
import { UNSEEN_CODE } from '../../model/predict/bind-features.ts';
import { type Split, splitAt, type Tree } from '../../model/tree.ts';
import type { Attributes } from './proto.ts';

/** The codes of unseen and missing categorical values. */
export const UNSEEN_LABEL_CODE = UNSEEN_CODE;
export const MISSING_LABEL_CODE = -2;

interface BinaryTest {
  readonly mode: 'BRANCH_LEQ' | 'BRANCH_EQ' | 'LEAF';
  readonly value: number;
  readonly branch: number;
  readonly acceptsMissing: boolean;
}

/** A split as a chain of binary tests, and the branch of a row that passes none. */
function toBinaryTests({ type }: Feature, split: Split): { tests: BinaryTest[]; defaultBranch: number } {
  const createEqualityTest = (value: number, branch: number): BinaryTest => ({
    mode: 'BRANCH_EQ',
    value,
    branch,
    acceptsMissing: false,
  });
  if (split.kind === 'presence') {
    if (type === 'category') return { tests: [createEqualityTest(MISSING_LABEL_CODE, 1)], defaultBranch: 0 };
    return { tests: [{ mode: 'BRANCH_LEQ', value: Infinity, branch: 0, acceptsMissing: false }], defaultBranch: 1 };
  }
  if (split.kind === 'cuts') {
    const tests = split.cuts.map(
      (value, branch): BinaryTest => ({
        mode: 'BRANCH_LEQ',
        value,
        branch,
        acceptsMissing: branch === split.missingBranch,
      }),
    );
    if (split.missingBranch <= split.cuts.length) return { tests, defaultBranch: split.cuts.length };
    tests.push({ mode: 'BRANCH_LEQ', value: Infinity, branch: split.cuts.length, acceptsMissing: false });
    return { tests, defaultBranch: split.missingBranch };
  }
  const tests = split.groups.flatMap((codes, branch) => {
    if (branch === split.otherBranch) return [];
    const routed = branch === split.missingBranch ? [...codes, MISSING_LABEL_CODE] : codes;
    // A branch without labels must still be referenced; no code equals 0.5.
    return (routed.length > 0 ? routed : [0.5]).map((code) => createEqualityTest(code, branch));
  });
  return { tests, defaultBranch: split.otherBranch };
}

/**
 * The attributes of a `TreeEnsembleRegressor` that outputs the leaf id of each tree. Its outputs are float32, which
 * represents ids exactly; the estimates are then gathered as float64.
 */
export function createLeafIndexAttributes(
  features: readonly Feature[],
  inputs: readonly number[],
  trees: readonly Tree[],
): Attributes {
  const positions = new Map(inputs.map((feature, position) => [feature, position]));
  const rows: (Omit<BinaryTest, 'branch'> & Record<'member' | 'id' | 'input' | 'yes' | 'no' | 'node', number>)[] = [];
  for (const [member, tree] of trees.entries()) {
    const chains = Array.from(tree.feature, (feature, node) => {
      const split = splitAt(tree, node);
      return split && toBinaryTests(features[feature], split);
    });
    const starts = [0];
    for (const [node, chain] of chains.entries()) starts.push(starts[node] + (chain?.tests.length ?? 1));
    for (const [node, chain] of chains.entries()) {
      const input = positions.get(tree.feature[node]) ?? 0;
      // No object spread, which would dominate the time for splits with thousands of labels.
      const addNode = (
        { mode, value, acceptsMissing }: Omit<BinaryTest, 'branch'>,
        id: number,
        trueId: number,
        falseId: number,
      ): number => rows.push({ member, node, input, mode, value, acceptsMissing, id, yes: trueId, no: falseId });
      if (!chain) {
        addNode({ mode: 'LEAF', value: 0, acceptsMissing: false }, starts[node], 0, 0);
        continue;
      }
      const first = tree.firstChild[node];
      for (const [step, test] of chain.tests.entries()) {
        const id = starts[node] + step;
        const falseId = step + 1 < chain.tests.length ? id + 1 : starts[first + chain.defaultBranch];
        addNode(test, id, starts[first + test.branch], falseId);
      }
    }
  }
  const leaves = rows.filter(({ mode }) => mode === 'LEAF');
  return {
    n_targets: trees.length,
    nodes_treeids: { ints: rows.map(({ member }) => member) },
    nodes_nodeids: { ints: rows.map(({ id }) => id) },
    nodes_featureids: { ints: rows.map(({ input }) => input) },
    nodes_modes: { strings: rows.map(({ mode }) => mode) },
    nodes_values_as_tensor: { tensor: { dims: [rows.length], doubles: rows.map(({ value }) => value) } },
    nodes_truenodeids: { ints: rows.map(({ yes: trueId }) => trueId) },
    nodes_falsenodeids: { ints: rows.map(({ no: falseId }) => falseId) },
    nodes_missing_value_tracks_true: { ints: rows.map(({ acceptsMissing }) => Number(acceptsMissing)) },
    target_treeids: { ints: leaves.map(({ member }) => member) },
    target_nodeids: { ints: leaves.map(({ id }) => id) },
    target_ids: { ints: leaves.map(({ member }) => member) },
    target_weights: { floats: leaves.map(({ node }) => node) },
  };
}
