import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { TestServer } from '../testing/server.ts';

const scratch = createTempDirectory();
let server: TestServer;

beforeAll(async () => {
  server = await TestServer.start({ dataDir: scratch('data') });
});
afterAll(() => server?.stop());

test('a treatment target gives effects, and its model keeps them', async () => {
  const result = await server.execute(`{ dataset(name: "generated-offer-test") {
    plain: segment(query: "orders > 7, daysSinceVisit < 60") { task effects { effect } }
    segment(query: "orders > 7, daysSinceVisit < 60", outcome: { treatment: "offer", control: "none" }) {
      recommended arms { outcome } effects { treatment effect isHarmful } breakdown(by: "member") { effects { isHarmful } }
    }
    models { target { arms label } nodes(ids: [2]) { effects { effect } } segment(node: 2) { effects { effect } } }
  } }`);
  const { plain, segment, models } = result;
  expect(plain).toEqual({ task: 'classification', effects: null });
  const effect = expect.closeTo(segment.arms[1].outcome - segment.arms[0].outcome, 12);
  expect(segment).toMatchObject({ recommended: 'None', effects: [{ treatment: 'Coupon', effect, isHarmful: true }] });
  expect(segment.breakdown).toEqual(Array(2).fill({ effects: [{ isHarmful: true }] }));
  expect(models[0].target).toEqual({ arms: ['None', 'Coupon'], label: 'Yes' });
  expect(models[0].segment.effects).toEqual(models[0].nodes[0].effects);
});

test('a survival model omits a median that is not reached from every list of estimates', async () => {
  const result = await server.execute(`{ dataset(name: "generated-subscriptions") {
    segment(query: "annual", outcome: { event: "cancelled", horizon: 24 }) {
      survival { median probability } compare(query: "monthly") { logRank { chiSquare } }
    }
    all: segment(outcome: { event: "cancelled" }) { logRank(by: "plan") { chiSquare } }
    models {
      predict(values: [{ column: "plan", value: "Annual" }]) { estimates explanation { steps { effects } } contributions { base } }
      predictRows(columns: ["plan"], rows: [["Annual"], ["Monthly"]]) { estimates }
    }
  } }`);
  const { segment, all, models } = result;
  const [{ predict, predictRows }] = models;
  expect(segment.survival.median).toBeNull();
  expect(segment.compare.logRank.chiSquare).toBeCloseTo(all.logRank.chiSquare, 9);
  expect(predict.estimates).toEqual([expect.any(Number), expect.closeTo(segment.survival.probability, 12)]);
  expect(predictRows.estimates).toEqual([predict.estimates, Array(3).fill(expect.any(Number))]);
});
