import type { JoinKey, JoinReport } from '@leafwise/tree-core';
import { Ctx, Float, Resolver, Root } from 'type-graphql';
import { validateName } from '../../config/names.ts';
import type { StoredJoin } from '../../operations/datasets.ts';
import type { Dataset } from '../../services/datasets.ts';
import { assertNameAvailable, findDatasetById, getDataset } from '../../services/datasets.ts';
import type { Context } from '../../services/services.ts';
import { startJoin } from '../../services/table-changes.ts';
import type { JobRow } from '../../storage/database.ts';
import { arg, field, mutation } from '../decorators.ts';
import { defineObjectType, nullable } from '../define-type.ts';
import { JobType, waitArg } from '../jobs/types.ts';
import { DatasetType } from './types.ts';

const JoinKeyType = defineObjectType<JoinKey>('JoinKey', 'A pair of columns whose values must be equal.', {
  left: [String, 'The column of the left dataset.'],
  right: [String, 'The column of the right dataset.'],
});

const JoinReportType = defineObjectType<JoinReport>('JoinReport', 'How the rows of a left join matched.', {
  keys: [[JoinKeyType], 'The key columns.'],
  rowCount: [Float, 'The number of left rows, and so of joined rows.'],
  matchedCount: [Float, 'The number of left rows with a match.'],
  unmatchedCount: [Float, 'The number of left rows without a match, in which the added columns are missing.'],
  missingKeyCount: [Float, 'The number of unmatched rows whose key is missing.'],
  unusedRightCount: [Float, 'The number of right rows that no left row matches.'],
  unmatchedKeys: [[String], 'The first five distinct keys without a match.'],
  addedColumns: [[String], 'The columns from the right dataset. One whose name the left has gets the suffix `_right`.'],
  notices: [[String], 'Renamed columns, and keys that matched another spelling.'],
});

const JoinType = defineObjectType<StoredJoin>('Join', 'The join that a dataset was created by.', {
  report: [JoinReportType, 'The matches of the last join.'],
});

const KEY_HELP = 'Each key: a column name that both datasets have, or `left=right`.';
const rightArg = arg('right', String, 'The dataset whose columns are added. A key must not repeat in it.');
const exactKeysArg = arg(
  'exactKeys',
  nullable(Boolean),
  'Do not match keys that differ in case, spacing or leading zeros.',
);

@Resolver(() => DatasetType)
export class DatasetJoinResolver {
  @field(
    nullable(JoinReportType),
    'The matches of `joinDatasets` with this dataset on the left. Fails with `DUPLICATE_KEY` as it does.',
    'long',
  )
  async joinPreview(
    @Root() { tableFile }: Dataset,
    @Ctx() context: Context,
    @rightArg right: string,
    @arg(
      'on',
      nullable([String]),
      `${KEY_HELP} Default: the shared column that matches best; the result is null if there is none.`,
    )
    on?: string[],
    @exactKeysArg exactKeys?: boolean,
  ): Promise<JoinReport | null> {
    const secondTableFile = (await getDataset(context, right)).tableFile;
    return context.workers.run('previewJoin', { tableFile, secondTableFile }, { on, exactKeys });
  }

  @field(nullable(JoinType), 'Null unless `joinDatasets` created the dataset. `refreshDataset` joins again.', 'plain')
  join(@Root() { join }: Dataset): StoredJoin | null {
    return join ?? null;
  }

  @mutation(
    JobType,
    'Creates a dataset by a left join, with the default target, the weights and the derived columns of `left`. The result is `Job.dataset`.',
  )
  async joinDatasets(
    @Ctx() context: Context,
    @arg('left', String, 'The dataset whose rows are kept.') leftName: string,
    @rightArg rightName: string,
    @arg('on', [String], KEY_HELP) on: string[],
    @exactKeysArg exactKeys?: boolean,
    @arg('name', nullable(String), 'The name of the new dataset. Default: `LEFT with RIGHT`.') providedName?: string,
    @waitArg wait?: boolean,
  ): Promise<JobRow> {
    const [left, right] = await Promise.all([leftName, rightName].map((name) => getDataset(context, name)));
    const name = validateName(providedName ?? `${left.name.slice(0, 95)} with ${right.name.slice(0, 95)}`);
    await assertNameAvailable(context.store.db, name);
    return startJoin(context, name, left, right, { on, exactKeys }, wait);
  }
}

@Resolver(() => JoinType)
export class JoinResolver {
  @field(nullable(DatasetType), 'Null after its deletion.', 'plain')
  left(@Root() { leftId }: StoredJoin, @Ctx() context: Context): Promise<Dataset | null> {
    return findDatasetById(context, leftId);
  }

  @field(nullable(DatasetType), 'Null after its deletion.', 'plain')
  right(@Root() { rightId }: StoredJoin, @Ctx() context: Context): Promise<Dataset | null> {
    return findDatasetById(context, rightId);
  }
}
