import { expect, it } from 'vitest';
import { readSampleTable } from '../../../../../testing/shared-data.ts';
import { selectRows } from '../../condition/select-rows.ts';
import { parseQuery, tableFromRecords, train } from '../../index.ts';
import { countLeaves } from '../../model/tree.ts';
import { createRandom } from '../../statistics/random.ts';
import { getCell } from '../../table/cells.ts';
import { getColumn } from '../../table/lookup.ts';
import { simplifyRules } from './rule-set.ts';

it('recovers both terms of (a and b) or (c and d) from a tree with a replicated subtree', () => {
  const random = createRandom(1);
  const records = Array.from({ length: 400 }, () => {
    const [a, b, c, d] = [0, 0, 0, 0].map(() => (random.nextInt(2) ? 'on' : 'off'));
    return { a, b, c, d, y: (a === 'on' && b === 'on') || (c === 'on' && d === 'on') ? 'yes' : 'no' };
  });
  const table = tableFromRecords(records);
  const model = train(table, { target: 'y', algorithm: 'c45' });
  const { rules, accuracy } = simplifyRules(model, table);
  const terms = rules
    .filter(({ prediction }) => prediction === 'yes')
    .map(({ query }) =>
      query
        .match(/\b[a-d]\b/g)
        .sort()
        .join(''),
    );
  expect([countLeaves(model.tree), terms.sort(), accuracy]).toEqual([7, ['ab', 'cd'], 1]);
});

it('reports the accuracy and row counts obtained by applying the printed rules in order', () => {
  const table = readSampleTable('drug200');
  const { rules, defaultClass, accuracy } = simplifyRules(
    train(table, { target: 'Drug', algorithm: 'c45', ignore: ['BP'] }),
    table,
  );
  const matchedRows = rules.map(({ query }) => new Set(selectRows(table, parseQuery(table, query).condition)));
  const isCorrect = Array.from(
    { length: 200 },
    (_, row) =>
      (rules[matchedRows.findIndex((rows) => rows.has(row))]?.prediction ?? defaultClass) ===
      getCell(getColumn(table, 'Drug'), row),
  );
  expect(isCorrect.filter(Boolean).length / 200).toBe(accuracy);
  expect(matchedRows.map((rows) => rows.size)).toEqual(rules.map(({ rowCount }) => rowCount));
});
