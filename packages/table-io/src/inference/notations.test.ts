import {
  branchLabels,
  describeCondition,
  parseModel,
  parseQuery,
  predict,
  profileTable,
  serializeModel,
  train,
} from '@leafwise/tree-core';
import { getDisplayCell, selectRows } from '@leafwise/tree-core/internal';
import { describe, expect, it } from 'vitest';
import { createByteSource, getCellsByColumn, readText } from '../../../../testing/read-text.ts';
import { readTableToScore } from '../read-to-score.ts';

/** Reads `cells` as one column, beside a column of row numbers. */
async function readColumn(name, cells, options = {}) {
  const result = await readText(`${name},row\n${cells.map((cell, row) => `"${cell}",${row}`).join('\n')}`, options);
  const select = (query) => [...selectRows(result.table, parseQuery(result.table, query).condition)];
  return { ...result, values: result.cells[name], type: result.types[name], select };
}

describe('two-digit years', () => {
  it.each([
    ['born', ['1/31/55', '2/28/72', '3/30/99', '4/30/03'], [1955, 1972, 1999, 2003]],
    ['day', ['1/31/55'], [1955]],
    ['born', ['1/31/28', '1/31/33'], [1928, 1933]],
    ['day', ['1/31/22', '1/31/24'], [2022, 2024]],
    ['day', ['1/31/25', '1/31/40', '1/31/55'], [2025, 2040, 2055]],
    ['matures', ['1/31/40', '1/31/55'], [2040, 2055]],
    ['day', ['31-Jan-62', '31-Jan-98', '31-Jan-24'], [1962, 1998, 2024]],
  ])('infers the century of %s %j', async (name, cells, years) => {
    expect((await readColumn(name, cells)).values.map((date) => Number(date.slice(0, 4)))).toEqual(years);
  });

  it('names the option, which overrides the inference', async () => {
    const { noticeText, select } = await readColumn('born', ['1/31/55', '1/31/72']);
    expect(noticeText).toMatch(/"1\/31\/55" in "born" is read as 1955.*`maxYear`/);
    expect(select('born before 1960')).toEqual([0]);
    expect((await readColumn('born', ['1/31/55'], { maxYear: 2060 })).values).toEqual(['2055-01-31']);
  });

  it.each(['1/31/55 / 1/31/99', '1955-01-31 / 1999-01-31'])(
    'scores in the century of the training dates %j',
    async (dates) => {
      const { table } = await readText(`day,y / ${dates.replace(' / ', ',a / ')},b`);
      const model = parseModel(serializeModel(train(table, { target: 'y', algorithm: 'id3' })));
      const scored = await readTableToScore(createByteSource('day / 1/31/30 / 1/31/40'), model.features);
      expect(getCellsByColumn(scored.table).day).toEqual(['2030-01-31', '1940-01-31']);
    },
  );
});

describe('months, times and durations', () => {
  it.each([
    [['2014-12', '2015-01', '2015-06'], 'x > 2015-01', 'on or after 2015-02'],
    [['Dec-23', 'Jan-24', 'Feb-24'], 'x after Jan-24', 'on or after Feb-24'],
    [['Dec 2023', 'Jan 2024', 'Apr 2024'], 'x since February 2024', 'on or after Feb 2024'],
    [['12/2023', '01/2024', '02/2024'], 'x > 01/2024', 'on or after 02/2024'],
    [['6:03', '9:59', '10:00'], 'x >= 10am', 'at least 10:00'],
    [['12:30 AM', '11:45 AM', '1:05 PM'], 'x after 12:00', 'over 12:00 PM'],
    [['0:59:30', '9:00:00', '25:30:00'], 'x > 9:00:00.5', 'over 9:00:00.5'],
    [['9:30', '59:30', '1:02:03'], 'x > 59:30', 'over 59:30'],
    [['1:23.4', '1:23.45', '2:00.5'], 'x between 2:00 and 3:00', 'from 2:00 to 3:00'],
  ])('orders %j and prints them as typed', async (cells, query, description) => {
    const { table, select } = await readColumn('x', cells);
    expect(cells.map((_, row) => getDisplayCell(table.columns[0], row))).toEqual(cells);
    expect(select(query)).toEqual([2]);
    const parsed = parseQuery(table, query);
    expect(describeCondition(parsed.condition)).toBe(`x is ${description}`);
    expect(select(parsed.query)).toEqual([2]);
  });

  it.each([
    ['6:03 / 6:04', '6:04', ['≤ 6:03', '> 6:03']],
    ['Jan-24 / Feb-24', 'Feb-24', ['< Feb-24', '≥ Feb-24']],
  ])('splits %j, and scores a file with the saved model', async (values, value, labels) => {
    const { table } = await readText(`x,y / ${values.replace(' / ', ',a / ')},b`);
    const model = parseModel(serializeModel(train(table, { target: 'y', algorithm: 'id3' })));
    expect(branchLabels(model, table).slice(1)).toEqual(labels);
    const scored = await readTableToScore(createByteSource(`x / ${value}`), model.features);
    expect([...predict(model, scored.table).estimates]).toEqual([0, 1]);
  });

  it('bins times by the clock', async () => {
    const { table } = await readColumn('x', ['6:03', '9:59', '22:10']);
    expect(profileTable(table).columns[0].histogram[0]).toMatchObject({ low: 6 * 3600, high: 7 * 3600, count: 1 });
  });

  it('reads the durations of Python and pandas as seconds', async () => {
    expect((await readColumn('x', ['1 day, 2:03:04', '0 days 00:00:05.5'])).values).toEqual([93_784, 5.5]);
  });

  it('rejects a plain number as a time', async () => {
    const { select } = await readColumn('x', ['6:03', '9:59']);
    expect(() => select('x > 7')).toThrow(/such as 9:59/);
  });

  it.each([[['2008-09', '2009-10', '2010-11']], [['May 12', 'June 14']], [['3:1', '2:0']]])(
    'reads %j as labels',
    async (cells) => {
      expect((await readColumn('x', cells)).values).toEqual(cells);
    },
  );
});

describe('numbers', () => {
  it.each([
    [
      ['125K', '1.2M', '900', '3B'],
      [125_000, 1_200_000, 900, 3e9],
    ],
    [
      ['$1.2M', '$900K', '-$1.1m', '$2bn'],
      [1_200_000, 900_000, -1_100_000, 2e9],
    ],
    [
      ['5m', '1.5m'],
      [5, 1.5],
    ],
    [
      ['5km', '7km'],
      [5, 7],
    ],
  ])('reads %j', async (cells, expected) => {
    expect((await readColumn('x', cells)).values).toEqual(expected);
  });

  it('puts a censored value on the right side of every threshold up to its bound', async () => {
    const measured = Array.from({ length: 20 }, (_, row) => row * 5 + 5);
    const { select, noticeText } = await readColumn('dose', ['>100', '<0.5', '0.5', '>=100', ...measured]);
    expect(select('dose > 90')).toEqual([0, 3, 22, 23]);
    expect(select('dose > 100')).toEqual([0]);
    expect(select('dose < 0.5')).toEqual([1]);
    expect(noticeText).toContain('3 cells such as ">100"');
  });

  it.each([
    [['<=50K', '>50K', '<=50K']],
    [['1', '2', '3+', '1', '2', '3+', '1', '2', '3+', '3+']],
    [['3.1', '3.10', '3.9', '3.12']],
  ])('reads %j as labels', async (cells) => {
    expect((await readColumn('x', cells)).values).toEqual(cells);
  });

  it('reads prices with and without a trailing zero as numbers', async () => {
    expect((await readColumn('x', ['3.1', '3.10', '2.50'])).values).toEqual([3.1, 3.1, 2.5]);
  });

  it('reads lists of choices as labels beside decimal points', async () => {
    const content = 'choices,score / 3,1.5 / 1,2.25 / "1,2",3.5 / "2,4",4';
    expect((await readText(content)).cells.choices).toEqual(['3', '1', '1,2', '2,4']);
    expect((await readText(content, { numeric: ['choices'] })).cells.choices).toEqual([3, 1, 1.2, 2.4]);
  });
});

it('finds a column by a name without its spaces', async () => {
  const { table } = await readText('Wind,Play Tennis,q1_12 / a,yes,1 / b,no,2');
  expect(train(table, { target: 'PlayTennis' }).target.name).toBe('Play Tennis');
  expect(() => train(table, { target: 'q11_2' })).toThrow(/no column/);
});
