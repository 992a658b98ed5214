import { zstdCompressSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { readText } from '../../../../testing/read-text.ts';

describe('columns separated by spaces', () => {
  const SLIDE = [
    'Outlook    Wind         Temp  Play Tennis',
    'Sunny      Very strong    85  No',
    'Overcast                  83  Yes',
    'Light rain Weak           70  Yes',
    'Sunny      Weak            9  No',
  ];

  it.each([undefined, 'space'])('reads aligned columns with delimiter %s', async (delimiter) => {
    expect((await readText(SLIDE.join('\n'), { delimiter })).cells).toEqual({
      Outlook: ['Sunny', 'Overcast', 'Light rain', 'Sunny'],
      Wind: ['Very strong', null, 'Weak', 'Weak'],
      Temp: [85, 83, 70, 9],
      'Play Tennis': ['No', 'Yes', 'Yes', 'No'],
    });
  });

  it('reads single spaces, and aligned numbers with thousands separators', async () => {
    expect((await readText('a b c / x 1 y / z 2 w')).cells).toEqual({ a: ['x', 'z'], b: [1, 2], c: ['y', 'w'] });
    expect((await readText('town  pay / p     1,200.5 / q     3,400')).cells).toEqual({
      town: ['p', 'q'],
      pay: [1200.5, 3400],
    });
  });

  it('reads two adjacent delimiters as an empty cell', async () => {
    expect((await readText('a b c / 1  3 / 4 5 6', { delimiter: 'space' })).cells.b).toEqual([null, 5]);
  });

  it.each(['full name / Ann Lee / Bo Wu', 'sign up date / 1 Jan 2024 / 2 Feb 2024', 'net weight / 5 kg / 7 kg'])(
    'reads %j as one column',
    async (content) => {
      expect((await readText(content)).table.columns).toHaveLength(1);
    },
  );
});

it.each([
  '"town" "visits" / "1" "New York" 10 / "2" "q" 20',
  '"town"\t"visits" / "1"\t"New York"\t10 / "2"\t"q"\t20',
  '"town","visits" / "1","New York",10 / "2","q",20',
  'town\tvisits / 1\tNew York\t10 / 2\tq\t20',
  '       town  visits / 1  New York      10 / 2         q      20',
])('reads the row names that R writes in %j', async (content) => {
  expect((await readText(content)).cells).toEqual({ unnamed_1: [1, 2], town: ['New York', 'q'], visits: [10, 20] });
});

it('reads omitted trailing fields as missing', async () => {
  const { cells, noticeText } = await readText('id,size,note / 1,5,big / 2,7 / 3 / 4,1,small / 5,2');
  expect(cells).toEqual({ id: [1, 2, 3, 4, 5], size: [5, 7, null, 1, 2], note: ['big', null, null, 'small', null] });
  expect(noticeText).toContain('lines 3, 4, 6');
});

const UTF16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

it.each([
  ['UTF-16LE', UTF16('name\tage\r\nZoë\t31\r\nBo\t45\r\n'), ''],
  ['UTF-16BE', UTF16('name,age\nZoë,31\nBo,45').swap16(), ''],
  ['JSON in UTF-16', UTF16('[{"name":"Zoë","age":31},{"name":"Bo","age":45}]'), ''],
  ['zstd', zstdCompressSync('name,age\nZoë,31\nBo,45'), 'people.csv.zst'],
  ['an array named .jsonl', '[ / {"name":"Zoë","age":31}, / {"name":"Bo","age":45} / ]', 'people.jsonl'],
  ['arrays on lines', '["name","age"] / ["Zoë",31] / ["Bo",45]', 'people.jsonl'],
])('reads %s', async (_, content, filename) => {
  expect((await readText(content, {}, filename)).cells).toEqual({ name: ['Zoë', 'Bo'], age: [31, 45] });
});

it.each([
  ['{"age":{"ann":31,"bo":45},"town":{"ann":"p","bo":"q"}}', {}],
  ['{"ann":{"age":31,"town":"p"},"bo":{"age":45,"town":"q"}}', {}],
  ['{"age":{"ann":"31","bo":"45"},"town":{"ann":"p","bo":"q"}}', { jsonKeys: 'columns' }],
])('finds the columns of %j', async (content, options) => {
  expect((await readText(content, options)).cells).toEqual({ index: ['ann', 'bo'], age: [31, 45], town: ['p', 'q'] });
});
