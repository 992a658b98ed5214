import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { translateFileError, writeFileAtomic } from '@leafwise/table-io';
import { LeafwiseError, type Model, parseModel, serializeModel } from '@leafwise/tree-core';
import { removeUnusedValues } from '@leafwise/tree-core/internal';
import { LRUCache } from 'lru-cache';

const MAX_CACHED_CHARACTERS = 256 * 2 ** 20;
const modelCache = new LRUCache<string, Model>({ max: 32, maxSize: MAX_CACHED_CHARACTERS });

function cacheModel(path: string, model: Model, text: string): Model {
  modelCache.set(path, model, { size: Math.min(text.length, MAX_CACHED_CHARACTERS) });
  return model;
}

export async function openModel(path: string): Promise<Model> {
  const cached = modelCache.get(path);
  if (cached) return cached;
  try {
    const text = await readFile(path, 'utf8');
    return cacheModel(path, parseModel(text), text);
  } catch (error) {
    if (!(error instanceof LeafwiseError)) throw translateFileError(error, 'open', basename(path));
    throw new LeafwiseError(
      error.code === 'BAD_MODEL' ? 'DAMAGED_FILE' : error.code,
      `Cannot open the stored model "${basename(path)}". ${error.message}`,
    );
  }
}

export async function saveModel(path: string, fullModel: Model): Promise<void> {
  // The cached model must equal the one that another thread parses from the file.
  const model = removeUnusedValues(fullModel);
  const text = serializeModel(model);
  await writeFileAtomic(path, text);
  cacheModel(path, model, text);
}
