import { quoteColumn } from '@leafwise/tree-core/internal';
import { NativeSelect, Select, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { capitalize } from '../../ui/format.ts';
import { useWorkspace } from '../../workspace/workspace.ts';

const DATE_PARTS = ['year', 'quarter', 'month', 'weekday', 'hour'];
const DEBOUNCE_MS = 250;
/** `part` applies to a date, and `bands` to a number. */
const URL_PARAMS = { by: parseAsString, part: parseAsString, bands: parseAsString, and: parseAsString };

export interface Grouping {
  /** The `by` argument of a breakdown or, if `isTimeline`, the date column. */
  readonly by: string;
  readonly isTimeline: boolean;
  /** False while `by` is the first of the columns. */
  readonly isChosen: boolean;
  readonly controls: ReactNode;
}

/** How a segment is broken down. `askedBy` is from its query, and replaces the controls. */
export function useGrouping(columns: readonly string[], askedBy: string | null): Grouping {
  const { dataset } = useWorkspace();
  const [parameters, setParameters] = useQueryStates(URL_PARAMS);
  const name = askedBy ?? parameters.by ?? columns.at(0) ?? '';
  const type = dataset.columns.find((column) => column.name === name)?.type;
  const part = DATE_PARTS.find((candidate) => type === 'date' && candidate === parameters.part);
  const [bandsText] = useDebouncedValue(parameters.bands, DEBOUNCE_MS);
  const edges =
    type === 'number' && parameters.bands ? (bandsText ?? '').split(/[,;\s]+/).filter((edge) => /\d/.test(edge)) : [];
  const second = type && parameters.and !== name && columns.find((column) => column === parameters.and);
  const column = quoteColumn(name);
  const first = part ? `${part}(${column})` : edges.length > 0 ? `bands(${column}, ${edges.join(', ')})` : null;
  const controls = (
    <>
      <Select
        size="xs"
        w={170}
        aria-label="Narrow by"
        leftSection="By"
        searchable
        data={type ? columns : [name]}
        value={name}
        disabled={askedBy !== null}
        onChange={(by) => setParameters({ by, bands: null })}
      />
      {type === 'date' && (
        <NativeSelect
          size="xs"
          aria-label="Date part"
          data={[
            { value: '', label: 'Over time' },
            ...DATE_PARTS.map((value) => ({ value, label: capitalize(value) })),
          ]}
          value={part ?? ''}
          onChange={({ target }) => setParameters({ by: name, part: target.value || null })}
        />
      )}
      {type === 'number' && (
        <TextInput
          size="xs"
          w={130}
          aria-label="Band edges"
          placeholder="Bands at 12, 24"
          value={parameters.bands ?? ''}
          onChange={({ target }) => setParameters({ by: name, bands: target.value || null })}
        />
      )}
      {type && (
        <Select
          size="xs"
          w={170}
          aria-label="And by"
          placeholder="And by…"
          searchable
          clearable
          clearButtonProps={{ 'aria-label': 'Clear the second column', 'aria-hidden': false }}
          data={columns.filter((other) => other !== name)}
          value={second || null}
          onChange={(and) => setParameters({ by: name, and })}
        />
      )}
    </>
  );
  return {
    by: second ? `${first ?? column}, ${quoteColumn(second)}` : (first ?? name),
    isTimeline: type === 'date' && !part && !second,
    isChosen: (askedBy ?? parameters.by) !== null,
    controls,
  };
}
