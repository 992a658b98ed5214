import { readFile, stat } from 'node:fs/promises';
import type { Model, OptionSpecs } from '@leafwise/tree-core';
import { gainImportance, IMPORT_OPTIONS, importModel, serializeModel } from '@leafwise/tree-core';
import { assertImportSize, countModelLeaves, getClasses, getModelAlgorithm } from '@leafwise/tree-core/internal';
import { INPUT_GROUPS, loadTable } from '../input/table.ts';
import { formatModel } from '../render/model.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { JSON_OPTIONS, parseFlags } from '../terminal/flags.ts';
import { formatNotices, reportNotices } from '../terminal/messages.ts';
import { printJson, printNotice, printText } from '../terminal/output.ts';

const OPTIONS = {
  out: { type: 'text', placeholder: 'FILE', help: 'Save the model to this file.' },
  ...IMPORT_OPTIONS,
  data: {
    type: 'text',
    placeholder: 'FILE',
    help: 'A table like the training data. It names unnamed features and classes, and supplies the row counts that ONNX omits.',
  },
  ...JSON_OPTIONS,
} as const satisfies OptionSpecs;

function summarizeImport(model: Model): object {
  return {
    algorithm: getModelAlgorithm(model),
    objective: model.origin?.objective,
    target: model.target.name,
    task: model.target.task,
    classes: getClasses(model.target),
    features: model.features.map(({ name, type }) => ({ name, type })),
    treeCount: model.kind === 'ensemble' ? model.members.length : 1,
    leafCount: countModelLeaves(model),
    importance: gainImportance(model),
    notices: formatNotices(model).notices,
  };
}

export const IMPORT_COMMAND: CommandDefinition = {
  description: 'Convert a LightGBM, XGBoost or ONNX tree model to a Leafwise model',
  positionals: { '<file>': "LightGBM's text model, XGBoost's JSON model, or an ONNX tree ensemble" },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  async run(flags, file) {
    const { out, data, json, ...options } = parseFlags(OPTIONS, flags);
    assertImportSize((await stat(file)).size);
    const bytes = await readFile(file);
    const table = data === undefined ? undefined : (await loadTable(data, flags)).table;
    const model = importModel(bytes, options, table);
    reportNotices(model);
    if (out === undefined) printNotice('The model was not saved. Name a file with --out.');
    else await (await import('@leafwise/table-io')).writeFileAtomic(out, serializeModel(model));
    if (json) printJson(summarizeImport(model));
    else printText(formatModel(model, table));
  },
};
