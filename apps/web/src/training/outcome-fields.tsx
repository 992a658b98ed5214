import { OUTCOME_OPTIONS } from '@leafwise/tree-core/internal';
import { Select, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Options } from '../api/graphql.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { COLUMN_LABELS } from '../table/column-labels.ts';
import { OptionFields } from '../ui/option-fields.tsx';
import { useWorkspace } from '../workspace/workspace.ts';

const ANALYSES = {
  outcome: { label: 'Who has which outcome', keys: [] },
  treatment: {
    label: 'The effect of a treatment on it',
    keys: ['treatment', 'control', 'class', 'goal', 'treatmentCost', 'adjust'],
  },
  survival: { label: 'The time to an event', keys: ['event', 'class', 'horizon'] },
} as const;

export type Analysis = keyof typeof ANALYSES;

interface OutcomeFieldsProps {
  readonly target: string | null;
  readonly analysis: Analysis;
  readonly values: Options;
  readonly onChange: (analysis: Analysis, values: Options) => void;
}

/** The values of a column; undefined until one is named, or if it has too many. */
function useColumnLabels(column: unknown): readonly string[] | undefined {
  const { dataset } = useWorkspace();
  const pause = typeof column !== 'string';
  const { data, error } = useGraphqlQuery(COLUMN_LABELS, { dataset: dataset.name, column: String(column) }, { pause });
  return (!pause && !error && data?.dataset.outcome.classes) || undefined;
}

/** Chooses between a plain target, a treatment effect and a time to an event, with the options of each. */
export function OutcomeFields({ target, analysis, values, onChange }: OutcomeFieldsProps): ReactNode {
  const columns = useWorkspace()
    .dataset.columns.map(({ name }) => name)
    .filter((name) => name !== target);
  const control = useColumnLabels(values.treatment);
  const labels = useColumnLabels(analysis === 'survival' ? values.event : analysis === 'treatment' ? target : null);
  const keys: readonly string[] = ANALYSES[analysis].keys;
  const otherValues = Object.fromEntries(
    Object.entries(values).filter(([key]) => !Object.hasOwn(OUTCOME_OPTIONS, key)),
  );
  return (
    <Stack>
      <Select
        label="Analysis"
        data={Object.entries(ANALYSES).map(([value, { label }]) => ({ value, label }))}
        value={analysis}
        onChange={(value) => value && onChange(value as Analysis, otherValues)}
      />
      {keys.length > 0 && (
        <OptionFields
          group="learner"
          isVisible={(key) => keys.includes(key)}
          values={values}
          choices={{ treatment: columns, event: columns, control: control ?? [], class: labels ?? [] }}
          onChange={(changed) =>
            onChange(analysis, changed.treatment === values.treatment ? changed : { ...changed, control: undefined })
          }
        />
      )}
    </Stack>
  );
}
