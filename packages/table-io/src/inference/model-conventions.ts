import type { DateOrder, DecimalSeparator, InputFormat } from '@leafwise/tree-core/internal';
import { isTimeNotation, listAcceptedUnits } from '@leafwise/tree-core/internal';
import { inferMaxYear } from './century.ts';
import type { InferenceContext } from './conventions.ts';
import {
  createFormatDateConversion,
  createFormatNumberConversion,
  getUnanimousValue,
  resolveDateOrder,
  resolveDecimalSeparator,
} from './conventions.ts';
import type { FormatConversion } from './convert-cells.ts';
import { createTimeConversion, inferMonthNotation } from './notations.ts';
import type { TypeEvidence } from './type-evidence.ts';

/** The conventions that a file to score demonstrably uses instead of the model's. */
export interface ConventionOverrides {
  readonly decimal: DecimalSeparator | null;
  readonly dateOrder: DateOrder | null;
}

export interface ModelColumn {
  readonly evidence: TypeEvidence;
  readonly format: InputFormat;
}

/** The convention that some cells of a column require and none contradicts. */
function getProvenConventions(evidence: TypeEvidence): ConventionOverrides {
  return {
    decimal: evidence.hasMixedSeparators ? null : evidence.decimalSeparator,
    dateOrder: evidence.hasMixedDateOrders ? null : evidence.dateOrder,
  };
}

/** A file has another convention than the training file if a column proves one that differs from its format. */
export function findConventionOverrides(columns: readonly ModelColumn[]): ConventionOverrides {
  const findOverride = <Key extends keyof ConventionOverrides>(key: Key): ConventionOverrides[Key] | null =>
    getUnanimousValue(
      columns.map(({ evidence, format }) => {
        const proven = getProvenConventions(evidence)[key];
        return format[key] && proven !== format[key] ? proven : null;
      }),
    );
  return { decimal: findOverride('decimal'), dateOrder: findOverride('dateOrder') };
}

/** The option if it is set; else the model's convention unless the file proves the other; else undefined. */
function selectConvention<Key extends keyof ConventionOverrides>(
  key: Key,
  { evidence, format }: ModelColumn,
  overrides: ConventionOverrides,
  { settings, notices }: InferenceContext,
): InputFormat[Key] {
  const expected = format[key];
  if (settings[key] || !expected) return settings[key] as InputFormat[Key];
  const isMixed = key === 'decimal' ? evidence.hasMixedSeparators : evidence.hasMixedDateOrders;
  const selected = isMixed ? expected : (getProvenConventions(evidence)[key] ?? overrides[key] ?? expected);
  if (selected !== expected) {
    const { name } = evidence.valueCounts.column;
    const message = `"${name}" is read with \`${key}: ${selected}\`, which cells of this file require. The model was trained with \`${key}: ${expected}\`.`;
    notices.push({ kind: key === 'decimal' ? 'number-format' : 'date-order', column: name, message, option: key });
  }
  return selected as InputFormat[Key];
}

/** Converts a column of a file to score. A convention that the model lacks is inferred from the file. */
export function createModelConversion(
  column: ModelColumn,
  type: 'number' | 'date',
  overrides: ConventionOverrides,
  context: InferenceContext,
): FormatConversion {
  const { evidence } = column;
  if (type === 'date') {
    const dateOrder = selectConvention('dateOrder', column, overrides, context) ?? resolveDateOrder(evidence, context);
    const maxYear = context.settings.maxYear ?? column.format.maxYear ?? inferMaxYear(evidence, context);
    const format = {
      ...column.format,
      dateOrder: dateOrder ?? undefined,
      maxYear,
      notation: inferMonthNotation(evidence),
    };
    return { ...createFormatDateConversion(evidence, format), format };
  }
  const { notation } = column.format;
  if (isTimeNotation(notation)) return createTimeConversion(evidence, { ...column.format, notation }, true);
  const decimal = selectConvention('decimal', column, overrides, context) ?? resolveDecimalSeparator(evidence, context);
  const format = { ...column.format, decimal: decimal ?? undefined };
  // A workbook stores plain numbers, and displays them with a unit that its CSV export then contains.
  const units = [...listAcceptedUnits(format), ...(format.unit || format.isStrict ? [] : [evidence.unit])];
  return { ...createFormatNumberConversion(evidence, format, units), format };
}
