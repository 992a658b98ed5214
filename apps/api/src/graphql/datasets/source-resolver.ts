import { READ_OPTIONS, type ReadOptions } from '@leafwise/table-io/options';
import { resolveOptions } from '@leafwise/tree-core/internal';
import { toSurveyOptions } from '@leafwise/warehouse';
import { Ctx, Resolver, Root } from 'type-graphql';
import { getLocation, type TableName } from '../../config/catalog.ts';
import { validateName } from '../../config/names.ts';
import { assertNameAvailable, type Dataset, getDataset, startImport } from '../../services/datasets.ts';
import type { Context } from '../../services/services.ts';
import { startRefresh } from '../../services/table-changes.ts';
import { isAttachment } from '../../storage/attachment.ts';
import type { JobRow } from '../../storage/database.ts';
import { datasetArg } from '../arguments.ts';
import { arg, field, mutation, query } from '../decorators.ts';
import { defineObjectType, nullable } from '../define-type.ts';
import { JobType, waitArg } from '../jobs/types.ts';
import { ReadInput } from '../options/types.ts';
import { DatasetType } from './types.ts';

interface Source {
  readonly name: string;
  readonly tables: readonly string[];
}

const SourceType = defineObjectType<Source>('Source', 'A database or directory of files configured on the server.', {
  name: [String, 'The source name.'],
  tables: [[String], 'The names of its tables.'],
});
const OriginType = defineObjectType<TableName>('Origin', 'The source table of a dataset.', {
  source: [String, 'The source name.'],
  table: [String, 'The table name within the source.'],
});

const sourceArg = arg('source', String, 'A name from `sources`.');
const tableArg = arg('table', String, 'A name from `Source.tables`.');
const nameArg = arg('name', nullable(String), 'The name of the new dataset. Default: the table name.');
const optionsArg = arg(
  'options',
  nullable(ReadInput),
  'Only `ignore`, `categorical`, `ordinal` and `text` apply to a source that is not a CSV.',
);

async function startSourceImport(
  context: Context,
  from: { origin: TableName; isAttached: boolean; options?: ReadOptions },
  providedName = from.origin.table,
  wait = false,
): Promise<JobRow> {
  const { origin, isAttached, options = {} } = from;
  const name = validateName(providedName);
  const { url } = getLocation(context.workers.catalog, origin);
  resolveOptions(READ_OPTIONS, options);
  toSurveyOptions(options, url);
  await assertNameAvailable(context.store.db, name);
  return startImport(context, name, { origin, isAttached, options, filename: origin.table }, wait);
}

@Resolver(() => DatasetType)
export class SourceResolver {
  @query([SourceType], 'The sources configured on the server.')
  sources(@Ctx() { workers }: Context): Source[] {
    return [...workers.catalog].map(([name, tables]) => ({ name, tables: [...tables.keys()] }));
  }

  @mutation(JobType, 'Copies a source table into a new dataset. The result is `Job.dataset`.')
  importTable(
    @Ctx() context: Context,
    @sourceArg source: string,
    @tableArg table: string,
    @nameArg name?: string,
    @optionsArg options?: ReadOptions,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    return startSourceImport(context, { origin: { source, table }, isAttached: false, options }, name, wait);
  }

  @mutation(
    JobType,
    'Creates a dataset whose rows stay in the source. Fields that need the rows in memory fail with `UNSUPPORTED`. The result is `Job.dataset`.',
  )
  attachTable(
    @Ctx() context: Context,
    @sourceArg source: string,
    @tableArg table: string,
    @nameArg name?: string,
    @optionsArg options?: ReadOptions,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    return startSourceImport(context, { origin: { source, table }, isAttached: true, options }, name, wait);
  }

  @mutation(
    JobType,
    '`rereadDataset` with the current options: surveys or copies the source table again, or joins the current rows of the two datasets of a join.',
  )
  async refreshDataset(@Ctx() context: Context, @datasetArg name: string, @waitArg wait?: boolean): Promise<JobRow> {
    return startRefresh(context, await getDataset(context, name), wait);
  }

  @field(nullable(OriginType), 'Null for an uploaded file.', 'plain')
  origin(@Root() { origin }: Dataset): TableName | null {
    return origin ?? null;
  }

  @field(Boolean, 'Whether the rows stay in the source.', 'plain')
  isAttached(@Root() { tableFile }: Dataset): boolean {
    return isAttachment(tableFile);
  }
}
