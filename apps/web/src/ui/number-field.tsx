import { formatValue, type TimeNotation } from '@leafwise/tree-core/internal';
import { TextInput, type TextInputProps } from '@mantine/core';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { toValueFormat } from './format.ts';
import { parseTypedNumber } from './parse-typed-number.ts';

interface NumberRange {
  readonly min?: number | null;
  readonly max?: number | null;
  readonly isInteger?: boolean;
  /** Set for a column of times, whose values are seconds. */
  readonly notation?: string | null;
}

interface NumberFieldProps extends NumberRange, Omit<TextInputProps, 'value' | 'onChange' | 'min' | 'max'> {
  readonly value: number | undefined;
  /** Called with undefined while the text is blank or invalid. */
  readonly onChange: (value: number | undefined) => void;
}

function findViolation(value: number | undefined, { min, max, isInteger, notation }: NumberRange): string | undefined {
  if (value === undefined) return undefined;
  if (Number.isNaN(value)) return notation ? `Enter a time as ${notation}.` : 'Enter a number, such as -0.5 or 1,500.';
  if (isInteger && !Number.isInteger(value)) return 'Enter a whole number.';
  if (min != null && value < min) return `The minimum is ${min}.`;
  return max != null && value > max ? `The maximum is ${max}.` : undefined;
}

/**
 * The only number input. It never rewrites the text while the user types, states how it reads any text that is not a
 * plain decimal, and blocks the submission of its form while the text is invalid.
 */
export function NumberField(props: NumberFieldProps): ReactNode {
  const { value, onChange, min, max, isInteger, notation, ...inputProps } = props;
  const range = { min, max, isInteger, notation };
  const timeNotation = (notation ?? undefined) as TimeNotation | undefined;
  const formatText = (number: number | undefined): string =>
    number === undefined ? '' : formatValue(toValueFormat({ type: 'number', notation }), number);
  const inputRef = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState<{ text: string; value: number | undefined } | null>(null);
  const [isFocused, setIsFocused] = useState(false);
  const text = draft && (isFocused || draft.value === value) ? draft.text : formatText(value);
  const parsed = parseTypedNumber(text, timeNotation);
  const violation = findViolation(parsed, range);
  useEffect(() => inputRef.current?.setCustomValidity(violation ?? ''), [violation]);

  function handleChange(newText: string): void {
    const number = parseTypedNumber(newText, timeNotation);
    const newValue = findViolation(number, range) ? undefined : number;
    setDraft({ text: newText, value: newValue });
    onChange(newValue);
  }

  const isPlain = /^-?\d*\.?\d*$/.test(text.trim()) || text === formatText(parsed);
  // A prefix of a value, such as `-`, `1e` or `6:3`, is not an error until the user leaves the field.
  const isIncomplete = isFocused && (Boolean(notation) || /^[-+−.,]*$|[\d.][,e][-+]?$/i.test(text));
  return (
    <TextInput
      autoComplete="off"
      inputWrapperOrder={['label', 'input', 'error', 'description']}
      {...inputProps}
      ref={inputRef}
      value={text}
      error={isIncomplete ? undefined : violation}
      description={
        isPlain || violation || parsed === undefined ? inputProps.description : `Read as ${formatText(parsed)}`
      }
      onChange={({ target }) => handleChange(target.value)}
      onFocus={() => {
        setDraft({ text, value });
        setIsFocused(true);
      }}
      onBlur={() => setIsFocused(false)}
    />
  );
}
