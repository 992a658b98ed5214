import { Autocomplete, Checkbox, MultiSelect, Select, SimpleGrid, TagsInput, type TextInputProps } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import type { ReactNode } from 'react';
import { graphql, type Options } from '../api/graphql.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { formatOptionLabel } from '../ui/option-labels.ts';
import { QueryBoundary } from '../ui/states.tsx';
import { NumberField } from './number-field.tsx';
import { formatChoiceLabel } from './option-labels.ts';

export const OPTION_SPECS = graphql(`
  query OptionSpecs($group: OptionGroup!) {
    options(group: $group) { key type help choices min max default placeholder }
  }
`);

type OptionSpec = ResultOf<typeof OPTION_SPECS>['options'][number];

interface FieldProps {
  readonly spec: OptionSpec;
  readonly value: unknown;
  /** The only values of a text or list option, if they are known. */
  readonly choices?: readonly string[];
  /** Common values of a text option. */
  readonly suggestions?: readonly string[];
  /** `undefined` selects the server's default. */
  readonly onChange: (value: unknown) => void;
}

function OptionField({ spec, value, choices, suggestions = [], onChange }: FieldProps): ReactNode {
  const label = formatOptionLabel(spec.key);
  const fieldProps = {
    label,
    description: spec.help,
    // A placeholder such as NAME or A,B is for the command line. One with a colon shows a syntax.
    placeholder: spec.placeholder?.includes(':')
      ? spec.placeholder
      : String(spec.default ?? (spec.type === 'list' ? 'None' : 'Automatic')),
    inputWrapperOrder: ['label', 'input', 'error', 'description'] as TextInputProps['inputWrapperOrder'],
  };
  const listProps = {
    value: (value ?? []) as string[],
    onChange: (items: string[]) => onChange(items.length > 0 ? items : undefined),
  };
  const selectProps = {
    value: (value ?? null) as string | null,
    onChange: (item: string | null) => onChange(item ?? undefined),
  };
  if (choices && spec.type === 'list')
    return <MultiSelect {...fieldProps} {...listProps} placeholder="Choose columns" data={choices} searchable />;
  if (choices)
    return (
      <Select
        {...fieldProps}
        {...selectProps}
        placeholder={
          /^weight$|Column$/.test(spec.key)
            ? 'None'
            : /^(treatment|control|event)$/.test(spec.key)
              ? 'Choose one'
              : 'Automatic'
        }
        data={choices}
        searchable
        clearable
      />
    );
  switch (spec.type) {
    case 'choice': {
      const data = spec.choices?.map((choice) => ({ value: choice, label: formatChoiceLabel(choice) }));
      return <Select {...fieldProps} {...selectProps} data={data} clearable />;
    }
    case 'list':
      return <TagsInput {...fieldProps} {...listProps} />;
    case 'text':
      return (
        <Autocomplete
          {...fieldProps}
          data={suggestions}
          value={String(value ?? '')}
          onChange={(text) => onChange(text || undefined)}
        />
      );
    case 'boolean':
      return (
        <Checkbox
          label={label}
          description={spec.help}
          checked={Boolean(value ?? spec.default)}
          onChange={({ target }) => onChange(target.checked)}
        />
      );
    default:
      return (
        <NumberField
          {...fieldProps}
          isInteger={spec.type === 'integer'}
          min={spec.min}
          max={spec.max}
          value={value as number | undefined}
          onChange={onChange}
        />
      );
  }
}

interface OptionFieldsProps {
  readonly group: ReturnType<typeof graphql.scalar<'OptionGroup'>>;
  readonly isVisible: (key: string) => boolean;
  readonly values: Options;
  /** By option key; see `FieldProps`. */
  readonly choices?: Readonly<Record<string, readonly string[] | undefined>>;
  readonly suggestions?: Readonly<Record<string, readonly string[]>>;
  readonly onChange: (values: Options) => void;
}

/** A form generated from the server's option specs. */
export function OptionFields(props: OptionFieldsProps): ReactNode {
  const { group, isVisible, values, choices, suggestions, onChange } = props;
  return (
    <QueryBoundary result={useGraphqlQuery(OPTION_SPECS, { group })}>
      {({ options }) => (
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          {options
            .filter(({ key }) => isVisible(key))
            .sort((a, b) => Number(a.type === 'boolean') - Number(b.type === 'boolean'))
            .map((spec) => (
              <OptionField
                key={spec.key}
                spec={spec}
                value={values[spec.key]}
                choices={choices?.[spec.key]}
                suggestions={suggestions?.[spec.key]}
                onChange={(value) => onChange({ ...values, [spec.key]: value })}
              />
            ))}
        </SimpleGrid>
      )}
    </QueryBoundary>
  );
}
