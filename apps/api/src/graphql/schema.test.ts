import {
  assertInputObjectType,
  buildClientSchema,
  getIntrospectionQuery,
  isInputObjectType,
  isInterfaceType,
  isObjectType,
  isSpecifiedScalarType,
  printSchema,
} from 'graphql';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { SCHEMA, SCHEMA_TEXT } from '../../testing/select-all-fields.ts';
import { TestServer } from '../../testing/server.ts';

const scratch = createTempDirectory();

test('serves the schema in schema.graphql (regenerate it with `npm run schema -w apps/api`)', async () => {
  const server = await TestServer.start({ dataDir: scratch('data'), args: ['--no-samples'] });
  const { data, errors } = await server.request(getIntrospectionQuery()).finally(() => server.stop());
  expect(errors).toBeUndefined();
  expect(`${printSchema(buildClientSchema(data))}\n`).toBe(SCHEMA_TEXT);
});

test('documents every type, field and argument', () => {
  const roots = ['Query', 'Mutation', 'Subscription'];
  const types = Object.values(SCHEMA.getTypeMap()).filter(
    (type) => !type.name.startsWith('__') && !isSpecifiedScalarType(type),
  );
  const fields = types.flatMap((type) =>
    isObjectType(type) || isInterfaceType(type) || isInputObjectType(type) ? Object.values(type.getFields()) : [],
  );
  const definitions = [
    ...types.filter(({ name }) => !roots.includes(name)),
    ...fields,
    ...fields.flatMap((field) => field.args ?? []),
  ];
  expect(definitions.length).toBeGreaterThan(500);
  expect(definitions.filter(({ description }) => !description).map(({ name }) => name)).toEqual([]);
});

test('generates nullable input fields of the right type from option definitions', () => {
  const { algorithm, maxDepth, minGain, laplace, ignore } = assertInputObjectType(
    SCHEMA.getType('LearnerOptions'),
  ).getFields();
  expect([algorithm, maxDepth, minGain, laplace, ignore].map(({ type }) => String(type))).toEqual([
    'String',
    'Int',
    'Float',
    'Boolean',
    '[String!]',
  ]);
  expect(algorithm.description).toMatch(/One of: auto, .*naive-bayes.* Default: auto\.$/);
});
