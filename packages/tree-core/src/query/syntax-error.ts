import { LeafwiseError } from '../runtime/errors.ts';
import type { ParseError } from './token-stream.ts';

const MAX_SUGGESTIONS = 4;
/** The maximum number of consecutive errors that one suggestion repairs. */
const MAX_REPAIRS = 4;
/** The number of characters that may be reparsed for suggestions; each attempt also pays for a similarity search. */
const REPAIR_BUDGET = 20_000;
const REPAIR_ATTEMPT_COST = 500;

/** The `details` of a `BAD_QUERY` error: offsets in UTF-16 code units, and complete texts that are known to parse. */
export interface QueryErrorDetails {
  readonly start: number;
  readonly end: number;
  readonly suggestions: readonly string[];
}

/** Parses a repaired text. Returns its error or, if it is valid, whether to suggest it. */
type RepairCheck = (text: string) => ParseError | boolean;

function suggestRepairs(text: string, error: ParseError, check: RepairCheck): string[] {
  let budget = REPAIR_BUDGET;
  const repair = (
    invalidText: string,
    { getSuggestions }: ParseError,
    repairCount: number,
    maxCount: number,
  ): string[] => {
    const repaired = new Set<string>();
    for (const { start, end, text: replacement } of getSuggestions()) {
      if (repaired.size >= maxCount || budget < 0 || (replacement === '' && repaired.size > 0)) break;
      const before = invalidText.slice(0, start);
      const candidate = (
        (replacement === '' ? before.trimEnd() : before) +
        replacement +
        invalidText.slice(end)
      ).trim();
      budget -= candidate.length + REPAIR_ATTEMPT_COST;
      const result = check(candidate);
      if (result === true) repaired.add(candidate);
      else if (result && repairCount < MAX_REPAIRS) {
        for (const repairedText of repair(candidate, result, repairCount + 1, repairCount === 1 ? 2 : 1))
          repaired.add(repairedText);
      }
    }
    return [...repaired].slice(0, maxCount);
  };
  return repair(text, error, 1, MAX_SUGGESTIONS);
}

/** The `BAD_QUERY` error for a query or an expression, with the repairs that pass `check`. */
export function createSyntaxError(text: string, error: ParseError, check: RepairCheck): LeafwiseError {
  const suggestions = suggestRepairs(text, error, check);
  const details = { start: error.span.start, end: error.span.end, suggestions } satisfies QueryErrorDetails;
  const hint = suggestions.length > 0 && suggestions[0].length <= 200 ? ` Try: ${suggestions[0]}` : '';
  return new LeafwiseError('BAD_QUERY', error.message + hint, details);
}
