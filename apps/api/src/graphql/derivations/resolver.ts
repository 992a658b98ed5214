import type { Completion, SuggestedColumn, Task } from '@leafwise/tree-core';
import type { DefinitionError, OutcomeOptions, WeightType } from '@leafwise/tree-core/internal';
import { createOptionError } from '@leafwise/tree-core/internal';
import { Ctx, Float, Int, Resolver, Root } from 'type-graphql';
import type { DefinitionPreview } from '../../operations/definitions.ts';
import type { Dataset } from '../../services/datasets.ts';
import { getDataset } from '../../services/datasets.ts';
import { getDatasetScope, resolveOptionalTarget } from '../../services/scope.ts';
import type { Context } from '../../services/services.ts';
import { startDefinitionChange } from '../../services/table-changes.ts';
import type { JobRow } from '../../storage/database.ts';
import { datasetArg, targetArg, taskArg, weightArg, weightTypeArg } from '../arguments.ts';
import { DatasetColumnType, DatasetType } from '../datasets/types.ts';
import { arg, field, mutation } from '../decorators.ts';
import { defineObjectType, nullable } from '../define-type.ts';
import { JobType, waitArg } from '../jobs/types.ts';
import { outcomeArg } from '../options/types.ts';
import { columnArg } from '../profiles/resolver.ts';
import { TargetGroupType } from '../profiles/types.ts';
import { CompletionType } from '../segments/types.ts';
import { TargetType } from '../task-types.ts';

const DefinitionErrorType = defineObjectType<DefinitionError>('DefinitionError', 'Why a definition is invalid.', {
  message: [String, 'The error message.'],
  start: [Int, 'The start of the invalid text, in UTF-16 code units.'],
  end: [Int, 'The end of the invalid text.'],
  suggestions: [[String], 'Corrections of the whole definition.'],
});

const DefinitionPreviewType = defineObjectType<DefinitionPreview>(
  'DefinitionPreview',
  'A derived column that is not stored.',
  {
    error: [nullable(DefinitionErrorType), 'Null if the definition is valid.'],
    column: [nullable(DatasetColumnType), 'Null if the definition is invalid.'],
    missing: [nullable(Float), 'The number of missing values; null if it is invalid or the table is attached.'],
    target: [nullable(TargetType), 'The target of `distribution`; null if there is none.'],
    distribution: [[TargetGroupType], 'The histogram or frequencies; empty if `missing` is null.'],
  },
);

const SuggestedColumnType = defineObjectType<SuggestedColumn>(
  'SuggestedColumn',
  'A derived column that may be worth adding.',
  {
    source: [String, 'The date or free-text column that it is derived from.'],
    label: [String, 'The date part or the word.'],
    name: [String, 'The name of the new column.'],
    definition: [String, 'The argument for `deriveColumns`.'],
    gain: [nullable(Float), 'Its gain, as in `rank`; null without a target.'],
  },
);

const replacesArg = arg(
  'replaces',
  nullable(String),
  'A derived column to redefine. Only the columns before it can be used.',
);

@Resolver(() => DatasetType)
export class DerivationResolver {
  @field(DefinitionPreviewType, 'Checks a definition and summarizes its values.')
  definitionPreview(
    @Root() dataset: Dataset,
    @Ctx() { workers }: Context,
    @arg('definition', String, '`NAME = EXPRESSION`.') text: string,
    @replacesArg replaces?: string,
    @targetArg target?: string,
    @taskArg task?: Task,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
    @outcomeArg outcome?: OutcomeOptions,
  ): Promise<DefinitionPreview> {
    const options = resolveOptionalTarget(getDatasetScope(dataset), { ...outcome, target, task, weight, weightType });
    return workers.run('previewDefinition', dataset, { text, replaces, ...options });
  }

  @field([CompletionType], 'Completions of a partial definition, most likely first.')
  definitionCompletions(
    @Root() dataset: Dataset,
    @Ctx() { workers }: Context,
    @arg('text', String, 'The partial `NAME = EXPRESSION`.') text: string,
    @arg('cursor', nullable(Int), 'The offset to complete at. Default: the end.') cursor?: number,
    @replacesArg replaces?: string,
  ): Promise<Completion[]> {
    return workers.run('completeDefinition', dataset, { text, cursor, replaces });
  }

  @field(
    [SuggestedColumnType],
    'The parts of each date column and the commonest words of each free-text column.',
    'long',
  )
  suggestedColumns(
    @Root() dataset: Dataset,
    @Ctx() { workers }: Context,
    @targetArg target?: string,
    @taskArg task?: Task,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
    @outcomeArg outcome?: OutcomeOptions,
  ): Promise<SuggestedColumn[]> {
    const options = resolveOptionalTarget(getDatasetScope(dataset), { ...outcome, target, task, weight, weightType });
    return workers.run('suggestDerivedColumns', dataset, options);
  }

  @mutation(
    JobType,
    'Adds derived columns to a dataset, or redefines one. On failure the dataset is unchanged. Existing models keep their training table.',
  )
  async deriveColumns(
    @Ctx() context: Context,
    @datasetArg name: string,
    @arg('definitions', [String], 'Each is `NAME = EXPRESSION`, and may use the earlier ones.') definitions: string[],
    @replacesArg replaces?: string,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    if (definitions.length === 0) throw createOptionError('definitions', 'must not be empty.');
    return startDefinitionChange(context, await getDataset(context, name), definitions, replaces, wait);
  }

  @mutation(JobType, 'Deletes a derived column. Fails with `CONFLICT` if another one uses it.')
  async deleteDerivedColumn(
    @Ctx() context: Context,
    @datasetArg name: string,
    @columnArg column: string,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    return startDefinitionChange(context, await getDataset(context, name), [], column, wait);
  }
}
