import 'reflect-metadata';
import {
  type ClassType,
  Field,
  Float,
  InputType,
  InterfaceType,
  type MiddlewareFn,
  ObjectType,
  registerEnumType,
  UseMiddleware,
} from 'type-graphql';

/** A scalar, an enum, a defined type, a list as `[TypeRef]`, or `nullable(TypeRef)`. */
export type TypeRef = object;

class NullableRef {
  readonly ofType: TypeRef;

  constructor(ofType: TypeRef) {
    this.ofType = ofType;
  }
}

export function nullable(typeRef: TypeRef): TypeRef {
  return new NullableRef(typeRef);
}

/** A list of a model's estimates. A median that is not reached is NaN, which a `Float` cannot hold; it comes last and is omitted. */
export const EstimateList: TypeRef = [Float];

const omitUndefinedEstimates: MiddlewareFn = async (_, next) =>
  ((await next()) as number[]).filter((estimate) => !Number.isNaN(estimate));

/** Converts `typeRef` to the type function and `nullable` option of type-graphql, whose `items` applies at every depth. */
export function resolveTypeRef(typeRef: TypeRef): { type: () => object; nullable: boolean | 'items' | 'itemsAndList' } {
  if (typeRef instanceof NullableRef) {
    const { type, nullable: hasNullableItems } = resolveTypeRef(typeRef.ofType);
    return { type, nullable: hasNullableItems ? 'itemsAndList' : true };
  }
  if (!Array.isArray(typeRef)) return { type: () => typeRef, nullable: false };
  const item = resolveTypeRef(typeRef[0]);
  return { type: () => [item.type()], nullable: item.nullable && 'items' };
}

type UnionKeys<Data> = Data extends unknown ? keyof Data : never;
export type Fields<Data> = { readonly [Key in UnionKeys<Data>]?: readonly [type: TypeRef, description: string] };

function createClass(fields: object, decorate: ClassDecorator): ClassType {
  const target = class {};
  for (const [name, [typeRef, description]] of Object.entries(fields)) {
    const { type, ...options } = resolveTypeRef(typeRef);
    if (typeRef === EstimateList) UseMiddleware(omitUndefinedEstimates)(target.prototype, name);
    Field(type, { ...options, description, ...(typeRef === EstimateList && { simple: false }) })(
      target.prototype,
      name,
    );
  }
  decorate(target);
  return target;
}

/**
 * Exposes the library type `Data` as an object type. Results are served unchanged, so they have the keys of the CLI's
 * JSON, and the compiler checks that each field is a key of `Data`.
 */
export function defineObjectType<Data>(
  name: string,
  description: string,
  fields: Fields<Data>,
  interfaces: ClassType[] = [],
): ClassType {
  return createClass(fields, ObjectType(name, { description, implements: interfaces, simpleResolvers: true }));
}

export function defineInterfaceType<Data>(
  name: string,
  description: string,
  fields: Fields<Data>,
  interfaces: ClassType[] = [],
): ClassType {
  return createClass(fields, InterfaceType(name, { description, implements: interfaces }));
}

export function defineInputType<Data>(name: string, description: string, fields: Fields<Data>): ClassType {
  return createClass(fields, InputType(name, { description }));
}

/** The enum values have the library's spelling. */
export function defineEnumType(name: string, description: string, values: readonly string[]): TypeRef {
  const members = Object.fromEntries(values.map((value) => [value, value]));
  registerEnumType(members, { name, description });
  return members;
}
