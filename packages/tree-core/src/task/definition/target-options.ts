import type { OptionSpecs, OptionValues } from '../../runtime/options.ts';
import { TASKS } from '../../table/target-column.ts';
import { WEIGHT_OPTIONS } from '../../table/weighting.ts';

const UNBOUNDED = Number.MAX_SAFE_INTEGER;

/** The options that make the target a treatment effect or a time to an event. */
export const OUTCOME_OPTIONS = {
  treatment: {
    type: 'text',
    placeholder: 'COL',
    help: 'The column of arms. Results are then the effects of its values on the target.',
  },
  control: { type: 'text', placeholder: 'VALUE', help: 'The arm that each treatment is compared with.' },
  goal: {
    type: 'choice',
    choices: ['maximize', 'minimize'],
    help: 'Whether a treatment should raise or lower the target. Default: maximize.',
  },
  treatmentCost: {
    type: 'number',
    min: 0,
    max: UNBOUNDED,
    help: 'The cost of treating one row, in the unit of the target. An arm is recommended only if it gains more.',
  },
  adjust: {
    type: 'choice',
    choices: ['auto', 'always', 'never'],
    help: 'Whether effects are adjusted for the other columns. Default: auto, if these predict the arm.',
  },
  event: {
    type: 'text',
    placeholder: 'COL',
    help: 'The column that tells whether a row had the event or is censored. The target is then the time to it.',
  },
  horizon: {
    type: 'number',
    min: 0,
    max: UNBOUNDED,
    help: 'The time at which survival is reported. Default: the median duration.',
  },
  class: {
    type: 'text',
    placeholder: 'VALUE',
    help: 'The class of interest: the one whose rate is shown or constrained, that a treatment affects, or that marks an event.',
  },
} as const satisfies OptionSpecs;

/** What an analysis needs besides the name of a score task's target. */
export const SCORE_TARGET_OPTIONS = {
  ...OUTCOME_OPTIONS,
  ignore: { type: 'list', placeholder: 'A,B', help: 'Columns that effects are not adjusted for.' },
} as const satisfies OptionSpecs;

export type OutcomeOptions = OptionValues<typeof SCORE_TARGET_OPTIONS>;

export const TARGET_OPTIONS = {
  task: {
    type: 'choice',
    choices: TASKS,
    help: 'The kind of target. Default: inferred from its values and the other options.',
  },
  ...OUTCOME_OPTIONS,
  ...WEIGHT_OPTIONS,
} as const satisfies OptionSpecs;

export interface TargetOptions extends OptionValues<typeof TARGET_OPTIONS> {
  readonly target: string;
  /** Columns that the effects of a treatment are not adjusted for. */
  readonly ignore?: readonly string[];
}

/** The keys of `TargetOptions` that are not in `TARGET_OPTIONS`. */
export const TARGET_KEYS = ['target', 'ignore'] as const;
