import { computeSum } from '../statistics/impurity.ts';
import { countDistinct, createValueBuckets } from './binning/value-buckets.ts';
import { countLabels } from './frequencies.ts';
import { type CodedColumn, type Column, isNumeric, type Rows } from './table.ts';

/** With fewer rows, all-distinct values are no evidence of an identifier. */
const MIN_ROWS = 20;
const MIN_DISTINCT_FRACTION = 0.8;
const IDENTIFIER_WORD = /(^|[^a-z])(id|key|index|row|unnamed)([^a-z]|$)/;

const ENTITY_WORD =
  /(^|[^a-z])(id|key)([^a-z]|$)|^(customer|client|patient|subject|participant|user|account|household)$/;

function splitCamelCase(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
}

export interface IdentifierEvidence {
  /** The rows that have a value. */
  readonly count: number;
  readonly distinct: number;
  /** Whether `distinct` is an engine's estimate. */
  readonly isEstimate: boolean;
  /** `max - min` if every row holds an integer; otherwise NaN. */
  readonly integerRange: number;
}

/**
 * Whether a column identifies rows: nearly all labels are distinct, or it holds unique integers under a name such as
 * `id`. Unique integers under another name may be an age or a week number. `getEvidence` is called only if needed.
 */
export function isIdentifierByEvidence({ name, type }: Column, getEvidence: () => IdentifierEvidence): boolean {
  const hasIdentifierWord = IDENTIFIER_WORD.test(splitCamelCase(name));
  if (type === 'date' || (type === 'number' && !hasIdentifierWord && !/id$/i.test(name))) return false;
  const { count, distinct, isEstimate, integerRange } = getEvidence();
  if (count < MIN_ROWS || distinct < count * (type === 'number' && !isEstimate ? 1 : MIN_DISTINCT_FRACTION))
    return false;
  // `USERID` and `PAID` have the same suffix, so in that case the values must also be dense, as serial numbers are.
  return type !== 'number' || integerRange < (hasIdentifierWord ? Infinity : 2 * count);
}

const NO_EVIDENCE: IdentifierEvidence = { count: 0, distinct: 0, isEstimate: false, integerRange: Number.NaN };

function measureIntegers(values: Float64Array, rows: Rows): IdentifierEvidence {
  let min = Infinity;
  let max = -Infinity;
  let isAscending = true;
  for (let index = 0; index < rows.length; index++) {
    const value = values[rows[index]];
    if (!Number.isInteger(value)) return NO_EVIDENCE;
    if (value < min) min = value;
    if (value > max) max = value;
    else isAscending = false;
  }
  const distinct = isAscending ? rows.length : countDistinct(createValueBuckets(values, rows));
  return { count: rows.length, distinct, isEstimate: false, integerRange: max - min };
}

function measureLabels(column: CodedColumn, rows: Rows): IdentifierEvidence {
  if (column.labels.length < MIN_ROWS * MIN_DISTINCT_FRACTION) return NO_EVIDENCE;
  const counts = countLabels(column, rows);
  return { ...NO_EVIDENCE, count: computeSum(counts), distinct: computeSum(counts.map(Math.sign)) };
}

export function isIdentifier(column: Column, rows: Rows): boolean {
  return isIdentifierByEvidence(column, () =>
    isNumeric(column) ? measureIntegers(column.values, rows) : measureLabels(column, rows),
  );
}

/** Whether a column names many entities, such as customers, of which each has several rows. */
export function isRepeatingIdentifier(column: Column, rows: Rows): boolean {
  if (column.type === 'date' || !ENTITY_WORD.test(splitCamelCase(column.name))) return false;
  const { count, distinct } = isNumeric(column) ? measureIntegers(column.values, rows) : measureLabels(column, rows);
  return distinct >= MIN_ROWS && distinct < count * MIN_DISTINCT_FRACTION;
}
