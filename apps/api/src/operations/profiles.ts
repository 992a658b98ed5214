import { type OutputFormat, serializeTable, writeTable } from '@leafwise/table-io';
import type { RowPage, Table } from '@leafwise/tree-core';
import { type Condition, gainCurve, type RankRequest } from '@leafwise/tree-core';
import type {
  DataSource,
  DistributionRequest,
  PageOptions,
  ProfileRequest,
  WeightOptions,
} from '@leafwise/tree-core/internal';
import { computeCrossTab, createConjunction, selectNamedColumns, selectScopedRows } from '@leafwise/tree-core/internal';
import { sendChunks } from './chunk-channel.ts';
import type { OperationContext } from './define-operation.ts';
import { defineOperation } from './define-operation.ts';
import type { SegmentSelection } from './selection.ts';
import { parseSelection } from './selection.ts';

type RowSelection = SegmentSelection & { readonly within: Condition };
export type RowDestination = { readonly file: string } | { readonly channel: string };
type RowFileInput = RowSelection & PageOptions & RowDestination & { readonly format: OutputFormat };
type CrossTabInput = Pick<ProfileRequest, 'bins' | 'labels' | 'within' | keyof WeightOptions> & {
  rows: string;
  columns: string;
};

function createRowCondition({ schema }: DataSource, input: RowSelection): Condition {
  return createConjunction([input.within, parseSelection(schema, input).condition]);
}

function projectRowPage(page: RowPage, columns: readonly string[]): RowPage {
  const indices = columns.map((name) => page.columns.indexOf(name));
  const rows = page.rows.map(({ row, cells }) => ({ row, cells: indices.map((index) => cells[index]) }));
  return { ...page, columns, rows };
}

export function writeRowsTo(
  { getPath }: OperationContext,
  destination: RowDestination,
  rows: Table | AsyncIterable<Table>,
  format: OutputFormat,
): Promise<void> {
  if ('channel' in destination) return sendChunks(destination.channel, serializeTable(rows, format));
  return writeTable(getPath(destination.file), rows, format);
}

export const PROFILE_OPERATIONS = {
  profileTable: defineOperation(
    { queue: 'background', reads: 'source', isCached: true },
    ({ source }, request: ProfileRequest) => source.profileTable(request),
  ),
  computeTargetDistribution: defineOperation(
    { queue: 'analysis', reads: 'source' },
    ({ source }, { column, ...request }: DistributionRequest & { column: string }) =>
      source.computeTargetDistribution(column, request),
  ),
  computeCrossTab: defineOperation({ queue: 'analysis', reads: 'table' }, ({ getTable }, input: CrossTabInput) => {
    const { rows, columns, within, ...options } = input;
    const table = getTable('A contingency table');
    return computeCrossTab(table, rows, columns, { ...options, rows: selectScopedRows(table, within) });
  }),
  rankAttributes: defineOperation(
    { queue: 'analysis', reads: 'source', isCached: true },
    ({ source, execution }, request: RankRequest) => source.rankAttributes(request, execution),
  ),
  gainCurve: defineOperation(
    { queue: 'analysis', reads: 'table' },
    ({ getTable }, { column, ...request }: RankRequest & { column: string }) =>
      gainCurve(getTable('A gain curve'), column, request),
  ),
  segmentRows: defineOperation(
    { queue: 'interactive', reads: 'source' },
    async ({ source }, input: RowSelection & { page?: PageOptions; columns?: readonly string[] }) => {
      const columns = input.columns && selectNamedColumns(source.schema, input.columns).map(({ name }) => name);
      const page = await source.segmentRows(createRowCondition(source, input), input.page);
      return columns ? projectRowPage(page, columns) : page;
    },
  ),
  writeRows: defineOperation({ queue: 'background', reads: 'source' }, (context, input: RowFileInput) => {
    const { source } = context;
    const { sortBy, descending, format } = input;
    const batches = source.streamRows(createRowCondition(source, input), { sortBy, descending });
    return writeRowsTo(context, input, batches, format);
  }),
};
