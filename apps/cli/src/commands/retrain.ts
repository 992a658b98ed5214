import { readFile } from 'node:fs/promises';
import { READ_OPTIONS } from '@leafwise/table-io/options';
import type { LearnerOptions, Model, OptionSpecs, Table } from '@leafwise/tree-core';
import { parseModel } from '@leafwise/tree-core';
import type { DataSource } from '@leafwise/tree-core/internal';
import {
  assertTrainedHere,
  CLASS_OPTIONS,
  completeRetraining,
  createRetrainRequest,
  findColumn,
  formatOrdinalEntry,
  hasComparableLabels,
  isNumeric,
  listRawColumns,
  listTargetNames,
} from '@leafwise/tree-core/internal';
import { withDataSource } from '../input/data-source.ts';
import { loadModelTable, MODEL_HELP } from '../input/model.ts';
import { FILE_HELP, INPUT_GROUPS } from '../input/table.ts';
import { listVerbatimCategories } from '../input/warehouse.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import type { Flags } from '../terminal/flags.ts';
import { JSON_OPTIONS, parseFlags } from '../terminal/flags.ts';
import { runWithProgress } from '../terminal/progress.ts';
import { reportTrainedModel } from './train.ts';

const OPTIONS = {
  ...CLASS_OPTIONS,
  ...JSON_OPTIONS,
  out: { type: 'text', placeholder: 'FILE', help: 'Save the new model to this file.' },
} as const satisfies OptionSpecs;

/**
 * A model does not record the columns that its reader ignored, so only its features and derived columns are kept. An
 * ordered feature that has a new label is requested in its natural order or else in its old one, which
 * fails with the name of that label.
 */
function selectColumns(
  { features, target }: Model,
  schema: Table,
  flags: Flags,
): Pick<LearnerOptions, 'ignore' | 'ordinal'> {
  const { ignore = [], ordinal } = parseFlags(READ_OPTIONS, flags);
  const usedColumns = new Set(
    [...listTargetNames(target), ...features.map(({ name }) => name)].map((name) => findColumn(schema, name)),
  );
  const otherColumns = schema.columns.filter((column) => !usedColumns.has(column) && !column.derivation);
  const lostOrders = features.flatMap(({ name, labels, isOrdered, expression }) => {
    const column = findColumn(schema, name);
    if (!isOrdered || expression || !column || isNumeric(column) || column.isOrdered) return [];
    if (hasComparableLabels(column)) return name;
    return formatOrdinalEntry(
      name,
      labels.filter((label) => column.labels.includes(label)),
    );
  });
  return {
    ignore: [...otherColumns.map(({ name }) => name), ...ignore.filter((name) => findColumn(schema, name))],
    ...((ordinal || lostOrders.length > 0) && { ordinal: ordinal ?? lostOrders }),
  };
}

export const RETRAIN_COMMAND: CommandDefinition = {
  description: 'Train a model again, with its target, columns and settings, on newer rows',
  positionals: { '<model>': MODEL_HELP, '<file>': FILE_HELP },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  async run(flags, modelPath, file) {
    const options = parseFlags(OPTIONS, flags);
    const original = parseModel(await readFile(modelPath, 'utf8'));
    assertTrainedHere(original, 'Retraining');
    const trainAgain = async (source: DataSource): Promise<void> => {
      const request = {
        ...createRetrainRequest(original, source.schema),
        ...selectColumns(original, source.schema, flags),
      };
      const model = await runWithProgress(flags, 'Training', (execution) => source.train(request, execution));
      await reportTrainedModel(completeRetraining(model, original), source, options);
    };
    await withDataSource(file, flags, trainAgain, {
      load: () =>
        loadModelTable(file, flags, original, listRawColumns(original, original.features), { dropsTotals: true }),
      model: original,
      categories: listVerbatimCategories(original.features),
    });
  },
};
