// Writes the generated samples. No row describes a real person.
import { writeFileSync } from 'node:fs';
import { createRandom } from '../packages/tree-core/src/statistics/random.ts';

const random = createRandom(3);
const pick = <Item>(items: readonly Item[]): Item => items[random.nextInt(items.length)];
const drawYesNo = (probability: number): string => (random.nextFloat() < probability ? 'Yes' : 'No');

function writeSample(filename: string, rowCount: number, createRow: () => Record<string, string | number>): void {
  const rows = Array.from({ length: rowCount }, createRow);
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.join(',')}\n`);
  writeFileSync(new URL(`../samples/${filename}`, import.meta.url), lines.join(''));
}

// Members buy most, whatever they get. The coupon wins lapsed customers back, and puts frequent buyers off.
writeSample('generated-offer-test.csv', 6000, () => {
  const [daysSinceVisit, orders, member] = [1 + random.nextInt(120), random.nextInt(12), drawYesNo(0.3)];
  const offer = pick(['None', 'Coupon']);
  const effect = daysSinceVisit > 70 ? 0.25 : orders >= 8 ? -0.2 : 0;
  const bought = drawYesNo(0.25 + (member === 'Yes' ? 0.4 : 0) + (offer === 'Coupon' ? effect : 0));
  return { daysSinceVisit, orders, member, region: pick(['North', 'South', 'East', 'West']), offer, bought };
});

// Each customer has a constant monthly chance of cancelling, and has been observed for up to five years.
writeSample('generated-subscriptions.csv', 2000, () => {
  const [plan, supportCalls, autopay] = [pick(['Monthly', 'Monthly', 'Annual']), random.nextInt(6), drawYesNo(0.5)];
  const hazard = plan === 'Annual' ? 0.008 : 0.02 * (supportCalls >= 4 ? 4 : autopay === 'No' ? 2 : 1);
  const [lifetime, followUp] = [Math.ceil(-Math.log(1 - random.nextFloat()) / hazard), 1 + random.nextInt(60)];
  const outcome = { cancelled: lifetime <= followUp ? 'Yes' : 'No', months: Math.min(lifetime, followUp) };
  return { plan, supportCalls, autopay, age: 18 + random.nextInt(55), ...outcome };
});
