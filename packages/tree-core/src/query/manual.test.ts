import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readSampleTable } from '../../../../testing/shared-data.ts';
import { readCondition } from '../condition/read-condition.ts';
import { selectRows } from '../condition/select-rows.ts';
import { getCell } from '../table/cells.ts';
import { deriveColumns } from './derive-columns.ts';
import { parseQuery } from './parse-query.ts';

const manual = readFileSync(new URL('../../../../docs/queries.md', import.meta.url), 'utf8');
const drugs = readSampleTable('drug200');
const findExamples = (pattern) => [...manual.matchAll(pattern)].map((match) => match.slice(1));
const accepted = findExamples(/^\| `([^`]+)` +\| `([^`]+)` +\| (\d+) +\|$/gm);
const rejected = findExamples(/^\| `([^`]+)` +\| `([^`]+)` +\|$/gm);

test('finds every example in docs/queries.md', () => {
  expect(accepted.length + rejected.length).toBe(manual.match(/^\| `/gm).length);
});

test.each(accepted)('"%s" parses to %s', (input, canonicalQuery, rowCount) => {
  const { query, condition } = parseQuery(drugs, input);
  expect([query, selectRows(drugs, condition).length]).toEqual([canonicalQuery, Number(rowCount)]);
  expect(parseQuery(drugs, query).condition).toEqual(condition);
});

test.each(rejected)('"%s" is rejected with the suggestion %s', (input, suggestion) => {
  expect(() => parseQuery(drugs, input)).toThrow(`Try: ${suggestion}`);
});

test('the structured example selects the same rows as its query', () => {
  const condition = readCondition(JSON.parse(/```json(.*?)```/s.exec(manual)[1]), drugs);
  expect(selectRows(drugs, condition)).toEqual(selectRows(drugs, parseQuery(drugs, 'BP high, age > 35').condition));
});

const preparing = readFileSync(new URL('../../../../docs/preparing.md', import.meta.url), 'utf8');
const expressions = [...preparing.matchAll(/^\| `([^`]+)` +\| `([^`]+)` +\|$/gm)].map((match) => match.slice(1));

test('the expressions in docs/preparing.md have the values that it shows', () => {
  const values = expressions.map(([text]) =>
    String(getCell(deriveColumns(drugs, [`value = ${text}`]).columns.at(-1), 0)),
  );
  expect(values).toHaveLength(7);
  expect(values).toEqual(expressions.map(([, value]) => value));
});
