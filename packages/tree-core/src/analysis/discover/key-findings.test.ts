import { expect, it } from 'vitest';
import { createRandom } from '../../statistics/random.ts';
import { categoryColumn, numericColumn, tableFromColumns } from '../../table/create-table.ts';
import { keyFindings } from './key-findings.ts';

const random = createRandom(5);
const rows = Array.from({ length: 4000 }, () => {
  const [plan, region, device] = [
    ['monthly', 'yearly'],
    ['north', 'south', 'west'],
    ['phone', 'laptop'],
  ].map((labels) => labels[random.nextInt(labels.length)]);
  const rate = 0.05 + (plan === 'monthly' ? 0.3 : 0) + (region === 'north' ? 0.15 : 0);
  return {
    plan,
    planCode: plan[0],
    region,
    device,
    churn: random.nextFloat() < rate ? 'yes' : 'no',
    noise: random.nextInt(2) ? 'a' : 'b',
    spend: rate * 100 + random.nextFloat(),
  };
});
const createTable = (...names) =>
  tableFromColumns(
    names.map((name) =>
      (name === 'spend' ? numericColumn : categoryColumn)(
        name,
        rows.map((row) => row[name]),
      ),
    ),
  );

it('states each planted effect once, with the counts of its rows', () => {
  const findings = keyFindings(createTable('plan', 'planCode', 'region', 'device', 'churn'), { target: 'churn' });
  const monthly = rows.filter(({ plan }) => plan === 'monthly');
  const [count, total] = [monthly.filter(({ churn }) => churn === 'yes').length, monthly.length].map((size) =>
    size.toLocaleString('en-US'),
  );
  expect(findings[0].sentence).toMatch(
    new RegExp(
      `^Where plan is monthly, churn is yes in [\\d.]+% \\(${count} of ${total} rows; 95% interval [\\d.]+% to [\\d.]+%\\), against [\\d.]+% overall\\.$`,
    ),
  );
  expect(findings.slice(1, 3).map(({ description }) => description)).toEqual([
    'region is north',
    'plan is monthly and region is north',
  ]);
  expect(findings.map(({ description }) => description).join()).not.toMatch(/device|planCode is m(,|$)/);
});

it('states means, and nothing for noise', () => {
  expect(keyFindings(createTable('plan', 'spend'), { target: 'spend' })[0].sentence).toMatch(
    /^Where plan is monthly, spend averages 40\.\d+ /,
  );
  expect(keyFindings(createTable('plan', 'region', 'noise'), { target: 'noise' })).toEqual([]);
});
