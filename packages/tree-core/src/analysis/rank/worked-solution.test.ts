import { expect, it } from 'vitest';
import { parseCsv, readSampleTable } from '../../../../../testing/shared-data.ts';
import { htmlSolution, train, workedSolution } from '../../index.ts';

it("solves Quinlan's weather table depth-first", () => {
  const table = readSampleTable('play-tennis');
  const { nodes } = workedSolution(train(table, { target: 'PlayTennis', algorithm: 'id3' }), table);
  expect(nodes.map(({ steps }) => steps.counts.join(':'))).toEqual([
    '5:9',
    '0:4',
    '2:3',
    '2:0',
    '0:3',
    '3:2',
    '3:0',
    '0:2',
  ]);
  expect(nodes[0].conclusion).toBe('The rule selects the split on Outlook. Its branches continue in steps 2, 3 and 6.');
  expect(nodes[1].conclusion).toMatch(/leaf\. It predicts PlayTennis = Yes\.$/);
  expect(nodes[5].heading).toBe('Step 6 (node 3): Outlook is Sunny');
  // The entropy of 3:2 is 0.971; Temperature leaves 2/5 of a bit, and Wind 2/5 + 3/5 · 0.918.
  expect(nodes[5].steps.candidates.map(({ name, gain }) => `${name} ${gain.toFixed(3)}`)).toEqual([
    'Humidity 0.971',
    'Temperature 0.571',
    'Wind 0.020',
  ]);
});

it('prints the means of a regression tree, and escapes names', () => {
  const table = parseCsv('<b>g</b>,y / <i>,1 / <i>,3 / v,11 / v,13');
  const model = train(table, { target: 'y', task: 'regression', algorithm: 'cart', minLeaf: 1 });
  const page = htmlSolution(model, workedSolution(model, table));
  expect(page).not.toMatch(/<[bi]>|<script/);
  expect(page).toContain('<th scope="row">This node</th><td>7</td><td>4</td>');
  expect(page).toContain('Gain = 26 − 1 = 25');
  expect(page).toContain('It predicts y = 12.');
});

it('rejects a large tree', () => {
  const table = parseCsv(`x,y / ${Array.from({ length: 65 }, (_, x) => `${x},${x}`).join(' / ')}`);
  const model = train(table, { target: 'y', task: 'regression', algorithm: 'cart', minLeaf: 1 });
  expect(() => workedSolution(model, table)).toThrow('at most 64 leaves, and this tree has 65');
});
