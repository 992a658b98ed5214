import { LEARNER_OPTIONS, type LearnerOptions, type TrainRequest } from '@leafwise/tree-core';
import { resolveOptions } from '@leafwise/tree-core/internal';
import type { SegmentSelection } from '../operations/selection.ts';
import { getDataset } from './datasets.ts';
import { getDatasetScope, resolveTarget } from './scope.ts';
import { resolveCondition } from './segments.ts';
import type { Services } from './services.ts';

/** Validates the options, target and selection, so that they fail the request rather than the job. */
export async function prepareTraining(
  services: Services,
  datasetName: string,
  target: string | undefined,
  options: LearnerOptions | undefined,
  selection: SegmentSelection,
): Promise<{ datasetId: string; tableFile: string; request: TrainRequest }> {
  resolveOptions(LEARNER_OPTIONS, options ?? {});
  const dataset = await getDataset(services, datasetName);
  const scope = getDatasetScope(dataset);
  const targetOptions = resolveTarget(scope, { ...options, target });
  const { name } = await services.workers.run('getTarget', scope, { ...targetOptions, weight: undefined });
  const within = await resolveCondition(services, scope, selection);
  const request = { ...options, ...targetOptions, target: name, within };
  return { datasetId: dataset.id, tableFile: dataset.tableFile, request };
}
