import { expect, it } from 'vitest';
import { parseCsv, readSampleTable } from '../../../../../testing/shared-data.ts';
import { exportModel, train } from '../../index.ts';

const drugs = train(readSampleTable('drug200'), { target: 'Drug', algorithm: 'cart' });
/** A complete binary tree of depth 6. */
const deep = train(parseCsv(`x,y / ${Array.from({ length: 64 }, (_, x) => `${x},${x}`).join(' / ')}`), {
  target: 'y',
  task: 'regression',
  algorithm: 'cart',
  minLeaf: 1,
});

function drawSlide(model, options = {}) {
  const { content, notices } = exportModel(model, { format: 'svg', slide: true, ...options });
  const svg = String(content);
  const scale = Number(/scale\(([\d.]+)\)">\n<g fill="none"/.exec(svg)[1]);
  const ids = [...svg.matchAll(/data-node="(\d+)"/g)].map(([, id]) => Number(id));
  return { svg, notices, ids, fontSize: 20 * scale };
}

it('draws all of a small tree on a 16:9 canvas', () => {
  const { svg, notices, ids, fontSize } = drawSlide(drugs);
  expect(svg).toContain('width="1920" height="1080"');
  expect({ notices, nodeCount: ids.length }).toEqual({ notices: [], nodeCount: 11 });
  expect(fontSize).toBeGreaterThanOrEqual(18);
});

it('folds a large tree until it is readable, and accounts for every leaf', () => {
  const { svg, notices, ids, fontSize } = drawSlide(deep);
  expect(fontSize).toBeGreaterThanOrEqual(18);
  expect(ids.length).toBeGreaterThanOrEqual(15);
  expect([...svg.matchAll(/\+ (\d+) leaves/g)].reduce((sum, [, count]) => sum + Number(count), 0)).toBe(64);
  expect(notices).toEqual([`The slide shows ${ids.length} of 127 nodes, so that its text is readable.`]);
});

it('draws exactly a requested depth, and reports text that is too small', () => {
  expect(drawSlide(deep, { depth: 2 })).toMatchObject({ ids: [0, 1, 2, 3, 4, 5, 6], notices: [] });
  const { ids, notices } = drawSlide(deep, { depth: 6 });
  expect(ids).toHaveLength(127);
  expect(notices).toEqual([expect.stringContaining('too small to read')]);
});

it('keeps a requested fold', () => {
  expect(drawSlide(deep, { fold: ['1', '2'] }).ids).toEqual([0, 1, 2]);
});

it.each([{ format: 'svg', slide: true }, { format: 'svg' }, { format: 'dot' }])(
  'counts the depth from the top of a subtree, and names its condition, in %j',
  (options) => {
    const text = String(exportModel(deep, { ...options, node: 2, depth: 1 }).content);
    expect([...text.matchAll(/(?:data-node="|^ {2}n)(\d+)(?:"| \[)/gm)].map(([, id]) => id)).toEqual(['2', '5', '6']);
    expect(text).toMatch(/here x is (over|at least) 3[12]/);
  },
);

it('draws a tree of one leaf', () => {
  expect(drawSlide(train(parseCsv('x,y / 1,a / 2,a'), { target: 'y' })).svg).toMatch(/All rows.*a 100%.*2 rows/);
});

it('rejects an unknown node, and a slide in another format', () => {
  expect(() => drawSlide(drugs, { node: 11 })).toThrow('`node` must be a node id from 0 to 10, not "11".');
  expect(() => drawSlide(drugs, { format: 'dot' })).toThrow('`slide` applies only to svg');
});
