import { Group, Select } from '@mantine/core';
import { parseAsFloat, parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { NumberField } from '../ui/number-field.tsx';
import type { Model } from '../workspace/workspace.ts';

const PARAMETERS = { priorClass: parseAsString, prior: parseAsFloat };

/** The `prior` option that the URL specifies, and its control. Both are absent unless the model stores its training class shares. */
export function usePriorField({
  target: { classes },
  origin,
}: Model): [prior: string[] | undefined, control: ReactNode] {
  const [{ priorClass, prior }, setParameters] = useQueryStates(PARAMETERS);
  if (!classes?.length || origin) return [undefined, null];
  const label = classes.find((item) => item === priorClass) ?? classes[classes.length - 1];
  const control = (
    <Group gap="xs" grow align="start" maw={320}>
      <Select
        label="Prior of class"
        allowDeselect={false}
        data={classes}
        value={label}
        onChange={(selected) => setParameters({ priorClass: selected })}
      />
      <NumberField
        label="True share"
        title="Corrects the probabilities of a model that was trained on an oversampled table"
        placeholder="As trained"
        min={0}
        max={1}
        value={prior ?? undefined}
        onChange={(share) => setParameters({ prior: share ?? null })}
      />
    </Group>
  );
  // A share of 0 is a prefix of every valid one.
  return [prior ? [`${label}=${prior}`] : undefined, control];
}
