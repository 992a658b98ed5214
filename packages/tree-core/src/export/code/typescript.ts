import { renderDerivationCode } from '../../expression/expression-code.ts';
import type { Model } from '../../model/model.ts';
import { usesExp } from '../../model/model.ts';
import { listDerivedFeatures } from '../../model/predict/bind-features.ts';
import { getClasses, hasScoreTask } from '../../task/registry.ts';
import { ANY_MODEL, type Exporter } from '../exporter.ts';
import { LOG_ZERO } from '../model-terms/bayes-terms.ts';
import { listInputTypes, serializeScorerData, usesSoftmax } from './model-data.ts';
import { renderTypeScriptInput } from './typescript-input.ts';

const TRAVERSE = `/** Branch i leads to node first + i. Branch -1 distributes the row over all branches, by fractions. */
type Split = { column: string; first: number; missing: number; fractions?: number[] } & (
  | { thresholds: number[] }
  | { groups: string[][]; other: number }
);
type TreeNode = Split | { values: number[] };

function findBranch(split: Split, cell: string | number | undefined): number {
  if (cell === undefined) return split.missing;
  if ('thresholds' in split) return split.thresholds.filter((threshold) => Number(cell) > threshold).length;
  const branch = split.groups.findIndex((labels) => labels.includes(String(cell)));
  return branch < 0 ? split.other : branch;
}

function traverse(nodes: TreeNode[], cells: Cells): { values: number[]; leaf: number | null } {
  const values: number[] = [];
  const stack: [id: number, weight: number][] = [[0, 1]];
  let leaf = 0;
  let isDistributed = false;
  for (let top = stack.pop(); top; top = stack.pop()) {
    const [id, weight] = top;
    const node = nodes[id];
    if ('values' in node) {
      for (const [output, value] of node.values.entries()) values[output] = (values[output] ?? 0) + weight * value;
      leaf = id;
      continue;
    }
    const branch = findBranch(node, cells.get(node.column));
    const fractions = branch < 0 ? (node.fractions ?? []) : [];
    if (branch < 0) isDistributed = true;
    else stack.push([node.first + branch, weight]);
    for (let child = fractions.length - 1; child >= 0; child--) {
      if (fractions[child] > 0) stack.push([node.first + child, weight * fractions[child]]);
    }
  }
  return { values, leaf: isDistributed ? null : leaf };
}`;

const SOFTMAX = `function softmax(scores: number[]): number[] {
  const highest = Math.max(...scores);
  const powers = scores.map((score) => Math.exp(score - highest));
  const total = powers.reduce((sum, power) => sum + power, 0);
  return powers.map((power) => power / total);
}`;

const DECIDE = `/** The most probable class or, with costs, the class of minimum expected cost. A tie goes to the earlier class. */
function decideClass(probabilities: number[]): string {
  const { classes, costs } = MODEL;
  const computeCost = (label: number): number =>
    probabilities.reduce((sum, probability, actual) => sum + probability * costs[actual * classes.length + label], 0);
  const scores = costs.length > 0 ? classes.map((_, label) => -computeCost(label)) : probabilities;
  return classes[scores.indexOf(Math.max(...scores))];
}`;

const SCORERS: Readonly<Record<Model['kind'], { fields: string; body: string }>> = {
  tree: { fields: 'nodes: TreeNode[];', body: '  const { values, leaf } = traverse(MODEL.nodes, cells);' },
  ensemble: {
    fields: 'base: number[];\n  members: { weight: number; output: number; nodes: TreeNode[] }[];',
    body: `  const values = [...MODEL.base];
  for (const { weight, output, nodes } of MODEL.members) {
    for (const [index, value] of traverse(nodes, cells).values.entries()) values[output + index] += weight * value;
  }`,
  },
  'naive-bayes': {
    fields: `priors: number[];
  terms: ({ column: string; labels: string[] } & (
    | { logs: number[][] }
    | { means: number[]; deviations: number[]; logNormalizers: number[] }
  ))[];`,
    body: `  const scores = MODEL.priors.map((prior, label) => {
    let score = 0;
    for (const term of MODEL.terms) {
      const cell = cells.get(term.column);
      if (cell === undefined) continue;
      if ('logs' in term) score += term.logs[term.labels.indexOf(String(cell))]?.[label] ?? 0;
      else score += term.logNormalizers[label] - ((Number(cell) - term.means[label]) / term.deviations[label]) ** 2 / 2;
    }
    return score + prior;
  });
  const values = Math.max(...scores) > ${LOG_ZERO / 2} ? scores : MODEL.priors;`,
  },
};

/** A tree of a score task distributes no row, and has the result of each leaf ready. */
const LEAF_RESULT_SCORER = {
  fields: 'results: [name: string, value: string | number | null][][];\n  nodes: TreeNode[];',
  body: '  const { leaf } = traverse(MODEL.nodes, cells);',
  resultType: 'Record<string, string | number | null>',
  result: 'return Object.fromEntries(MODEL.results[leaf ?? 0]);',
};

function createScorerCode(model: Model): typeof LEAF_RESULT_SCORER {
  if (hasScoreTask(model.target)) return LEAF_RESULT_SCORER;
  const [leafType, leaf] = model.kind === 'tree' ? ['; leaf: number | null', ', leaf'] : ['', ''];
  if (getClasses(model.target).length === 0)
    return {
      ...SCORERS[model.kind],
      resultType: `{ prediction: number${leafType} }`,
      result: `return { prediction: ${usesExp(model) ? 'Math.exp(values[0])' : 'values[0]'}${leaf} };`,
    };
  return {
    ...SCORERS[model.kind],
    resultType: `{ prediction: string; probabilities: Record<string, number>${leafType} }`,
    result: `const estimates = ${usesSoftmax(model) ? 'softmax(values)' : 'values'};
  const probabilities = Object.fromEntries(MODEL.classes.map((label, code) => [label, estimates[code]]));
  return { prediction: decideClass(estimates), probabilities${leaf} };`,
  };
}

/** A module with no imports that exports `predict(row)`. */
function renderTypeScript(model: Model): string {
  const { fields, body, resultType, result } = createScorerCode(model);
  const hasClasses = getClasses(model.target).length > 0;
  const input = renderTypeScriptInput(listInputTypes(model));
  const derived = listDerivedFeatures(model);
  const cells = derived.length > 0 ? 'deriveCells(readRow(row))' : 'readRow(row)';
  const blocks = [
    '// A model exported by Leafwise. Call predict(row).',
    ...input.blocks,
    ...(derived.length > 0 ? renderDerivationCode(derived, 'typescript') : []),
    model.kind !== 'naive-bayes' && TRAVERSE,
    usesSoftmax(model) && SOFTMAX,
    hasClasses && DECIDE,
    `export function predict(row: Row): ${resultType} {\n  const cells = ${cells};\n${body}\n  ${result}\n}`,
    `interface Model {\n  columns: ${input.columnsType};\n  classes: string[];\n  costs: number[];\n  ${fields}\n}`,
    `const MODEL: Model = JSON.parse(\`${serializeScorerData(model).replace(/[\\`$]/g, '\\$&')}\`);`,
    input.setup,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

export const TYPESCRIPT_EXPORTER: Exporter = {
  ...ANY_MODEL,
  mediaType: 'text/plain',
  extension: 'ts',
  write: renderTypeScript,
};
