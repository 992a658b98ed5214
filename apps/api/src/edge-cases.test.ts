import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { selectAllFields } from '../testing/select-all-fields.ts';
import { TestServer } from '../testing/server.ts';

const scratch = createTempDirectory();
let server: TestServer;
beforeAll(async () => {
  server = await TestServer.start({ dataDir: scratch('data'), args: ['--no-samples'] });
});
afterAll(() => server.stop());

/** Name, CSV text, and the errors that the table must cause: `field CODE`. A regression tree has no rule set. */
const TABLES = [
  ['one row', 'x,y / 1,a', ['evaluate EMPTY_TABLE']],
  ['one class', 'x,y / 1,ok / 2,ok / 3,ok'],
  ['a constant number', 'x,y / 1,2.5 / 2,2.5 / 3,2.5', ['ruleSet UNSUPPORTED']],
  ['a constant column', 'x,y / 4,a / 4,a / 4,b'],
  ['huge values', 'x,y / 1.2e308,a / 1.6e308,b / -1.6e308,b'],
  ['tiny outcomes', 'x,y / 1,1e-9 / 2,1e-9 / 3,5e-9 / 4,-5e-9', ['ruleSet UNSUPPORTED']],
  ['missing values', 'x,z,y / 7,,a / 7,,a / ,,b / ,,b / 8,,'],
  ['dates', 'x,y / 2024-01-01,a / 2024-02-01,a / 2024-03-01,b / 2024-04-01,b'],
  ['reserved names', 'x,__proto__,y / constructor,1,<5 / constructor,2,<5 / and,8,R&D / missing,9,R&D'],
];

test.each(TABLES)('trains on %s and resolves every field', async (name, text, expectedErrors = []) => {
  const labeledRowCount = text
    .split(' / ')
    .slice(1)
    .filter((line) => !line.endsWith(',')).length;
  await server.upload(`name=${name}`, text.replaceAll(' / ', '\n'));
  await server.execute(`mutation { setTarget(dataset: "${name}", target: "y") { id } }`);
  const queries = [
    `{ dataset(name: "${name}") ${selectAllFields('Dataset')} }`,
    `{ dataset(name: "${name}") { crossTab(rows: "x", columns: "y") ${selectAllFields('CrossTab')} } }`,
  ];
  for (const query of ['all rows', 'no rows', 'x is not missing']) {
    const fields = selectAllFields('Segment', query === 'no rows' ? ['rank', 'discovery'] : []);
    queries.push(`{ dataset(name: "${name}") { segment(query: "${query}") ${fields} } }`);
  }
  for (const algorithm of ['auto', 'id3', 'cart']) {
    const job = await server.execute(
      `mutation { train(dataset: "${name}", options: { algorithm: "${algorithm}" }, wait: true) { model { id nodes(ids: [0]) { weight } } error { message } } }`,
    );
    expect(job).toMatchObject({ error: null, model: { nodes: [{ weight: labeledRowCount }] } });
    const { id } = job.model;
    queries.push(
      `{ model(id: "${id}") ${selectAllFields('Model', ['ruleSet'])} }`,
      `{ model(id: "${id}") { ruleSet ${selectAllFields('RuleSet')} } }`,
      `{ model(id: "${id}") { steps(node: 0) ${selectAllFields('WorkedSteps')} drift(against: "${name}") ${selectAllFields('Drift')} assess(dataset: "${name}") ${selectAllFields('Assessment')} partialDependence(column: "x") { value estimates } } }`,
    );
    for (const call of [
      `checkLeaves(model: "${id}"`,
      `evaluate(dataset: "${name}"`,
      `measureErrorBySize(dataset: "${name}"`,
    ])
      queries.push(`mutation { ${call}, wait: true) ${selectAllFields('Job')} }`);
  }
  const actualErrors = new Set();
  for (const query of queries) {
    const { data, errors = [] } = await server.request(query);
    for (const { path, extensions } of errors) actualErrors.add(`${path?.at(-1)} ${extensions.code}`);
    for (const [field, value] of Object.entries(data ?? {}))
      if (value.error) actualErrors.add(`${field} ${value.error.code}`);
  }
  expect([...actualErrors]).toEqual(expectedErrors);
});
