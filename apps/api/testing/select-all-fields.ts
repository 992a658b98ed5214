import { readFileSync } from 'node:fs';
import { assertObjectType, buildSchema, getNamedType, isLeafType, isRequiredArgument } from 'graphql';

export const SCHEMA_TEXT = readFileSync(new URL('../schema.graphql', import.meta.url), 'utf8');
export const SCHEMA = buildSchema(SCHEMA_TEXT);
const ENTITY_TYPES = ['Dataset', 'Model', 'Job', 'Segment'];

/** A recursive selection of every field without required arguments. It does not descend into `ENTITY_TYPES`. */
export function selectAllFields(typeName: string, excludedFields: readonly string[] = []): string {
  const fields = Object.values(assertObjectType(SCHEMA.getType(typeName)).getFields());
  const selections = fields
    .filter(({ name, args }) => !excludedFields.includes(name) && !args.some(isRequiredArgument))
    .flatMap(({ name, type }) => {
      const namedType = getNamedType(type);
      if (isLeafType(namedType)) return [name];
      return ENTITY_TYPES.includes(namedType.name)
        ? []
        : [`${name} ${selectAllFields(namedType.name, excludedFields)}`];
    });
  return `{ ${selections.join(' ')} }`;
}
