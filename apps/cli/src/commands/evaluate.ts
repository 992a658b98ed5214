import type { Diagnosis, Model, Table } from '@leafwise/tree-core';
import {
  bindTarget,
  DIAGNOSIS_OPTIONS,
  diagnoseModel,
  diagnoseScores,
  type Evaluation,
  errorBySize,
  evaluate,
  evaluateModel,
  evaluateScores,
  LEARNER_OPTIONS,
  LeafwiseError,
  type OptionSpecs,
  type SizePoint,
  serializeModel,
} from '@leafwise/tree-core';
import {
  createOptionError,
  findColumn,
  formatNumber,
  getTargetColumn,
  hasScoreTask,
  matchName,
  selectRows,
  TARGET_OPTIONS,
  takeRows,
} from '@leafwise/tree-core/internal';
import { loadEvaluation, RESAMPLING_OPTIONS } from '../input/evaluation.ts';
import { loadModel, loadModelTable } from '../input/model.ts';
import { parseRequest, readWhere, TARGET_FLAGS } from '../input/request.ts';
import { FILE_HELP, INPUT_GROUPS, loadTable } from '../input/table.ts';
import { formatDiagnosis } from '../render/diagnosis.ts';
import type { Rendered } from '../render/task/registry.ts';
import { getRenderer } from '../render/task/registry.ts';
import { formatNullable, type TaskRenderer } from '../render/task/task-renderer.ts';
import { formatWeighting } from '../render/weights.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import type { Flags } from '../terminal/flags.ts';
import { parseFlags } from '../terminal/flags.ts';
import { formatNotices, reportNotices } from '../terminal/messages.ts';
import { printJson, printText } from '../terminal/output.ts';
import { runWithProgress } from '../terminal/progress.ts';
import { formatTable } from '../terminal/text-table.ts';

const OPTIONS = {
  ...TARGET_FLAGS,
  ...RESAMPLING_OPTIONS,
  model: { type: 'text', placeholder: 'FILE', help: 'Measure this saved model on the file, without training.' },
  scoreColumn: {
    type: 'list',
    placeholder: 'COL',
    help: 'Measure the predictions in this column, without training. For more than two classes, name one column per class.',
  },
  bySize: { type: 'boolean', help: 'Also list the training and validation error by tree size.' },
} as const satisfies OptionSpecs;

// The learner has its own `class` and `seed` flags.
const { class: _class, seed: _seed, ...DIAGNOSIS_SPECS } = DIAGNOSIS_OPTIONS;
const DIAGNOSIS_FLAGS = {
  ...DIAGNOSIS_SPECS,
  surrogateOut: { type: 'text', placeholder: 'FILE', help: 'Save the imitating tree as a model file.' },
  metricsOnly: {
    type: 'boolean',
    help: 'Omit the calibration, the imitating tree and the segments with wrong predictions.',
  },
} as const satisfies OptionSpecs;

function formatEvaluation(evaluation: Evaluation, renderer: TaskRenderer): string[] {
  const { algorithm, method, rowCount, meanLeaves, outOfBag, permutationImportance } = evaluation;
  const metrics = { ...renderer.formatMetrics(evaluation), 'Mean leaves': formatNullable(meanLeaves) };
  const importanceHeader = ['Column', `${renderer.permutationMetric} when permuted`];
  const importanceRows = permutationImportance.map(({ name, importance }) => [name, formatNumber(importance)]);
  const diagnostics = renderer.formatDiagnostics(evaluation);
  return [
    `${algorithm}, ${method}${outOfBag ? '' : `, ${formatNumber(rowCount)} rows tested`}${formatWeighting(evaluation)}`,
    outOfBag
      ? formatTable(
          ['Estimate', ...Object.keys(metrics)],
          [
            ['.632+', ...Object.values(renderer.formatMetrics({ ...evaluation, auc: null })), ''],
            [
              'Out-of-bag',
              ...Object.values(renderer.formatMetrics({ ...evaluation, ...outOfBag })),
              metrics['Mean leaves'],
            ],
          ],
        )
      : formatTable(Object.keys(metrics), [Object.values(metrics)]),
    ...(outOfBag && diagnostics.length > 0 ? ['Out-of-bag predictions, pooled over the resamples:'] : []),
    ...diagnostics,
    ...(importanceRows.length > 0 ? [formatTable(importanceHeader, importanceRows)] : []),
  ];
}

function formatErrorBySize(points: readonly SizePoint[]): string {
  const rows = points.map(({ leafCount, trainingError, validationError, standardError, alpha }) =>
    [leafCount, trainingError, validationError, standardError, alpha].map((value) => formatNullable(value)),
  );
  return formatTable(['Leaves', 'Training error', 'Validation error', 'Standard error', 'Alpha'], rows);
}

/** Throws if a flag that only training reads, other than `allowedKeys`, is combined with `sourceOption`. */
function assertNoTrainingFlags(flags: Flags, sourceOption: string, allowedKeys: readonly string[]): void {
  const specs: OptionSpecs = { ...LEARNER_OPTIONS, ...RESAMPLING_OPTIONS, bySize: OPTIONS.bySize };
  const isRejected = ([key, value]: [string, unknown]): unknown =>
    value && value !== specs[key].default && !['ignore', 'class', 'seed', ...allowedKeys].includes(key);
  const [option] = Object.entries(parseFlags(specs, flags)).find(isRejected) ?? [];
  if (option)
    throw createOptionError(
      option,
      `cannot be combined with \`${sourceOption}\`, which is measured as it is.`,
      sourceOption,
    );
}

function selectWhere(table: Table, file: string, flags: Flags): Table {
  const within = readWhere(table, file, flags);
  return within ? takeRows(table, selectRows(table, within)) : table;
}

async function reportEvaluation(
  evaluation: Evaluation,
  diagnosis: Diagnosis | undefined,
  target: Rendered,
  flags: Flags,
): Promise<void> {
  const { surrogateOut } = parseFlags(DIAGNOSIS_FLAGS, flags);
  if (surrogateOut !== undefined) {
    if (!diagnosis?.surrogate)
      throw createOptionError(
        'surrogateOut',
        'has no tree to save: it requires a diagnosis, 40 rows and a column to split on.',
      );
    await (await import('@leafwise/table-io')).writeFileAtomic(surrogateOut, serializeModel(diagnosis.surrogate.model));
  }
  const renderer = getRenderer(target);
  if (!flags.json)
    return printText(
      ...formatEvaluation(evaluation, renderer),
      ...(diagnosis ? formatDiagnosis(diagnosis, renderer) : []),
    );
  printJson({
    ...diagnosis,
    ...evaluation,
    scored: undefined,
    surrogate: diagnosis?.surrogate && { ...diagnosis.surrogate, model: undefined },
    notices: formatNotices({ notices: [...new Set([...evaluation.notices, ...(diagnosis?.notices ?? [])])] }).notices,
  });
}

async function evaluateScoreColumn(scoreColumn: readonly string[], file: string, flags: Flags): Promise<void> {
  assertNoTrainingFlags(flags, 'scoreColumn', Object.keys(TARGET_OPTIONS));
  const request = { ...parseRequest({ ...DIAGNOSIS_OPTIONS, ...TARGET_OPTIONS }, flags), scoreColumn };
  const table = selectWhere((await loadTable(file, flags)).table, file, flags);
  const evaluation = evaluateScores(table, request);
  const diagnosis = flags.metricsOnly
    ? undefined
    : await runWithProgress(flags, 'Diagnosing', (execution) => diagnoseScores(table, request, execution));
  reportNotices(diagnosis ?? evaluation);
  await reportEvaluation(evaluation, diagnosis, getTargetColumn(table, request), flags);
}

/** A model is often wrong where a column matters that it does not have, so those are read too if they can be. */
async function loadDiagnosedTable(file: string, flags: Flags, model: Model): Promise<Table> {
  if (flags.metricsOnly) return (await loadModelTable(file, flags, model)).table;
  try {
    return (await loadModelTable(file, flags, model, undefined, { readsAllColumns: true })).table;
  } catch (error) {
    if (!(error instanceof LeafwiseError && error.code === 'AMBIGUOUS_FILE') || file === '-') throw error;
    const { table } = await loadModelTable(file, flags, model);
    reportNotices({
      notices: [`Only the model's columns are searched, because another is ambiguous: ${error.message}`],
    });
    return table;
  }
}

/** An imported model does not know its target column, so `--target` may name any. */
async function loadModelAndTable(
  modelPath: string,
  file: string,
  flags: Flags,
): Promise<{ model: Model; table: Table }> {
  const model = await loadModel(modelPath);
  const { target } = parseFlags(TARGET_FLAGS, flags);
  if (target !== undefined && !model.origin && matchName([model.target.name], target) < 0)
    throw createOptionError('target', `is "${target}", but the model predicts "${model.target.name}".`);
  const named = model.origin && target !== undefined ? { ...model, target: { ...model.target, name: target } } : model;
  const table = await loadDiagnosedTable(file, flags, named);
  if (!model.origin) return { model, table };
  if (target === undefined && !findColumn(table, model.target.name))
    throw createOptionError(
      'target',
      `is required, because the table has no column "${model.target.name}" for the imported model.`,
    );
  const bound = bindTarget(model, table, named.target.name);
  reportNotices({ notices: bound.notices.slice(model.notices.length) });
  return { model: bound, table };
}

async function evaluateSavedModel(modelPath: string, file: string, flags: Flags): Promise<void> {
  assertNoTrainingFlags(flags, 'model', ['permutation', 'costs']);
  const { permutation, costs } = parseFlags({ ...LEARNER_OPTIONS, ...RESAMPLING_OPTIONS }, flags);
  const { model: saved, table: loaded } = await loadModelAndTable(modelPath, file, flags);
  // `costs` affects only the cost metrics, not the model's predictions.
  const model = costs ? { ...saved, settings: { ...saved.settings, costs } } : saved;
  const table = selectWhere(loaded, file, flags);
  const evaluation = { ...evaluateModel(model, table, { permutation }), method: 'saved model' };
  reportNotices({ notices: evaluation.notices.filter((notice) => !model.notices.includes(notice)) });
  const options = parseFlags(DIAGNOSIS_OPTIONS, flags);
  const diagnosis =
    flags.metricsOnly || hasScoreTask(model.target)
      ? undefined
      : reportNotices(
          await runWithProgress(flags, 'Diagnosing', (execution) =>
            diagnoseModel(model, table, options, { ...execution, assessment: evaluation }),
          ),
        );
  await reportEvaluation(evaluation, diagnosis, model.target, flags);
}

export const EVALUATE_COMMAND: CommandDefinition = {
  description: 'Evaluate a learner on held-out rows, or diagnose a saved model or a column of scores',
  positionals: { '<file>': FILE_HELP },
  optionGroups: { Options: OPTIONS, Diagnosis: DIAGNOSIS_FLAGS, ...INPUT_GROUPS, Learner: LEARNER_OPTIONS },
  async run(flags, file) {
    const { model, scoreColumn } = parseFlags(OPTIONS, flags);
    if (model !== undefined && scoreColumn)
      throw createOptionError('scoreColumn', 'cannot be combined with `model`.', 'model');
    if (model !== undefined) return evaluateSavedModel(model, file, flags);
    if (scoreColumn) return evaluateScoreColumn(scoreColumn, file, flags);
    const [option] = Object.keys(parseFlags(DIAGNOSIS_FLAGS, flags));
    if (option) throw createOptionError(option, 'requires `model` or `scoreColumn`.', 'model', 'scoreColumn');
    const { table, target, request } = await loadEvaluation(file, flags);
    const evaluation = reportNotices(
      await runWithProgress(flags, 'Evaluating', (execution) => evaluate(table, request, execution)),
    );
    const trainRequest = { ...parseRequest(LEARNER_OPTIONS, flags), within: request.within };
    const bySize = flags.bySize
      ? await runWithProgress(flags, 'Evaluating sizes', (execution) => errorBySize(table, trainRequest, execution))
      : undefined;
    if (flags.json) printJson({ ...evaluation, scored: undefined, bySize });
    else printText(...formatEvaluation(evaluation, getRenderer(target)), bySize && formatErrorBySize(bySize));
  },
};
