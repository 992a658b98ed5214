import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createTempDirectory, runCli, runCliJson } from '../../../testing/cli.ts';
import { hasPostgres } from '../../../testing/services/postgres.ts';
import {
  createDuckDbFixture,
  createPostgresFixture,
  omitDescriptions,
  PEOPLE_ROW_COUNT,
  type WarehouseFixture,
} from '../../../testing/warehouse-fixture.ts';

const getPath = createTempDirectory();
const CSV = getPath('people.csv');
const TREE = ['--target', 'outcome', '--algorithm', 'cart', '--max-depth', '3', '--ignore', 'id'];
beforeAll(async () => (await createDuckDbFixture(CSV)).stop());

describe.each([
  ['DuckDB', true, () => createDuckDbFixture(getPath('people.parquet'))],
  ['PostgreSQL', hasPostgres, createPostgresFixture],
])('%s', { timeout: 180_000 }, (name, isInstalled, start) => {
  describe.skipIf(!isInstalled)('compared with the same rows in a file', () => {
    let warehouse: WarehouseFixture;
    beforeAll(async () => {
      warehouse = await start();
    }, 120_000);
    afterAll(() => warehouse?.stop());

    it('gives the same results for train, steps, segment, predict and leaves', () => {
      const model = getPath(`${name}.json`);
      const trained = runCliJson(['train', ...warehouse.args, ...TREE, '--pull-cells', '0', '--out', model]);
      expect(omitDescriptions(trained.leaves)).toEqual(omitDescriptions(runCliJson(['train', CSV, ...TREE]).leaves));
      expect(runCli(['steps', model, ...warehouse.args]).stdout).toBe(runCli(['steps', model, CSV]).stdout);
      const segmentArgs = ['basic, age over 40', '--model', model, '--versus', 'pro', '--ignore', 'id'];
      expect(runCliJson(['segment', ...warehouse.args, ...segmentArgs])).toEqual(
        runCliJson(['segment', CSV, ...segmentArgs]),
      );
      const listPredictions = (args) =>
        runCli(['predict', model, ...args])
          .stdout.trim()
          .split('\n')
          .map((line) => line.split(',').toSpliced(3, 1).join())
          .sort();
      const expected = listPredictions([CSV]);
      expect(expected).toHaveLength(PEOPLE_ROW_COUNT + 1);
      expect(listPredictions(warehouse.args)).toEqual(expected);
      expect(omitDescriptions(runCliJson(['leaves', model, ...warehouse.args]))).toEqual(
        omitDescriptions(runCliJson(['leaves', model, CSV])),
      );
    });

    it('gives the same results for describe and rank', () => {
      const getDistributions = (args) =>
        runCliJson(['describe', ...args, '--ignore', 'id']).columns.map(({ histogram, frequencies }) => [
          histogram,
          frequencies,
        ]);
      expect(getDistributions(warehouse.args)).toEqual(getDistributions([CSV]));
      const runRank = (args) =>
        runCli(['rank', ...args, '--target', 'outcome', '--ignore', 'id', '--where', 'age > 30']).stdout;
      expect(runRank([CSV])).toContain('plan');
      expect(runRank(warehouse.args)).toBe(runRank([CSV]));
    });

    it('rejects a breakdown without --import and computes it with --import', () => {
      const breakdown = ['segment', ...warehouse.args, 'age > 30', '--target', 'outcome', '--by', 'plan'];
      expect(runCli(breakdown).stderr).toContain('Add --import');
      expect(runCliJson([...breakdown, '--import']).breakdown).toHaveLength(4);
      expect(runCli(['describe', ...warehouse.args, '--delimiter', ';']).stderr).toContain('is for files');
    });

    it("prints the engine's message with the password redacted", () => {
      const { url, tables } = warehouse.source;
      const { status, stderr } = runCli([
        'describe',
        ...(name === 'DuckDB' ? [url + tables.absent] : [url, '--table', tables.absent]),
      ]);
      expect(status).toBe(1);
      expect(stderr).toMatch(/No files found|does not exist/);
      expect(stderr).not.toContain('hunter2');
    });
  });
});
