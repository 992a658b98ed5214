import { TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';

interface DateFieldProps extends Omit<TextInputProps, 'value' | 'onChange' | 'type'> {
  /** Milliseconds since 1970. */
  readonly value: number | undefined;
  readonly hasTime: boolean;
  /** Called with undefined while the date is incomplete. */
  readonly onChange: (value: number | undefined) => void;
}

/** A date, or a date and time in UTC, as the table stores it. */
export function DateField({ value, hasTime, onChange, ...inputProps }: DateFieldProps): ReactNode {
  const isoText = value === undefined || Number.isNaN(value) ? '' : new Date(value).toISOString();
  const timeProps = {
    type: 'datetime-local',
    // The browser's normal form, so that React does not reset the field while the user types.
    value: isoText.replace(/(:00)?\.000Z$|\.?0*Z$/, ''),
    max: '9999-12-31T23:59:59',
    step: (value ?? 0) % 1000 === 0 ? 1 : 0.001,
    description: 'Time in UTC',
  };
  return (
    <TextInput
      inputWrapperOrder={['label', 'input', 'description']}
      {...inputProps}
      {...(hasTime ? timeProps : { type: 'date', value: isoText.slice(0, 10), max: '9999-12-31' })}
      onChange={({ target }) => onChange(Number.isNaN(target.valueAsNumber) ? undefined : target.valueAsNumber)}
    />
  );
}
