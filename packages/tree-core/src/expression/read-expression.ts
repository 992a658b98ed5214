import * as v from 'valibot';
import type { ErrorCode } from '../runtime/errors.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import type { Expression, FunctionName } from '../table/expression.ts';
import { VALUE_TYPES } from '../table/expression.ts';
import { TIME_NOTATIONS } from '../table/input-format.ts';
import {
  CallError,
  createCall,
  MAX_EXPRESSION_DEPTH,
  MAX_EXPRESSION_NODES,
  toColumnExpression,
} from './create-call.ts';
import { SIGNATURES } from './signatures.ts';
import { listSources } from './sources.ts';

const finiteSchema = v.pipe(v.number(), v.finite());
const instantSchema = v.pipe(
  v.number(),
  v.integer(),
  v.check((value) => !Number.isNaN(new Date(value).getTime()), 'The date is out of range'),
);
const kind = v.literal('constant');

/** Validates one level only, so that `readExpression` checks the depth before it recurses. */
const nodeSchema = v.variant('kind', [
  v.strictObject({
    kind: v.literal('column'),
    type: v.picklist(['number', 'date', 'label']),
    name: v.string(),
    notation: v.optional(v.picklist(TIME_NOTATIONS)),
  }),
  v.variant('type', [
    v.strictObject({ kind, type: v.literal('number'), value: v.nullable(finiteSchema) }),
    v.strictObject({ kind, type: v.literal('date'), value: v.nullable(instantSchema) }),
    v.strictObject({ kind, type: v.literal('label'), value: v.nullable(v.pipe(v.string(), v.nonEmpty())) }),
    v.strictObject({ kind, type: v.literal('boolean'), value: v.null() }),
  ]),
  v.strictObject({
    kind: v.literal('call'),
    type: v.optional(v.picklist(VALUE_TYPES)),
    name: v.picklist(Object.keys(SIGNATURES) as FunctionName[]),
    operands: v.pipe(v.array(v.unknown()), v.maxLength(MAX_EXPRESSION_NODES)),
  }),
]);

function readNode(input: unknown, depth: number): Expression {
  if (depth > MAX_EXPRESSION_DEPTH) throw new CallError(`It nests more than ${MAX_EXPRESSION_DEPTH} operations.`);
  const result = v.safeParse(nodeSchema, input, { abortEarly: true });
  if (!result.success) throw new CallError(`${result.issues[0].message.slice(0, 200)}.`);
  const node = result.output;
  if (node.kind !== 'call') return node;
  return createCall(
    node.name,
    node.operands.map((operand) => readNode(operand, depth + 1)),
  );
}

/** Validates the expression of a derived column from a program or a file: its shape, its types and its size. */
export function readExpression(input: unknown, path: string, code: ErrorCode): Expression {
  try {
    const expression = readNode(input, 0);
    if (listSources(expression).length === 0) throw new CallError('It uses no column.');
    return expression.type === 'boolean' ? toColumnExpression(expression) : expression;
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    throw new LeafwiseError(code, `${path} is not a valid expression. ${error.message}`);
  }
}
