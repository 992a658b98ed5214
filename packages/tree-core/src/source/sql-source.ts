import type { RowPage } from '../analysis/segment/row-page.ts';
import { PAGE_OPTIONS } from '../analysis/segment/row-page.ts';
import type { Condition } from '../condition/condition.ts';
import type { LearnerOptions } from '../model/settings.ts';
import { parseOptions } from '../runtime/options.ts';
import { getCell } from '../table/cells.ts';
import { orderCategories } from '../table/ordinal.ts';
import type { AggregateSource } from './aggregate/aggregate-source.ts';
import { queryRanking, queryWorkedSteps } from './aggregate/analyses.ts';
import { SQL_CAPABILITIES } from './aggregate/context.ts';
import { queryProfile, queryTargetDistribution } from './aggregate/profile.ts';
import { queryComparison, queryModelView, queryRowCount, querySegmentCard } from './aggregate/segments.ts';
import { queryTarget } from './aggregate/target.ts';
import { editTreeFromAggregates, startTreeFromAggregates, trainFromAggregates } from './aggregate/train.ts';
import type { DataSource, PageOptions } from './data-source.ts';
import { createRowsRequiredError } from './data-source.ts';

/** The last row that a page may reach, because an engine has no stable order to seek in. */
const MAX_SOURCE_PAGE_END = 20_000;

async function queryRowPage(
  engine: AggregateSource,
  condition: Condition,
  options: PageOptions = {},
): Promise<RowPage> {
  const { sortBy, offset, limit } = parseOptions(PAGE_OPTIONS, options);
  if (sortBy !== undefined) throw createRowsRequiredError('Sorting');
  if (offset + limit > MAX_SOURCE_PAGE_END)
    throw createRowsRequiredError(`A page beyond the first ${MAX_SOURCE_PAGE_END} rows`);
  const rows: RowPage['rows'][number][] = [];
  let fetchedCount = 0;
  for await (const { rowCount, columns } of engine.streamRows(condition, offset + limit)) {
    for (let row = Math.max(0, offset - fetchedCount); row < rowCount; row++)
      rows.push({ row: fetchedCount + row, cells: columns.map((column) => getCell(column, row)) });
    fetchedCount += rowCount;
  }
  const rowCount = fetchedCount < offset + limit ? fetchedCount : await queryRowCount(engine, condition);
  return { rowCount, columns: engine.schema.columns.map(({ name }) => name), rows };
}

/** Aggregates are coded by the labels of the schema, so `ordinal` works only if the table was opened with it too. */
function omitAppliedOrder<Request extends LearnerOptions>({ schema }: AggregateSource, request: Request): Request {
  return orderCategories(schema, request.ordinal) === schema ? { ...request, ordinal: undefined } : request;
}

export function createSqlSource(engine: AggregateSource): DataSource {
  return {
    capabilities: SQL_CAPABILITIES,
    rowCount: engine.rowCount,
    schema: engine.schema,
    getTable(subject) {
      throw createRowsRequiredError(subject);
    },
    getTarget: (options) => queryTarget(engine, options),
    profileTable: (request) => queryProfile(engine, request),
    computeTargetDistribution: (column, request) => queryTargetDistribution(engine, column, request),
    rankAttributes: (request) => queryRanking(engine, request),
    segmentCard: (condition, options) => querySegmentCard(engine, condition, options),
    compareSegments: (first, second, options) => queryComparison(engine, first, second, options),
    segmentInModel: (model, condition) => queryModelView(engine, model, condition),
    segmentRows: (condition, options) => queryRowPage(engine, condition, options),
    streamRows(condition, { sortBy } = {}) {
      if (sortBy !== undefined) throw createRowsRequiredError('Sorting');
      return engine.streamRows(condition);
    },
    train: (request, execution) => trainFromAggregates(engine, omitAppliedOrder(engine, request), execution),
    startTree: (request) => startTreeFromAggregates(engine, omitAppliedOrder(engine, request)),
    editTree: (model, edit, execution) => editTreeFromAggregates(engine, model, edit, execution),
    workedSteps: (model, node, unit) => queryWorkedSteps(engine, model, node, unit),
  };
}
