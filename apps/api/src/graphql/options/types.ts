import { READ_OPTIONS } from '@leafwise/table-io/options';
import { DIAGNOSIS_OPTIONS, LEARNER_OPTIONS, type OptionSpec, type OptionSpecs } from '@leafwise/tree-core';
import {
  CAMPAIGN_OPTIONS,
  DISCOVER_OPTIONS,
  DRIVER_OPTIONS,
  EVALUATION_OPTIONS,
  EXPORT_OPTIONS,
  HONESTY_OPTIONS,
  LEAF_TABLE_OPTIONS,
  PAGE_OPTIONS,
  RANK_OPTIONS,
  SCORE_TARGET_OPTIONS,
  SCORING_OPTIONS,
} from '@leafwise/tree-core/internal';
import { type ClassType, Float, Int } from 'type-graphql';
import { arg } from '../decorators.ts';
import { defineEnumType, defineInputType, defineObjectType, nullable, type TypeRef } from '../define-type.ts';
import { JsonScalar } from '../scalars.ts';

const OPTION_TYPE_REFS: Record<OptionSpec['type'], TypeRef> = {
  choice: String,
  integer: Int,
  number: Float,
  boolean: Boolean,
  text: String,
  list: [String],
};

export const OPTION_GROUPS = {
  learner: LEARNER_OPTIONS,
  reading: READ_OPTIONS,
  rank: RANK_OPTIONS,
  discovery: DISCOVER_OPTIONS,
  evaluation: EVALUATION_OPTIONS,
  leafTable: LEAF_TABLE_OPTIONS,
  honesty: HONESTY_OPTIONS,
  page: PAGE_OPTIONS,
  export: EXPORT_OPTIONS,
};

function formatHelp(spec: OptionSpec): string {
  const choices = spec.type === 'choice' ? ` One of: ${spec.choices.join(', ')}.` : '';
  return `${spec.help}${choices}${spec.default === undefined ? '' : ` Default: ${spec.default}.`}`;
}

function defineOptionsInput(name: string, description: string, specs: OptionSpecs): ClassType {
  const fields = Object.entries(specs).map(([key, spec]) => [
    key,
    [nullable(OPTION_TYPE_REFS[spec.type]), formatHelp(spec)] as const,
  ]);
  return defineInputType<OptionSpecs>(name, description, Object.fromEntries(fields));
}

export const LearnerInput = defineOptionsInput('LearnerOptions', 'Training options.', LEARNER_OPTIONS);
const OutcomeInput = defineOptionsInput(
  'OutcomeOptions',
  'The columns and settings of a treatment or survival target.',
  SCORE_TARGET_OPTIONS,
);
export const outcomeArg = arg(
  'outcome',
  nullable(OutcomeInput),
  'Makes the target a treatment effect or a time to an event. Default: that of the segment.',
);
export const ReadInput = defineOptionsInput('ReadOptions', 'File reading options.', READ_OPTIONS);
export const RankInput = defineOptionsInput('RankOptions', 'Column ranking options.', RANK_OPTIONS);
export const DiscoverInput = defineOptionsInput('DiscoverOptions', 'Subgroup discovery options.', DISCOVER_OPTIONS);
export const EvaluationInput = defineOptionsInput(
  'EvaluationOptions',
  'Resampling options. Set at most one method.',
  EVALUATION_OPTIONS,
);
export const LeafTableInput = defineOptionsInput(
  'LeafTableOptions',
  'Sorting and filtering of the leaf table.',
  LEAF_TABLE_OPTIONS,
);
export const HonestyInput = defineOptionsInput(
  'HonestyOptions',
  'Resampling options of `checkLeaves`.',
  HONESTY_OPTIONS,
);
export const DriverInput = defineOptionsInput('DriverOptions', 'Options of the search for drivers.', DRIVER_OPTIONS);
export const CampaignInput = defineOptionsInput(
  'CampaignOptions',
  'The economics and the limit of a campaign.',
  CAMPAIGN_OPTIONS,
);
export const DiagnosisInput = defineOptionsInput('DiagnosisOptions', 'Options of a diagnosis.', DIAGNOSIS_OPTIONS);
export const ScoringInput = defineOptionsInput('ScoringOptions', 'Options of scoring a file.', SCORING_OPTIONS);
export const ExportInput = defineOptionsInput('ExportOptions', 'Model export options.', EXPORT_OPTIONS);
export const PageInput = defineOptionsInput('PageOptions', 'Pagination and sorting of rows.', PAGE_OPTIONS);

export type NamedSpec = OptionSpec & { readonly key: string };

export const OptionGroupEnum = defineEnumType(
  'OptionGroup',
  'The options of one input type.',
  Object.keys(OPTION_GROUPS),
);

export const OptionSpecType = defineObjectType<NamedSpec>(
  'OptionSpec',
  'The definition of an option, for generating forms.',
  {
    key: [String, 'The field name in the input type.'],
    type: [
      defineEnumType(
        'OptionType',
        'The value type of an option. A list contains strings.',
        Object.keys(OPTION_TYPE_REFS),
      ),
      'The value type.',
    ],
    help: [String, 'The help text.'],
    choices: [nullable([String]), 'The allowed values of a choice.'],
    min: [nullable(Float), 'The minimum of a number.'],
    max: [nullable(Float), 'The maximum of a number.'],
    default: [nullable(JsonScalar), 'The default value; null if it depends on the data or on other options.'],
    placeholder: [nullable(String), 'The placeholder of a text or list value.'],
  },
);
