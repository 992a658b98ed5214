import { expect, test } from 'vitest';
import { readSampleTable } from '../../../../../testing/shared-data.ts';
import { train } from '../../learn/train.ts';
import { requireTree } from '../../model/model.ts';
import { createNodeSegments } from '../segment/node-segments.ts';
import { createTreeSketch } from './sketch.ts';

test.each(['Drug', 'Na_to_K'])('returns the same statistics as the node segments for target %s', async (target) => {
  const table = await readSampleTable('drug200');
  const model = requireTree(train(table, { target, algorithm: 'cart', maxDepth: 4 }));
  for (const countTable of [table, undefined]) {
    const cards = createNodeSegments(model, countTable);
    expect(createTreeSketch(model, countTable)).toMatchObject({
      rowCount: cards.map((card) => card.rowCount),
      prediction: cards.map((card) => card.prediction),
      mean: cards.map((card) => card.mean ?? null),
      classCounts: cards[0].classes?.map((_, code) => cards.map((card) => card.classes[code].count)) ?? [],
    });
  }
});
