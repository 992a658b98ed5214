import { REASON_TASK } from './analysis/explain/reasons.ts';
import { EVALUATION_ROUND_TASK } from './evaluate/evaluate.ts';
import { BAGGING_TASK } from './learn/ensemble/bagging.ts';
import { PREDICT_TASK } from './model/predict/predict.ts';
import type { ParallelTask } from './runtime/executor.ts';
import { HISTOGRAM_TASK } from './split/histogram/histogram-builder.ts';
import { BIN_MATRIX_TASK } from './split/input/bin-matrix.ts';
import { BINNING_TASK } from './table/binning/binning.ts';
import { SUBTREE_TASK } from './tree/grow/grow-parallel.ts';
import { VALIDATION_FOLD_TASK } from './tree/prune/validation-folds.ts';

/** Every task that a `Team` can run. Worker threads look them up by name. */
export const PARALLEL_TASKS: readonly ParallelTask<never, unknown>[] = [
  BAGGING_TASK,
  BINNING_TASK,
  HISTOGRAM_TASK,
  BIN_MATRIX_TASK,
  PREDICT_TASK,
  REASON_TASK,
  EVALUATION_ROUND_TASK,
  SUBTREE_TASK,
  VALIDATION_FOLD_TASK,
];
