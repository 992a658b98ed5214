import { expect, it } from 'vitest';
import { expectRobustParser } from '../../../../testing/fuzz.ts';
import { getCellsByColumn, readText } from '../../../../testing/read-text.ts';
import { selectRows } from '../condition/select-rows.ts';
import { printExpression } from '../expression/print-expression.ts';
import { completeDefinition } from './complete-definition.ts';
import { completeQuery } from './complete-query.ts';
import { checkDefinitions, deriveColumns } from './derive-columns.ts';
import { MAX_QUERY_LENGTH, parseQuery } from './parse-query.ts';

const { table } = await readText(
  'Age,Sex,BP,partner,joined,start,note / 23,F,HIGH,yes,2024-01-31,6:03,a b / 61,M,LOW,no,2023-05-01,18:30,c / ,F,NORMAL,no,,9:00,',
  { text: ['note'] },
);
const QUERIES = [
  'female patients older than 35 whose BP is high',
  '(BP low or Age > 60) and not male, joined after 2023-06',
  'BP not in ("HIGH", \'LOW\'), 30 <= Age < 40 or missing',
  'women with no partner, age 1, 2 or 3, start between 6:00 and 7 pm',
  'note = "a b" or joined since Jan 2024, age 65+ but under 1.5k',
  '1 < Age / 2 <= 20 or joined in March, not (Age > hour(start) * 2), contains(note, "a")',
];

it('gives rows or a LeafwiseError for a mutated query, and a canonical form with the same rows', { timeout: 0 }, () =>
  expectRobustParser(QUERIES, 300, (bytes) => {
    const text = new TextDecoder().decode(bytes);
    if (text.length <= MAX_QUERY_LENGTH) completeQuery(table, text);
    const { condition, query } = parseQuery(table, text);
    expect(selectRows(table, parseQuery(table, query).condition)).toEqual(selectRows(table, condition));
  }),
);

const DEFINITIONS = [
  'x = if(BP = HIGH and Age over 30, round(Age / 7, 1), -hour(start))',
  'x = recode(coalesce(BP, note), "LOW", \'l\', missing) != bands(Age, 30, 60)',
  'x = days_between(min(joined, 2024-01-01), joined) > 3 or partner or month(joined) in (1, 2)',
];

it(
  'gives a column or a LeafwiseError for a mutated definition, and a canonical text with the same cells',
  { timeout: 0 },
  () =>
    expectRobustParser(DEFINITIONS, 300, (bytes) => {
      const text = new TextDecoder().decode(bytes);
      completeDefinition(table, text);
      const derived = deriveColumns(table, [text]);
      const { name, derivation } = derived.columns.at(-1);
      const { table: reparsed, errors } = checkDefinitions(table, [`x = ${printExpression(derivation.expression)}`]);
      expect(errors).toEqual([null]);
      expect(getCellsByColumn(reparsed).x).toEqual(getCellsByColumn(derived)[name]);
    }),
);
