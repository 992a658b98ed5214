import { expect, test } from 'vitest';
import { parseQuery } from '../../query/parse-query.ts';
import { createRandom } from '../../statistics/random.ts';
import { tableFromRecords } from '../../table/create-table.ts';
import { segmentCard } from './segment.ts';
import { computeTimeline } from './timeline.ts';

const random = createRandom(5);
const ROWS = Array.from({ length: 600 }, (_, row) => ({
  'signed up': row % 50 === 0 ? null : new Date(Date.UTC(1969, 10, 20) + random.nextInt(500 * 24) * 3_600_000),
  plan: row % 3 === 0 ? 'a' : 'b',
  churn: random.nextInt(3) === 0 ? 'yes' : 'no',
}));
const TABLE = tableFromRecords(ROWS);
const CONDITION = parseQuery(TABLE, 'plan = b').condition;

test.each([
  ['year', (date) => date.toISOString().slice(0, 4)],
  ['quarter', (date) => `${date.getUTCFullYear()} Q${Math.ceil((date.getUTCMonth() + 1) / 3)}`],
  ['month', (date) => date.toISOString().slice(0, 7)],
  [
    'week',
    (date) => `Week of ${new Date(date - ((date.getUTCDay() + 6) % 7) * 86_400_000).toISOString().slice(0, 10)}`,
  ],
  ['day', (date) => date.toISOString().slice(0, 10)],
])('counts the outcome in each %s, and its step selects the same rows', (period, getLabel) => {
  const rows = ROWS.filter(({ plan }) => plan === 'b');
  const groups = Map.groupBy(
    rows.filter((row) => row['signed up']),
    (row) => getLabel(row['signed up']),
  );
  const { points, missing } = computeTimeline(TABLE, CONDITION, 'signed up', { target: 'churn', period });
  expect(missing).toBe(8);
  expect(points.map(({ label }) => label)).toEqual([...groups.keys()].sort());
  for (const { label, rowCount, classes, step } of points) {
    const group = groups.get(label);
    expect([rowCount, classes[1].count]).toEqual([group.length, group.filter(({ churn }) => churn === 'yes').length]);
    expect(segmentCard(TABLE, parseQuery(TABLE, `plan = b, ${step}`).condition, { target: 'churn' }).rowCount).toBe(
      rowCount,
    );
  }
});

test('defaults to a period with enough rows, and rejects other columns', () => {
  expect(computeTimeline(TABLE, CONDITION, 'signed up', { target: 'churn' }).period).toBe('month');
  expect(() => computeTimeline(TABLE, CONDITION, 'plan', { target: 'churn' })).toThrow('needs a date column');
  expect(() => computeTimeline(TABLE, CONDITION, 'signed up', { target: 'churn', period: 'hour' })).toThrow(
    'more than 10000',
  );
});
