import { createOptionError } from '../runtime/errors.ts';
import { formatNames } from '../runtime/names.ts';
import type { OptionSpecs, OptionValues } from '../runtime/options.ts';
import { parseOptions } from '../runtime/options.ts';
import { requireClassification } from '../task/classification/target.ts';
import { getClasses } from '../task/registry.ts';
import { selectClassOfInterest } from './class-of-interest.ts';
import { getClassShares } from './class-shares.ts';
import type { Model } from './model.ts';

/** Probabilities are compared with this relative tolerance, which covers the float32 of an ONNX export. */
const TOLERANCE = 1e-7;
const MIN_MARGIN = 1e-16;

export const THRESHOLD_OPTIONS = {
  class: { type: 'text', placeholder: 'VALUE', help: 'The class of interest. Default: the rarer of two.' },
  threshold: {
    type: 'number',
    min: 0,
    max: 1,
    help: 'Predict that class where its probability is at least this, and else the most probable other class.',
  },
} as const satisfies OptionSpecs;

export type ThresholdOptions = OptionValues<typeof THRESHOLD_OPTIONS>;

/** The index of `requestedClass`, or of the rarer of two classes. `subject` names the caller in errors. */
export function requireClassOfInterest(model: Model, subject: string, requestedClass?: string): number {
  const { classes, name } = requireClassification(model.target, subject);
  const output = selectClassOfInterest(model.target, getClassShares(model), requestedClass);
  if (output !== null) return output;
  throw createOptionError('class', `is required: name one of the classes of "${name}", ${formatNames(classes)}.`);
}

/** A copy of `model` that decides by `threshold`; without one, as it did after training. Probabilities do not change. */
export function withThreshold<M extends Model>(model: M, options: ThresholdOptions): M {
  const { class: requestedClass, threshold: probability } = parseOptions(THRESHOLD_OPTIONS, options);
  if (probability === undefined) return { ...model, threshold: undefined };
  const output = requireClassOfInterest(model, 'A threshold', requestedClass);
  return { ...model, threshold: { label: getClasses(model.target)[output], probability } };
}

/**
 * The costs for `decideClass`. A threshold is expressed as costs, so that every export applies it: its class scores its
 * probability minus the threshold, plus a margin, and each other class scores its probability times a tenth of that margin.
 */
export function getDecisionCosts({ target, costs, threshold }: Model): readonly number[] | null {
  if (!threshold) return costs;
  const classes = getClasses(target);
  const output = classes.indexOf(threshold.label);
  const margin = Math.max(MIN_MARGIN, TOLERANCE * threshold.probability);
  return classes.flatMap((_, actual) =>
    classes.map((_, predicted) => {
      if (predicted === output) return threshold.probability - margin - Number(actual === output);
      return actual === predicted ? -margin / 10 : 0;
    }),
  );
}
