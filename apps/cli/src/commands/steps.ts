import type { SolutionNode, Target } from '@leafwise/tree-core';
import { type BayesClassSteps, bayesSteps, htmlSolution, type OptionSpecs } from '@leafwise/tree-core';
import type { DataSource } from '@leafwise/tree-core/internal';
import {
  createOptionError,
  formatNumber,
  formatPercent,
  MAX_SOLUTION_LEAVES,
  queryWorkedSolution,
  RANK_OPTIONS,
  requireTree,
} from '@leafwise/tree-core/internal';
import { withDataSource } from '../input/data-source.ts';
import { loadModel, loadModelTable, MODEL_HELP } from '../input/model.ts';
import type { LoadedTable } from '../input/read-file.ts';
import { INPUT_GROUPS, toRowIndex } from '../input/table.ts';
import { formatCandidates, formatSplitCalculation } from '../render/splits.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { JSON_OPTIONS, parseFlags } from '../terminal/flags.ts';
import { escapeInline, printJson, printText } from '../terminal/output.ts';

const OPTIONS = {
  node: { type: 'integer', min: 0, max: Number.MAX_SAFE_INTEGER, help: 'The node of a tree. Default: 0, the root.' },
  all: { type: 'boolean', help: `Every node of a tree of up to ${MAX_SOLUTION_LEAVES} leaves, depth-first.` },
  out: { type: 'text', placeholder: 'FILE', help: 'With --all, write a printable HTML page to this file.' },
  row: { type: 'integer', min: 1, max: Number.MAX_SAFE_INTEGER, help: 'The 1-based row for naive Bayes. Default: 1.' },
  unit: RANK_OPTIONS.unit,
  ...JSON_OPTIONS,
} as const satisfies OptionSpecs;

function formatBayesSteps({ label, factors, product, probability }: BayesClassSteps): string {
  const result = `Product = ${formatNumber(product)}, so P(${label} | row) = ${formatPercent(probability)}`;
  return [...factors.map(({ formula }) => formula), result].map(escapeInline).join('\n');
}

function formatSolutionNode({ heading, conclusion, isLeaf, steps }: SolutionNode, target: Target): string {
  const sections = [
    `${escapeInline(heading)}\n${steps.formula}`,
    ...(isLeaf ? [] : steps.candidates.map((report) => formatSplitCalculation(report, target))),
    steps.candidates.length > 0 && formatCandidates(steps),
    escapeInline(conclusion),
  ];
  return sections.filter(Boolean).join(steps.candidates.length > 0 ? '\n\n' : '\n');
}

export const STEPS_COMMAND: CommandDefinition = {
  description: "Show the calculation of a node's split, of a whole tree, or of a naive Bayes prediction",
  positionals: { '<model>': MODEL_HELP, '<file>': 'For a tree, the training data' },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  async run(flags, modelPath, file) {
    const { node, all, out, row = 1, unit, json } = parseFlags(OPTIONS, flags);
    if (all && node !== undefined) throw createOptionError('all', 'cannot be combined with `node`.', 'node');
    if (out !== undefined && !all) throw createOptionError('out', 'requires `all`.', 'all');
    if (out !== undefined && !/\.html?$/i.test(out))
      throw createOptionError('out', `must end in .html, because the page is HTML, not "${out}".`);
    const model = await loadModel(modelPath);
    const load = (): Promise<LoadedTable> => loadModelTable(file, flags, model);
    if (model.kind === 'naive-bayes' && !all) {
      const { table } = await load();
      const classes = bayesSteps(model, table, toRowIndex(table, row));
      return json ? printJson({ classes }) : printText(...classes.map(formatBayesSteps));
    }
    const tree = requireTree(model);
    const categories = tree.features.filter(({ type }) => type === 'category').map(({ name }) => name);
    const runOnSource = <Result>(run: (source: DataSource) => Promise<Result>): Promise<Result> =>
      withDataSource(file, flags, run, { load, categories, model });
    if (all) {
      const { solution, schema } = await runOnSource(async (source) => ({
        solution: await queryWorkedSolution(source, tree, unit),
        schema: source.schema,
      }));
      if (out !== undefined)
        await (await import('@leafwise/table-io')).writeFileAtomic(out, htmlSolution(tree, solution, schema));
      if (json) printJson(solution);
      else if (out === undefined)
        printText(solution.method, ...solution.nodes.map((item) => formatSolutionNode(item, tree.target)));
      return;
    }
    const steps = await runOnSource((source) => source.workedSteps(tree, node ?? 0, unit));
    if (json) return printJson(steps);
    const calculations = steps.candidates.map((report) => formatSplitCalculation(report, tree.target));
    printText(formatCandidates(steps), `${steps.rule} ${escapeInline(steps.decision)}`, steps.formula, ...calculations);
  },
};
