import type { OutputFormat } from '@leafwise/table-io';
import type { CampaignOptions, DriverAnalysis, SqlDialect } from '@leafwise/tree-core';
import { printSql } from '@leafwise/tree-core';
import type { DriverOptions, LeafCampaign } from '@leafwise/tree-core/internal';
import { parseCampaignOptions } from '@leafwise/tree-core/internal';
import { Ctx, Resolver, Root } from 'type-graphql';
import type { CampaignSummary } from '../../operations/decisions.ts';
import type { Dataset } from '../../services/datasets.ts';
import { getDataset } from '../../services/datasets.ts';
import type { StoredModel } from '../../services/models.ts';
import { getDatasetScope, resolveModelWeights, resolveTarget, resolveWeights } from '../../services/scope.ts';
import type { Context } from '../../services/services.ts';
import { datasetArg, targetArg } from '../arguments.ts';
import { DatasetType } from '../datasets/types.ts';
import { arg, field } from '../decorators.ts';
import { nullable } from '../define-type.ts';
import { formatUrl } from '../format-url.ts';
import { ModelType } from '../models/types.ts';
import { CampaignInput, DriverInput } from '../options/types.ts';
import { FileFormatEnum } from '../profiles/resolver.ts';
import { dialectArg } from '../segments/resolver.ts';
import { againstArg } from '../segments/saved-resolver.ts';
import { CampaignType, DriverAnalysisType, LeafCampaignType } from './types.ts';

const driverOptionsArg = arg('options', nullable(DriverInput), 'The class, weights and limits.');

type ScopedCampaign = CampaignSummary & { readonly downloadParameters: Parameters<typeof formatUrl>[1] };

@Resolver(() => DatasetType)
export class DatasetDriverResolver {
  @field(DriverAnalysisType, 'Explains the change of the target from this dataset to a newer one.', 'long')
  async drivers(
    @Root() dataset: Dataset,
    @Ctx() context: Context,
    @againstArg against: string,
    @targetArg target?: string,
    @driverOptionsArg options: DriverOptions = {},
  ): Promise<DriverAnalysis> {
    const later = getDatasetScope(await getDataset(context, against));
    const request = { ...options, ...resolveTarget(getDatasetScope(dataset), { ...options, target }) };
    const afterWeights =
      options.weight === undefined
        ? resolveWeights(later, { target: request.target, weightType: options.weightType })
        : {};
    return context.workers.run(
      'findDrivers',
      { ...dataset, secondTableFile: later.tableFile },
      { ...request, afterWeights },
    );
  }

  @field(DriverAnalysisType, 'Explains the change of the target between two periods of this dataset.', 'long')
  periodDrivers(
    @Root() dataset: Dataset,
    @Ctx() { workers }: Context,
    @arg('before', String, 'The query of the earlier period.') before: string,
    @arg('after', String, 'The query of the later period.') after: string,
    @arg('periodColumn', nullable(String), 'The column of a query that names none, such as `2024-01`.')
    periodColumn?: string,
    @targetArg target?: string,
    @driverOptionsArg options: DriverOptions = {},
  ): Promise<DriverAnalysis> {
    const request = { ...options, ...resolveTarget(getDatasetScope(dataset), { ...options, target }) };
    return workers.run('findPeriodDrivers', dataset, { ...request, before, after, periodColumn });
  }
}

@Resolver(() => ModelType)
export class ModelDecisionResolver {
  @field(
    DriverAnalysisType,
    "`Dataset.drivers` from the tree's training counts, for a model whose training rows are not at hand.",
    'long',
  )
  async drivers(
    @Root() { modelFile, target }: StoredModel,
    @Ctx() context: Context,
    @againstArg against: string,
    @driverOptionsArg options: DriverOptions = {},
  ): Promise<DriverAnalysis> {
    const scope = getDatasetScope(await getDataset(context, against));
    const weightOptions = resolveModelWeights(scope, { ...options, target: target.name });
    return context.workers.run(
      'findModelDrivers',
      { tableFile: scope.tableFile, modelFile },
      { ...options, ...weightOptions },
    );
  }

  @field(CampaignType, 'Selects the rows of a dataset to contact for the greatest expected profit.', 'long')
  async campaign(
    @Root() { reference, modelFile, kind }: StoredModel,
    @Ctx() context: Context,
    @datasetArg name: string,
    @arg('options', CampaignInput, '`value` and `cost` are required.') provided: CampaignOptions,
  ): Promise<ScopedCampaign> {
    const options = parseCampaignOptions(provided);
    const { tableFile } = await getDataset(context, name);
    const summary = await context.workers.run('planCampaign', { tableFile, modelFile, kind }, options);
    return { ...summary, downloadParameters: { model: reference, dataset: name, ...options } };
  }
}

@Resolver(() => CampaignType)
export class CampaignResolver {
  @field(
    String,
    'The URL of the selected rows, best first, with their probability, expected profit and segment.',
    'plain',
  )
  listUrl(
    @Root() { downloadParameters }: ScopedCampaign,
    @arg('format', nullable(FileFormatEnum), 'Default: csv.') format?: OutputFormat,
  ): string {
    return formatUrl('/download/campaign', { ...downloadParameters, format });
  }
}

@Resolver(() => LeafCampaignType)
export class LeafCampaignResolver {
  @field(String, 'The condition as a `WHERE` clause, without the keyword.', 'plain')
  sql(@Root() { condition }: LeafCampaign, @dialectArg dialect: SqlDialect): string {
    return printSql(condition, dialect);
  }
}
