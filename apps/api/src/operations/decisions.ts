import type { OutputFormat } from '@leafwise/table-io';
import type { Campaign, CampaignOptions } from '@leafwise/tree-core';
import {
  createCampaignTable,
  findDrivers,
  findModelDrivers,
  findPeriodDrivers,
  planCampaign,
} from '@leafwise/tree-core';
import type { DriverOptions, DriverRequest, WeightOptions } from '@leafwise/tree-core/internal';
import { parsePeriodQuery, requireTree } from '@leafwise/tree-core/internal';
import type { TableContext } from './define-operation.ts';
import { defineOperation } from './define-operation.ts';
import type { RowDestination } from './profiles.ts';
import { writeRowsTo } from './profiles.ts';
import { applyEmptyWeight } from './tree-nodes.ts';

const DRIVER_SUBJECT = 'A search for drivers';

type PeriodInput = DriverRequest & { readonly before: string; readonly after: string; readonly periodColumn?: string };
export type CampaignSummary = Omit<Campaign, 'list'>;

function planDatasetCampaign({ model, getTable, execution }: TableContext, options: CampaignOptions): Campaign {
  return planCampaign(model, getTable('A campaign'), options, execution);
}

export const DECISION_OPERATIONS = {
  findDrivers: defineOperation(
    { queue: 'background', reads: 'table', isCached: true },
    (context, { afterWeights, ...request }: DriverRequest & { readonly afterWeights: WeightOptions }) =>
      findDrivers(
        context.getTable(DRIVER_SUBJECT),
        context.getSecondTable(DRIVER_SUBJECT),
        request,
        context.execution,
        afterWeights,
      ),
  ),
  findPeriodDrivers: defineOperation(
    { queue: 'background', reads: 'table', isCached: true },
    (context, { periodColumn, ...request }: PeriodInput) => {
      const table = context.getTable(DRIVER_SUBJECT);
      const [before, after] = [request.before, request.after].map((query) =>
        parsePeriodQuery(table, query, periodColumn),
      );
      return findPeriodDrivers(table, { ...request, before, after }, context.execution);
    },
  ),
  findModelDrivers: defineOperation(
    { queue: 'background', reads: 'table', isCached: true },
    (context, provided: DriverOptions) => {
      const [model, weightOptions] = applyEmptyWeight(requireTree(context.model), provided);
      return findModelDrivers(
        model,
        context.getTable(DRIVER_SUBJECT),
        { ...provided, weight: undefined, ...weightOptions },
        context.execution,
      );
    },
  ),
  planCampaign: defineOperation(
    // A bagged model may be trained again, to score its own training rows.
    { queue: ({ kind }) => (kind === 'tree' ? 'analysis' : 'background'), reads: 'table', isCached: true },
    (context, options: CampaignOptions): CampaignSummary => {
      const { list: _list, ...summary } = planDatasetCampaign(context, options);
      return summary;
    },
  ),
  writeCampaign: defineOperation(
    { queue: 'background', reads: 'table' },
    (
      context,
      {
        options,
        format,
        ...destination
      }: RowDestination & { readonly options: CampaignOptions; readonly format: OutputFormat },
    ) => {
      const list = createCampaignTable(
        context.model,
        context.getTable('A campaign'),
        planDatasetCampaign(context, options),
      );
      return writeRowsTo(context, destination, list, format);
    },
  ),
};
