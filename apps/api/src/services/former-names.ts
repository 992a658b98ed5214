import { toLookupKey } from '../config/names.ts';
import type { DatasetRow, Transaction } from '../storage/database.ts';
import type { Services } from './services.ts';

// A former name is a setting whose value is the dataset's id. It serves links only: no other operation accepts it.

const KEY_PREFIX = 'former-name:';

export async function recordFormerName(tx: Transaction, { id, name }: DatasetRow): Promise<void> {
  const key = KEY_PREFIX + name;
  await tx.setting.upsert({ where: { key }, create: { key, value: id }, update: { value: id } });
}

export async function deleteFormerNames(tx: Transaction, datasetId: string): Promise<void> {
  await tx.setting.deleteMany({ where: { key: { startsWith: KEY_PREFIX }, value: datasetId } });
}

/** The id of the dataset that was last renamed from `name`; null if there is none. */
export async function findRenamedDatasetId({ store }: Services, name: string): Promise<string | null> {
  return (await store.db.setting.findUnique({ where: { key: KEY_PREFIX + toLookupKey(name) } }))?.value ?? null;
}
