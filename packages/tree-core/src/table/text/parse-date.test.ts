import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDate } from './parse-date.ts';

test('parses an ISO timestamp as `Date` does, on both the fast and the general path', async () => {
  const times = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
  const formats = fc.tuple(
    fc.constantFrom('T', ' '),
    fc.constantFrom(19, 23),
    fc.constantFrom('', 'Z', '+00', '+00:00'),
  );
  await fc.assert(
    fc.property(times, formats, (time, [separator, length, zone]) => {
      const plain = time.toISOString().slice(0, length);
      const instant = Date.parse(`${plain}Z`);
      expect(parseDate(plain.replace('T', separator) + zone)).toEqual({ dmy: instant, mdy: instant });
      expect(parseDate(`${plain.replace('T', ', ')} UTC`)).toEqual({ dmy: instant, mdy: instant });
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(parseDate('2024-02-29 10:00:00.123999')?.dmy).toBe(Date.UTC(2024, 1, 29, 10, 0, 0, 123));
  for (const text of ['2023-02-29T10:00:00', '2024-13-01T10:00:00', '2024-01-01T24:00:00'])
    expect(parseDate(text)).toBeNull();
});

test('accepts a leading month or weekday, and no other word', () => {
  for (let day = 0; day < 366; day += 3) {
    const time = Date.UTC(2024, 0, 1 + day);
    const text = new Date(time).toLocaleDateString('en-US', { dateStyle: 'full', timeZone: 'UTC' });
    expect(parseDate(text)?.dmy).toBe(time);
    expect(parseDate(text.replace(/^\w+, /, ''))?.dmy).toBe(time);
  }
  expect(parseDate('Room 12, 2024')).toBeNull();
});
