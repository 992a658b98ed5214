import * as v from 'valibot';
import { TYPE_NOUNS } from '../expression/create-call.ts';
import { printExpression } from '../expression/print-expression.ts';
import { readExpression } from '../expression/read-expression.ts';
import { listNodes } from '../expression/sources.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import { NOTATIONS } from '../table/input-format.ts';
import { isNumeric, type Table } from '../table/table.ts';
import type { ColumnCondition, Condition } from './condition.ts';
import { getRangeFormat } from './condition.ts';
import { getTestColumn } from './test-column.ts';

/** The nesting depth of parentheses and `not` in a query. */
export const MAX_QUERY_DEPTH = 32;
/** Column tests in one query or structured condition. */
export const MAX_CONDITION_TESTS = 1000;
const MAX_CONDITION_VALUES = 100_000;
/** One level of parentheses can hold an `and` of `or`s of `and`s. */
const MAX_LEVELS = 4 * MAX_QUERY_DEPTH;
/** The range of `Date`, in milliseconds since 1970. */
export const MAX_DATE = 8.64e15;

const flagSchema = v.nullish(v.boolean(), false);
const boundSchema = v.nullish(v.strictObject({ value: v.pipe(v.number(), v.finite()), inclusive: v.boolean() }));
const subjectFields = { column: v.string(), expression: v.optional(v.unknown()) };
/** Validates one level only, so that `readCondition` checks the depth before it recurses. */
const nodeSchema = v.variant('kind', [
  v.strictObject({
    kind: v.literal('range'),
    ...subjectFields,
    lower: boundSchema,
    upper: boundSchema,
    isDate: flagSchema,
    notation: v.optional(v.picklist(NOTATIONS)),
    orMissing: flagSchema,
  }),
  v.strictObject({
    kind: v.literal('set'),
    ...subjectFields,
    values: v.array(v.string()),
    negated: flagSchema,
    orMissing: flagSchema,
  }),
  v.strictObject({ kind: v.literal('missing'), ...subjectFields }),
  v.strictObject({ kind: v.literal('not'), condition: v.unknown() }),
  v.strictObject({ kind: v.literal('and'), conditions: v.array(v.unknown()) }),
  v.strictObject({ kind: v.literal('or'), conditions: v.array(v.unknown()) }),
]);

function bindToColumn(test: ColumnCondition, table: Table): ColumnCondition {
  const tableColumn = getTestColumn(table, test);
  if (test.kind !== 'missing' && isNumeric(tableColumn) !== (test.kind === 'range')) {
    const expectedKind = isNumeric(tableColumn) ? 'range' : 'set';
    throw new LeafwiseError(
      'COLUMN_TYPE',
      `Column "${tableColumn.name}" has type ${tableColumn.type}; expected a ${expectedKind} condition, not a ${test.kind}.`,
    );
  }
  if (test.kind !== 'range') return { ...test, column: tableColumn.name };
  const { notation: _notation, ...range } = test;
  return { ...range, column: tableColumn.name, ...getRangeFormat(tableColumn) };
}

function validateTest(test: ColumnCondition): ColumnCondition {
  const { expression } = test;
  if (expression && test.kind !== 'missing' && (expression.type === 'label') !== (test.kind === 'set'))
    throw new LeafwiseError(
      'COLUMN_TYPE',
      `${printExpression(expression)} is ${TYPE_NOUNS[expression.type]}, which a ${test.kind} condition cannot test.`,
    );
  if (test.kind !== 'range') return test;
  const { lower, upper, isDate, ...rest } = test;
  if (isDate && [lower, upper].some((side) => side && Math.abs(side.value) > MAX_DATE)) {
    throw new LeafwiseError(
      'BAD_QUERY',
      `A bound on "${test.column}" is outside the date range; expected milliseconds since 1970, at most ${MAX_DATE}.`,
    );
  }
  return { ...rest, ...(lower && { lower }), ...(upper && { upper }), ...(isDate && { isDate }) };
}

/**
 * Validates a condition from a program or a file: its shape, its size and, with `table`, its columns. Omitted flags are
 * false. Throws `BAD_QUERY`, `LIMIT_EXCEEDED`, `UNKNOWN_COLUMN` or `COLUMN_TYPE`.
 */
export function readCondition(input: unknown, table?: Table): Condition {
  const counts = { tests: 0, groups: 0, values: 0 };
  const assertWithinLimit = (count: number, maxCount: number, noun: string): void => {
    if (count > maxCount)
      throw new LeafwiseError('LIMIT_EXCEEDED', `A condition may have at most ${maxCount} ${noun}.`);
  };
  const readNode = (value: unknown, path: string, depth: number): Condition => {
    assertWithinLimit(depth, MAX_LEVELS, 'levels');
    const result = v.safeParse(nodeSchema, value, { abortEarly: true });
    if (!result.success) {
      const errorPath = [path, v.getDotPath(result.issues[0])].filter(Boolean).join('.');
      throw new LeafwiseError('BAD_QUERY', `${errorPath} cannot be read. ${result.issues[0].message.slice(0, 200)}.`);
    }
    const node = result.output;
    if ('column' in node) {
      assertWithinLimit(++counts.tests, MAX_CONDITION_TESTS, 'tests');
      counts.values += node.kind === 'set' ? node.values.length : 0;

      const { expression: provided, ...fields } = node;
      const expression =
        provided === undefined || provided === null
          ? undefined
          : readExpression(provided, `${path}.expression`, 'BAD_QUERY');
      counts.values += expression ? listNodes(expression).length : 0;
      assertWithinLimit(counts.values, MAX_CONDITION_VALUES, 'values');
      const test = {
        ...(fields.kind === 'range'
          ? { ...fields, lower: fields.lower ?? undefined, upper: fields.upper ?? undefined }
          : fields),
        ...(expression && { expression }),
      };
      return validateTest(table ? bindToColumn(test, table) : test);
    }
    assertWithinLimit(++counts.groups, 2 * MAX_CONDITION_TESTS, 'groups');
    if (node.kind === 'not')
      return { kind: 'not', condition: readNode(node.condition, `${path}.condition`, depth + 1) };
    const conditions = node.conditions.map((part, index) => readNode(part, `${path}.conditions.${index}`, depth + 1));
    return { kind: node.kind, conditions };
  };
  return readNode(input, 'condition', 0);
}
