import {
  contributions,
  gainImportance,
  LeafwiseError,
  leafSegments,
  type Model,
  type OptionSpecs,
  partialDependence,
  pruningPath,
  type Table,
} from '@leafwise/tree-core';
import {
  CLASS_OPTIONS,
  createOptionError,
  extractMemberModel,
  formatNumber,
  getClasses,
  hasScoreTask,
  listDefinitions,
  listEstimateNames,
  requireTree,
} from '@leafwise/tree-core/internal';
import { loadModel, loadModelTable, MODEL_HELP } from '../input/model.ts';
import { INPUT_GROUPS, toRowIndex } from '../input/table.ts';
import { formatGainImportance, formatMemberTree } from '../render/model.ts';
import { formatStatistic } from '../render/task/task-renderer.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { JSON_OPTIONS, parseFlags } from '../terminal/flags.ts';
import { printJson, printText } from '../terminal/output.ts';
import { formatTable, type TextCell } from '../terminal/text-table.ts';

const OPTIONS = {
  path: { type: 'boolean', help: 'The cost-complexity pruning path of a tree.' },
  member: {
    type: 'integer',
    min: 0,
    max: Number.MAX_SAFE_INTEGER,
    help: 'The tree of an ensemble at this 0-based index.',
  },
  class: { ...CLASS_OPTIONS.class, help: 'The class whose rate --member shows. Default: the rarer of two.' },
  dependence: { type: 'text', placeholder: 'COL', help: 'The partial dependence on this column, over the file.' },
  row: { type: 'integer', min: 1, max: Number.MAX_SAFE_INTEGER, help: 'The TreeSHAP values of this 1-based row.' },
  ...JSON_OPTIONS,
} as const satisfies OptionSpecs;

interface Section {
  readonly json: object;
  readonly text: string;
}

/** A table with one column per model output. */
function formatOutputs({ target }: Model, heading: string, rows: [TextCell, readonly number[]][]): string {
  const classes = hasScoreTask(target) ? listEstimateNames(target) : getClasses(target);
  const cells = rows.map(([name, values]) => [
    name,
    ...values.map((value) => (Number.isNaN(value) ? '-' : formatNumber(value))),
  ]);
  return formatTable([heading, ...(classes.length > 0 ? classes : [target.name])], cells);
}

function inspectPruningPath(model: Model): Section {
  const path = pruningPath(requireTree(model));
  const rows = path.map(({ alpha, leafCount, impurity }) => [leafCount, ...[alpha, impurity].map(formatStatistic)]);
  return { json: { path }, text: formatTable(['Leaves', 'Alpha', 'Impurity'], rows) };
}

function inspectMember(model: Model, index: number, requestedClass?: string): Section {
  if (model.kind !== 'ensemble')
    throw new LeafwiseError(
      'UNSUPPORTED',
      `--member requires an ensemble; this model is ${model.origin ? 'a single tree' : model.settings.algorithm}.`,
    );
  const member = extractMemberModel(model, index, requestedClass);
  return { json: { leaves: leafSegments(member) }, text: formatMemberTree(member, requestedClass) };
}

function inspectDependence(model: Model, table: Table, column: string): Section {
  const dependence = partialDependence(model, table, column);
  const rows = dependence.map(({ value, estimates }): [TextCell, readonly number[]] => [value, estimates]);
  return { json: { dependence }, text: formatOutputs(model, column, rows) };
}

function inspectContributions(model: Model, table: Table, row: number): Section {
  const result = contributions(model, table, toRowIndex(table, row));
  const rows = result.columns.map(({ name, values }): [TextCell, readonly number[]] => [name, values]);
  const text = formatOutputs(model, 'Column', [[`(average ${result.scale})`, result.base], ...rows]);
  return { json: { contributions: result }, text };
}

export const INSPECT_COMMAND: CommandDefinition = {
  description: 'Inspect a model: feature importance, pruning path, member trees, partial dependence, SHAP values',
  positionals: { '<model>': MODEL_HELP, '[file]': 'The rows for --dependence and --row' },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  async run(flags, modelPath, file?: string) {
    const { path, member, dependence, row, json, class: requestedClass } = parseFlags(OPTIONS, flags);
    if (requestedClass !== undefined && member === undefined)
      throw createOptionError('class', 'requires `member`.', 'member');
    const model = await loadModel(modelPath);
    const sections: Section[] = [];
    if (path) sections.push(inspectPruningPath(model));
    if (member !== undefined) sections.push(inspectMember(model, member, requestedClass));
    if (dependence !== undefined || row !== undefined) {
      if (file === undefined)
        throw new LeafwiseError('BAD_OPTION', '--dependence and --row require a file after the model.');
      const { table } = await loadModelTable(file, flags, model);
      if (dependence !== undefined) sections.push(inspectDependence(model, table, dependence));
      if (row !== undefined) sections.push(inspectContributions(model, table, row));
    }
    const definitions = listDefinitions(model);
    if (sections.length === 0)
      sections.push({
        json: {
          settings: model.origin ? {} : model.settings,
          origin: model.origin,
          importance: gainImportance(model),
          derive: definitions,
        },
        text: [
          formatGainImportance(model),
          ...(definitions.length > 0
            ? [
                formatTable(
                  ['Derived column'],
                  definitions.map((text) => [text]),
                ),
              ]
            : []),
        ].join('\n\n'),
      });
    if (json) printJson(Object.assign({}, ...sections.map((section) => section.json)));
    else printText(...sections.map(({ text }) => text));
  },
};
