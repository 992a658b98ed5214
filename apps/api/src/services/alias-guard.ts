import { LeafwiseError } from '@leafwise/tree-core';
import { formatNames } from '@leafwise/tree-core/internal';
import type { Transaction } from '../storage/database.ts';

/** Throws `CONFLICT` if an alias serves one of the models that `filter` selects. */
export async function assertNotAliased(db: Transaction, filter: { id: string } | { datasetId: string }): Promise<void> {
  const entries = await db.aliasEntry.findMany({
    where: { isCurrent: true, model: filter },
    orderBy: { alias: 'asc' },
  });
  if (entries.length === 0) return;
  const aliases = entries.map(({ alias }) => alias);
  const subject = 'id' in filter ? 'The model' : 'A model of the dataset';
  const message = `${subject} is served as ${formatNames(aliases)}. Move or delete each such alias first.`;
  throw new LeafwiseError('CONFLICT', message, { aliases });
}
