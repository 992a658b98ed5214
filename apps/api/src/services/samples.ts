import { randomUUID } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFileAtomic } from '@leafwise/table-io';
import type { LearnerOptions } from '@leafwise/tree-core';
import { ASSETS } from '../config/assets.ts';
import type { CreateFilename } from '../storage/store.ts';
import { getFileStem, importTable } from './datasets.ts';
import { insertModel } from './models.ts';
import type { Services } from './services.ts';

/** With fewer rows, validation confirms no split, so the sample is trained with ID3. */
const MIN_ROWS_FOR_VALIDATION = 50;

async function addSample(
  services: Services,
  filename: string,
  key: string,
  options: LearnerOptions | undefined,
  createFilename: CreateFilename,
): Promise<void> {
  const { store, workers } = services;
  const uploadFile = createFilename('upload');
  await writeFileAtomic(store.getPath(uploadFile), await readFile(join(ASSETS.samples, filename)));
  const upload = { file: uploadFile, filename, options: {} };
  const { result, fields } = await importTable(
    services,
    upload,
    (input) => workers.run('importTable', {}, input),
    createFilename,
  );
  const target = result.columns[result.columns.length - 1].name;
  const algorithm = result.rowCount < MIN_ROWS_FOR_VALIDATION ? 'id3' : 'auto';
  const modelFile = createFilename('model');
  const summary = await workers.run('train', fields, { request: { ...options, target, algorithm }, modelFile });
  await store.transaction(async (tx) => {
    await tx.setting.create({ data: { key, value: 'added' } });
    const name = getFileStem(filename);
    if ((await tx.dataset.count({ where: { name } })) > 0) return;
    const id = randomUUID();
    await tx.dataset.create({ data: { id, name, filename, ...fields, target, isSample: true } });
    await insertModel(tx, { datasetId: id, tableFile: fields.tableFile, modelFile, summary });
  });
}

/** Adds each sample once per store, with its last column as the default target and a tree with the sample's entry of `options.json`. */
export async function addSamples(services: Services): Promise<void> {
  const addedKeys = new Set((await services.store.db.setting.findMany()).map(({ key }) => key));
  const options: Record<string, LearnerOptions> = JSON.parse(
    await readFile(join(ASSETS.samples, 'options.json'), 'utf8'),
  );
  for (const filename of (await readdir(ASSETS.samples)).sort().reverse()) {
    const key = `sample:${filename}`;
    if (filename.endsWith('.csv') && !addedKeys.has(key))
      await services.store.withPendingFiles((createFilename) =>
        addSample(services, filename, key, options[filename], createFilename),
      );
  }
}
