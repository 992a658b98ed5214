import type { OutputFormat } from '@leafwise/table-io';
import type { ScoringOptions } from '@leafwise/tree-core';
import type { InputOptions } from '@leafwise/tree-core/internal';
import { selectWarnings } from '@leafwise/tree-core/internal';
import type { ScoringResult } from '../operations/predictions.ts';
import type { Upload } from '../operations/read-upload.ts';
import type { JobRow } from '../storage/database.ts';
import type { Dataset } from './datasets.ts';
import { getFileStem } from './datasets.ts';
import type { StoredModel } from './models.ts';
import { getModelNotices } from './models.ts';
import type { Services } from './services.ts';

export type StoredScoring = ScoringResult & { readonly filename: string };

/** Whether the rows of a dataset are exactly those of one uploaded file, whose cells scoring can keep as written. */
export function hasOriginalFile({ origin, join, appendedFiles }: Dataset): boolean {
  return !origin && !join && appendedFiles.length === 0;
}

/** `upload.file` is a table file if `dataset` has no original file. */
export function startScoring(
  services: Services,
  model: StoredModel,
  upload: Upload,
  { format, scoring, requireColumns }: InputOptions & { format: OutputFormat; scoring: ScoringOptions },
  dataset?: Dataset,
  wait?: boolean,
): Promise<JobRow> {
  return services.jobs.start(wait, {
    kind: 'score',
    title: `Score ${upload.filename} with ${model.name}`,
    request: { filename: upload.filename, options: upload.options, format, scoring, version: model.version },
    datasetId: dataset?.id ?? model.datasetId,
    modelId: model.id,
    inputFile: upload.file,
    operation: dataset && !hasOriginalFile(dataset) ? 'scoreSource' : 'scoreUpload',
    target: { modelFile: model.modelFile, tableFile: upload.file },
    async execute(run, createFilename) {
      const outputFile = createFilename(format);
      const filename = `${getFileStem(upload.filename)}-scored.${format}`;
      const result = await run({ upload, outputFile, format, scoring, requireColumns });
      services.metrics.predictedRows.inc({ source: 'file' }, result.rowCount);
      const notices = [...selectWarnings(await getModelNotices(services, model)), ...result.notices];
      return { outputFile, result: { ...result, notices, filename } };
    },
  });
}
