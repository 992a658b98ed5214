import { allocateSharedFloat64, allocateSharedInt32, allocateSharedUint8 } from '../../runtime/allocation.ts';
import { createOptionError, LeafwiseError } from '../../runtime/errors.ts';
import { formatNames } from '../../runtime/names.ts';
import { formatCount } from '../../statistics/format.ts';
import { toCodedColumn } from '../../table/create-table.ts';
import { mixHash } from '../../table/row-hashes.ts';
import { createRowRange, filterRows } from '../../table/rows.ts';
import type { CodedColumn, Column, Rows } from '../../table/table.ts';
import { isNumeric, MISSING_CODE } from '../../table/table.ts';
import type { Target, TargetColumn } from '../../table/target-column.ts';
import { SCORE_ROLES } from '../../table/target-column.ts';
import { formatRows } from '../definition/invalid-rows.ts';
import { findLabelIndex, findTrueLabel, listCodesByFrequency } from '../definition/labels.ts';
import type { CompositeOperations, TargetOperations } from '../definition/task-definition.ts';
import { computeArmScores, createConstantNuisance, sumArmWeights } from './scores.ts';

const MAX_ARMS = 20;
export const MIN_ARM_ROWS = 10;

type TreatmentColumn = TargetColumn<'treatment'>;

/** The class whose rate is the outcome: `requested`, a true value, or the rarer of two. Null for a number. */
function selectOutcomeLabel(column: Column, requested: string | undefined): string | null {
  if (column.type === 'date')
    throw new LeafwiseError(
      'BAD_TARGET',
      `A treatment's outcome must be a class or a number, but "${column.name}" has type date.`,
    );
  const isBinary =
    !isNumeric(column) || column.values.every((value) => value === 0 || value === 1 || Number.isNaN(value));
  if (!isBinary && requested === undefined) return null;
  const coded = toCodedColumn(column);
  const labels = listCodesByFrequency(coded).map((code) => coded.labels[code]);
  if (requested !== undefined) {
    const index = findLabelIndex(labels, requested);
    if (index >= 0) return labels[index];
    throw new LeafwiseError(
      'UNKNOWN_CLASS',
      `"${column.name}" has no class "${requested}". Its classes are ${formatNames(labels)}.`,
    );
  }
  if (labels.length <= 2) return findTrueLabel(labels) ?? labels[labels.length - 1];
  throw createOptionError(
    'class',
    `must name the class of "${column.name}" that the treatment should affect: ${formatNames(labels)}.`,
  );
}

function readOutcomes(column: Column, label: string | null): Float64Array {
  if (label === null) {
    if (column.type === 'number') return column.values;
    throw new LeafwiseError('BAD_TARGET', `The outcome "${column.name}" has type ${column.type}; expected number.`);
  }
  const { codes, labels } = toCodedColumn(column);
  const labelCode = findLabelIndex(labels, label);
  return Float64Array.from(codes, (code) => (code < 0 ? Number.NaN : Number(code === labelCode)));
}

/** The arms that occur, with the control first. */
function listArms(column: CodedColumn, control: string | undefined): string[] {
  const { name, labels } = column;
  const present = listCodesByFrequency(column)
    .sort((first, second) => first - second)
    .map((code) => labels[code]);
  if (present.length < 2 || present.length > MAX_ARMS)
    throw new LeafwiseError(
      'BAD_TARGET',
      `The treatment "${name}" has ${formatCount(present.length, 'value')}; expected 2 to ${MAX_ARMS} arms.`,
    );
  if (control === undefined)
    throw createOptionError('control', `is required: name one of the arms of "${name}", ${formatNames(present)}.`);
  const index = findLabelIndex(present, control);
  if (index < 0)
    throw createOptionError(
      'control',
      `is "${control}", which no row of "${name}" has. Its values are ${formatNames(present)}.`,
    );
  return [present[index], ...present.toSpliced(index, 1)];
}

/** Throws if a row has another arm than those of `target`. */
function encodeRows(target: Target<'treatment'>, columns: readonly Column[]): TreatmentColumn {
  const { name, codes, labels } = toCodedColumn(columns[1]);
  const armByCode = labels.map((label) => findLabelIndex(target.arms, label));
  const isUnknown = (row: number): boolean => codes[row] >= 0 && armByCode[codes[row]] < 0;
  const outcomes = readOutcomes(columns[0], target.label);
  const [values, armCodes] = [allocateSharedFloat64(codes.length), allocateSharedInt32(codes.length)];
  for (let row = 0; row < codes.length; row++) {
    if (isUnknown(row))
      throw new LeafwiseError(
        'BAD_TARGET',
        `"${name}" has another arm than ${formatNames(target.arms)} in ${formatRows(codes.length, isUnknown)}.`,
      );
    armCodes[row] = codes[row] < 0 ? MISSING_CODE : armByCode[codes[row]];
    values[row] = codes[row] < 0 ? Number.NaN : outcomes[row];
  }
  const encoded = { ...TREATMENT_TARGET.toTarget(target), columns, notices: [], values, armCodes };
  const rows = filterRows(createRowRange(codes.length), (row) => !Number.isNaN(values[row]));
  const byArm = computeArmScores(encoded, rows, null, createConstantNuisance(encoded, rows, null));
  const roles = allocateSharedUint8(codes.length).fill(SCORE_ROLES.estimation);
  return { ...encoded, scores: { byArm, roles, estimatesEffects: false } };
}

/** Throws if an arm has too few of `rows`. A frequency weight counts as that many rows. */
export function assertArmSizes(targetColumn: TreatmentColumn, rows: Rows, weights: Float64Array | null): void {
  const { arms, armCodes, treatment } = targetColumn;
  const sizes = sumArmWeights(targetColumn, rows, weights);
  const arm = sizes.findIndex((size) => size < MIN_ARM_ROWS);
  if (arm < 0) return;
  const location =
    sizes[arm] > 0 && !weights
      ? ` (${formatRows(armCodes.length, (row) => armCodes[row] === arm && rows.includes(row))})`
      : '';
  throw new LeafwiseError(
    'BAD_TARGET',
    `The arm "${arms[arm]}" of "${treatment}" has ${formatCount(sizes[arm], 'row')} with an outcome${location}; an effect needs at least ${MIN_ARM_ROWS}.`,
  );
}

/** A number that the arms and outcomes of a table determine, whatever the order of its rows. */
export function computeOutcomeChecksum({ values, armCodes }: TreatmentColumn): number {
  const floats = Float32Array.from(values);
  return new Int32Array(floats.buffer).reduce(
    (sum, bits, row) => (Number.isNaN(floats[row]) ? sum : (sum + mixHash(mixHash(1, armCodes[row]), bits)) | 0),
    0,
  );
}

export const TREATMENT_TARGET: TargetOperations<'treatment'> & CompositeOperations<'treatment'> = {
  readTarget(columns, { control, goal = 'maximize', treatmentCost = 0, ...options }) {
    const [{ name }, { name: treatment }] = columns;
    const arms = listArms(toCodedColumn(columns[1]), control);
    const label = selectOutcomeLabel(columns[0], options.class);
    const outcome = label === null ? `"${name}"` : `rate of "${name}" being ${label}`;
    const notices =
      goal === 'maximize' ? [`A higher ${outcome} is taken as better; \`goal: minimize\` reverses that.`] : [];
    return {
      ...encodeRows({ task: 'treatment', name, treatment, arms, label, goal, treatmentCost }, columns),
      notices,
    };
  },
  alignTarget(target, columns, rowCount) {
    if (columns.length === 2) return encodeRows(target, columns);
    const { name, treatment, label, arms } = target;
    const codes = new Int32Array(rowCount).fill(MISSING_CODE);
    return encodeRows(target, [
      label === null
        ? { name, type: 'number', values: new Float64Array(rowCount).fill(Number.NaN) }
        : { name, type: 'category', codes, labels: [label] },
      { name: treatment, type: 'category', codes, labels: arms },
    ]);
  },
  toTarget: ({ task, name, treatment, arms, label, goal, treatmentCost }) => ({
    task,
    name,
    treatment,
    arms,
    label,
    goal,
    treatmentCost,
  }),
  toOptions: ({ treatment, arms, label, goal, treatmentCost }) => ({
    treatment,
    control: arms[0],
    class: label ?? undefined,
    goal,
    treatmentCost,
  }),
  toColumns: ({ columns }) => columns,
  getClasses: () => [],
};
