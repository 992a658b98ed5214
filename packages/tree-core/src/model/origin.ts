import { LeafwiseError } from '../runtime/errors.ts';
import { formatCount, formatNumber } from '../statistics/format.ts';
import type { Algorithm, LearnerSettings } from './settings.ts';

export const LIBRARY_NAMES = { lightgbm: 'LightGBM', xgboost: 'XGBoost', onnx: 'ONNX' } as const;
export const COVER_TYPES = ['training-rows', 'hessian', 'table-rows', 'uniform'] as const;

/** Where an imported model came from. It has no training table, and its `settings` are not those of its training. */
export interface ModelOrigin {
  readonly library: keyof typeof LIBRARY_NAMES;
  /** The library's name for the objective, or the ONNX operator. */
  readonly objective: string;
  /**
   * What `Tree.cover` holds: the training rows, the sum of their hessians, the rows of the table that was given to the
   * import or, if nothing is known, a fraction that halves at each split.
   */
  readonly cover: (typeof COVER_TYPES)[number];
  /** The total split gain of each feature, if the file records it. */
  readonly gains?: readonly number[];
}

/** The learner of a model, or the library that it was imported from. */
export type ModelAlgorithm = Algorithm | ModelOrigin['library'];

interface ModelProvenance {
  readonly origin?: ModelOrigin;
  readonly settings: LearnerSettings;
}

export function getModelAlgorithm({ origin, settings }: ModelProvenance): ModelAlgorithm {
  return origin?.library ?? settings.algorithm;
}

/** The guard of an operation that needs the training table or the learner. `subject` names it in the error. */
export function assertTrainedHere({ origin }: Pick<ModelProvenance, 'origin'>, subject: string): void {
  if (!origin) return;
  const message = `${subject} requires a model that Leafwise trained. This one was imported from ${LIBRARY_NAMES[origin.library]}, without its training rows or settings.`;
  throw new LeafwiseError('UNSUPPORTED', message);
}

/** The size of a node of an ensemble's tree; empty if it is not known. */
export function formatCover(origin: ModelOrigin | undefined, cover: number): string {
  if (origin?.cover === 'uniform') return '';
  return origin && origin.cover !== 'hessian' ? formatCount(cover, 'row') : `weight ${formatNumber(cover)}`;
}
