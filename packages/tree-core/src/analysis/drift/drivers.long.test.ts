import { describe, expect, test } from 'vitest';
import { hasShared, readSharedTable } from '../../../../../testing/shared-data.ts';
import { selectRows } from '../../condition/select-rows.ts';
import { parseQuery } from '../../query/parse-query.ts';
import { createRandom } from '../../statistics/random.ts';
import { getColumn } from '../../table/lookup.ts';
import { createRowRange, takeRows } from '../../table/rows.ts';
import { findDrivers } from './find-drivers.ts';

const SEEDS = Array.from({ length: 20 }, (_, index) => 1000 + index);

describe.skipIf(!hasShared)('drivers between random halves of telco-churn', () => {
  function drawHalves(random) {
    const { table } = readSharedTable('telco-churn');
    const rows = random.shuffle(createRowRange(table.rowCount));
    return [rows.subarray(0, rows.length >> 1), rows.subarray(rows.length >> 1)].map((half) => takeRows(table, half));
  }

  test('appear at most 1 time in 20', () => {
    const counts = SEEDS.map(
      (seed) => findDrivers(...drawHalves(createRandom(seed)), { target: 'Churn' }).drivers.length,
    );
    expect(counts.filter((count) => count > 0).length).toBeLessThanOrEqual(1);
  });

  test('start with a planted change 9 times in 10', () => {
    const overlaps = SEEDS.map((seed) => {
      const random = createRandom(seed);
      const [before, after] = drawHalves(random);
      const planted = new Set(selectRows(after, parseQuery(after, 'Mailed check, DSL').condition));
      const { codes, labels } = getColumn(after, 'Churn');
      for (const row of planted) if (random.nextFloat() < 0.35) codes[row] = labels.indexOf('Yes');
      const [driver] = findDrivers(before, after, { target: 'Churn' }).drivers;
      const found = new Set(driver ? selectRows(after, driver.condition) : []);
      return found.intersection(planted).size / found.union(planted).size;
    });
    expect(overlaps.filter((overlap) => overlap >= 0.8).length).toBeGreaterThanOrEqual(18);
  });
});
