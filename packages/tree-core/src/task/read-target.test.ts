import { expect, test } from 'vitest';
import { createNodeSegments } from '../analysis/segment/node-segments.ts';
import { assessModel } from '../evaluate/assess.ts';
import { train } from '../learn/train.ts';
import { tableFromRecords } from '../table/create-table.ts';

const createTable = (...labels) => tableFromRecords(labels.map((y, x) => ({ x, y })));

test('segments and assessments match class labels case-insensitively and append unseen classes', () => {
  const model = train(createTable('no', 'no', 'yes', 'yes'), { target: 'y', algorithm: 'cart' });
  const newerTable = createTable('No', 'maybe', 'YES', 'YES', null);
  const expected = [
    ['no', 1],
    ['yes', 2],
    ['maybe', 1],
  ];
  expect(createNodeSegments(model, newerTable)[0].classes.map(({ label, count }) => [label, count])).toEqual(expected);
  expect(assessModel(model, newerTable).classes.map(({ label, support }) => [label, support])).toEqual(expected);
});
