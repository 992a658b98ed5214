import { MultiSelect, Select, SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Options } from '../api/graphql.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { COLUMN_LABELS } from '../table/column-labels.ts';
import { useWorkspace } from '../workspace/workspace.ts';

interface MonotonicFieldsProps {
  readonly target: string | null;
  readonly values: Options;
  readonly onChange: (values: Options) => void;
}

const DIRECTION_LABELS = { increasing: 'May only rise with', decreasing: 'May only fall with' };

function ClassField({ target, values, onChange }: MonotonicFieldsProps & { readonly target: string }): ReactNode {
  const { data } = useGraphqlQuery(COLUMN_LABELS, { dataset: useWorkspace().dataset.name, column: target });
  const classes = data?.dataset.outcome.classes ?? [];
  return (
    <Select
      label="Class whose probability is constrained"
      placeholder={classes.length > 2 ? 'Choose a class' : 'The rarer one'}
      data={classes}
      value={(values.class ?? null) as string | null}
      onChange={(label) => onChange({ ...values, class: label ?? undefined })}
      searchable
      clearable
    />
  );
}

/** The `monotonic` option as one list of columns per direction, and the class that it refers to. */
export function MonotonicFields({ target, values, onChange }: MonotonicFieldsProps): ReactNode {
  const { columns } = useWorkspace().dataset;
  const entries = (values.monotonic ?? []) as string[];
  const names = columns
    .filter(
      ({ name, type, orderedLabels }) => name !== target && (type === 'number' || type === 'date' || orderedLabels),
    )
    .map(({ name }) => name);
  const hasClasses =
    values.task === 'classification' || columns.some(({ name, type }) => name === target && type === 'category');
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }}>
      {Object.entries(DIRECTION_LABELS).map(([direction, label]) => {
        const suffix = `=${direction}`;
        const others = entries.filter((entry) => !entry.endsWith(suffix));
        return (
          <MultiSelect
            key={direction}
            label={label}
            placeholder="Numbers or ordered columns"
            data={names.filter((name) => !others.some((entry) => entry.slice(0, entry.lastIndexOf('=')) === name))}
            value={entries.filter((entry) => entry.endsWith(suffix)).map((entry) => entry.slice(0, -suffix.length))}
            onChange={(selected) =>
              onChange({ ...values, monotonic: [...others, ...selected.map((name) => name + suffix)] })
            }
            searchable
          />
        );
      })}
      {target !== null && hasClasses && entries.length > 0 && (
        <ClassField target={target} values={values} onChange={onChange} />
      )}
    </SimpleGrid>
  );
}
