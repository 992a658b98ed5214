import { type ErrorCode, LeafwiseError } from '../../runtime/errors.ts';
import { formatNames, matchName } from '../../runtime/names.ts';
import { toCategoryColumn, toCodedColumn } from '../../table/create-table.ts';
import { type CodedColumn, type Column, MISSING_CODE } from '../../table/table.ts';
import type { Target, TargetColumn } from '../../table/target-column.ts';
import { parseBooleanLabel } from '../definition/labels.ts';
import type { ColumnOperations, TargetOperations } from '../definition/task-definition.ts';

export const MAX_CLASSES = 1000;

/** The index in `classes` of each label, or -1. If both are booleans in different spellings, they match by truth value. */
function matchClasses(classes: readonly string[], labels: readonly string[]): number[] {
  const [classValues, labelValues] = [classes, labels].map((names) => names.map(parseBooleanLabel));
  const areBoolean = ![...classValues, ...labelValues].includes(-1) && new Set(classValues).size === classes.length;
  return labels.map((label, code) => (areBoolean ? classValues.indexOf(labelValues[code]) : matchName(classes, label)));
}

/** Encodes a column with `classes`. Labels that match none are appended as new classes. */
export function encodeWithClasses(classes: readonly string[], column: Column): CodedColumn {
  const category = toCategoryColumn(column);
  const labels = [...classes];
  const newCodes = matchClasses(classes, category.labels).map((index, code) =>
    index >= 0 ? index : labels.push(category.labels[code]) - 1,
  );
  const isUnchanged = labels.length === newCodes.length && newCodes.every((newCode, code) => newCode === code);
  const codes = isUnchanged ? category.codes : category.codes.map((code) => (code < 0 ? code : newCodes[code]));
  return { ...category, labels, codes };
}

/** The guard of a feature that exists only for classes. `subject` names the feature in the error. */
export function requireClassification<AnyTarget extends Target>(
  target: AnyTarget,
  subject: string,
  code: ErrorCode = 'UNSUPPORTED',
  details?: LeafwiseError['details'],
): Extract<AnyTarget, { task: 'classification' }> {
  if (target.task === 'classification') return target as Extract<AnyTarget, { task: 'classification' }>;
  throw new LeafwiseError(
    code,
    `${subject} requires a classification target, but "${target.name}" is a ${target.task} target.`,
    details,
  );
}

function toColumn({ name, codes, classes }: TargetColumn<'classification'>): CodedColumn {
  return { name, type: 'category', codes, labels: classes };
}

export const CLASSIFICATION_TARGET: TargetOperations<'classification'> & ColumnOperations<'classification'> = {
  readTarget(column) {
    const { name, labels, codes } = toCodedColumn(column);
    if (labels.length <= MAX_CLASSES) return { task: 'classification', name, classes: labels, codes };
    const message = `The target "${name}" has ${labels.length} distinct values; the limit is ${MAX_CLASSES} classes.`;
    throw new LeafwiseError('BAD_TARGET', message);
  },
  toTarget: ({ task, name, classes }) => ({ task, name, classes }),
  toColumns: (targetColumn) => [toColumn(targetColumn)],
  alignTarget(target, targetColumn, rowCount) {
    if (!targetColumn) return { ...target, codes: new Int32Array(rowCount).fill(MISSING_CODE) };
    const { labels, codes } = encodeWithClasses(target.classes, toColumn(targetColumn));
    if (labels.length < target.classes.length + targetColumn.classes.length)
      return { ...targetColumn, classes: labels, codes };
    const message = `"${target.name}" holds ${formatNames(targetColumn.classes)} in this table; expected ${formatNames(target.classes)}.`;
    throw new LeafwiseError('UNKNOWN_CLASS', message);
  },
  getClasses: ({ classes }) => classes,
  describeTarget: ({ classes }) => `${classes.length} classes`,
};
