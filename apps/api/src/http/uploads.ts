import { READ_OPTIONS, writeFileAtomic } from '@leafwise/table-io';
import { IMPORT_OPTIONS, LeafwiseError } from '@leafwise/tree-core';
import { SCORING_OPTIONS } from '@leafwise/tree-core/internal';
import { type Request, type Response, Router } from 'express';
import { validateName } from '../config/names.ts';
import { parseJobFailure } from '../jobs/job-scheduler.ts';
import { UPLOAD_MODES } from '../operations/table-changes.ts';
import { assertNameAvailable, findDatasetById, getDataset, getFileStem, startImport } from '../services/datasets.ts';
import { createModel, getRequestedModel } from '../services/models.ts';
import { startScoring } from '../services/scoring.ts';
import type { Services } from '../services/services.ts';
import type { RowChangeResult } from '../services/table-changes.ts';
import { assertRowsCanChange, startRowChange } from '../services/table-changes.ts';
import type { JobRow } from '../storage/database.ts';
import { sendScoredFile } from './downloads.ts';
import {
  BOOLEAN_PARAMETER,
  FORMAT_PARAMETER,
  MODEL_PARAMETERS,
  parseParameters,
  requireParameter,
  TEXT_PARAMETER,
} from './parameters.ts';
import { createDisconnectSignal, IDLE_TIMEOUT_MS, sendFailure } from './respond.ts';

const FILE_PARAMETERS = { filename: TEXT_PARAMETER, wait: BOOLEAN_PARAMETER, ...READ_OPTIONS } as const;
const MODE_PARAMETER = { type: 'choice', choices: UPLOAD_MODES, help: '' } as const;
/** A model file is parsed as one string, and V8's maximum string length is about this size. */
const MAX_MODEL_MEGABYTES = 500;

async function* readBody(request: Request, maxMegabytes: number): AsyncGenerator<Uint8Array> {
  const assertSize = (bytes: number): void => {
    if (bytes > maxMegabytes * 2 ** 20)
      throw new LeafwiseError('LIMIT_EXCEEDED', `An upload may have at most ${maxMegabytes} MB.`);
  };
  if (request.is('multipart'))
    throw new LeafwiseError(
      'BAD_FILE',
      "Send the file's bytes as the body, not as a form: with curl, --data-binary @FILE.",
    );
  assertSize(Number(request.headers['content-length']));
  const idleTimer = setTimeout(() => request.destroy(), IDLE_TIMEOUT_MS);
  let receivedBytes = 0;
  try {
    for await (const bytes of request.iterator({ destroyOnReturn: false })) {
      receivedBytes += bytes.length;
      assertSize(receivedBytes);
      idleTimer.refresh();
      yield bytes;
    }
  } catch (error) {
    throw error instanceof LeafwiseError
      ? error
      : new LeafwiseError('BAD_FILE', `The upload was interrupted after ${receivedBytes} bytes.`);
  } finally {
    clearTimeout(idleTimer);
    request.resume();
  }
}

/** The base name of a client's filename. It is used as a label and a format hint, never as a path. */
function sanitizeFilename(filename: string): string {
  return validateName(filename.split(/[\\/]/).pop()?.slice(-200) || 'upload');
}

export function createUploadRouter(services: Services): Router {
  const { store, jobs, workers, settings } = services;

  function receiveFile<Result>(
    request: Request,
    use: (file: string) => Promise<Result>,
    maxMegabytes = settings.maxUpload,
  ): Promise<Result> {
    return store.withPendingFiles(async (createFilename) => {
      const file = createFilename('upload');
      await writeFileAtomic(store.getPath(file), readBody(request, maxMegabytes));
      return use(file);
    });
  }

  async function respondWithJob(
    response: Response,
    job: JobRow,
    wait: boolean,
    onSuccess: (job: JobRow) => Promise<void>,
  ): Promise<void> {
    if (!wait) return void response.status(202).json({ job: { id: job.id } });
    const finishedJob = await jobs.waitUntilFinished(job.id);
    const failure = parseJobFailure(finishedJob);
    return failure ? sendFailure(response, failure) : onSuccess(finishedJob);
  }

  return Router()
    .post('/', async (request, response) => {
      const {
        name: providedName,
        filename: providedFilename,
        wait = true,
        mode,
        ...options
      } = parseParameters(request, { name: TEXT_PARAMETER, mode: MODE_PARAMETER, ...FILE_PARAMETERS });
      const filename = sanitizeFilename(providedFilename ?? requireParameter(providedName, 'name'));
      const name = validateName(providedName ?? getFileStem(filename));
      const existing = mode && { mode, dataset: await getDataset(services, name) };
      if (existing) assertRowsCanChange(existing.dataset, options);
      else await assertNameAvailable(store.db, name);
      jobs.assertCapacity();
      const job = await receiveFile(request, (file) =>
        existing
          ? startRowChange(services, existing.dataset, existing.mode, { file, filename, options })
          : startImport(services, name, { file, filename, options }),
      );
      await respondWithJob(response, job, wait, async (finishedJob) => {
        const {
          id,
          name: storedName,
          rowCount,
          columns,
          notices,
          format,
          sheets,
          sheet,
        } = (await findDatasetById(services, finishedJob.datasetId)) ?? (await getDataset(services, name));
        const change = mode && (await jobs.getResult<RowChangeResult>(finishedJob, mode));
        const body = { id, name: storedName, rowCount, columns, notices, format, sheets, sheet };
        if (change) response.json({ ...body, notices: change.notices, fileRowCount: change.rowCount });
        else response.status(201).json(body);
      });
    })
    .post('/score', async (request, response) => {
      const {
        model: id,
        alias,
        requireColumns,
        filename = 'rows',
        format = 'csv',
        class: label,
        threshold,
        prior,
        reasons,
        wait = true,
        ...options
      } = parseParameters(request, {
        ...MODEL_PARAMETERS,
        requireColumns: BOOLEAN_PARAMETER,
        format: FORMAT_PARAMETER,
        ...SCORING_OPTIONS,
        ...FILE_PARAMETERS,
      });
      const scoring = { class: label, threshold, prior, reasons };
      const model = await getRequestedModel(services, { id, alias }, 'model');
      response.set('Leafwise-Model', model.reference);
      jobs.assertCapacity();
      const job = await receiveFile(request, (file) =>
        startScoring(
          services,
          model,
          { file, filename: sanitizeFilename(filename), options },
          { format, scoring, requireColumns },
        ),
      );
      await respondWithJob(response, job, wait, (finishedJob) =>
        sendScoredFile(services, response.set('Leafwise-Job', finishedJob.id), finishedJob),
      );
    })
    .post('/model', async (request, response) => {
      const {
        name: providedName,
        dataset: datasetName,
        ...options
      } = parseParameters(request, {
        name: TEXT_PARAMETER,
        dataset: TEXT_PARAMETER,
        ...IMPORT_OPTIONS,
      });
      const dataset = datasetName === undefined ? undefined : await getDataset(services, datasetName);
      const fields = { name: providedName, datasetId: dataset?.id ?? null, tableFile: dataset?.tableFile ?? null };
      const controls = { signal: createDisconnectSignal(response) };
      const importModel = (uploadFile: string) =>
        createModel(services, fields, (modelFile) =>
          workers.run('importModel', fields, { uploadFile, modelFile, options }, controls),
        );
      const { id, name, kind, algorithm } = await receiveFile(
        request,
        importModel,
        Math.min(MAX_MODEL_MEGABYTES, settings.maxUpload),
      );
      response.status(201).json({ id, name, kind, algorithm });
    });
}
