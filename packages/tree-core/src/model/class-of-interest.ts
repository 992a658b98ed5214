import type { OptionSpecs } from '../runtime/options.ts';
import type { Target } from '../table/target-column.ts';
import { findRarerClass } from '../task/classification/decision.ts';
import { findLabelIndex } from '../task/definition/labels.ts';
import { getClasses, getClassIndex } from '../task/registry.ts';

export const CLASS_OPTIONS = {
  class: { type: 'text', placeholder: 'VALUE', help: 'The class whose rate is shown. Default: the rarer of two.' },
} as const satisfies OptionSpecs;

/**
 * The index of the class of interest: `requested`, or else the rarer of two by `classWeights`. Null if there is no
 * default. Throws `UNKNOWN_CLASS`.
 */
export function selectClassOfInterest(
  target: Target,
  classWeights: ArrayLike<number>,
  requested?: string,
): number | null {
  // A score task has read its class with the target.
  if ('label' in target && (requested === undefined || findLabelIndex([target.label ?? ''], requested) === 0))
    return null;
  if (requested !== undefined) return getClassIndex(target, requested);
  return getClasses(target).length > 0 ? findRarerClass(classWeights) : null;
}
