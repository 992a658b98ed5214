import { exportModel, type OptionSpecs, withThreshold } from '@leafwise/tree-core';
import {
  createOptionError,
  EXPORT_FORMATS,
  EXPORT_OPTIONS,
  inferExportFormat,
  THRESHOLD_OPTIONS,
} from '@leafwise/tree-core/internal';
import { loadModel, loadModelTable, MODEL_HELP } from '../input/model.ts';
import { INPUT_GROUPS, loadTable } from '../input/table.ts';
import { renderPng } from '../render/png.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { parseFlags } from '../terminal/flags.ts';
import { reportNotices } from '../terminal/messages.ts';
import { printData } from '../terminal/output.ts';

const OPTIONS = {
  ...EXPORT_OPTIONS,
  format: { ...EXPORT_OPTIONS.format, choices: [...EXPORT_FORMATS, 'png'] },
  out: { type: 'text', placeholder: 'FILE', help: 'Write to this file. Its extension is the default for --format.' },
  data: {
    type: 'text',
    placeholder: 'FILE',
    help: 'A table for the row counts of rules, diagrams and the report, and the column names of SQL.',
  },
  threshold: {
    ...THRESHOLD_OPTIONS.threshold,
    help: 'Predict the class of --class where its probability is at least this.',
  },
} as const satisfies OptionSpecs;

export const EXPORT_COMMAND: CommandDefinition = {
  description: 'Export a model as rules, SQL, code, PMML, ONNX, a diagram, a slide or a report',
  positionals: { '<model>': MODEL_HELP },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  async run(flags, modelPath) {
    const { out, data, threshold, ...options } = parseFlags(OPTIONS, flags);
    const format = options.format ?? (out === undefined ? undefined : inferExportFormat(out, ['png']));
    if ((format === 'onnx' || format === 'png') && out === undefined && process.stdout.isTTY)
      throw createOptionError('out', `is required on a terminal, because ${format.toUpperCase()} is binary.`);
    const saved = await loadModel(modelPath);
    const model = threshold === undefined ? saved : withThreshold(saved, { class: options.class, threshold });
    const loaded =
      data === undefined
        ? undefined
        : await (model.kind === 'tree' || options.member !== undefined
            ? loadModelTable(data, flags, model)
            : loadTable(data, flags));
    const exported = reportNotices(
      exportModel(model, { ...options, format: format === 'png' ? 'svg' : format }, loaded?.table),
    );
    const { content } = format === 'png' ? reportNotices(await renderPng(String(exported.content))) : exported;
    if (out === undefined) await printData([content]);
    else await (await import('@leafwise/table-io')).writeFileAtomic(out, content);
  },
};
