import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

// The messages of onnx.proto that a model needs. The numbers are its field numbers and enum values.

const ELEMENT_TYPES = { int64: 7, string: 8, double: 11 } as const;
export type ElementType = keyof typeof ELEMENT_TYPES;
export const ML_DOMAIN = 'ai.onnx.ml';

/** A number is encoded as a varint; text, bytes and messages are length-delimited. */
type Field = readonly [field: number, value: number | string | Uint8Array];

function encodeMessage(fields: readonly Field[]): Uint8Array {
  const writer = new BinaryWriter();
  for (const [field, value] of fields) {
    if (typeof value === 'number') writer.tag(field, WireType.Varint).int64(value);
    else if (typeof value === 'string') writer.tag(field, WireType.LengthDelimited).string(value);
    else writer.tag(field, WireType.LengthDelimited).bytes(value);
  }
  return writer.finish();
}

function repeatField(field: number, values: readonly Field[1][]): Field[] {
  return values.map((value) => [field, value]);
}

function encodePacked(kind: 'int64' | 'float' | 'double', values: Iterable<number>): Uint8Array {
  const writer = new BinaryWriter();
  for (const value of values) writer[kind](value);
  return writer.finish();
}

export type Tensor = { readonly dims: readonly number[] } & (
  | { readonly doubles: Iterable<number> }
  | { readonly ints: Iterable<number> }
  | { readonly strings: readonly string[] }
);

export function encodeTensor(name: string, tensor: Tensor): Uint8Array {
  const head: Field[] = [...repeatField(1, tensor.dims), [8, name]];
  if ('doubles' in tensor)
    return encodeMessage([...head, [2, ELEMENT_TYPES.double], [10, encodePacked('double', tensor.doubles)]]);
  if ('ints' in tensor)
    return encodeMessage([...head, [2, ELEMENT_TYPES.int64], [7, encodePacked('int64', tensor.ints)]]);
  return encodeMessage([...head, [2, ELEMENT_TYPES.string], ...repeatField(6, tensor.strings)]);
}

export type Attribute =
  | number
  | { readonly type: ElementType }
  | { readonly tensor: Tensor }
  | { readonly floats: readonly number[] }
  | { readonly ints: readonly number[] }
  | { readonly strings: readonly string[] };

function getAttributeFields(value: Attribute): Field[] {
  const withType = (type: number, fields: Field[]): Field[] => [[20, type], ...fields];
  if (typeof value === 'number') return withType(2, [[3, value]]);
  if ('type' in value) return withType(2, [[3, ELEMENT_TYPES[value.type]]]);
  if ('tensor' in value) return withType(4, [[5, encodeTensor('', value.tensor)]]);
  if ('floats' in value) return withType(6, [[7, encodePacked('float', value.floats)]]);
  return 'ints' in value
    ? withType(7, [[8, encodePacked('int64', value.ints)]])
    : withType(8, repeatField(9, value.strings));
}

export type Attributes = Readonly<Record<string, Attribute>>;

export function encodeNode(
  operator: string,
  inputs: readonly string[],
  output: string,
  attributes: Attributes,
  domain: string,
): Uint8Array {
  const encoded = Object.entries(attributes).map(([name, value]) =>
    encodeMessage([[1, name], ...getAttributeFields(value)]),
  );
  return encodeMessage([
    ...repeatField(1, inputs),
    [2, output],
    [4, operator],
    ...repeatField(5, encoded),
    [7, domain],
  ]);
}

/** A tensor with one element per row, or `width` per row. */
export function encodeValueInfo(name: string, type: ElementType, width?: number): Uint8Array {
  const dims = [encodeMessage([[2, 'rows']]), ...(width === undefined ? [] : [encodeMessage([[1, width]])])];
  const tensorType = encodeMessage([
    [1, ELEMENT_TYPES[type]],
    [2, encodeMessage(repeatField(1, dims))],
  ]);
  return encodeMessage([
    [1, name],
    [2, encodeMessage([[1, tensorType]])],
  ]);
}

export type GraphParts = Readonly<Record<'nodes' | 'constants' | 'inputs' | 'outputs', Uint8Array[]>>;

export function encodeModel(graph: GraphParts, metadata: Readonly<Record<string, string>>): Uint8Array {
  const encodePair = (key: string, value: string | number): Uint8Array =>
    encodeMessage([
      [1, key],
      [2, value],
    ]);
  const graphProto = encodeMessage([
    ...repeatField(1, graph.nodes),
    [2, 'model'],
    ...repeatField(5, graph.constants),
    ...repeatField(11, graph.inputs),
    ...repeatField(12, graph.outputs),
  ]);
  return encodeMessage([
    [1, 8],
    [2, 'Leafwise'],
    [7, graphProto],
    ...repeatField(8, [encodePair('', 17), encodePair(ML_DOMAIN, 3)]),
    ...repeatField(
      14,
      Object.entries(metadata).map(([key, value]) => encodePair(key, value)),
    ),
  ]);
}
