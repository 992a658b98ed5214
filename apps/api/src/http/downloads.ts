import { randomUUID } from 'node:crypto';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { translateFileError } from '@leafwise/table-io';
import { LeafwiseError } from '@leafwise/tree-core';
import {
  CAMPAIGN_OPTIONS,
  EXPORT_OPTIONS,
  EXPORTERS,
  PAGE_OPTIONS,
  PAGE_SECURITY_POLICY,
} from '@leafwise/tree-core/internal';
import { type Response, Router } from 'express';
import { receiveChunks } from '../operations/chunk-channel.ts';
import type { RowDestination } from '../operations/profiles.ts';
import { SOLUTION_OPTIONS } from '../operations/solutions.ts';
import { getDataset } from '../services/datasets.ts';
import { createExportRequest } from '../services/export-request.ts';
import { getModel, getRequestedModel } from '../services/models.ts';
import { assertVersion } from '../services/revisions.ts';
import { getDatasetScope, getModelScope, type Scope } from '../services/scope.ts';
import type { StoredScoring } from '../services/scoring.ts';
import type { Services } from '../services/services.ts';
import type { JobRow } from '../storage/database.ts';
import { FORMAT_PARAMETER, MODEL_PARAMETERS, parseParameters, requireParameter, TEXT_PARAMETER } from './parameters.ts';
import { createDisconnectSignal, IDLE_TIMEOUT_MS } from './respond.ts';

const NON_NEGATIVE_INTEGER = { type: 'integer', min: 0, max: 2 ** 31, help: '' } as const;
const ROW_PARAMETERS = {
  dataset: TEXT_PARAMETER,
  model: TEXT_PARAMETER,
  node: NON_NEGATIVE_INTEGER,
  version: NON_NEGATIVE_INTEGER,
  query: TEXT_PARAMETER,
  format: FORMAT_PARAMETER,
  sortBy: PAGE_OPTIONS.sortBy,
  descending: PAGE_OPTIONS.descending,
};

const CAMPAIGN_PARAMETERS = {
  model: TEXT_PARAMETER,
  dataset: TEXT_PARAMETER,
  format: FORMAT_PARAMETER,
  ...CAMPAIGN_OPTIONS,
};

function setFilename(response: Response, filename: string): Response {
  return response.attachment(filename.replace(/[\\/]/g, '-'));
}

async function sendFile({ store }: Services, response: Response, file: string, filename: string): Promise<void> {
  const handle = await open(store.getPath(file)).catch((error: unknown) =>
    Promise.reject(translateFileError(error, 'open', filename)),
  );
  setFilename(response, filename).set('Content-Length', String((await handle.stat()).size));
  await pipeline(handle.createReadStream(), response);
}

/** Sends a temporary file, so that a slow client occupies no worker. If the disk is full, the worker streams instead. */
async function sendRows(
  services: Services,
  response: Response,
  filename: string,
  write: (destination: RowDestination) => Promise<void>,
): Promise<void> {
  try {
    return await services.store.withPendingFiles(async (createFilename) => {
      const file = createFilename('download');
      await write({ file });
      await sendFile(services, response, file, filename);
    });
  } catch (error) {
    if (!(error instanceof LeafwiseError && error.code === 'DISK_FULL')) throw error;
  }
  const channel = randomUUID();
  using _receiver = receiveChunks(channel, (chunk, done) => {
    // `no-transform` disables compression, whose `write` never calls `done`.
    if (!response.headersSent)
      setFilename(response, filename)
        .set('Cache-Control', 'no-store, no-transform')
        .setTimeout(IDLE_TIMEOUT_MS, () => response.destroy());
    response.write(chunk, done);
  });
  await write({ channel });
  response.end();
}

export async function sendScoredFile(services: Services, response: Response, job: JobRow): Promise<void> {
  const scoring = await services.jobs.getResult<StoredScoring>(job, 'score');
  if (!scoring || job.outputFile === null)
    throw new LeafwiseError('NOT_FOUND', `The job "${job.id}" has no scored file.`);
  if (scoring.absentColumns?.length)
    response.set(
      'Leafwise-Absent-Columns',
      scoring.absentColumns.map((name) => encodeURIComponent(name.toWellFormed())).join(','),
    );
  await sendFile(services, response, job.outputFile, scoring.filename);
}

async function getNodeScope(services: Services, id: string, node?: number, version?: number): Promise<Scope> {
  const model = await getModel(services, id);
  assertVersion(model, version ?? model.version);
  if (node === undefined) return getModelScope(model);
  const { condition } = await services.workers.run('describeNode', model, node);
  return { ...getModelScope(model), condition };
}

export function createDownloadRouter(services: Services): Router {
  return Router()
    .get('/rows', async (request, response) => {
      const { dataset, model, node, version, format = 'csv', ...rest } = parseParameters(request, ROW_PARAMETERS);
      const {
        tableFile,
        condition: within,
        tableName,
        target,
      } = model === undefined
        ? getDatasetScope(await getDataset(services, requireParameter(dataset, 'dataset')))
        : await getNodeScope(services, model, node, version);
      const input = { ...rest, within, tableName, target, format };
      const signal = createDisconnectSignal(response);
      await sendRows(services, response, `${tableName ?? `node-${node ?? 0}`}-rows.${format}`, (destination) =>
        services.workers.run('writeRows', { tableFile }, { ...input, ...destination }, { signal }),
      );
    })
    .get('/campaign', async (request, response) => {
      const { model: id, dataset: name, format = 'csv', ...options } = parseParameters(request, CAMPAIGN_PARAMETERS);
      const { modelFile } = await getModel(services, requireParameter(id, 'model'));
      const dataset = await getDataset(services, requireParameter(name, 'dataset'));
      const [files, signal] = [{ tableFile: dataset.tableFile, modelFile }, createDisconnectSignal(response)];
      await sendRows(services, response, `${dataset.name}-campaign.${format}`, (destination) =>
        services.workers.run('writeCampaign', files, { options, format, ...destination }, { signal }),
      );
    })
    .get('/model', async (request, response) => {
      const { model: id, alias } = parseParameters(request, MODEL_PARAMETERS);
      const model = await getRequestedModel(services, { id, alias }, 'model');
      await sendFile(services, response, model.modelFile, `${model.name}.json`);
    })
    .get('/export', async (request, response) => {
      const { model: id, alias, ...options } = parseParameters(request, { ...MODEL_PARAMETERS, ...EXPORT_OPTIONS });
      const model = await getRequestedModel(services, { id, alias }, 'model');
      const { extension, mediaType } = EXPORTERS[options.format ?? EXPORT_OPTIONS.format.default];
      const input = await createExportRequest(services, model, options);
      const bytes = await services.workers.run('exportFile', model, input, {
        signal: createDisconnectSignal(response),
      });
      setFilename(response, `${model.name}.${extension}`).type(mediaType).send(bytes);
    })
    .get('/solution', async (request, response) => {
      const { model: id, ...options } = parseParameters(request, { model: TEXT_PARAMETER, ...SOLUTION_OPTIONS });
      const model = await getModel(services, requireParameter(id, 'model'));
      const signal = createDisconnectSignal(response);
      const page = await services.workers.run('htmlSolution', model, options, { signal });
      // It is no attachment, so that the browser shows it for printing.
      response
        .set('Content-Security-Policy', `${PAGE_SECURITY_POLICY}; frame-ancestors 'none'`)
        .type('html')
        .send(page);
    })
    .get('/scored', async (request, response) => {
      const id = requireParameter(parseParameters(request, { job: TEXT_PARAMETER }).job, 'job');
      await sendScoredFile(services, response, await services.jobs.get(id));
    });
}
