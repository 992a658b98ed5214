import { expect, it } from 'vitest';
import { train } from '../../learn/train.ts';
import { parseQuery } from '../../query/parse-query.ts';
import { tableFromRecords } from '../../table/create-table.ts';
import { computeSegmentDrift, treeDrift } from './drift.ts';

const records = Array.from({ length: 600 }, (_, row) => {
  const plan = row % 3 === 0 ? 'monthly' : 'yearly';
  const isBlank = plan === 'monthly' && row % 2 === 0;
  return { plan, y: isBlank ? null : row % (plan === 'monthly' ? 5 : 11) < 3 ? 'Yes' : 'No' };
});
const table = tableFromRecords(records);
const model = train(table, { target: 'y', algorithm: 'cart' });
const recode = (labels) =>
  tableFromRecords(records.map(({ plan, y }) => ({ plan, y: y && labels[Number(y === 'Yes')] })));

it('reports equal shares for the training table when some targets are blank', () => {
  const { segments } = treeDrift(model, table);
  expect(segments.map(({ before, now }) => [before.share, now.share])).toEqual([
    [0.2, 0.2],
    [0.8, 0.8],
  ]);
});

it.each([[[0, 1]], [['FALSE', 'TRUE']], [['n', 'y']]])('matches classes that are recoded as %j', (labels) => {
  const segments = [{ condition: parseQuery(table, 'monthly').condition }];
  for (const drift of [
    treeDrift(model, recode(labels)),
    computeSegmentDrift(table, recode(labels), segments, { target: 'y' }),
  ]) {
    expect(drift.segments[0].outcomeChanges.map(({ label, difference }) => [label, difference])).toEqual([
      ['No', 0],
      ['Yes', 0],
    ]);
    expect(drift.newCategories).toEqual([]);
  }
});

it('rejects a table in which no class matches', () => {
  expect(() => treeDrift(model, recode(['stayed', 'left']))).toThrow(
    '"y" holds "left", "stayed" in this table; expected "No", "Yes".',
  );
});
