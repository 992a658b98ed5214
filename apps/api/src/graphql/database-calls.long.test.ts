import { readFileSync } from 'node:fs';
import {
  type GraphQLField,
  getNamedType,
  getNullableType,
  isListType,
  isObjectType,
  isRequiredArgument,
} from 'graphql';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { generateCsv } from '../../testing/generate-csv.ts';
import { hasPostgres, startPostgres, type TestPostgres } from '../../testing/postgres.ts';
import { SCHEMA } from '../../testing/select-all-fields.ts';
import { TestServer } from '../../testing/server.ts';

type Field = GraphQLField<unknown, unknown>;
type Path = readonly Field[];

const getFields = (type: unknown): Field[] => (isObjectType(type) ? Object.values(type.getFields()) : []);
const getChildFields = (field: Field): Field[] => getFields(getNamedType(field.type));
const isObjectList = (field: Field) => isListType(getNullableType(field.type)) && getChildFields(field).length > 0;
/** These fields are selected together with their parent object. */
const isScalarWithoutArguments = (field: Field) => getChildFields(field).length === 0 && field.args.length === 0;

/** The shortest path to each field that is reachable from `start`. */
function findShortestPaths(start: readonly Path[]): Path[] {
  const paths = new Map(start.map((path) => [path[path.length - 1], path]));
  for (const [field, path] of paths)
    for (const next of getChildFields(field)) if (!paths.has(next)) paths.set(next, [...path, next]);
  return [...paths.values()];
}

// Single objects precede lists, under which long fields would exceed the cost limit. No single job has every result.
const ROOTS = getFields(SCHEMA.getQueryType())
  .filter(({ name }) => name !== 'job')
  .sort((first, second) => Number(isObjectList(first)) - Number(isObjectList(second)));
const LIST_PATHS = findShortestPaths(ROOTS.map((field) => [field])).filter((path) =>
  isObjectList(path[path.length - 1]),
);

/** These fields require one of two optional arguments. */
const KEY_ARGUMENTS = { dataset: 'name', model: 'id' };

const scratch = createTempDirectory();

describe.skipIf(!hasPostgres)('database calls', () => {
  let postgres: TestPostgres;
  const fixtures: { server: TestServer; argumentValues: Record<string, string> }[] = [];

  /** Creates `size` datasets. The first has `size` models of that depth, saved segments and jobs of each kind. */
  async function createFixture(size: number) {
    const server = await TestServer.start({
      dataDir: scratch(`data${size}`),
      args: ['--no-samples'],
      env: { DATABASE_URL: postgres.createDatabase() },
    });
    const argumentValues = {
      name: '"t0"',
      dataset: '"t0"',
      against: '"t0"',
      scoreColumn: '["zone"]',
      right: '"t0"',
      definition: '"z = x0 + 1"',
      before: '"x0 <= 50"',
      after: '"x0 > 50"',
      options: '{ value: "10", cost: "1", class: "no" }',
      column: '"x0"',
      by: '"zone"',
      rows: '"x0"',
      columns: '"zone"',
      x: '"x0"',
      y: '"x1"',
      text: '"z"',
      actual: '"no"',
      predicted: '"no"',
      node: '0',
      index: '0',
      row: '1',
      dialect: 'duckdb',
      group: 'learner',
      task: 'classification',
      alias: '"a0"',
      model: '',
    };
    fixtures.push({ server, argumentValues });
    for (let index = 0; index < size; index++) {
      await server.upload(`name=t${index}`, generateCsv(120, 1 + size));
      await server.execute(`mutation { setTarget(dataset: "t${index}", target: "y") { id } }`);
      argumentValues.model = `"${await server.train('t0', 'y', { algorithm: 'cart', maxDepth: size })}"`;
      for (const alias of ['a0', `b${index}`])
        await server.execute(`mutation { setModelAlias(alias: "${alias}", model: ${argumentValues.model}) { step } }`);
      await server.execute(`mutation { saveSegment(dataset: "t0", name: "s${index}", query: "x0 > ${index}") { id } }`);
      for (const call of [
        'evaluate(dataset: "t0", resampling: { folds: 2 }',
        'discover(dataset: "t0"',
        'measureErrorBySize(dataset: "t0"',
        `checkLeaves(model: ${argumentValues.model}, options: { resamples: 20 }`,
        `scoreDataset(model: ${argumentValues.model}, dataset: "t0"`,
      ])
        await server.execute(`mutation { ${call}, wait: true) { id } }`);
    }
  }

  beforeAll(async () => {
    postgres = await startPostgres();
    await Promise.all([createFixture(2), createFixture(4)]);
  });
  afterAll(async () => {
    await Promise.all(fixtures.map(({ server }) => server.stop()));
    postgres?.stop();
  });

  async function countCalls(path: Path, { server, argumentValues }: (typeof fixtures)[number]): Promise<number> {
    const call = ({ name, args }: Field) => {
      if (name === 'predictRows') return 'predictRows(columns: ["x0"], rows: [[1]])';
      const argumentTexts = args
        .filter((arg) => isRequiredArgument(arg) || arg.name === 'row' || arg.name === KEY_ARGUMENTS[name])
        .map((arg) => `${arg.name}: ${argumentValues[['id', 'baseline'].includes(arg.name) ? 'model' : arg.name]}`);
      return argumentTexts.length > 0 ? `${name}(${argumentTexts.join(', ')})` : name;
    };
    const childFields = getChildFields(path[path.length - 1]);
    const innermost =
      childFields.length > 0
        ? `{ __typename ${childFields.filter(isScalarWithoutArguments).map(call).join(' ')} }`
        : '';
    const query = path.reduceRight((inner, field) => `{ ${call(field)} ${inner} }`, innermost);
    const countStatements = () => readFileSync(postgres.logFile, 'latin1').split('SELECT').length;
    const before = countStatements();
    const { errors = [] } = await server.request(query);
    // A tree has no members and the table no dates or scores, which fails only after the database call. A query over the cost limit
    // is never executed.
    expect(
      errors.filter(({ extensions }) => !['UNSUPPORTED', 'COLUMN_TYPE', 'LIMIT_EXCEEDED'].includes(extensions.code)),
      query,
    ).toEqual([]);
    return countStatements() - before;
  }

  test('are counted from the statement log', async () => {
    expect(await countCalls([SCHEMA.getQueryType().getFields().datasets], fixtures[0])).toBe(1);
  });

  test.each(LIST_PATHS.map((path) => [path.map(({ name }) => name).join('.'), path] as const))(
    'do not grow with the length of %s',
    async (_, list) => {
      const violations = [];
      for (const path of findShortestPaths([list]).filter((path) => !isScalarWithoutArguments(path[path.length - 1]))) {
        const [smallCount, largeCount] = [await countCalls(path, fixtures[0]), await countCalls(path, fixtures[1])];
        if (largeCount > smallCount)
          violations.push(`${path.map(({ name }) => name).join('.')}: ${smallCount} calls, then ${largeCount}`);
      }
      expect(violations).toEqual([]);
    },
  );
});
