import type { ExportOptions } from '@leafwise/tree-core';
import type { ExportRequest } from '../operations/exports.ts';
import { findDatasetById } from './datasets.ts';
import type { StoredModel } from './models.ts';
import { listSavedSegments } from './segments.ts';
import type { Services } from './services.ts';

/** The HTML report also includes the saved segments of the dataset. */
export async function createExportRequest(
  services: Services,
  model: StoredModel,
  options: ExportOptions = {},
): Promise<ExportRequest> {
  const dataset = options.format === 'html' ? await findDatasetById(services, model.datasetId) : null;
  const saved = dataset ? await listSavedSegments(services, dataset) : [];
  return { ...options, title: model.name, segments: saved.map(({ name, condition }) => ({ name, condition })) };
}
