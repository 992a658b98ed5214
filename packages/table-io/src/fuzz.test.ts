import { readFileSync, writeFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { profileTable } from '@leafwise/tree-core';
import { describe, it } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { expectRobustParser } from '../../../testing/fuzz.ts';
import { createByteSource, readText } from '../../../testing/read-text.ts';
import { readTableToScore } from './read-to-score.ts';
import { openTable } from './store/table-file.ts';

const CSV_FILES = [
  'Report\n\nname,mass,born,y\n(text),(kg),,\n"Bo, Jr",2.5,1/31/55,a\nCy,>100,2/28/99,b\n# note\nTotal,102.5,,\n\nSource: office\n',
  'sep=;\r\nx;start;month;y\r\n1.234,5 €;6:03;Jan-24;yes\r\n$1.2M;10:00 pm;Feb-24;NO\r\n(3);25:30:00;NA;"a ""b""\nc"\r\n',
  '```\n| x | y |\n|---|:-:|\n| 3.1 | a \\| b |\n| 3.10 | c |\n```\n',
  'Outlook    Wind         x\nSunny      Very strong  85\nOvercast                83\nLight rain Weak         70\n',
  '"x" "y"\n"1" 2 "a"\n"2" 3 "b"\n',
  'x,Which?,\n,Email,Phone\n1,Email,\n2,,Phone\nx,Which?,\n3\n4,Email\n',
];
const ARFF_FILE = `% comment
@relation 'a b'
@attribute x numeric
@attribute 'y z' {a,'b c','?'}
@attribute d date "dd/MM/yy HH:mm"
@attribute s string
@data
1.5,a,'15/03/24 09:30','it\\'s'
?,'?',?,"q"
{0 2,1 'b c'}
`;
const FEATURES = [{ name: 'x', type: 'number', labels: [], input: {} }];
const scratch = createTempDirectory();

/** Replaces the checksum of each frame, so that a mutation reaches the code behind it. */
function repairChecksums(file) {
  for (let offset = 12; offset + 8 <= file.length; offset += 8 + file.readUInt32LE(offset))
    file.writeUInt32LE(crc32(file.subarray(offset + 8, offset + 8 + file.readUInt32LE(offset))), offset + 4);
  return file;
}

describe('a mutated file gives a result or a LeafwiseError', { timeout: 0 }, () => {
  it('delimited text', () =>
    expectRobustParser(CSV_FILES, 900, async (bytes) => {
      profileTable((await readText(bytes, { inputFormat: 'csv' })).table);
      (await readTableToScore(createByteSource(bytes), FEATURES, { inputFormat: 'csv' })).input();
    }));

  it('ARFF', () =>
    expectRobustParser([ARFF_FILE], 500, async (bytes) =>
      profileTable((await readText(bytes, { inputFormat: 'arff' })).table),
    ));

  it('stored table', () =>
    expectRobustParser([readFileSync(new URL('fixtures/version-1.table', import.meta.url))], 1000, async (bytes) => {
      writeFileSync(scratch('mutated.table'), repairChecksums(Buffer.from(bytes)));
      profileTable(await openTable(scratch('mutated.table')));
    }));
});
