import type { Condition } from '../../condition/condition.ts';
import { SETTING_SPECS } from '../../model/settings.ts';
import type { OptionSpecs, OptionValues } from '../../runtime/options.ts';
import { TARGET_OPTIONS } from '../../task/definition/target-options.ts';

export const DISCOVER_OPTIONS = {
  ...TARGET_OPTIONS,
  arm: { type: 'text', placeholder: 'VALUE', help: 'The treatment whose effect is searched. Default: each.' },
  class: {
    type: 'text',
    placeholder: 'VALUE',
    help: 'The class to search for. Default: the rarer of two, or each of several.',
  },
  direction: {
    type: 'choice',
    choices: ['high', 'low'],
    default: 'high',
    help: 'Search for a high or a low rate, mean, effect or risk.',
  },
  maxConditions: {
    type: 'integer',
    min: 1,
    max: 3,
    default: 3,
    help: 'The maximum number of conditions in a finding.',
  },
  limit: { type: 'integer', min: 1, max: 50, default: 10, help: 'The maximum number of findings.' },
  minRows: {
    type: 'integer',
    min: 2,
    max: Number.MAX_SAFE_INTEGER,
    default: 10,
    help: 'The minimum number of rows in a finding.',
  },
  beamWidth: {
    type: 'integer',
    min: 1,
    max: 200,
    default: 30,
    help: 'The number of subgroups kept at each step of the beam search.',
  },
  ignore: SETTING_SPECS.ignore,
  seed: SETTING_SPECS.seed,
} as const satisfies OptionSpecs;

export interface DiscoverRequest extends OptionValues<typeof DISCOVER_OPTIONS> {
  readonly target: string;
  /** Search within this segment, and compare with the rest of it. */
  readonly within?: Condition;
}
