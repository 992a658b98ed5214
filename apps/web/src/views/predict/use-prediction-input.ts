import { parseAsJson, useQueryState } from 'nuqs';
import type { Cell } from '../../api/graphql.ts';

/** An absent key is an unknown value; null is a value known to be missing. */
export type PredictionInput = ReadonlyMap<string, Cell | null>;

type Entry = [string, Cell | null];

function isEntry(entry: unknown): entry is Entry {
  return (
    Array.isArray(entry) &&
    typeof entry[0] === 'string' &&
    (entry[1] === null || ['string', 'number'].includes(typeof entry[1]))
  );
}

const ENTRIES_PARSER = parseAsJson((json) => (Array.isArray(json) && json.every(isEntry) ? json : null));

/** Stores the prediction form's values in the URL. */
export function usePredictionInput(): [PredictionInput, (values: PredictionInput) => void] {
  const [entries, setEntries] = useQueryState('case', ENTRIES_PARSER);
  return [new Map(entries), (values) => setEntries(values.size > 0 ? [...values] : null)];
}
