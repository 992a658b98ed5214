import type { OptionValues } from '@leafwise/tree-core';
import {
  gainImportance,
  LEARNER_OPTIONS,
  leafSegments,
  type Model,
  type NodeSegment,
  type OptionSpecs,
  serializeModel,
  type TreeModel,
} from '@leafwise/tree-core';
import {
  CLASS_OPTIONS,
  computeTreeDepth,
  countModelLeaves,
  type DataSource,
  findRequestedScoreTask,
  getClasses,
  getClassIndex,
} from '@leafwise/tree-core/internal';
import { withDataSource } from '../input/data-source.ts';
import { parseRequest, readWhere, TARGET_FLAGS } from '../input/request.ts';
import { FILE_HELP, INPUT_GROUPS } from '../input/table.ts';
import { formatModel, selectTreeClass } from '../render/model.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { parseFlags } from '../terminal/flags.ts';
import { formatNotices, reportNotices } from '../terminal/messages.ts';
import { printJson, printNotice, printText } from '../terminal/output.ts';
import { runWithProgress } from '../terminal/progress.ts';

const OPTIONS = {
  ...TARGET_FLAGS,
  ...CLASS_OPTIONS,
  out: { type: 'text', placeholder: 'FILE', help: 'Save the model to this file.' },
} as const satisfies OptionSpecs;

/** Without rows in memory, the leaves have the counts stored in the tree. */
function listLeafSegments(model: TreeModel, { schema, capabilities }: DataSource): NodeSegment[] {
  return leafSegments(model, capabilities.randomAccess ? schema : undefined);
}

function summarizeModel(model: Model, source: DataSource, requestedClass?: string): object {
  const summary = {
    algorithm: model.settings.algorithm,
    task: model.target.task,
    leafCount: countModelLeaves(model),
    importance: gainImportance(model),
    notices: formatNotices(model).notices,
  };
  if (model.kind === 'tree') {
    const classIndex = selectTreeClass(model, requestedClass);
    const classOfInterest = classIndex === null ? null : getClasses(model.target)[classIndex];
    return {
      ...summary,
      classOfInterest,
      depth: computeTreeDepth(model.tree),
      leaves: listLeafSegments(model, source),
    };
  }
  if (model.kind === 'naive-bayes') return { ...summary, depth: null, leaves: [] };
  const depth = Math.max(...model.members.map(({ tree }) => computeTreeDepth(tree)));
  return { ...summary, depth, leaves: [], treeCount: model.members.length, outOfBagError: model.outOfBagError };
}

/** Saves a new model if `out` is set, and prints it with its notices. */
export async function reportTrainedModel(
  model: Model,
  source: DataSource,
  { out, json, class: requestedClass }: OptionValues<typeof OPTIONS>,
): Promise<void> {
  reportNotices(model);
  if (requestedClass !== undefined && model.kind !== 'tree')
    printNotice(`--class is ignored, because ${model.settings.algorithm} prints no tree.`);
  if (out !== undefined) await (await import('@leafwise/table-io')).writeFileAtomic(out, serializeModel(model));
  if (json) printJson(summarizeModel(model, source, requestedClass));
  else printText(formatModel(model, source.schema, requestedClass));
}

export const TRAIN_COMMAND: CommandDefinition = {
  description: 'Train a decision tree or another model',
  positionals: { '<file>': FILE_HELP },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS, Learner: LEARNER_OPTIONS },
  run(flags, file) {
    const { out, json, class: requestedClass } = parseFlags(OPTIONS, flags);
    const options = parseRequest(LEARNER_OPTIONS, flags);
    return withDataSource(file, flags, async (source) => {
      const request = { ...options, within: readWhere(source.schema, file, flags) };
      // An unknown class fails before training does any work.
      if (requestedClass !== undefined && !findRequestedScoreTask(options))
        getClassIndex(await source.getTarget({ target: options.target, task: options.task }), requestedClass);
      const model = await runWithProgress(flags, 'Training', (execution) => source.train(request, execution));
      await reportTrainedModel(model, source, { out, json, class: requestedClass });
    });
  },
};
