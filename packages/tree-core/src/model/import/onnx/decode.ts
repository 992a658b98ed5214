import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { LeafwiseError } from '../../../runtime/errors.ts';
import { throwInvalidModel } from '../../serialize/invalid-model.ts';
import { assertWithinLimit, throwUnsupported } from '../source-model.ts';

// The field numbers and enum values are those of onnx.proto.
export const ELEMENT_TYPES = { float: 1, int32: 6, int64: 7, string: 8, double: 11 } as const;
const UINT8 = 2;
const EXTERNAL_LOCATION = 1;

/** An attribute or a tensor, flattened. A scalar is a list of one. */
export interface OnnxValue {
  readonly numbers: readonly number[];
  readonly strings: readonly string[];
}

export interface OnnxNode {
  readonly operator: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attributes: ReadonlyMap<string, OnnxValue>;
}

export interface OnnxInput {
  readonly name: string;
  readonly elementType: number;
  /** 0 for a dimension of variable size. */
  readonly shape: readonly number[];
}

export interface OnnxGraph {
  readonly producer: string;
  /** In topological order. */
  readonly nodes: readonly OnnxNode[];
  readonly inputs: readonly OnnxInput[];
  readonly constants: ReadonlyMap<string, OnnxValue>;
}

/** The values of each field. A varint is read as int64, and a fixed-width value as a float. */
type Message = ReadonlyMap<number, readonly (number | Uint8Array)[]>;
type ScalarType = 'int64' | 'float' | 'double';

const SCALAR_TYPES = new Map<WireType, ScalarType>([
  [WireType.Varint, 'int64'],
  [WireType.Bit32, 'float'],
  [WireType.Bit64, 'double'],
]);
const decoder = new TextDecoder();

function readAll(bytes: Uint8Array, readNext: (reader: BinaryReader) => void): void {
  const reader = new BinaryReader(bytes);
  try {
    for (let count = 1; reader.pos < reader.len; count++) {
      assertWithinLimit('fields in a message', count);
      readNext(reader);
    }
  } catch (error) {
    if (error instanceof LeafwiseError) throw error;
    throwInvalidModel('it is not a valid ONNX message, so it may be truncated');
  }
}

function decodeMessage(bytes: Uint8Array = new Uint8Array()): Message {
  const fields = new Map<number, (number | Uint8Array)[]>();
  let byteFieldCount = 0;
  readAll(bytes, (reader) => {
    const [field, wireType] = reader.tag();
    const scalarType = SCALAR_TYPES.get(wireType);
    if (!scalarType && wireType !== WireType.LengthDelimited)
      throwInvalidModel(`an ONNX field has the wire type ${wireType}`);
    // Each of these takes far more memory than a number, and the longest valid list has one per node.
    if (!scalarType) assertWithinLimit('nodes', byteFieldCount++);
    fields.getOrInsertComputed(field, () => []).push(scalarType ? Number(reader[scalarType]()) : reader.bytes());
  });
  return fields;
}

function listBytes(message: Message, field: number): Uint8Array[] {
  return message.get(field)?.filter((value) => typeof value !== 'number') ?? [];
}

function listStrings(message: Message, field: number): string[] {
  return listBytes(message, field).map((bytes) => decoder.decode(bytes));
}

function getString(message: Message, field: number): string {
  return listStrings(message, field).at(-1) ?? '';
}

function getMessage(message: Message, field: number): Message {
  return decodeMessage(listBytes(message, field).at(-1));
}

/** A repeated field may be packed or not. */
function listNumbers(message: Message, field: number, type: ScalarType | 'sfixed32' | 'sfixed64' = 'int64'): number[] {
  const numbers: number[] = [];
  for (const value of message.get(field) ?? []) {
    if (typeof value === 'number') numbers.push(value);
    else readAll(value, (reader) => numbers.push(Number(reader[type]())));
  }
  return numbers;
}

const RAW_TYPES = new Map<number, 'float' | 'double' | 'sfixed32' | 'sfixed64'>([
  [ELEMENT_TYPES.float, 'float'],
  [ELEMENT_TYPES.double, 'double'],
  [ELEMENT_TYPES.int32, 'sfixed32'],
  [ELEMENT_TYPES.int64, 'sfixed64'],
]);

function decodeTensor(tensor: Message): OnnxValue {
  if (listNumbers(tensor, 14)[0] === EXTERNAL_LOCATION) throwUnsupported('an ONNX model with external data');
  const [elementType] = listNumbers(tensor, 2);
  const [rawType, [rawData]] = [RAW_TYPES.get(elementType), listBytes(tensor, 9)];
  if (rawData && rawType) return { numbers: listNumbers(tensor, 9, rawType), strings: [] };
  if (rawData && elementType === UINT8) {
    assertWithinLimit('fields in a message', rawData.length);
    return { numbers: [...rawData], strings: [] };
  }
  const numbers = listNumbers(tensor, 4, 'float').concat(
    listNumbers(tensor, 5),
    listNumbers(tensor, 7),
    listNumbers(tensor, 10, 'double'),
  );
  return { numbers, strings: listStrings(tensor, 6) };
}

/** `x_as_tensor` is the float64 form of the attribute `x`, and takes its name. */
function decodeAttribute(bytes: Uint8Array): [name: string, value: OnnxValue] {
  const attribute = decodeMessage(bytes);
  const name = getString(attribute, 1).replace(/_as_tensor$/, '');
  if (attribute.has(5)) return [name, decodeTensor(getMessage(attribute, 5))];
  const numbers = listNumbers(attribute, 2).concat(
    listNumbers(attribute, 3),
    listNumbers(attribute, 7, 'float'),
    listNumbers(attribute, 8),
  );
  return [name, { numbers, strings: listStrings(attribute, 4).concat(listStrings(attribute, 9)) }];
}

function decodeNode(node: Message): OnnxNode {
  return {
    operator: getString(node, 4),
    inputs: listStrings(node, 1),
    outputs: listStrings(node, 2),
    attributes: new Map(listBytes(node, 5).map(decodeAttribute)),
  };
}

function decodeInput(valueInfo: Message): OnnxInput {
  const tensorType = getMessage(getMessage(valueInfo, 2), 1);
  const shape = listBytes(getMessage(tensorType, 2), 1).map(
    (dimension) => listNumbers(decodeMessage(dimension), 1)[0] ?? 0,
  );
  return { name: getString(valueInfo, 1), elementType: listNumbers(tensorType, 1)[0], shape };
}

export function decodeOnnxGraph(bytes: Uint8Array): OnnxGraph {
  const model = decodeMessage(bytes);
  const graph = getMessage(model, 7);
  const [nodes, tensors, inputs] = [1, 5, 11].map((field) => {
    const messages = listBytes(graph, field);
    assertWithinLimit('graph entries', messages.length);
    return messages.map((message) => decodeMessage(message));
  });
  const constants = new Map(tensors.map((tensor) => [getString(tensor, 8), decodeTensor(tensor)]));
  return {
    producer: getString(model, 2),
    nodes: nodes.map(decodeNode),
    inputs: inputs.map(decodeInput).filter(({ name }) => !constants.has(name)),
    constants,
  };
}

export function getNumbers({ attributes }: OnnxNode, name: string): readonly number[] {
  return attributes.get(name)?.numbers ?? [];
}

export function getStrings({ attributes }: OnnxNode, name: string): readonly string[] {
  return attributes.get(name)?.strings ?? [];
}
