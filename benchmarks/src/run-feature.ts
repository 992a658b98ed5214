// Runs one library feature in its own process, so that the peak memory is the feature's.
// With a shape and a row count, it only writes the feature's input files.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openTable, saveTable } from '@leafwise/table-io';
import { parseModel, serializeModel, type TreeModel } from '@leafwise/tree-core';
import { FEATURES } from './features.ts';
import { createFixture, ensureTableFile } from './fixture.ts';
import { TABLE_SHAPES } from './table-shapes.ts';

const [directory, name, shape, rows] = process.argv.slice(2);
const [{ library, inputFormat }] = FEATURES.filter((feature) => feature.name === name);
const [tableFile, modelFile] = ['stored.table', 'model.json'].map((file) => join(directory, file));
if (!existsSync(modelFile)) {
  const { table, tree } = createFixture(TABLE_SHAPES[shape](Number(rows)), directory);
  await saveTable(tableFile, table);
  writeFileSync(modelFile, serializeModel(tree));
}
const needsTable = shape ? inputFormat !== undefined : inputFormat === undefined;
const table = needsTable ? await openTable(tableFile) : { rowCount: 0, columns: [] };
const fixture = { table, tree: parseModel(readFileSync(modelFile, 'utf8')) as TreeModel, directory };
const file = inputFormat ? await ensureTableFile(fixture, inputFormat) : '';
const before = process.cpuUsage();
if (!shape) await library?.(fixture, file);
const { user, system } = process.cpuUsage(before);
console.log(JSON.stringify({ seconds: (user + system) / 1e6, peakMegabytes: process.resourceUsage().maxRSS / 1024 }));
