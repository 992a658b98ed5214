import { requireClassOfInterest, THRESHOLD_OPTIONS, withThreshold } from '../../model/decision-threshold.ts';
import type { Model } from '../../model/model.ts';
import type { Predictions } from '../../model/predict/predict.ts';
import { predict } from '../../model/predict/predict.ts';
import { appendOutputColumns, createPredictionColumns } from '../../model/predict/prediction-table.ts';
import { applyPriorFactors, computePriorFactors, PRIOR_OPTIONS } from '../../model/predict/prior.ts';
import { decideClasses } from '../../model/predict/score-rows.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import type { OptionSpecs, OptionValues } from '../../runtime/options.ts';
import { parseOptions } from '../../runtime/options.ts';
import type { Column, Table } from '../../table/table.ts';
import { MISSING_CODE } from '../../table/table.ts';
import { findReasons, selectPredictedOutputs } from './reasons.ts';

export const SCORING_OPTIONS = {
  ...THRESHOLD_OPTIONS,
  class: {
    ...THRESHOLD_OPTIONS.class,
    help: 'The class of the threshold (default: the rarer of two) and of the reasons (default: the predicted one).',
  },
  ...PRIOR_OPTIONS,
  reasons: {
    type: 'integer',
    min: 0,
    max: 20,
    default: 0,
    help: "Add this many of each row's strongest reasons, in words.",
  },
} as const satisfies OptionSpecs;

export type ScoringOptions = OptionValues<typeof SCORING_OPTIONS>;

export interface ScoredTable {
  readonly table: Table;
  /** The same outputs as arrays, after any prior and threshold. */
  readonly predictions: Predictions;
  readonly notices: readonly string[];
}

function createReasonColumns(
  model: Model,
  table: Table,
  outputs: Int32Array,
  reasonCount: number,
  execution: ExecutionOptions,
): Column[] {
  const getReason = findReasons(model, table, outputs, reasonCount, execution);
  return Array.from({ length: reasonCount }, (_, rank) => {
    const codeBySentence = new Map<string, number>();
    const codes = outputs.map((_, row) => {
      const reason = getReason(row, rank);
      return reason ? codeBySentence.getOrInsert(reason.sentence, codeBySentence.size) : MISSING_CODE;
    });
    return { name: `reason_${rank + 1}`, type: 'text', labels: [...codeBySentence.keys()], codes };
  });
}

/**
 * Validates `options`, and returns a function that scores a table: the columns of `input`, then `prediction`, a `p_<class>`
 * per class, `leaf` for a single tree, and `reason_1` and so on.
 */
export function createScorer(
  savedModel: Model,
  options: ScoringOptions = {},
): (table: Table, execution?: ExecutionOptions, input?: Table) => ScoredTable {
  const { class: label, threshold, prior, reasons: reasonCount } = parseOptions(SCORING_OPTIONS, options);
  const requestedOutput = label === undefined ? undefined : requireClassOfInterest(savedModel, 'A class', label);
  const model = threshold === undefined ? savedModel : withThreshold(savedModel, { class: label, threshold });
  const priorFactors = prior?.length ? computePriorFactors(model, prior) : null;
  return (table, execution = {}, input = table) => {
    const predictions = predict(model, table, undefined, reasonCount > 0 ? { team: execution.team } : execution);
    const { estimates, classes, notices } = predictions;
    if (priorFactors && classes) {
      applyPriorFactors(estimates, priorFactors);
      decideClasses(model, estimates, classes);
    }
    const columns = createPredictionColumns(model, predictions);
    if (reasonCount > 0) {
      const outputs =
        requestedOutput === undefined
          ? selectPredictedOutputs(model, predictions)
          : new Int32Array(table.rowCount).fill(requestedOutput);
      columns.push(...createReasonColumns(model, table, outputs, reasonCount, execution));
    }
    return { table: appendOutputColumns(input, columns), predictions, notices };
  };
}
