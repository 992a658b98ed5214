import { LEARNER_OPTIONS, type LearnerOptions } from '@leafwise/tree-core';
import { formatCount, resolveOptions, THRESHOLD_OPTIONS } from '@leafwise/tree-core/internal';
import { Ctx, Float, Int, Resolver, Root, Subscription } from 'type-graphql';
import type { ModelSummary } from '../../operations/model-summary.ts';
import { createModel, findModelById, getModel, type StoredModel } from '../../services/models.ts';
import { addRevision, applyEdit, assertVersion, MAX_UNDO_STEPS, moveRevision } from '../../services/revisions.ts';
import type { Context } from '../../services/services.ts';
import { prepareTraining } from '../../services/training.ts';
import { conditionArg, datasetArg, queryArg, targetArg } from '../arguments.ts';
import { arg, mutation } from '../decorators.ts';
import { nullable } from '../define-type.ts';
import { learnerArg, ModelType, modelArg, modelNameArg } from '../models/types.ts';

const versionArg = arg(
  'version',
  Int,
  'The expected current version. On a mismatch the mutation fails with `CONFLICT` and has no effect.',
);
const nodeArg = arg('node', Int, 'The node id in that version.');
const ALPHA_HELP = 'An `alpha` of `pruningPath`.';

function validateAlpha(alpha: number | undefined): void {
  resolveOptions({ alpha: LEARNER_OPTIONS.alpha }, { alpha });
}

@Resolver()
export class EditingResolver {
  @mutation(
    ModelType,
    'Creates a single-leaf tree for manual editing. Set `options.holdBack` to get held-out metrics in `Model.fit`.',
  )
  async startTree(
    @Ctx() context: Context,
    @datasetArg dataset: string,
    @targetArg target?: string,
    @learnerArg options?: LearnerOptions,
    @queryArg query?: string,
    @conditionArg condition?: unknown,
    @modelNameArg name?: string,
  ): Promise<StoredModel> {
    const { request, ...fields } = await prepareTraining(context, dataset, target, options, { query, condition });
    return createModel(context, { ...fields, name }, (modelFile) =>
      context.workers.run('startTree', fields, { request, modelFile }),
    );
  }

  @mutation(
    ModelType,
    'Splits a node, replacing its subtree: with the best split, the best split on `column`, or the specified split.',
  )
  splitNode(
    @Ctx() context: Context,
    @modelArg id: string,
    @versionArg version: number,
    @nodeArg node: number,
    @arg('column', nullable(String), 'Default: the best column.') column?: string,
    @arg('cuts', nullable([Float]), 'The thresholds of a numeric column; milliseconds for a date.') cuts?: number[],
    @arg('groups', nullable([[String]]), 'The labels of each branch. Unlisted labels form one more branch.')
    groups?: string[][],
    @arg('missingBranch', nullable(Int), 'The branch of missing values. Default: the best branch.')
    missingBranch?: number,
  ): Promise<StoredModel> {
    return applyEdit(context, id, version, { kind: 'split', node, column, cuts, groups, missingBranch });
  }

  @mutation(
    ModelType,
    "Regrows the subtree of a node with the tree's settings, keeping locked splits and their ancestors. Disconnecting cancels it.",
    'long',
  )
  growNode(
    @Ctx() context: Context,
    @modelArg id: string,
    @versionArg version: number,
    @nodeArg node: number,
  ): Promise<StoredModel> {
    return applyEdit(context, id, version, { kind: 'grow', node });
  }

  @mutation(ModelType, 'Collapses a node to a leaf. Fails if that would remove a locked split.')
  pruneNode(
    @Ctx() context: Context,
    @modelArg id: string,
    @versionArg version: number,
    @nodeArg node: number,
  ): Promise<StoredModel> {
    return applyEdit(context, id, version, { kind: 'prune', node });
  }

  @mutation(ModelType, 'Locks or unlocks the split of a node.')
  lockNode(
    @Ctx() context: Context,
    @modelArg id: string,
    @versionArg version: number,
    @nodeArg node: number,
    @arg('locked', Boolean, 'Whether regrowing keeps the split.') locked: boolean,
  ): Promise<StoredModel> {
    return applyEdit(context, id, version, { kind: 'lock', node, locked });
  }

  @mutation(ModelType, 'Sets the name of a node.')
  nameNode(
    @Ctx() context: Context,
    @modelArg id: string,
    @versionArg version: number,
    @nodeArg node: number,
    @arg('name', String, 'An empty name removes it.') name: string,
  ): Promise<StoredModel> {
    return applyEdit(context, id, version, { kind: 'name', node, name });
  }

  @mutation(ModelType, 'Prunes a tree to a step of its pruning path, as an undoable edit.')
  pruneTree(
    @Ctx() context: Context,
    @modelArg id: string,
    @versionArg version: number,
    @arg('alpha', Float, ALPHA_HELP) alpha: number,
  ): Promise<StoredModel> {
    validateAlpha(alpha);
    return addRevision(context, id, version, (model, modelFile) =>
      context.workers.run('copyTree', model, { alpha, modelFile, isEdited: model.isEdited }),
    );
  }

  @mutation(ModelType, 'Sets the threshold by which a model of any kind and its exports decide, as an undoable edit.')
  setThreshold(
    @Ctx() context: Context,
    @modelArg id: string,
    @versionArg version: number,
    @arg('class', nullable(String), THRESHOLD_OPTIONS.class.help) label?: string,
    @arg('threshold', nullable(Float), `${THRESHOLD_OPTIONS.threshold.help} Omit it to remove the threshold.`)
    threshold?: number,
  ): Promise<StoredModel> {
    const options = { class: label, threshold };
    return addRevision(context, id, version, (model, modelFile) =>
      context.workers.run('setThreshold', model, { options, modelFile, isEdited: model.isEdited }),
    );
  }

  @mutation(ModelType, 'Copies a tree to a new model, optionally pruned to a step of its pruning path.')
  async copyTree(
    @Ctx() context: Context,
    @modelArg id: string,
    @versionArg version: number,
    @arg('alpha', nullable(Float), ALPHA_HELP) alpha?: number,
    @arg('name', nullable(String), 'Default: the name of the original, followed by "(copy)" or by the leaf count.')
    name?: string,
  ): Promise<StoredModel> {
    const model = await getModel(context, id);
    assertVersion(model, version);
    validateAlpha(alpha);
    const { datasetId, tableFile } = model;
    const getDefaultName = ({ leafCount }: ModelSummary): string =>
      `${model.name.slice(0, 160)} (${leafCount === model.leafCount ? 'copy' : formatCount(leafCount ?? 1, 'leaf', 'leaves')})`;
    return createModel(context, { datasetId, tableFile, name, getDefaultName }, (modelFile) =>
      context.workers.run('copyTree', model, { alpha, modelFile, isEdited: model.isEdited }),
    );
  }

  @mutation(
    ModelType,
    `Reverts the last edit. The last ${MAX_UNDO_STEPS} edits are stored and persist across restarts.`,
  )
  undo(@Ctx() context: Context, @modelArg id: string, @versionArg version: number): Promise<StoredModel> {
    return moveRevision(context, id, version, 'undo');
  }

  @mutation(ModelType, 'Reapplies an undone edit.')
  redo(@Ctx() context: Context, @modelArg id: string, @versionArg version: number): Promise<StoredModel> {
    return moveRevision(context, id, version, 'redo');
  }

  @Subscription(() => ModelType, {
    nullable: true,
    description: 'Emits the current state of a model and each change. Emits null and completes when it is deleted.',
    subscribe: ({ args, context }: { args: Record<string, string>; context: Context }) =>
      context.changes.watch(
        args.model,
        () => findModelById(context, args.model),
        (model) => model === null,
      ),
  })
  modelChanged(@Root() model: StoredModel | null, @modelArg _id: string): StoredModel | null {
    return model;
  }
}
