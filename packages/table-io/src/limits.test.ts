import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { readText } from '../../../testing/read-text.ts';
import { readTable } from './read-table.ts';

const MEMORY_BYTES = 4 * 2 ** 20;

/** An endless file: reading it ends only if the limit is checked while the rows are read. */
function createEndlessSource(start, createLine) {
  let byteCount = 0;
  function* generateChunks() {
    yield Buffer.from(start);
    for (let line = 0; ; line += 1000) {
      const chunk = Buffer.from(Array.from({ length: 1000 }, (_, offset) => createLine(line + offset)).join(''));
      byteCount += chunk.length;
      yield chunk;
    }
  }
  return { stream: Readable.from(generateChunks()), getByteCount: () => byteCount };
}

const ATTRIBUTES = Array.from({ length: 10_000 }, (_, index) => `@attribute a${index} real\n`).join('');

it.each([
  ['CSV numbers', 'a,b\n', () => '1,2\n'],
  ['CSV text', 'a,b\n', (line) => `${'x'.repeat(200)}${line},y\n`],
  ['sparse JSON Lines', '{"a":1}\n', (line) => `{"k${line % 10_000}":1}\n`],
  ['JSON Lines text', '{"a":1}\n', (line) => `{"a":"${'x'.repeat(200)}${line}"}\n`],
  ['sparse ARFF', `@relation r\n${ATTRIBUTES}@data\n`, () => '{1 1}\n'],
  ['JSON', '[', () => '{"a":1},'],
])('rejects %s within a few times the memory limit', async (_, start, createLine) => {
  const { stream, getByteCount } = createEndlessSource(start, createLine);
  const reading = readTable({ stream }, { limits: { memoryBytes: MEMORY_BYTES }, threads: 1 });
  await expect(reading).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED', details: { limit: 'memoryBytes' } });
  expect(getByteCount()).toBeLessThan(2 * MEMORY_BYTES);
});

it('applies the memory limit after decompression', async () => {
  const reading = readText(gzipSync(`a,b\n${'1,2\n'.repeat(2e6)}`), { limits: { memoryBytes: MEMORY_BYTES } });
  await expect(reading).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

it('reads a workbook with a cell in its last row and column', async () => {
  const parts = unzipSync(readFileSync(new URL('fixtures/zero-formulas.xlsx', import.meta.url)));
  const farRow = '<row r="1048576"><c r="XFD1048576" t="inlineStr"><is><t>stray text</t></is></c></row></sheetData>';
  const path = 'xl/worksheets/sheet1.xml';
  parts[path] = strToU8(strFromU8(parts[path]).replace('</sheetData>', farRow));
  const { cells } = await readText(zipSync(parts), { ignore: ['double'], limits: { memoryBytes: 2 ** 16 } });
  expect(cells).toEqual({ x: [1, 2] });
});

it.each([
  `[{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}]`,
  `${'{"a":'.repeat(1e5)}1${'}'.repeat(1e5)}`,
  `${'['.repeat(1e5)}${']'.repeat(1e5)}`,
])('rejects deeply nested JSON, case %#', async (content) => {
  await expect(readText(content)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED', details: { limit: 'depth' } });
});
