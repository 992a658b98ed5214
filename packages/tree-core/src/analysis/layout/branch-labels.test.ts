import { expect, it } from 'vitest';
import { parseCsv } from '../../../../../testing/shared-data.ts';
import { train } from '../../learn/train.ts';
import { listLeaves } from '../../model/tree.ts';
import { branchLabels } from './branch-labels.ts';

it('omits a label that an ancestor split excludes', () => {
  const table = parseCsv('x,y / p,a / p,a / p,a / q,b / q,b / r,c');
  const model = train(table, { target: 'y', algorithm: 'cart', minLeaf: 1 });
  const labels = branchLabels(model, table);
  expect(
    listLeaves(model.tree)
      .map((leaf) => labels[leaf])
      .sort(),
  ).toEqual(['p', 'q', 'r']);
});
