import { describe, expect, test } from 'vitest';
import { breakdownSegment } from '../analysis/segment/breakdown.ts';
import { TRUE_CONDITION } from '../condition/condition.ts';
import { describeCondition } from '../condition/describe.ts';
import { readCondition } from '../condition/read-condition.ts';
import { selectRows } from '../condition/select-rows.ts';
import { createRandom } from '../statistics/random.ts';
import { tableFromRecords } from '../table/create-table.ts';
import { completeQuery } from './complete-query.ts';
import { deriveColumns } from './derive-columns.ts';
import { parseQuery } from './parse-query.ts';

const random = createRandom(18);
const pick = (values) => values[random.nextInt(values.length)];
const records = Array.from({ length: 300 }, () => ({
  total: random.nextInt(10) === 0 ? null : random.nextInt(2000),
  monthly: random.nextInt(1000),
  tenure: random.nextInt(30),
  'total-monthly': random.nextInt(5),
  signup: random.nextInt(10) === 0 ? null : new Date(Date.UTC(2023, 0, 1 + random.nextInt(700), random.nextInt(24))),
  origin: pick(['Oslo', 'Rome', 'destination']),
  destination: pick(['Oslo', 'Rome', null]),
  sex: pick(['F', 'M']),
  churn: pick(['yes', 'no']),
}));
const table = tableFromRecords(records);
const getRate = ({ total, tenure }) => (total === null || tenure === 0 ? Number.NaN : total / tenure);
const getMonth = ({ signup }) => (signup ? signup.getUTCMonth() + 1 : Number.NaN);
const listRows = (predicate) => [...records.keys()].filter((row) => predicate(records[row]));

describe('a query on expressions', () => {
  test.each([
    ['total / tenure > 80', 'total / tenure > 80', (row) => getRate(row) > 80],
    [
      'women with total/tenure at least 80',
      'sex = "F" and total / tenure >= 80',
      (row) => row.sex === 'F' && getRate(row) >= 80,
    ],
    ['not total / tenure > 80', 'total / tenure <= 80 or total / tenure is missing', (row) => !(getRate(row) > 80)],
    [
      'total / tenure between 10 and 50',
      '10 <= total / tenure <= 50',
      (row) => getRate(row) >= 10 && getRate(row) <= 50,
    ],
    [
      '5 < tenure < monthly',
      '(5 < tenure and tenure < monthly) = "yes"',
      (row) => row.tenure > 5 && row.tenure < row.monthly,
    ],
    ['total / tenure is missing', 'total / tenure is missing', (row) => Number.isNaN(getRate(row))],
    ['(total + 1) / 2 < 100', '(total + 1) / 2 < 100', (row) => row.total !== null && row.total < 199],
    ['tenure > 25 or 2 * tenure < 4', 'tenure > 25 or 2 * tenure < 4', (row) => row.tenure > 25 || row.tenure < 2],
    ['tenure > 100 / 8', '(tenure > 12.5) = "yes"', (row) => row.tenure > 12],
    ['total > monthly', 'total > monthly', (row) => row.total !== null && row.total > row.monthly],
    ['not (total > monthly)', 'not (total > monthly)', (row) => !(row.total !== null && row.total > row.monthly)],
    [
      'total is less than 2 * monthly, men',
      'total < 2 * monthly and sex = "M"',
      (row) => row.total !== null && row.total < 2 * row.monthly && row.sex === 'M',
    ],
    ['total - monthly > 3', 'total - monthly > 3', (row) => row.total !== null && row.total - row.monthly > 3],
    ['total-monthly > 3', '"total-monthly" > 3', (row) => row['total-monthly'] > 3],
    ['destination = origin', 'destination = origin', (row) => row.destination === row.origin],
    ['origin = destination', 'origin = "destination"', (row) => row.origin === 'destination'],
    ['signup in March', 'month(signup) = "March"', (row) => getMonth(row) === 3],
    ['signup in march or april', 'month(signup) in ("March", "April")', (row) => [3, 4].includes(getMonth(row))],
    [
      'signup in March 2024',
      '2024-03-01 <= signup < 2024-04-01',
      (row) => getMonth(row) === 3 && row.signup.getUTCFullYear() === 2024,
    ],
    ['signup on Sunday', 'weekday(signup) = "Sunday"', (row) => row.signup?.getUTCDay() === 0],
    ['signup not in Q1', 'quarter(signup) != "Q1"', (row) => getMonth(row) > 3],
    ['month(signup) > 6', 'month(signup) > 6', (row) => getMonth(row) > 6],
    ['year(signup) = 2023', 'year(signup) = 2023', (row) => row.signup?.getUTCFullYear() === 2023],
    ['bands(tenure, 12) = under 12', 'bands(tenure, 12) = "under 12"', (row) => row.tenure < 12],
    ['contains(origin, "OM")', "contains(origin, 'OM')", (row) => row.origin === 'Rome'],
    [
      '(tenure > 5 and monthly > 500) = no',
      '(tenure > 5 and monthly > 500) = "no"',
      (row) => !(row.tenure > 5 && row.monthly > 500),
    ],
  ])('%s', (text, canonical, predicate) => {
    const { query, condition } = parseQuery(table, text);
    const expected = listRows(predicate);
    expect(expected.length).toBeGreaterThan(0);
    expect(query).toBe(canonical);
    for (const variant of [
      condition,
      parseQuery(table, query).condition,
      readCondition(JSON.parse(JSON.stringify(condition)), table),
    ])
      expect([...selectRows(table, variant)]).toEqual(expected);
  });

  test.each([
    ['total / tenur > 80', 'tenur', 'total / tenure > 80'],
    ['women and sqr(total) > 5', 'sqr', 'women and sqrt(total) > 5'],
    ['total / sex > 1', 'sex', undefined],
    ['total / tenure', 'tenure', undefined],
  ])('locates the error in %s', (text, marked, suggestion) => {
    const details = (() => {
      try {
        return parseQuery(table, text);
      } catch (error) {
        return error.details;
      }
    })();
    expect([text.slice(details.start, details.end), details.suggestions[0]]).toEqual([marked, suggestion]);
  });

  test('describes an expression by the derived column that it defines', () => {
    const derived = deriveColumns(table, ['rate = total / tenure']);
    expect(describeCondition(parseQuery(derived, 'total / tenure > 80').condition)).toBe('rate is over 80');
    expect(describeCondition(parseQuery(derived, 'total > monthly').condition)).toBe('total > monthly');
  });

  test('completes a column after an operator, and the labels of a date part', () => {
    expect(completeQuery(table, 'total / ten').map(({ text }) => text)).toContain('tenure');
    expect(
      completeQuery(table, 'month(signup) = Ma')
        .map(({ text }) => text)
        .sort(),
    ).toEqual(['March', 'May']);
  });

  test('rejects a structured expression with a wrong type, an unknown function or too many levels', () => {
    const column = { kind: 'column', type: 'number', name: 'total' };
    const read = (expression) => () => readCondition({ kind: 'missing', column: 'x', expression }, table);
    expect(read({ kind: 'call', name: 'month', operands: [column] })).toThrow('needs a date');
    expect(read({ kind: 'call', name: 'constructor', operands: [column] })).toThrow('not a valid expression');
    expect(
      read(Array.from({ length: 5000 }).reduce((inner) => ({ kind: 'call', name: 'abs', operands: [inner] }), column)),
    ).toThrow('more than 64');
    expect(read({ ...column, type: 'date' })).toThrow('expected type date, found number');
  });
});

describe('breakdownSegment', () => {
  test.each([
    ['bands(tenure, 12, 24)', ['under 12', '12 to under 24', '24 or more']],
    ['quarter(signup)', ['Q1', 'Q2', 'Q3', 'Q4', 'missing']],
    ['year(signup)', ['2023', '2024', 'missing']],
    ['hour(signup)', [...Array.from({ length: 24 }, (_, hour) => String(hour)), 'missing']],
    ['sex, bands(tenure, 12)', ['F / under 12', 'F / 12 or more', 'M / under 12', 'M / 12 or more']],
    ['total > monthly', ['no', 'yes', 'missing']],
    ['total / tenure, destination', expect.arrayContaining(['missing / Oslo'])],
  ])('partitions the rows by %s, with a query for each group', (by, labels) => {
    const groups = breakdownSegment(table, TRUE_CONDITION, by, { target: 'churn' });
    expect(groups.map(({ label }) => label)).toEqual(labels);
    const rows = groups.map(({ query }) => [...selectRows(table, parseQuery(table, query).condition)]);
    expect(rows.map(({ length }) => length)).toEqual(groups.map(({ rowCount }) => rowCount));
    expect(rows.flat().sort((first, second) => first - second)).toEqual([...records.keys()]);
  });

  test('rejects a third column', () => {
    expect(() => breakdownSegment(table, TRUE_CONDITION, 'sex, origin, tenure', { target: 'churn' })).toThrow(
      'At most 2',
    );
  });
});
