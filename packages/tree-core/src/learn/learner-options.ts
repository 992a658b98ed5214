import { ALGORITHMS, type LearnerOptions, type LearnerSettings, SETTING_SPECS } from '../model/settings.ts';
import type { OptionSpec, OptionSpecs } from '../runtime/options.ts';
import { COMMON_OPTIONS, getPruningMethod } from './base/learner.ts';
import { LEARNERS } from './registry.ts';
import { UNSUPPORTED_SCORE_OPTIONS } from './scores/score-learner.ts';

function withLearners(key: string, spec: OptionSpec): OptionSpec {
  if (COMMON_OPTIONS.some((common) => common === key)) return spec;
  const algorithm = ALGORITHMS.filter((name) => LEARNERS[name].options.some((option) => option === key));
  return { ...spec, needs: { algorithm, ...spec.needs } };
}

const SPECS: OptionSpecs = Object.fromEntries(
  Object.entries(SETTING_SPECS).map(([key, spec]) => [key, withLearners(key, spec)]),
);

/** The options of `train`. The `needs` of each lists the learners that read it. */
export const LEARNER_OPTIONS = SPECS as typeof SETTING_SPECS;

/** Returns the setting, as `key: value`, that makes the option `key` ineffective. */
function findUnmetNeed(key: string, options: LearnerOptions): string | undefined {
  const algorithm = options.algorithm ?? SETTING_SPECS.algorithm.default;
  const selector = (['treatment', 'event'] as const).find((name) => options[name] !== undefined);
  if (selector && UNSUPPORTED_SCORE_OPTIONS.some((option) => option === key)) return selector;
  // Setting `alpha` implies a pruning method that reads it.
  const alpha = key === 'alpha' ? 0 : options.alpha;
  const settings = { algorithm, prune: getPruningMethod(LEARNERS[algorithm], { ...options, alpha }) };
  return Object.entries(settings)
    .find(([name, value]) => SPECS[key]?.needs?.[name]?.includes(value) === false)
    ?.join(': ');
}

/** Whether the option `key` has any effect with the learner and the pruning method that `options` select. */
export function optionApplies(key: string, options: LearnerOptions): boolean {
  return findUnmetNeed(key, options) === undefined;
}

export function filterApplicableOptions(options: LearnerOptions): LearnerOptions {
  return Object.fromEntries(Object.entries(options).filter(([key]) => optionApplies(key, options)));
}

/** One notice for each option that differs from its default but has no effect. */
export function describeIgnoredOptions(settings: LearnerSettings): string[] {
  return Object.entries(settings).flatMap(([key, value]) => {
    const unmetNeed = value !== SPECS[key].default && findUnmetNeed(key, settings);
    if (key === 'weightType' && settings.weight === undefined)
      return ['`weightType` does not apply without `weight` and was ignored.'];
    return unmetNeed ? [`\`${key}\` does not apply with \`${unmetNeed}\` and was ignored.`] : [];
  });
}
