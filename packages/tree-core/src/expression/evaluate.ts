import { allocateSharedFloat64, allocateSharedInt32 } from '../runtime/allocation.ts';
import { getPresentRows } from '../table/bitmap/column-index.ts';
import { toCodedColumn } from '../table/create-table.ts';
import type { Call, ColumnReference, Constant, Derivation, Expression } from '../table/expression.ts';
import { getColumn } from '../table/lookup.ts';
import type { Column, Table } from '../table/table.ts';
import { isNumeric, MISSING_CODE } from '../table/table.ts';
import { MISSING_CONSTANT, removeConversion } from './create-call.ts';
import type { Kernel } from './kernels.ts';
import {
  createBandsKernel,
  createHourKernel,
  createLookupKernel,
  createRoundKernel,
  getHourLength,
  getRounding,
  KERNELS,
} from './kernels.ts';
import { createSourceTypeError, getExpressionScope } from './sources.ts';
import {
  findFixedLabels,
  foldCase,
  getConstants,
  getEnumeration,
  getRecoding,
  listBandLabels,
} from './value-labels.ts';

/** The intermediate results of a block stay in cache. */
const BLOCK_ROW_COUNT = 4096;

/** A compiled expression. */
interface Program {
  /** The values of the rows from `start`: `output` itself, or an array of its length that must not be modified. */
  readonly run: (start: number, output: Float64Array) => Float64Array;
  /** For a label, the text of each code. They are distinct, and may be unused. */
  readonly labels: readonly string[];
  /** Whether `labels` include those of a free-text column. */
  readonly isText: boolean;
}

const NO_LABELS = { labels: [], isText: false };

function allocateBlock(rowCount: number): Float64Array {
  return new Float64Array(Math.min(rowCount, BLOCK_ROW_COUNT));
}

function compileConstant({ rowCount }: Table, { value }: Constant): Program {
  const isLabel = typeof value === 'string';
  const values = allocateBlock(rowCount).fill(isLabel ? 0 : (value ?? Number.NaN));
  return { run: (_, { length }) => values.subarray(0, length), labels: isLabel ? [value] : [], isText: false };
}

function readCodes(output: Float64Array, codes: Int32Array): Float64Array {
  for (let row = 0; row < output.length; row++) output[row] = codes[row] === MISSING_CODE ? Number.NaN : codes[row];
  return output;
}

function compileColumn(table: Table, reference: ColumnReference): Program {
  const { name, type } = reference;
  const column = getColumn(table, name);
  if (type === 'label') {
    const { codes, labels } = toCodedColumn(column);
    const isText = column.type === 'text';
    return { run: (start, output) => readCodes(output, codes.subarray(start)), labels, isText };
  }
  if (isNumeric(column) && column.type === type)
    return { run: (start, { length }) => column.values.subarray(start, start + length), ...NO_LABELS };
  if (getPresentRows(column).count === 0) return compileConstant(table, MISSING_CONSTANT);
  throw createSourceTypeError(reference, column);
}

/** The first operand is evaluated into `output`. With `isFold`, the kernel combines it with each other one in turn. */
function applyKernel(kernel: Kernel, [first, ...rest]: readonly Program[], isFold = false): Program {
  let buffers: Float64Array[] | undefined;
  const run: Program['run'] = (start, output) => {
    // The first block is the longest.
    const blocks = buffers ?? rest.map(() => new Float64Array(output.length));
    buffers = blocks;
    const values = first.run(start, output);
    const others = rest.map((operand, index) => operand.run(start, blocks[index].subarray(0, output.length)));
    kernel(output, values, others[0] ?? values, others[1] ?? values);
    for (let index = 1; isFold && index < others.length; index++) kernel(output, output, others[index], output);
    return output;
  };
  return { run, ...NO_LABELS };
}

/** A function of a label is computed once per distinct label. */
function mapLabels(operand: Program, compute: (label: string) => number | boolean): Program {
  return applyKernel(createLookupKernel(operand.labels.map((label) => Number(compute(label)))), [operand]);
}

/** Recodes labels into `codeByLabel`, which it extends. */
function encodeLabels(
  operand: Program,
  codeByLabel: Map<string, number>,
  rename: (label: string) => string | null = (label) => label,
): Program {
  return mapLabels(operand, (label) => {
    const renamed = rename(label);
    return renamed === null ? Number.NaN : codeByLabel.getOrInsert(renamed, codeByLabel.size);
  });
}

function compileRecode(call: Call, operand: Program): Program {
  const { pairs, other } = getRecoding(call);
  const replacements = new Map(pairs);
  const codeByLabel = new Map<string, number>();
  // The replacements are listed even if the operand's labels are unknown, as in the schema of a SQL source.
  for (const label of [...replacements.values(), other]) if (label) codeByLabel.getOrInsert(label, codeByLabel.size);
  const { run } = encodeLabels(operand, codeByLabel, (label) =>
    replacements.has(label) ? (replacements.get(label) ?? null) : other === undefined ? label : other,
  );
  return { run, labels: [...codeByLabel.keys()], isText: operand.isText && other === undefined };
}

const TEXT_METHODS = { contains: 'includes', starts_with: 'startsWith', ends_with: 'endsWith' } as const;

function compileCall(table: Table, call: Call): Program {
  const { name } = call;
  const first = compileExpression(table, call.operands[0]);
  switch (name) {
    case 'round':
      return applyKernel(createRoundKernel(getRounding(call)), [first]);
    case 'hour':
      return applyKernel(createHourKernel(getHourLength(call)), [first]);
    case 'bands':
      return { ...applyKernel(createBandsKernel(getConstants<number>(call)), [first]), labels: listBandLabels(call) };
    case 'to_label': {
      const { first: firstValue, labels } = getEnumeration(call);
      return { ...applyKernel(createLookupKernel([...labels.keys()], firstValue), [first]), labels };
    }
    case 'recode':
      return compileRecode(call, first);
    case 'in': {
      const listed = new Set(getConstants<string>(call));
      return mapLabels(first, (label) => listed.has(label));
    }
    case 'length':
      return mapLabels(first, (label) => [...label].length);
    case 'contains':
    case 'starts_with':
    case 'ends_with': {
      const text = foldCase(getConstants<string>(call)[0]);
      return mapLabels(first, (label) => foldCase(label)[TEXT_METHODS[name]](text));
    }
    default: {
      const operands = [first, ...call.operands.slice(1).map((operand) => compileExpression(table, operand))];
      const codeByLabel = new Map<string, number>();
      const encoded = operands.map((operand, index) =>
        call.operands[index].type === 'label' && name !== 'is_missing' ? encodeLabels(operand, codeByLabel) : operand,
      );
      const program = applyKernel(KERNELS[name], encoded, name !== 'if');
      if (call.type !== 'label') return program;
      return { ...program, labels: [...codeByLabel.keys()], isText: operands.some(({ isText }) => isText) };
    }
  }
}

function compileExpression(table: Table, expression: Expression): Program {
  if (expression.kind === 'call') return compileCall(table, expression);
  return expression.kind === 'column' ? compileColumn(table, expression) : compileConstant(table, expression);
}

function computeValues({ run }: Program, rowCount: number): Float64Array {
  const values = allocateSharedFloat64(rowCount);
  for (let start = 0; start < rowCount; start += BLOCK_ROW_COUNT) {
    const output = values.subarray(start, start + BLOCK_ROW_COUNT);
    const result = run(start, output);
    if (result !== output) output.set(result);
  }
  return values;
}

function writeCodes(codes: Int32Array, values: Float64Array): void {
  for (let row = 0; row < values.length; row++) codes[row] = Number.isNaN(values[row]) ? MISSING_CODE : values[row];
}

function computeCodes({ run }: Program, rowCount: number): Int32Array {
  const codes = allocateSharedInt32(rowCount);
  const buffer = allocateBlock(rowCount);
  for (let start = 0; start < rowCount; start += BLOCK_ROW_COUNT)
    writeCodes(codes.subarray(start), run(start, buffer.subarray(0, rowCount - start)));
  return codes;
}

/**
 * The column of an expression that is not boolean; see `toColumnExpression`. Its labels are all that the expression can
 * give on this table, in no particular order unless they are fixed. Throws `UNKNOWN_COLUMN` or `COLUMN_TYPE`.
 */
export function evaluateExpression(table: Table, name: string, derivation: Derivation): Column {
  const { expression } = derivation;
  const program = compileExpression(getExpressionScope(table), expression);
  if (expression.type === 'number' || expression.type === 'date')
    return { name, type: expression.type, values: computeValues(program, table.rowCount), derivation };
  if (program.isText && table.isSchema)
    return { name, type: 'text', codes: new Int32Array(table.rowCount).fill(MISSING_CODE), labels: [], derivation };
  const isOrdered = findFixedLabels(expression) !== undefined && removeConversion(expression).type !== 'boolean';
  return {
    name,
    type: program.isText ? 'text' : 'category',
    codes: computeCodes(program, table.rowCount),
    labels: program.labels,
    ...(isOrdered && { isOrdered }),
    derivation,
  };
}
