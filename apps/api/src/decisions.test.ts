import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { generateCsv } from '../testing/generate-csv.ts';
import { TestServer } from '../testing/server.ts';

const scratch = createTempDirectory();
const parseRows = (csv) =>
  csv
    .trim()
    .split(/\r?\n/)
    .slice(1)
    .map((line) => line.split(','));
const computeRate = (csv) => parseRows(csv).filter((row) => row.at(-1) === 'yes').length / parseRows(csv).length;
const BEFORE = generateCsv(3000, 2);
const AFTER = generateCsv(3000, 2, 2).replaceAll('west,no', 'west,yes');
let server: TestServer;
let model: string;

beforeAll(async () => {
  server = await TestServer.start({ dataDir: scratch('data'), args: ['--no-samples'] });
  await server.upload('name=before', BEFORE);
  await server.upload('name=after', AFTER);
  model = await server.train('before', 'y');
});
afterAll(() => server?.stop());

test('finds the planted driver, whose parts sum to the change', async () => {
  const { drivers: analysis } = await server.execute(`{ dataset(name: "before") {
    drivers(against: "after", target: "y", options: { class: "yes" }) { change drivers { query contribution } remainder { contribution } }
  } }`);
  const parts = [...analysis.drivers, analysis.remainder];
  expect(analysis.change).toBeCloseTo(computeRate(AFTER) - computeRate(BEFORE), 12);
  expect(analysis.drivers[0].query).toContain('west');
  expect(parts.reduce((sum, { contribution }) => sum + contribution, 0)).toBeCloseTo(analysis.change, 12);
});

test('plans a campaign whose list has its totals, and rejects a negative budget', async () => {
  const createQuery = (budget) => `{ model(id: "${model}") {
    campaign(dataset: "after", options: { class: "yes", value: "50", cost: "5", budget: ${budget} }) { selectedCount totalCost expectedProfit threshold listUrl }
  } }`;
  const { campaign } = await server.execute(createQuery(502));
  expect(campaign).toMatchObject({ selectedCount: 100, totalCost: 500, threshold: 0.1 });
  const rows = parseRows(await (await server.fetch(campaign.listUrl)).text());
  expect(rows).toHaveLength(100);
  expect(rows.reduce((sum, row) => sum + 50 * row[4] - 5, 0)).toBeCloseTo(campaign.expectedProfit, 6);
  expect(await server.getError(createQuery(-1))).toMatchObject({ code: 'BAD_OPTION', option: 'budget' });
});

test('decides by a saved threshold until it is undone', async () => {
  const selection = '{ threshold { label probability } predict(values: [{ column: "x0", value: 1 }]) { prediction } }';
  const setThreshold = `mutation { setThreshold(model: "${model}", version: 1, class: "yes", threshold: 0.01) ${selection} }`;
  expect(await server.execute(setThreshold)).toEqual({
    threshold: { label: 'yes', probability: 0.01 },
    predict: { prediction: 'yes' },
  });
  expect((await server.getError(setThreshold)).code).toBe('CONFLICT');
  expect(await server.execute(`mutation { undo(model: "${model}", version: 2) ${selection} }`)).toEqual({
    threshold: null,
    predict: { prediction: 'no' },
  });
});

test('cross-validates by a threshold', async () => {
  const { evaluations } = await server.execute(`mutation {
    evaluate(dataset: "before", target: "y", resampling: { folds: 2 }, class: "yes", threshold: 0, wait: true) { evaluations { accuracy } }
  }`);
  expect(evaluations[0].accuracy).toBeCloseTo(computeRate(BEFORE), 12);
});
