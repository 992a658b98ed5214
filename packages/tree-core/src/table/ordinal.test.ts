import { describe, expect, test } from 'vitest';
import { createRandom } from '../statistics/random.ts';
import { categoryColumn, numericColumn, tableFromColumns } from './create-table.ts';
import { sortLabels } from './labels.ts';
import { areAscendingBands } from './natural-order.ts';
import { formatOrdinalEntry, orderCategories } from './ordinal.ts';

describe('natural order', () => {
  test.each([
    [['0-4', '5-9', '10-14', '100+']],
    [['<1', '1<=X<4', '4<=X<7', '>=7', 'unemployed']],
    [['0', '1', '2', '3+']],
    [['Under 18', '18 to 24', '25–64', '65 and over']],
    [['< 1 year', '1 year', '2 years', '10+ years']],
    [['Less than $500', '$500-$999', '$1,000-$4,999', '$5,000 or more']],
    [['<10k', '10-20k', '20k-500k', '500k-1m', '>1m']],
    [['500-999', '1.000-4.999', '10.000+']],
    [['(-10, -5]', '(-5, 0]', '(0, 2.5]', '(2.5, 10]', '(10, 100]']],
    [['[0,5)', '[5,10)', '[10,20)']],
    [['0-5%', '5-10%', '10-50%']],
    [['January', 'February', 'April', 'December']],
    [['mar', 'may', 'aug', 'sept', 'oct', 'unknown']],
    [['Mon', 'Tues', 'Thu', 'Fri', 'Sun']],
  ])('sorts %j', (labels) => {
    for (const seed of [1, 2, 3]) {
      const order = createRandom(seed).shuffle(Int32Array.from(labels.keys()));
      expect(sortLabels(Array.from(order, (index) => labels[index]))).toEqual(labels);
    }
  });

  test.each([
    [['April', 'Bob', 'Eve', 'June', 'May', 'Zoe']],
    [['1 year', '10 days', '6 months']],
    [['A-1', 'A-10', 'A-2']],
  ])('keeps the text order of %j', (labels) => {
    expect(sortLabels(labels.toReversed())).toEqual(labels);
  });

  test('counts only disjoint bands without other labels as ascending', () => {
    const cases = [
      ['0-4', '5-9', '10+'],
      ['0-4', '3-9'],
      ['0-4', '5-9', 'other'],
      ['Jan', 'Feb', 'Mar'],
      ['1', '2'],
    ];
    expect(cases.map(areAscendingBands)).toEqual([true, false, false, false, false]);
  });
});

describe('orderCategories', () => {
  const table = tableFromColumns([
    categoryColumn('a=b', ['x, y', 'HIGH', null, '1<=X']),
    numericColumn('rating', [10, 2, null, 1]),
  ]);

  test('parses names and labels that contain separators, in any letter case', () => {
    const [column] = orderCategories(table, [formatOrdinalEntry('a=b', ['x, y', '1<=X', 'high'])]).columns;
    expect(column).toMatchObject({ labels: ['x, y', '1<=X', 'HIGH'], isOrdered: true });
    expect([...column.codes]).toEqual([0, 2, -1, 1]);
  });

  test('orders a numeric column by value, and is idempotent', () => {
    const ordered = orderCategories(table, ['rating']);
    expect(ordered.columns[1]).toMatchObject({ type: 'category', labels: ['1', '2', '10'], isOrdered: true });
    expect(orderCategories(ordered, ['rating=1,2,10'])).toBe(ordered);
  });

  test.each([
    [['rating=1,2,10,11'], /lists "11", but the labels of "rating" are/],
    [['rating=1,2'], /every label of "rating", but omits "?10/],
    [['rating=1,2,2,10'], /label "2" of "rating" twice/],
    [['rating', 'rating'], /names "rating" twice/],
    [['a=b'], /labels of "a=b" from lowest to highest/],
    [['size=s,m'], /no column "size"/],
  ])('rejects %j', (entries, message) => {
    expect(() => orderCategories(table, entries)).toThrow(message);
  });
});
