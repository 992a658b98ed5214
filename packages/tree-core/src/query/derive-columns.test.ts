import { describe, expect, test } from 'vitest';
import { printExpression } from '../expression/print-expression.ts';
import { dropColumns } from '../expression/sources.ts';
import { getCell } from '../table/cells.ts';
import { numericColumn, tableFromColumns, tableFromRecords } from '../table/create-table.ts';
import { completeDefinition } from './complete-definition.ts';
import { checkDefinitions, deriveColumns } from './derive-columns.ts';

const [due, paid] = [new Date('2024-02-29T23:30:00Z'), new Date('2024-03-31T11:30:00Z')];
const table = tableFromRecords([
  {
    total: 90,
    tenure: 12,
    'hours-per-week': 40,
    x: 5,
    x1: 0,
    plan: 'Two year',
    'plan name': 'Émile 😀',
    partner: 'Yes',
    due,
    paid,
  },
  {
    total: -2.5,
    tenure: 0,
    'hours-per-week': 10,
    x: 1,
    x1: 0,
    plan: 'monthly',
    'plan name': 'basic',
    partner: 'No',
    due: paid,
    paid,
  },
  {
    total: null,
    tenure: 30,
    'hours-per-week': null,
    x: 2,
    x1: 0,
    plan: null,
    'plan name': null,
    partner: null,
    due: new Date('1969-12-31T23:00:00Z'),
    paid: null,
  },
]);

function deriveLast(...definitions) {
  return deriveColumns(table, definitions).columns.at(-1);
}

function listCells(column) {
  return [0, 1, 2].map((row) => getCell(column, row));
}

function findError(definition) {
  const [error] = checkDefinitions(table, [definition]).errors;
  return { ...error, marked: definition.slice(error.start, error.end) };
}

describe('deriveColumns', () => {
  test.each([
    ['total / tenure', [7.5, null, null]],
    ['1 + tenure * 2 - -3', [28, 4, 64]],
    ['tenure - (x - 1) / 2', [10, 0, 29.5]],
    ['1 / (1 / tenure)', [12, null, 30]],
    ['tenure * 1e308', [null, 0, null]],
    ['hours-per-week / 5', [8, 2, null]],
    ['"Hours per week"*1k', [40_000, 10_000, null]],
    ['x - 1', [4, 0, 1]],
    ['coalesce(total / tenure, total, 0)', [7.5, -2.5, 0]],
    ['min(total,tenure,100)', [12, -2.5, null]],
    ['max(tenure,1,000)', [12, 1, 30]],
    ['abs(total)', [90, 2.5, null]],
    ['round(total)', [90, -3, null]],
    ['round(tenure / 7, 2)', [1.71, 0, 4.29]],
    ['round(tenure, -1)', [10, 0, 30]],
    ['log(tenure / 12)', [0, null, Math.log(2.5)]],
    ['sqrt(total - 9)', [9, null, null]],
    ['year(due)', [2024, 2024, 1969]],
    ['quarter(due)', ['Q1', 'Q1', 'Q4']],
    ['month(due)', ['February', 'March', 'December']],
    ['weekday(due)', ['Thursday', 'Sunday', 'Wednesday']],
    ['year(due) * 100 + month(due)', [202_402, 202_403, 196_912]],
    ['hour(due)', [23, 11, 23]],
    ['days_between(due, paid)', [30.5, 0, null]],
    ['days_between(2024-03-31T11:30, paid) + days_between("2024-03-30", 2024-03-31)', [1, 1, null]],
    ['days_between(due, paid) > 30', ['yes', 'no', null]],
    ['min(due, paid)', ['2024-02-29T23:30:00Z', '2024-03-31T11:30:00Z', null]],
    ['due <= 2024-02-29', ['yes', 'no', 'yes']],
    ['paid <= 9999-12-31', ['yes', 'yes', null]],
    ['paid is after due', ['yes', 'no', null]],
    ['due in March or December', ['no', 'yes', 'yes']],
    ['weekday(due) >= 6', ['no', 'yes', 'no']],
    ['month(due) in (2, 3)', ['yes', 'yes', 'no']],
    ['bands(tenure, 12, 24)', ['12 to under 24', 'under 12', '24 or more']],
    ['bands(paid, 2024-03-31)', ['2024-03-31 or later', '2024-03-31 or later', null]],
    ['recode(plan, "two year", "long")', ['long', 'monthly', null]],
    ['recode(plan, monthly, missing, "other")', ['other', null, null]],
    ["recode(plan, 'weekly', 'short')", ['Two year', 'monthly', null]],
    ['contains("plan name", "éMI")', ['yes', 'no', null]],
    ['starts_with(plan, "two") or plan ends with "LY"', ['yes', 'yes', null]],
    ['length("plan name")', [7, 5, null]],
    ['if(total > 0, "high", "low")', ['high', 'low', null]],
    ['if(tenure = 12,1,2)', [1, 2, 2]],
    ['if(tenure between 1 and 12, missing, tenure)', [null, 0, 30]],
    ['if(partner, plan, "plan name")', ['Two year', 'basic', null]],
    ['if(plan = Two year, 2, 1)', [2, 1, null]],
    ['plan != "plan name"', ['yes', 'yes', null]],
    ['total is missing or total > 0', ['yes', 'no', 'yes']],
    ['total > 0 and tenure < 20', ['yes', 'no', 'no']],
    ['not total > 0', ['no', 'yes', null]],
    ['0 < tenure <= 12', ['yes', 'no', 'no']],
    ['tenure = 10-30', ['yes', 'no', 'yes']],
    ['tenure = 0 or 30', ['no', 'yes', 'yes']],
    ['tenure > 20 or 2 * x > 9', ['yes', 'no', 'yes']],
    ['(tenure > 1) + (x > 1)', [2, 0, 2]],
  ])('%s, and its canonical text', (text, expected) => {
    const column = deriveLast(`value = ${text}`);
    expect(listCells(column)).toEqual(expected);
    expect(listCells(deriveLast(`value = ${printExpression(column.derivation.expression)}`))).toEqual(expected);
  });

  test('writes out the earlier definitions that a later one uses', () => {
    const column = deriveLast('"my rate" = total / tenure', 'high = my rate > 5', 'y = if(high, "my rate" * 2, 0)');
    expect(listCells(column)).toEqual([15, null, null]);
    expect(column.derivation.text).toBe('if(high, "my rate" * 2, 0)');
    expect(printExpression(column.derivation.expression)).toBe('if(total / tenure > 5, total / tenure * 2, 0)');
  });

  test('orders bands and date parts, and sorts other labels', () => {
    expect(deriveLast('b = bands(tenure, 5, 100)')).toMatchObject({
      isOrdered: true,
      labels: ['under 5', '5 to under 100', '100 or more'],
    });
    expect(deriveLast('q = quarter(due)')).toMatchObject({ isOrdered: true, labels: ['Q1', 'Q2', 'Q3', 'Q4'] });
    expect(deriveLast('c = if(x > 9, "unused", if(x > 1, "z", "a"))').labels).toEqual(['a', 'z']);
  });

  test('reads a dropped column that a derived one needs', () => {
    const dropped = dropColumns(deriveColumns(table, ['rate = total / tenure']), ['total', 'x']);
    expect(dropped.hiddenColumns.map(({ name }) => name)).toEqual(['total']);
    expect(listCells(deriveColumns(dropped, ['twice = rate * 2']).columns.at(-1))).toEqual([15, null, null]);
  });

  test('agrees with Date on the parts of instants over eight centuries', () => {
    const instants = Array.from({ length: 5000 }, (_, index) => -1.3e13 + index * 5_123_456_789);
    const dates = tableFromColumns([numericColumn('d', instants, 'date')]);
    const key = deriveColumns(dates, ['key = ((year(d) * 100 + month(d)) * 10 + weekday(d)) * 100 + hour(d)'])
      .columns[1];
    const toKey = (date) =>
      ((date.getUTCFullYear() * 100 + date.getUTCMonth() + 1) * 10 + (date.getUTCDay() || 7)) * 100 +
      date.getUTCHours();
    expect([...key.values]).toEqual(instants.map((instant) => toKey(new Date(instant))));
  });

  test('computes labels and numbers across blocks of rows, and for none', () => {
    const values = Array.from({ length: 10_000 }, (_, row) => row);
    const definitions = ['a = (n + 1) * (n - 1)', 'b = if(n > 5000, "high", "low")'];
    const [, a, b] = deriveColumns(tableFromColumns([numericColumn('n', values)]), definitions).columns;
    expect([...a.values]).toEqual(values.map((value) => value ** 2 - 1));
    expect([...b.codes]).toEqual(values.map((value) => (value > 5000 ? 0 : 1)));
    expect(deriveColumns(tableFromColumns([numericColumn('n', [])]), definitions).columns).toHaveLength(3);
  });

  test('throws BAD_QUERY with the invalid definition', () => {
    expect(() => deriveColumns(table, ['a = x + 1', 'b = a +'])).toThrow(
      expect.objectContaining({
        code: 'BAD_QUERY',
        details: { definition: 'b = a +', start: 6, end: 7, suggestions: [] },
      }),
    );
  });
});

describe('checkDefinitions', () => {
  test.each([
    ['r = totl / tenure', 'totl', 'is not a column', 'r = total / tenure'],
    ['r = "hours per wek" / 2', '"hours per wek"', 'is not a column', 'r = "hours-per-week" / 2'],
    ['r = sqr(x)', 'sqr', 'is not a function', 'r = sqrt(x)'],
    ['r = (x + 1', '(', 'never closed', 'r = (x + 1)'],
    ['r = plan = "montly"', '"montly"', 'has no value', 'r = plan = monthly'],
    ['r = recode(plan, "montly", "m")', '"montly"', 'has no value', 'r = recode(plan, monthly, "m")'],
    ['r = if(x > 1, high, 0)', 'high', 'Write text in quotes', undefined],
    ['r = coalesce("total", 0)', '"total"', 'may be text or the column', 'r = coalesce(total, 0)'],
    ['Total = x', 'Total', 'already has a column "total"', 'Total_2 = x'],
    ['total / tenure', 'total / tenure', 'NAME = EXPRESSION', undefined],
    ['r = paid - due', 'paid', 'days_between', undefined],
    ['r = x + plan', 'plan', 'needs a number here, but plan is a label', undefined],
    ['r = if(x, 1, 2)', 'x', 'needs a condition', undefined],
    ['r = abs(x, 1)', 'abs(x, 1)', 'takes 1 argument, not 2', undefined],
    ['r = bands(x, 5, 5)', '5', 'ascending', undefined],
    ['r = bands(x, tenure)', 'tenure', 'constant', undefined],
    ['r = round(x, 0.5)', '0.5', 'integer', undefined],
    ['r = hour(x)', 'x', 'needs a date', undefined],
    ['r = x tenure', 'tenure', '', undefined],
    ['r = 1 + 2', '1 + 2', 'must use a column', undefined],
  ])('locates the error in %s', (definition, marked, message, suggestion) => {
    const error = findError(definition);
    expect(error).toMatchObject({ marked, message: expect.stringContaining(message) });
    expect(error.suggestions[0]).toBe(suggestion);
  });

  test('keeps the valid definitions around an invalid one', () => {
    const result = checkDefinitions(table, ['a = x + 1', 'b = ?', 'c = a * 2']);
    expect(result.errors.map(Boolean)).toEqual([false, true, false]);
    expect(listCells(result.table.columns.at(-1))).toEqual([12, 4, 6]);
  });

  test('limits length, depth and size', () => {
    expect(findError(`r = x${' '.repeat(10_000)}`).message).toContain('at most 10000 characters');
    expect(findError(`r = ${'('.repeat(4000)}x${')'.repeat(4000)}`).message).toContain('at most 64');
    expect(findError(`r = x${' + x'.repeat(65)}`).message).toContain('at most 64');
    expect(listCells(deriveLast(`r = x${' + x'.repeat(64)}`))).toEqual([325, 65, 130]);
    const doubling = Array.from({ length: 12 }, (_, index) => `d${index + 1} = d${index} + d${index}`);
    expect(() => deriveColumns(table, ['d0 = x', ...doubling])).toThrow('at most 2000');
  });
});

test.each([
  ['r = tot', 'total'],
  ['r = total / ten', 'tenure'],
  ['r = sq', 'sqrt('],
  ['r = round(hours', '"hours-per-week"'],
  ['r = plan = mon', '"monthly"'],
  ['r = if(plan = ', '"monthly"'],
  ['r = recode(plan, "Tw', '"Two year"'],
  ['r = total ', '/'],
  ['r = x > 1 and par', 'partner'],
])('completes %s', (text, expected) => {
  expect(completeDefinition(table, text).map((completion) => completion.text)).toContain(expected);
});

test('does not complete the name of a definition', () => {
  expect(completeDefinition(table, 'tot')).toEqual([]);
});
