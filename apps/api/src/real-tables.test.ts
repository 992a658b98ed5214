import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { getSharedPath, hasShared, sharedDatasets } from '../../../testing/shared-data.ts';
import { selectAllFields } from '../testing/select-all-fields.ts';
import { TestServer } from '../testing/server.ts';

const scratch = createTempDirectory();

describe.skipIf(!hasShared)('real tables', () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await TestServer.start({ dataDir: scratch('data'), args: ['--no-samples'] });
  });
  afterAll(() => server.stop());

  test.each(['titanic', 'telco-churn', 'adult', 'diamonds'])('trains, lists nodes and predicts on %s', async (name) => {
    const { file, target } = sharedDatasets.find((dataset) => dataset.name === name);
    const { rowCount } = await server.upload(`filename=${file}`, readFileSync(getSharedPath(`data/${file}`)));
    const id = await server.train(name, target);
    const { nodes, predict, rows, features } = await server.execute(
      `{ model(id: "${id}") { nodes ${selectAllFields('TreeNode')} features { name } predict(row: 7) { leaf estimates path } rows: segment(node: 0) { rows(page: { offset: 7, limit: 1 }) { columns rows { cells } } } } }`,
    );
    expect(nodes.length).toBeGreaterThan(2);
    expect(nodes.filter(({ isLeaf }) => isLeaf).reduce((sum, leaf) => sum + leaf.rowCount, 0)).toBe(rowCount);
    expect(nodes.slice(1).every(({ branchLabel }) => branchLabel)).toBe(true);
    const values = features.map(({ name: column }) => ({
      column,
      value: rows.rows.rows[0].cells[rows.rows.columns.indexOf(column)],
    }));
    const fromValues = await server.execute(
      `query ($values: [ColumnValue!]) { model(id: "${id}") { predict(values: $values) { leaf estimates path } } }`,
      { values },
    );
    expect(fromValues.predict).toEqual(predict);
    expect(predict.estimates).toEqual(nodes[predict.leaf].estimates);
  });
});
