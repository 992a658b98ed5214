import { compareLearners, LEARNER_OPTIONS, type OptionSpecs } from '@leafwise/tree-core';
import { listAlgorithms } from '@leafwise/tree-core/internal';
import { loadEvaluation, RESAMPLING_OPTIONS } from '../input/evaluation.ts';
import { TARGET_FLAGS } from '../input/request.ts';
import { FILE_HELP, INPUT_GROUPS } from '../input/table.ts';
import { getRenderer } from '../render/task/registry.ts';
import { formatNullable } from '../render/task/task-renderer.ts';
import { formatWeighting } from '../render/weights.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { parseFlags } from '../terminal/flags.ts';
import { formatNotices } from '../terminal/messages.ts';
import { printJson, printNotice, printText } from '../terminal/output.ts';
import { runWithProgress } from '../terminal/progress.ts';
import { formatTable } from '../terminal/text-table.ts';

const OPTIONS = {
  ...TARGET_FLAGS,
  algorithms: {
    type: 'list',
    placeholder: 'A,B',
    help: 'The learners to compare. Default: all that support the task.',
  },
  ...RESAMPLING_OPTIONS,
} as const satisfies OptionSpecs;

export const COMPARE_COMMAND: CommandDefinition = {
  description: 'Compare learners on the same folds',
  positionals: { '<file>': FILE_HELP },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS, Learner: LEARNER_OPTIONS },
  async run(flags, file) {
    const { algorithms, json } = parseFlags(OPTIONS, flags);
    const { table, target, request } = await loadEvaluation(file, flags);
    const names = algorithms?.length ? algorithms : listAlgorithms(target.task);
    const learners = names.map((algorithm) => parseFlags(LEARNER_OPTIONS, { algorithm }));
    const evaluations = await runWithProgress(flags, 'Comparing', (execution) =>
      compareLearners(table, request, learners, execution),
    );
    for (const notice of new Set(evaluations.flatMap((evaluation) => formatNotices(evaluation).notices)))
      printNotice(notice);
    if (json)
      return printJson({ learners: evaluations.map(({ scored: _, ...evaluation }) => formatNotices(evaluation)) });
    const { formatMetrics } = getRenderer(target);
    const rows = evaluations.map((evaluation) => [
      evaluation.algorithm,
      ...Object.values(formatMetrics(evaluation)),
      formatNullable(evaluation.meanLeaves),
    ]);
    const header = ['Learner', ...Object.keys(formatMetrics(evaluations[0])), 'Mean leaves'];
    const [first] = evaluations;
    printText(
      `${first.method}${formatWeighting(first)}, the same for every learner`,
      formatTable(header, rows),
      first.outOfBag &&
        first.auc !== null &&
        'AUC is of the out-of-bag predictions. The other metrics are .632+ estimates.',
    );
  },
};
