import { createValueReader } from '@leafwise/tree-core/internal';
import { Autocomplete, Button, Select, Stack, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import { type ReactNode, useState } from 'react';
import { useClient } from 'urql';
import { toApiError } from '../../api/api-error.ts';
import { type Cell, graphql } from '../../api/graphql.ts';
import { useAsyncAction } from '../../api/use-async-action.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { DateField } from '../../ui/date-field.tsx';
import { formatDate, toValueFormat } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { NumberField } from '../../ui/number-field.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useShowMore } from '../../ui/use-show-more.tsx';
import { type Model, useWorkspace } from '../../workspace/workspace.ts';
import type { PredictionInput } from './use-prediction-input.ts';

const SINGLE_ROW = graphql(`
  query SingleRow($dataset: String!, $offset: Int!) { dataset(name: $dataset) { rows(page: { offset: $offset, limit: 1 }) { columns rows { cells } } } }
`);

const INPUTS = graphql(
  `query Inputs($model: ID!) { model(id: $model) { definitions inputs { name type notation labels labelCount hasTime isUsed } } }`,
);

type Feature = ResultOf<typeof INPUTS>['model']['inputs'][number];

/** Random rows are sampled from the start of a long table, because small offsets are fast to query. */
const MAX_RANDOM_OFFSET = 100_000;
const INITIAL_FIELD_COUNT = 40;

interface ValueFieldProps {
  readonly feature: Feature;
  readonly value: Cell | null | undefined;
  readonly onChange: (value: Cell | undefined) => void;
}

/** A date in the URL is text, as is a time or a month of a random row. */
function parseOrderedValue(feature: Feature, value: Cell | null | undefined): number | undefined {
  const { type, input } = toValueFormat(feature);
  const number = typeof value === 'string' ? createValueReader(type, input)(value) : value;
  return number == null || Number.isNaN(number) ? undefined : number;
}

function ValueField({ feature, value, onChange }: ValueFieldProps): ReactNode {
  const { name, type, notation, labels, labelCount, hasTime } = feature;
  const fieldProps = { label: name, placeholder: value === null ? 'Missing' : 'Unknown' };
  const text = String(value ?? '');
  if (type === 'number')
    return (
      <NumberField {...fieldProps} notation={notation} value={parseOrderedValue(feature, value)} onChange={onChange} />
    );
  if (type === 'date')
    return (
      <DateField
        {...fieldProps}
        hasTime={hasTime}
        value={parseOrderedValue(feature, value)}
        onChange={(time) => onChange(time === undefined ? undefined : formatDate(time))}
      />
    );
  // Free text has no list of labels.
  if (labelCount > labels.length || labelCount === 0)
    return (
      <Autocomplete
        {...fieldProps}
        data={labels}
        limit={50}
        value={text}
        onChange={(input) => onChange(input || undefined)}
      />
    );
  return (
    <Select
      {...fieldProps}
      searchable
      clearable
      data={labels}
      value={text || null}
      onChange={(label) => onChange(label ?? undefined)}
    />
  );
}

interface PredictionFormProps {
  readonly model: Model;
  readonly values: PredictionInput;
  readonly onChange: (values: PredictionInput) => void;
}

export function PredictionForm({ model, values, onChange }: PredictionFormProps): ReactNode {
  const { dataset } = useWorkspace();
  const result = useModelQuery(INPUTS, model, {});
  const { inputs: features = [], definitions = [] } = result.data?.model ?? {};
  const usedFeatures = features.filter(({ isUsed }) => isUsed);
  const [fields, showMoreButton] = useShowMore(usedFeatures, INITIAL_FIELD_COUNT);
  const client = useClient();
  const { runAction } = useAsyncAction();
  // Changing the key discards the fields' internal state, such as a partially typed number.
  const [formKey, setFormKey] = useState(0);

  function resetForm(nextValues: PredictionInput): void {
    onChange(nextValues);
    setFormKey(formKey + 1);
  }

  async function loadRandomRow(): Promise<void> {
    const offset = Math.floor(Math.random() * Math.min(dataset.rowCount, MAX_RANDOM_OFFSET));
    const { data, error } = await client.query(SINGLE_ROW, { dataset: dataset.name, offset });
    if (!data) throw toApiError(error);
    const { columns, rows } = data.dataset.rows;
    resetForm(new Map(usedFeatures.map(({ name }) => [name, rows[0].cells[columns.indexOf(name)] ?? null])));
  }

  function setValue(name: string, value: Cell | undefined): void {
    const nextValues = new Map(values);
    if (value === undefined) nextValues.delete(name);
    else nextValues.set(name, value);
    onChange(nextValues);
  }

  const actions = (
    <>
      <Button size="xs" variant="default" disabled={!result.data} onClick={() => runAction(loadRandomRow)}>
        Random row
      </Button>
      <Button size="xs" variant="default" disabled={values.size === 0} onClick={() => resetForm(new Map())}>
        Clear
      </Button>
    </>
  );
  return (
    <Panel title="The case" actions={actions}>
      <QueryBoundary result={result} height={320}>
        {() => (
          <Stack gap="sm" key={formKey}>
            {fields.map((feature) => (
              <ValueField
                key={feature.name}
                feature={feature}
                value={values.get(feature.name)}
                onChange={(value) => setValue(feature.name, value)}
              />
            ))}
            {showMoreButton}
            {definitions.length > 0 && (
              <Text size="xs" c="dimmed" style={{ overflowWrap: 'anywhere' }}>
                The model computes {definitions.join('; ')}.
              </Text>
            )}
            {usedFeatures.length < features.length && (
              <Text size="xs" c="dimmed" lineClamp={4}>
                The model does not use {features.flatMap(({ name, isUsed }) => (isUsed ? [] : name)).join(', ')}.
              </Text>
            )}
          </Stack>
        )}
      </QueryBoundary>
    </Panel>
  );
}
