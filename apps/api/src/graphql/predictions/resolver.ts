import type { OutputFormat } from '@leafwise/table-io';
import type { BayesClassSteps, Contributions, Explanation, Reason, ScoringOptions } from '@leafwise/tree-core';
import { LeafwiseError } from '@leafwise/tree-core';
import type { ColumnValue } from '@leafwise/tree-core/internal';
import { createOptionError, parseOptions, SCORING_OPTIONS, selectWarnings } from '@leafwise/tree-core/internal';
import { Ctx, Int, Resolver, Root } from 'type-graphql';
import type { OperationTarget } from '../../operations/define-operation.ts';
import type { Prediction, PredictionBatch, PredictionInput } from '../../operations/predictions.ts';
import { getDataset } from '../../services/datasets.ts';
import { getModel, getModelNotices, type StoredModel } from '../../services/models.ts';
import type { StoredScoring } from '../../services/scoring.ts';
import { hasOriginalFile, startScoring } from '../../services/scoring.ts';
import type { Context } from '../../services/services.ts';
import type { JobRow } from '../../storage/database.ts';
import { datasetArg } from '../arguments.ts';
import { arg, field, mutation } from '../decorators.ts';
import { nullable } from '../define-type.ts';
import { formatUrl } from '../format-url.ts';
import { JobType, waitArg } from '../jobs/types.ts';
import { ModelType, modelArg } from '../models/types.ts';
import { ScoringInput } from '../options/types.ts';
import { FileFormatEnum } from '../profiles/resolver.ts';
import { type CellList, CellListScalar } from '../scalars.ts';
import {
  BayesStepsType,
  ColumnValueInput,
  ContributionsType,
  ExplanationType,
  PredictionBatchType,
  PredictionType,
  ReasonType,
  type ScoredFile,
  ScoredFileType,
} from './types.ts';

type PredictionWithInput = Prediction & { readonly target: OperationTarget; readonly input: PredictionInput };

const MAX_BATCH_ROWS = 10_000;

const requireColumnsArg = arg(
  'requireColumns',
  nullable(Boolean),
  'Fail with `UNKNOWN_COLUMN` if a column that the model needs is absent, even without an extra column.',
);

@Resolver(() => ModelType)
export class PredictResolver {
  @field(
    PredictionType,
    'Predicts one input. A tree treats an omitted column as unknown and averages the reachable leaves; other models treat it as missing. An extra column is ignored, but fails with `UNKNOWN_COLUMN` if a needed one is omitted too.',
  )
  async predict(
    @Root() model: StoredModel,
    @Ctx() context: Context,
    @arg('values', nullable([ColumnValueInput]), 'The feature values.') values?: ColumnValue[],
    @arg('row', nullable(Int), 'A zero-based row index of the training table, instead of `values`.') row?: number,
    @requireColumnsArg requireColumns?: boolean,
  ): Promise<PredictionWithInput> {
    if (values && row !== undefined) throw createOptionError('values', 'cannot be combined with `row`.', 'row');
    const input = row === undefined ? { values: values ?? [], requireColumns } : { row };
    const target = row === undefined ? { modelFile: model.modelFile } : model;
    const prediction = await (row === undefined
      ? context.predictions.predict(model.modelFile, input)
      : context.workers.run('predict', target, input));
    context.metrics.predictedRows.inc({ source: 'predict' });
    const notices = [...selectWarnings(await getModelNotices(context, model)), ...prediction.notices];
    return { ...prediction, notices, target, input };
  }

  @field(PredictionBatchType, 'Predicts up to 10,000 rows. Cells and columns are treated as in `predict`.', 'long')
  async predictRows(
    @Root() model: StoredModel,
    @Ctx() context: Context,
    @arg('columns', [String], 'The column names.') columns: string[],
    @arg('rows', [CellListScalar], 'For each row, one cell per column.') rows: CellList[],
    @arg('options', nullable(ScoringInput), 'A threshold, a prior or reasons.') options: ScoringOptions = {},
    @requireColumnsArg requireColumns?: boolean,
  ): Promise<PredictionBatch> {
    if (rows.length > MAX_BATCH_ROWS) {
      const message = `\`rows\` may have at most ${MAX_BATCH_ROWS} items, not ${rows.length}. Split it, or use /upload/score.`;
      throw new LeafwiseError('LIMIT_EXCEEDED', message, { option: 'rows' });
    }
    const input = {
      columns,
      rowsJson: JSON.stringify(rows.map(({ cells }) => cells)),
      scoring: parseOptions(SCORING_OPTIONS, options),
      requireColumns,
    };
    const batch = await context.workers.run('predictRows', model, input, { signal: context.signal });
    context.metrics.predictedRows.inc({ source: 'predictRows' }, rows.length);
    return { ...batch, notices: [...selectWarnings(await getModelNotices(context, model)), ...batch.notices] };
  }
}

@Resolver(() => PredictionType)
export class PredictionResolver {
  @field(nullable(ExplanationType), 'Null unless the model is a single tree.')
  explanation(
    @Root() { target, input }: PredictionWithInput,
    @Ctx() { workers }: Context,
  ): Promise<Explanation | null> {
    return workers.run('explain', target, input);
  }

  @field(ContributionsType, 'The feature contributions of a tree or ensemble. An omitted column is treated as missing.')
  contributions(@Root() { target, input }: PredictionWithInput, @Ctx() { workers }: Context): Promise<Contributions> {
    return workers.run('contributions', target, input);
  }

  @field(
    [ReasonType],
    'The features that affect the prediction, strongest first. An omitted column is treated as missing.',
  )
  reasons(@Root() { target, input }: PredictionWithInput, @Ctx() { workers }: Context): Promise<Reason[]> {
    return workers.run('reasons', target, input);
  }

  @field(nullable([BayesStepsType]), 'The naive Bayes calculation per class; null for other models.')
  bayesSteps(
    @Root() { target, input }: PredictionWithInput,
    @Ctx() { workers }: Context,
  ): Promise<BayesClassSteps[] | null> {
    return workers.run('bayesSteps', target, input);
  }
}

@Resolver(() => JobType)
export class ScoringResolver {
  @mutation(
    JobType,
    'Scores the original file of a dataset or, if it has no single one, its rows. The result is `Job.scoredFile`.',
  )
  async scoreDataset(
    @Ctx() context: Context,
    @modelArg id: string,
    @datasetArg name: string,
    @arg('format', nullable(FileFormatEnum), 'Default: csv.') format: OutputFormat = 'csv',
    @arg('options', nullable(ScoringInput), 'A threshold, a prior or reasons.') options: ScoringOptions = {},
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    const dataset = await getDataset(context, name);
    const [file, filename] = hasOriginalFile(dataset)
      ? [dataset.uploadFile, dataset.filename]
      : [dataset.tableFile, dataset.origin ? dataset.filename : `${dataset.name}.table`];
    const upload = { file, filename, options: dataset.readOptions };
    return startScoring(
      context,
      await getModel(context, id),
      upload,
      { format, scoring: parseOptions(SCORING_OPTIONS, options), requireColumns: true },
      dataset,
      wait,
    );
  }

  @field(nullable(ScoredFileType), 'The result of a `score` job.')
  async scoredFile(@Root() job: JobRow, @Ctx() context: Context): Promise<ScoredFile | null> {
    const scoring = await context.jobs.getResult<StoredScoring>(job, 'score');
    return scoring && { ...scoring, url: formatUrl('/download/scored', { job: job.id }) };
  }
}
