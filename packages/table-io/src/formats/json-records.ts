import { LeafwiseError } from '@leafwise/tree-core';
import { computeSum, formatNames, matchName } from '@leafwise/tree-core/internal';
import type { ReadContext } from '../read-context.ts';

export type JsonObject = Readonly<Record<string, unknown>>;

const SAMPLE_KEY_COUNT = 100;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function areIntegers(keys: readonly string[]): boolean {
  return keys.every((key) => /^\d+$/.test(key));
}

/** How well `groups` serve as columns: the values of a column have one type, and its labels recur. */
function scoreAsColumns(groups: readonly (readonly unknown[])[]): { isUniform: boolean; repeatCount: number } {
  const present = groups.map((group) => group.filter((value) => value !== null && value !== undefined));
  const labels = present.map((group) => group.filter((value) => typeof value === 'string'));
  return {
    isUniform: present.every((group) => new Set(group.map((value) => typeof value)).size <= 1),
    repeatCount: computeSum(labels.map((group) => group.length - new Set(group).size)),
  };
}

/** Whether the outer keys of an object of objects are columns, as pandas writes by default, or rows. */
function detectOuterKeys(outerKeys: readonly string[], objects: readonly JsonObject[]): 'columns' | 'rows' {
  const innerKeys = Object.keys(objects[0]);
  if (areIntegers(innerKeys)) return 'columns';
  const sample = objects.slice(0, SAMPLE_KEY_COUNT);
  const sampleKeys = innerKeys.slice(0, SAMPLE_KEY_COUNT);
  const hasSameKeys = sample.every((object) => sampleKeys.every((key) => key in object && !isObject(object[key])));
  if (areIntegers(outerKeys) || !hasSameKeys) return 'rows';
  const asColumns = scoreAsColumns(sample.map((object) => sampleKeys.map((key) => object[key])));
  const asRows = scoreAsColumns(sampleKeys.map((key) => sample.map((object) => object[key])));
  if (asColumns.isUniform !== asRows.isUniform) return asColumns.isUniform ? 'columns' : 'rows';
  if (asColumns.repeatCount > 2 * asRows.repeatCount) return 'columns';
  if (asRows.repeatCount > 2 * asColumns.repeatCount) return 'rows';
  const message = `The keys ${formatNames(outerKeys)} may name columns or rows. Use \`jsonKeys: columns\` or \`jsonKeys: rows\`.`;
  throw new LeafwiseError('AMBIGUOUS_FILE', message, { option: 'jsonKeys' });
}

/** Converts `{"age": [1, 2]}`, or an object of objects, to records. Row keys other than integers become `index`. */
function* convertKeyedTable(document: JsonObject, { settings }: ReadContext): Generator<unknown> {
  const [names, values] = [Object.keys(document), Object.values(document)];
  const [first] = values;
  if (
    Array.isArray(first) &&
    values.every((value): value is unknown[] => Array.isArray(value) && value.length === first.length)
  ) {
    yield names;
    for (const row of first.keys()) yield values.map((column) => column[row]);
  } else if (!isObject(first) || !values.every(isObject)) {
    yield document;
  } else if ((settings.jsonKeys ?? detectOuterKeys(names, values)) === 'rows') {
    const hasIndex = !areIntegers(names);
    for (const [row, record] of values.entries()) yield hasIndex ? { index: names[row], ...record } : record;
  } else {
    const keys = [...new Set(values.flatMap(Object.keys))];
    const hasIndex = !areIntegers(keys);
    yield hasIndex ? ['index', ...names] : names;
    for (const key of keys)
      yield [...(hasIndex ? [key] : []), ...values.map((column) => (Object.hasOwn(column, key) ? column[key] : null))];
  }
}

/** The rows of a JSON document: objects, or arrays of which the first is the header. */
export function findRecords(document: unknown, context: ReadContext): Iterable<unknown> {
  const { settings, notices, modelLayout } = context;
  if (Array.isArray(document)) return document;
  if (!isObject(document)) return [document];
  const { columns, data } = document;
  if (Array.isArray(columns) && Array.isArray(data) && data.every(Array.isArray)) return [columns, ...data];
  const isRecordList = (value: unknown): value is unknown[] =>
    Array.isArray(value) && (isObject(value[0]) || Array.isArray(value[0]));
  const lists = Object.entries(document).flatMap(([key, value]) => (isRecordList(value) ? [{ key, value }] : []));
  if (lists.length === 0) return convertKeyedTable(document, context);
  const keys = lists.map(({ key }) => key);
  const longest = lists.reduce((best, list) => (list.value.length > best.value.length ? list : best));
  const selected = lists[matchName(keys, settings.sheet ?? modelLayout.sheet ?? '')] ?? longest;
  if (lists.length > 1) {
    const message = `Read the list "${selected.key}" of ${formatNames(keys)}. \`sheet\` chooses another.`;
    notices.push({ kind: 'sheet', column: null, message, option: 'sheet' });
  }
  return selected.value;
}
