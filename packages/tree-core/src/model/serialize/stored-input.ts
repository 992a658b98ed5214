import * as v from 'valibot';
import { readExpression } from '../../expression/read-expression.ts';
import { type FileLayout, type InputFormat, NOTATIONS } from '../../table/input-format.ts';
import type { Feature, InputSchema } from '../model.ts';

const finiteSchema = v.pipe(v.number(), v.finite());
const flagSchema = v.optional(v.boolean());
const textSchema = v.optional(v.string());
const markersSchema = v.optional(v.array(v.string()));

export const inputFormatSchema = v.object({
  missing: markersSchema,
  notMissing: markersSchema,
  decimal: v.optional(v.picklist(['point', 'comma'])),
  unit: textSchema,
  isFraction: flagSchema,
  dateOrder: v.optional(v.picklist(['dmy', 'mdy'])),
  maxYear: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1099), v.maxValue(9999))),
  notation: v.optional(v.picklist(NOTATIONS)),
  hasSerialDates: flagSchema,
  hasNamedDates: flagSchema,
  isStrict: flagSchema,
  spellings: v.optional(v.picklist(['exact', 'spacing', 'case'])),
  isBoolean: flagSchema,
  aliases: v.optional(v.array(v.tuple([v.string(), v.string()]))),
} satisfies Record<keyof InputFormat, unknown>);

export const featureSchema = v.object({
  name: v.string(),
  type: v.picklist(['number', 'date', 'category']),
  labels: v.array(v.string()),
  isOrdered: flagSchema,
  labelCount: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
  input: v.optional(inputFormatSchema),
  expression: v.optional(
    v.pipe(
      v.unknown(),
      v.transform((input) => readExpression(input, 'The model file is damaged: "expression"', 'BAD_MODEL')),
    ),
  ),
  range: v.optional(v.tuple([finiteSchema, finiteSchema])),
  isComplete: flagSchema,
  hasSmallIntegers: flagSchema,
} satisfies Record<keyof Feature, unknown>);

export const fileLayoutSchema = v.object({
  sheet: textSchema,
  delimiter: v.optional(v.pipe(v.string(), v.length(1))),
  encoding: textSchema,
  hasHeader: flagSchema,
  headerRowCount: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
} satisfies Record<keyof FileLayout, unknown>);

export const inputSchema = v.object({
  layout: fileLayoutSchema,
  columns: v.array(featureSchema),
  sources: v.optional(v.array(featureSchema)),
} satisfies Record<keyof InputSchema, unknown>);
