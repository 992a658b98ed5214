import { expect, test } from 'vitest';
import { parseCsv, readSampleTable } from '../../../../testing/shared-data.ts';
import { selectRows } from '../condition/select-rows.ts';
import { categoryColumn, tableFromColumns, tableFromRecords } from '../table/create-table.ts';
import { completeQuery } from './complete-query.ts';
import { MAX_QUERY_LENGTH, parseQuery } from './parse-query.ts';

const drugs = readSampleTable('drug200');
const selectQueryRows = (table, text) => [...selectRows(table, parseQuery(table, text).condition)];
function getParseError(table, text) {
  try {
    return parseQuery(table, text);
  } catch (error) {
    return { code: error.code, message: error.message, ...error.details };
  }
}

test.each([
  ['female, BP HIGH', 38],
  ['Female patients older than 35 whose BP is high', 19],
  ['Female patients older than 35 whose BP is high and Drug X', 0],
  ['male', 104],
  ['low', 64],
  ['age 30-40', 40],
  ['BP high or low', 141],
  ['na to k at least 15', 91],
  ['not male, cholesterol normal', 47],
  ['(BP low or Age > 60) and male', 52],
  ['BP high, low or normal', 200],
  ['BP low or high cholesterol', 136],
  ['', 200],
])('"%s" selects %i rows', (text, count) => expect(selectQueryRows(drugs, text)).toHaveLength(count));

test('a parse error reports its range and suggestions', () => {
  expect(getParseError(drugs, 'male, HIGH')).toMatchObject({
    code: 'BAD_QUERY',
    message: expect.stringMatching(/"BP", "Cholesterol"/),
    start: 6,
    end: 10,
    suggestions: ['male, BP = "HIGH"', 'male, Cholesterol = "HIGH"'],
  });
  expect(getParseError(drugs, 'BP HGIH')).toMatchObject({ start: 3, end: 7, suggestions: ['BP HIGH'] });
  expect(getParseError(drugs, 'femle, BP HGIH').suggestions).toContain('female, BP HIGH');
});

test.each([
  'male and',
  'or male',
  'not',
  'male)',
  'BP = "HIGH',
  'Age',
  'Age >',
  'BP > 3',
  'BP in (HIGH',
  'male with',
  'BP = "HGIH"',
  '()',
  'Age > 1e999',
  'sick male',
])('"%s" is rejected', (text) => expect(getParseError(drugs, text).code).toBe('BAD_QUERY'));

test('rejects a query that exceeds the length, depth or condition limit', () => {
  expect(getParseError(drugs, 'x'.repeat(MAX_QUERY_LENGTH + 1)).message).toMatch(/at most 100000 characters/);
  expect(getParseError(drugs, `${'('.repeat(20_000)}male`).message).toMatch(/32 levels/);
  expect(getParseError(drugs, `${'not '.repeat(20_000)}male`).message).toMatch(/32 levels/);
  expect(getParseError(drugs, 'male, '.repeat(1001)).message).toMatch(/1000 conditions/);
});

test('quoting addresses any name, and an exact match takes precedence', () => {
  const table = parseCsv('and,__proto__,plan name,grade / missing,or,"basic, yearly",A- / ,OR,basic,A / x,in,yearly,a');
  expect(selectQueryRows(table, '"and" = "missing"')).toEqual([0]);
  expect(selectQueryRows(table, '"and" is missing')).toEqual([1]);
  expect(selectQueryRows(table, '__proto__ is OR')).toEqual([1]);
  expect(selectQueryRows(table, '__proto__ in (or, in)')).toEqual([0, 2]);
  expect(selectQueryRows(table, '"plan name" = "basic, yearly"')).toEqual([0]);
  expect(selectQueryRows(table, 'grade A-')).toEqual([0]);
  expect(selectQueryRows(table, 'grade a')).toEqual([2]);
});

test('accepts names in any script', () => {
  const table = parseCsv('年齢,город / 20,Москва / 40,Київ');
  expect(selectQueryRows(table, '年齢>30')).toEqual([1]);
  expect(selectQueryRows(table, 'МОСКВА')).toEqual([0]);
});

test('matches a word to a single-letter label only in a plausible column', () => {
  expect(getParseError(parseCsv('grade,size / A,S / F,M / B,L / C,L'), 'female').code).toBe('BAD_QUERY');
  expect(getParseError(parseCsv('grade,size / A,S / F,M'), 'men').code).toBe('BAD_QUERY');
});

test('a date without a time covers the whole day', () => {
  const table = tableFromRecords(
    ['2024-02-29T23:00Z', '2024-03-01T09:00Z', '2024-03-02T00:00Z'].map((time) => ({ signup: new Date(time) })),
  );
  expect(selectQueryRows(table, 'signup after 2024-03-01')).toEqual([2]);
  expect(selectQueryRows(table, 'signup on 2024-03-01')).toEqual([1]);
  expect(selectQueryRows(table, 'signup in 2024-03')).toEqual([1, 2]);
  expect(selectQueryRows(table, 'signup between 2024-02-01 and 2024-03-01')).toEqual([0, 1]);
  expect(getParseError(table, 'signup after 2024-02-30').message).toMatch(/not a date/);
  expect(getParseError(table, 'signup after 03/01/2024').code).toBe('BAD_QUERY');
});

test('reports the range of each top-level conjunct', () => {
  const text = 'women over 35, BP high or low';
  const { parts } = parseQuery(drugs, text);
  expect(parts.map(({ start, end }) => text.slice(start, end))).toEqual(['women', 'over 35', 'BP high or low']);
  expect(parseQuery(drugs, 'male and female').notices[0]).toMatch(/Sex in \("M", "F"\)/);
});

test('completeQuery returns columns, operators and values with counts', () => {
  const listCompletionLabels = (text) => completeQuery(drugs, text).map((completion) => completion.label);
  expect(listCompletionLabels('')).toEqual(['Age', 'Sex', 'BP', 'Cholesterol', 'Na_to_K', 'Drug']);
  expect(listCompletionLabels('male, na to')).toEqual(['Na_to_K']);
  expect(listCompletionLabels('Age ')).toContain('between');
  expect(listCompletionLabels('BP = ')).toEqual(['HIGH', 'LOW', 'NORMAL']);
  expect(listCompletionLabels('BP in (HIGH, n')).toEqual(['NORMAL']);
  expect(listCompletionLabels('male ')).toContain('and');
  expect(completeQuery(drugs, 'BP hixx, male', 5)).toMatchObject([{ text: 'HIGH', start: 3, end: 7, count: 77 }]);
});

test('parses and completes values of an identifier column', () => {
  const ids = Array.from({ length: 50_000 }, (_, row) => `user-${row}`);
  const table = tableFromColumns([{ ...categoryColumn('login', ids), type: 'text' }]);
  expect(selectQueryRows(table, 'login USER 49999')).toEqual([49_999]);
  expect(completeQuery(table, 'login = user-4999')).toHaveLength(11);
});
