import type { OptionSpecs } from '@leafwise/tree-core';
import type { DataSource } from '@leafwise/tree-core/internal';
import { listInputColumns, listRawColumns, SCORING_OPTIONS } from '@leafwise/tree-core/internal';
import { withDataSource } from '../input/data-source.ts';
import { reportRedefinitions } from '../input/derive.ts';
import { loadModel, MODEL_HELP } from '../input/model.ts';
import type { LoadedTable } from '../input/read-file.ts';
import { FILE_HELP, INPUT_GROUPS, loadFeatures } from '../input/table.ts';
import { listVerbatimCategories } from '../input/warehouse.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { parseFlags } from '../terminal/flags.ts';
import { reportNotices } from '../terminal/messages.ts';
import { printData } from '../terminal/output.ts';
import { runWithProgress } from '../terminal/progress.ts';

const FORMATS = ['csv', 'jsonl', 'parquet', 'xlsx'] as const;
const OPTIONS = {
  ...SCORING_OPTIONS,
  out: { type: 'text', placeholder: 'FILE', help: 'Write to this file instead of standard output.' },
  format: { type: 'choice', choices: FORMATS, help: 'The output format. Default: the extension of --out, or csv.' },
} as const satisfies OptionSpecs;

export const PREDICT_COMMAND: CommandDefinition = {
  description: 'Score a file with a saved model',
  positionals: { '<model>': MODEL_HELP, '<file>': FILE_HELP },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  async run(flags, modelPath, file) {
    const { out, format: requestedFormat, ...scoring } = parseFlags(OPTIONS, flags);
    const format = requestedFormat ?? FORMATS.find((name) => out?.toLowerCase().endsWith(`.${name}`)) ?? 'csv';
    const model = await loadModel(modelPath);
    const { serializeTable, writeTable } = await import('@leafwise/table-io');
    const { scoreSource } = await import('@leafwise/warehouse');
    const writePredictions = (source: DataSource, loaded?: LoadedTable): Promise<void> =>
      runWithProgress(flags, 'Scoring', async ({ team, onProgress }) => {
        const { tables, getSummary: summary } = scoreSource(source, model, onProgress, {
          team,
          scoring,
          getInput: loaded?.input,
        });
        await (out === undefined ? printData(serializeTable(tables, format)) : writeTable(out, tables, format));
        reportNotices(summary());
      });
    await withDataSource(file, flags, writePredictions, {
      // Only the used features are parsed, so an invalid value in another column cannot fail the command.
      load: async () => {
        const loaded = await loadFeatures(file, flags, listInputColumns(model), [], { layout: model.input?.layout });
        reportRedefinitions(loaded.table, model);
        return loaded;
      },
      categories: listVerbatimCategories(listRawColumns(model, model.features)),
    });
  },
};
