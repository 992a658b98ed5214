import { computeSum } from '../../../statistics/impurity.ts';
import { throwInvalidModel } from '../../serialize/invalid-model.ts';
import type { SourceColumn, SourceInput, SourceModel } from '../source-model.ts';
import { assertWithinLimit, listIndexNames, throwUnsupported } from '../source-model.ts';
import type { OnnxGraph, OnnxNode } from './decode.ts';
import { ELEMENT_TYPES, getNumbers, getStrings } from './decode.ts';

/** A tensor with one row per table row, as the source of each of its columns. */
type Tensor = readonly SourceInput[];

interface OperatorCall {
  readonly node: OnnxNode;
  readonly graph: OnnxGraph;
  readonly getTensor: (name: string) => Tensor;
}

export function throwUnsupportedOperator({ operator }: OnnxNode, detail = ''): never {
  const remedy = `Only ${Object.keys(OPERATORS).join(', ')} may precede one tree ensemble.`;
  return throwUnsupported(
    `the ONNX operator "${operator.slice(0, 50)}"${detail && ` ${detail}`}`,
    detail ? '' : remedy,
  );
}

/** Applies a non-decreasing float32 function. */
function mapValues(input: SourceInput, mapValue: (value: number) => number): SourceInput {
  const { encoding, transform } = input;
  const mapped = { ...input, missingValue: mapValue(input.missingValue) };
  if (!encoding) return { ...mapped, transform: transform ? (value) => mapValue(transform(value)) : mapValue };
  const valueByLabel = new Map(encoding.valueByLabel.entries().map(([label, value]) => [label, mapValue(value)]));
  return { ...mapped, encoding: { valueByLabel, otherValue: mapValue(encoding.otherValue) } };
}

/** An attribute with a value for each column, or one for all. */
function getColumnParameter(node: OnnxNode, name: string, index: number): number {
  const values = getNumbers(node, name);
  const value = values[values.length === 1 ? 0 : index];
  return Number.isFinite(value)
    ? value
    : throwInvalidModel(`"${name}" of ${node.operator} has no value for column ${index}`);
}

/** The labels of an encoder, whose input must be a raw column. */
function listEncoderLabels(node: OnnxNode, tensor: Tensor, prefix: string): string[] {
  if (tensor.some(({ encoding, transform, missingValue }) => encoding || transform || !Number.isNaN(missingValue)))
    throwUnsupportedOperator(node, 'on a column that is already imputed, scaled or encoded');
  const labels = [...getStrings(node, `${prefix}_strings`), ...getNumbers(node, `${prefix}_int64s`).map(String)];
  if (labels.length === 0) throwUnsupportedOperator(node, 'with categories that are neither text nor integers');
  assertWithinLimit('features', labels.length * tensor.length);
  return labels;
}

function selectColumns({ node, graph }: OperatorCall, tensor: Tensor): Tensor {
  const indices =
    graph.constants.get(node.inputs[1])?.numbers ?? throwUnsupportedOperator(node, 'with computed indices');
  return indices.map(
    (index) => tensor.at(index) ?? throwInvalidModel(`${node.operator} selects column ${index} of ${tensor.length}`),
  );
}

function assertColumnAxis(node: OnnxNode): void {
  if (Math.abs(getNumbers(node, 'axis')[0]) !== 1) throwUnsupportedOperator(node, 'on an axis other than the columns');
}

const OPERATORS: Readonly<Record<string, (call: OperatorCall, tensor: Tensor) => Tensor>> = {
  Identity: (_, tensor) => tensor,
  Reshape({ node, graph }, tensor) {
    const shape = graph.constants.get(node.inputs[1])?.numbers ?? [];
    const keepsRows =
      shape[0] <= 0 && (shape[1] === -1 || shape.slice(1).reduce((size, length) => size * length, 1) === tensor.length);
    return keepsRows ? tensor : throwUnsupportedOperator(node, 'with a shape that changes the rows');
  },
  Cast({ node, graph }, tensor) {
    const [type] = getNumbers(node, 'to');
    if (type === ELEMENT_TYPES.double) return tensor;
    if (type === ELEMENT_TYPES.float) return tensor.map((input) => ({ ...input, isFloat32: true }));
    // An encoder reads integer labels, which the cast leaves as they are.
    const readers = graph.nodes.filter(({ inputs }) => inputs.includes(node.outputs[0]));
    const isEncoded = readers.every(({ operator }) => operator.endsWith('Encoder'));
    return isEncoded ? tensor : throwUnsupportedOperator(node, `to the element type ${type}`);
  },
  Concat({ node, getTensor }) {
    assertColumnAxis(node);
    const tensors = node.inputs.map(getTensor);
    assertWithinLimit('features', computeSum(tensors.map(({ length }) => length)));
    return tensors.flat();
  },
  Gather(call, tensor) {
    assertColumnAxis(call.node);
    return selectColumns(call, tensor);
  },
  ArrayFeatureExtractor: selectColumns,
  Imputer({ node }, tensor) {
    if (node.attributes.has('imputed_value_int64s') || !Number.isNaN(getNumbers(node, 'replaced_value_float')[0]))
      throwUnsupportedOperator(node, 'for a value other than NaN');
    return tensor.map((input, index) => {
      if (input.encoding) throwUnsupportedOperator(node, 'on an encoded column');
      if (!Number.isNaN(input.missingValue)) return input;
      return { ...input, missingValue: getColumnParameter(node, 'imputed_value_floats', index) };
    });
  },
  Scaler: ({ node }, tensor) =>
    tensor.map((input, index) => {
      const [offset, scale] = ['offset', 'scale'].map((name) => getColumnParameter(node, name, index));
      if (scale <= 0 || !(input.isFloat32 || input.encoding))
        throwUnsupportedOperator(node, 'on float64 values or with a scale that is not positive');
      return mapValues(input, (value) => Math.fround(Math.fround(value - offset) * scale));
    }),
  OneHotEncoder({ node }, tensor) {
    if (tensor.length !== 1) throwUnsupportedOperator(node, 'on several columns at once');
    return listEncoderLabels(node, tensor, 'cats').map((label) => ({
      column: tensor[0].column,
      missingValue: 0,
      encoding: { valueByLabel: new Map([[label, 1]]), otherValue: 0 },
    }));
  },
  LabelEncoder({ node }, tensor) {
    const labels = listEncoderLabels(node, tensor, 'keys');
    const isFloat = node.attributes.has('values_floats');
    const values = getNumbers(node, isFloat ? 'values_floats' : 'values_int64s');
    if (values.length !== labels.length) throwUnsupportedOperator(node, 'with values that are not numbers');
    const otherValue = isFloat
      ? (getNumbers(node, 'default_float')[0] ?? 0)
      : (getNumbers(node, 'default_int64')[0] ?? -1);
    const encoding = { valueByLabel: new Map(labels.map((label, index) => [label, values[index]])), otherValue };
    return tensor.map(({ column }) => ({ column, missingValue: otherValue, encoding }));
  },
};

/** Each operator may wrap the transform of the one before it, and each threshold evaluates them all. */
const MAX_SCALER_DEPTH = 8;

/** Traces each column that `ensemble` reads back to a column of the graph's inputs. */
export function traceInputs(
  graph: OnnxGraph,
  ensemble: OnnxNode,
): Pick<SourceModel, 'columns' | 'hasColumnNames' | 'inputs'> {
  const columns: SourceColumn[] = [];
  const tensors = new Map<string, Tensor>();
  for (const { name, elementType, shape } of graph.inputs) {
    const width = shape.length === 1 ? 1 : shape[1];
    if (shape.length > 2 || !(width > 0))
      throwUnsupported(`the ONNX input "${name}", whose shape is not [rows, a fixed number of columns]`);
    assertWithinLimit('features', columns.length + width);
    const names = width === 1 ? [name] : listIndexNames(width, graph.inputs.length === 1 ? 'x' : `${name}_`);
    const isFloat32 = elementType !== ELEMENT_TYPES.double;
    tensors.set(
      name,
      names.map((columnName) => ({
        column: columns.push({ name: columnName }) - 1,
        missingValue: Number.NaN,
        isFloat32,
      })),
    );
  }
  const getTensor = (name: string): Tensor =>
    tensors.get(name) ?? throwInvalidModel(`no node computes the ONNX tensor "${name}"`);
  const scalerDepths = new Map<string, number>();
  let valueCount = 0;
  for (const node of graph.nodes.slice(0, graph.nodes.indexOf(ensemble))) {
    if (!Object.hasOwn(OPERATORS, node.operator)) throwUnsupportedOperator(node);
    const depth =
      node.inputs.reduce((max, name) => Math.max(max, scalerDepths.get(name) ?? 0), 0) +
      Number(node.operator === 'Scaler');
    if (depth > MAX_SCALER_DEPTH) throwUnsupportedOperator(node, `more than ${MAX_SCALER_DEPTH} times in sequence`);
    scalerDepths.set(node.outputs[0], depth);
    const tensor = getTensor(node.inputs[0]);
    valueCount += computeSum(tensor.map(({ encoding }) => encoding?.valueByLabel.size ?? 1));
    assertWithinLimit('node values', valueCount);
    tensors.set(node.outputs[0], OPERATORS[node.operator]({ node, graph, getTensor }, tensor));
  }
  return { columns, hasColumnNames: columns.length === graph.inputs.length, inputs: getTensor(ensemble.inputs[0]) };
}
