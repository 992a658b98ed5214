import type { Feature } from '@leafwise/tree-core';
import { type Column, type ColumnType, LeafwiseError, type NumericColumn } from '@leafwise/tree-core';
import type { MissingMarkers } from '@leafwise/tree-core/internal';
import { formatCount, trimCell } from '@leafwise/tree-core/internal';
import { quoteCell } from '../notice.ts';
import type { RawColumn } from '../raw/raw-table.ts';
import { assertNotCancelled, type ReadContext } from '../read-context.ts';
import { areSeasons, explainNumericLabels, MAX_ORDINAL_INVALID_COUNT, MAX_ORDINAL_VALUES } from './code-columns.ts';
import type { InferenceContext } from './conventions.ts';
import { createDateConversion, createInferenceContext, createNumberConversion } from './conventions.ts';
import type { FormatConversion } from './convert-cells.ts';
import { type ConvertedValues, convertCells, INVALID_VALUE } from './convert-cells.ts';
import { getMissingMarkers, mergeMissingMarkers, toInputProperty } from './input-format.ts';
import { createLabelColumn, createMarkerNotice, createMatchedColumn } from './labels.ts';
import type { ConventionOverrides } from './model-conventions.ts';
import { createModelConversion, findConventionOverrides } from './model-conventions.ts';
import { createTimeConversion, inferTimeNotation } from './notations.ts';
import { collectTypeEvidence, type TypeEvidence } from './type-evidence.ts';
import { countStrings, countValues } from './value-counts.ts';

export interface ColumnRequest {
  readonly column: RawColumn;
  /** Default: inferred from the cells. */
  readonly type?: ColumnType;
  /** The feature that the column is read for. */
  readonly feature?: Feature;
  /** With too many invalid cells for `type`, the column is read as labels, as if the type had been inferred. */
  readonly isTypeTentative?: boolean;
}

const MAX_INVALID_FRACTION = 0.05;
const DATE_NAME = /date|datum|fecha|day|when|time|birth|dob|start|since|sign.?up|joined|created|[_ ](at|on)$/i;

function hasLowCardinality(values: Float64Array): boolean {
  const seen = new Set([Number.NaN]);
  return values.every((value) => seen.add(value).size <= MAX_ORDINAL_VALUES + 1);
}

function isInvalidCountTolerable({ values, invalidCount }: ConvertedValues, presentCount: number): boolean {
  if (invalidCount <= 1) return true;
  if (invalidCount > presentCount * MAX_INVALID_FRACTION) return false;
  return invalidCount <= MAX_ORDINAL_INVALID_COUNT || !hasLowCardinality(values);
}

/** Spreadsheet serial dates from 1954 to 2064, in a column whose name suggests a date. */
function mayBeSerialDates(name: string, values: Float64Array): boolean {
  return DATE_NAME.test(name) && values.every((value) => !(value < 20_000 || value > 60_000));
}

function getSpecifiedType({ type, column: { declaredType } }: ColumnRequest): ColumnType | undefined {
  if (type || declaredType === 'string') return type;
  return declaredType === 'instant' ? 'date' : declaredType;
}

function getRequestMarkers({ feature }: ColumnRequest, { settings }: Pick<ReadContext, 'settings'>): MissingMarkers {
  return mergeMissingMarkers(feature?.input ?? {}, settings);
}

function inferNumericType(evidence: TypeEvidence, context: InferenceContext): NumericColumn['type'] | null {
  const { presentCount, numberCount, dateCount, timeCount } = evidence;
  const { name, declaredType } = evidence.valueCounts.column;
  if (dateCount * 2 > presentCount) return areSeasons(evidence) ? null : 'date';
  if (timeCount * 2 > presentCount) return 'number';
  if (numberCount * 2 <= presentCount || declaredType === 'string') return null;
  const explanation = explainNumericLabels(evidence, context);
  if (explanation === null) return 'number';
  const message = `"${name}" is read as labels, ${explanation}. \`numeric\` reads numbers.`;
  context.notices.push({ kind: 'type', column: name, message, option: 'numeric' });
  return null;
}

/** The notices for numbers that are written with a magnitude, as a bound or as a time. */
function describeNotations(
  { numbers, texts, valueCounts }: TypeEvidence,
  { stringValues, format }: FormatConversion,
): string[] {
  const { name } = valueCounts.column;
  if (format.notation) return [`"${name}" is read as times, ${format.notation}.`];
  const scaled = numbers.findIndex((number, index) => number?.exponent && stringValues[index] !== INVALID_VALUE);
  const isBound = (index: number): boolean => (numbers[index]?.boundSide ?? null) !== null;
  const bound = texts.find((_, index) => isBound(index));
  const messages: string[] = [];
  if (scaled >= 0) messages.push(`${quoteCell(texts[scaled] ?? '')} in "${name}" is read as ${stringValues[scaled]}.`);
  if (bound) {
    const cells = formatCount(countStrings(valueCounts, isBound), 'cell');
    messages.push(
      `"${name}" has ${cells} such as ${quoteCell(bound)}. Each is read as the nearest number that satisfies it, which biases a mean.`,
    );
  }
  return messages;
}

/** Returns null if too many cells are invalid and the type was not specified. */
function createNumericColumn(
  evidence: TypeEvidence,
  type: NumericColumn['type'],
  isTypeSpecified: boolean,
  context: InferenceContext,
  createConversion: (context: InferenceContext) => FormatConversion,
): NumericColumn | null {
  const { valueCounts, texts, presentCount, unit } = evidence;
  const { name } = valueCounts.column;
  const { notices } = context;
  // The notices of the conversion apply only if the column keeps this type.
  const conversionContext = { ...context, notices: [] };
  const conversion = createConversion(conversionContext);
  const converted = convertCells(valueCounts, conversion);
  const { values, invalidCount, invalidExamples } = converted;
  if (!isTypeSpecified && !isInvalidCountTolerable(converted, presentCount)) {
    const option = type === 'date' ? 'date' : 'numeric';
    const message = `"${name}" is not read as ${type}s, because it contains ${invalidExamples}. \`${option}\` makes such cells missing.`;
    notices.push({ kind: 'type', column: name, message, option });
    return null;
  }
  if (invalidCount > 0 && invalidCount === presentCount) {
    const message = `"${name}" must contain ${type}s, but contains ${invalidExamples}.`;
    throw new LeafwiseError('COLUMN_TYPE', message, { column: name });
  }
  notices.push(...conversionContext.notices);
  if (invalidCount > 0) {
    const cells = `${formatCount(invalidCount, 'other cell')} read as missing: ${invalidExamples}`;
    const message = `"${name}" contains ${type}s, with ${cells}.${isTypeSpecified ? '' : ' `categorical` keeps every cell.'}`;
    notices.push({ kind: 'stray-values', column: name, message, option: 'categorical' });
  }
  const isMarker = (index: number): boolean => texts[index] === null && trimCell(valueCounts.strings[index]) !== '';
  const markers = valueCounts.strings.filter((_, index) => isMarker(index)).map(trimCell);
  if (markers.length > 0) notices.push(createMarkerNotice(name, markers, countStrings(valueCounts, isMarker)));
  for (const text of type === 'number' ? describeNotations(evidence, conversion) : []) {
    const message = `${text} \`categorical\` keeps the cells as written.`;
    notices.push({ kind: 'number-format', column: name, message, option: 'categorical' });
  }
  const { isFraction, unit: formatUnit, notation } = conversion.format;
  if (type === 'number' && unit === '%' && isFraction) {
    const message = `Percentages in "${name}" are read as fractions: 5% is 0.05.`;
    notices.push({ kind: 'number-format', column: name, message, option: null });
  } else if (type === 'number' && unit !== '' && unit === (formatUnit ?? unit)) {
    const message = `"${name}" is read as numbers, without the ${quoteCell(unit)}. \`categorical\` keeps it as written.`;
    notices.push({ kind: 'number-format', column: name, message, option: 'categorical' });
  }
  if (!isTypeSpecified && type === 'number' && !notation && mayBeSerialDates(name, values)) {
    const message = `"${name}" is read as numbers, but may contain spreadsheet serial dates. \`date\` reads them as dates.`;
    notices.push({ kind: 'type', column: name, message, option: 'date' });
  }
  return { name, type, values, ...toInputProperty(conversion.format) };
}

function inferColumn(
  request: ColumnRequest,
  evidence: TypeEvidence,
  overrides: ConventionOverrides,
  context: InferenceContext,
): Column {
  const specifiedType = getSpecifiedType(request);
  const { valueCounts } = evidence;
  const { feature } = request;
  const { name, readError } = valueCounts.column;
  if (readError)
    throw new LeafwiseError('BAD_FILE', `The column "${name}" ${readError}, or exclude it with \`ignore\`.`, {
      column: name,
      option: 'ignore',
    });
  if (feature?.type === 'category') return createMatchedColumn(valueCounts, feature, context.settings);
  if (specifiedType === 'category' || specifiedType === 'text')
    return createLabelColumn(valueCounts, specifiedType, context);
  const type = specifiedType ?? inferNumericType(evidence, context);
  const isTypeSpecified = specifiedType !== undefined && !request.isTypeTentative;
  const createConversion = (conversionContext: InferenceContext): FormatConversion => {
    if (feature?.input) {
      const format = { ...feature.input, ...getRequestMarkers(request, context) };
      return createModelConversion({ evidence, format }, type ?? 'number', overrides, conversionContext);
    }
    if (type === 'date') return createDateConversion(evidence, conversionContext, isTypeSpecified);
    if (evidence.timeCount <= evidence.numberCount) return createNumberConversion(evidence, conversionContext);
    const format = { ...getMissingMarkers(context.settings), notation: inferTimeNotation(evidence) };
    return createTimeConversion(evidence, format, false);
  };
  const numericColumn = type && createNumericColumn(evidence, type, isTypeSpecified, context, createConversion);
  return numericColumn ?? createLabelColumn(valueCounts, undefined, context);
}

/** Infers the type of each column from all of its cells, and converts them. */
export function inferColumns(requests: readonly ColumnRequest[], context: ReadContext, delimiter?: string): Column[] {
  const evidenceByColumn = requests.map((request) =>
    collectTypeEvidence(countValues(request.column), getRequestMarkers(request, context), getSpecifiedType(request)),
  );
  assertNotCancelled(context.signal);
  const inferenceContext = createInferenceContext(evidenceByColumn, context, delimiter);
  const overrides = findConventionOverrides(
    requests.map(({ feature }, index) => ({ evidence: evidenceByColumn[index], format: feature?.input ?? {} })),
  );
  return requests.map((request, index) => inferColumn(request, evidenceByColumn[index], overrides, inferenceContext));
}
