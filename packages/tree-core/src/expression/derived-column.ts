import type { Derivation, Expression } from '../table/expression.ts';
import { sortLabels } from '../table/labels.ts';
import { findColumn } from '../table/lookup.ts';
import type { CodedColumn, Column, Table } from '../table/table.ts';
import { isNumeric, MISSING_CODE } from '../table/table.ts';
import { evaluateExpression } from './evaluate.ts';
import { printExpression, printSubject } from './print-expression.ts';
import { getExpressionKey, hasSources, isDerivedBy } from './sources.ts';
import { findFixedLabels } from './value-labels.ts';

const MAX_CACHED_COLUMNS = 8;

/** Keeps the labels that occur, sorted as a reader sorts them. */
function normalizeLabels(column: CodedColumn): CodedColumn {
  const { codes, labels } = column;
  const isUsed = new Uint8Array(labels.length + 1);
  for (let row = 0; row < codes.length; row++) isUsed[codes[row] + 1] = 1;
  const used = labels.filter((_, code) => isUsed[code + 1]);
  const kept = column.type === 'text' ? used : sortLabels(used);
  const codeByLabel = new Map(kept.map((label, code) => [label, code]));
  const newCodes = Int32Array.from(['', ...labels], (label, index) =>
    index === 0 ? MISSING_CODE : (codeByLabel.get(label) ?? MISSING_CODE),
  );
  for (let row = 0; row < codes.length; row++) codes[row] = newCodes[codes[row] + 1];
  return { ...column, labels: kept };
}

/** `evaluateExpression` for a column that becomes a part of its table. */
export function computeDerivedColumn(table: Table, name: string, derivation: Derivation): Column {
  const column = evaluateExpression(table, name, derivation);
  const keepsLabels = isNumeric(column) || table.isSchema || findFixedLabels(derivation.expression);
  return keepsLabels ? column : normalizeLabels(column);
}

/** Appends the derived columns of `template`, computed on `table` with the constants that they were parsed to. */
export function copyDerivedColumns(table: Table, template: Table): Table {
  const added = template.columns.flatMap(({ name, derivation }) =>
    derivation && hasSources(table, derivation.expression) ? [computeDerivedColumn(table, name, derivation)] : [],
  );
  const replaced = new Set(added.map(({ name }) => findColumn(table, name)));
  return { ...table, columns: [...table.columns.filter((column) => !replaced.has(column)), ...added] };
}

const caches = new WeakMap<readonly Column[], WeakRef<Map<string, Column>>>();

/**
 * The values of an expression that a condition tests: the table's own derived column if it has one. The others are
 * cached until the next collection, because the leaves of a tree test the same few expressions many times.
 */
export function getExpressionColumn(table: Table, expression: Expression): Column {
  const derived = table.columns.find((column) => isDerivedBy(column, expression));
  if (derived) return derived;
  const cache = caches.get(table.columns)?.deref() ?? new Map<string, Column>();
  caches.set(table.columns, new WeakRef(cache));
  const column = cache.getOrInsertComputed(getExpressionKey(expression), () =>
    evaluateExpression(table, printSubject(expression), { text: printExpression(expression), expression }),
  );
  for (const key of [...cache.keys()].slice(0, -MAX_CACHED_COLUMNS)) cache.delete(key);
  return column;
}
