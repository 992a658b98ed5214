import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTempDirectory } from '../../../../../testing/cli.ts';
import { TestServer } from '../../../testing/server.ts';

const scratch = createTempDirectory();
let server: TestServer;
beforeAll(async () => {
  server = await TestServer.start({ dataDir: scratch('data') });
});
afterAll(() => server.stop());

const SHARED_FIELDS = ['parent', 'name', 'branchLabel', 'locked', 'pruningCharge', 'prediction', 'rowCount', 'mean'];
const SKETCH_AND_NODES = `sketch { ${SHARED_FIELDS} splitColumn } nodes { ${SHARED_FIELDS} split { column } }`;

function expectSameTree({ sketch, nodes }) {
  expect(nodes.length).toBeGreaterThan(1);
  expect(sketch).toEqual({
    ...Object.fromEntries(SHARED_FIELDS.map((key) => [key, nodes.map((node) => node[key])])),
    splitColumn: nodes.map(({ split }) => split?.column ?? null),
  });
}

test('returns a sketch that matches the nodes, before and after an edit', async () => {
  const id = await server.train('drug200', 'Drug');
  expectSameTree(await server.execute(`{ model(id: "${id}") { ${SKETCH_AND_NODES} } }`));
  const edited = await server.execute(
    `mutation { nameNode(model: "${id}", version: 1, node: 1, name: "Low") { ${SKETCH_AND_NODES} } }`,
  );
  expectSameTree(edited);
  expect(edited.sketch.name[1]).toBe('Low');
});

test('returns a sketch that matches the nodes of an ensemble member', async () => {
  const id = await server.train('drug200', 'Na_to_K', { algorithm: 'forest', trees: 3 });
  expectSameTree((await server.execute(`{ model(id: "${id}") { member(index: 2) { ${SKETCH_AND_NODES} } } }`)).member);
});

test('solves every node of a tree or of a pruned subtree', async () => {
  const id = await server.train('play-tennis', 'PlayTennis', { algorithm: 'id3' });
  const { solution, root, steps, solutionUrl } = await server.execute(`{ model(id: "${id}") {
    solution { nodes { description steps { formula candidates { gain split { column } } } } }
    root: solution(alpha: 1) { nodes { isLeaf prediction } }
    steps(node: 3) { formula candidates { gain split { column } } }
    solutionUrl(unit: nats)
  } }`);
  expect(solution.nodes).toHaveLength(8);
  expect(solution.nodes[5]).toEqual({ description: 'Outlook is Sunny', steps });
  expect(root.nodes).toEqual([{ isLeaf: true, prediction: 'Yes' }]);
  expect(solutionUrl).toBe(`/download/solution?model=${id}&unit=nats`);
});
