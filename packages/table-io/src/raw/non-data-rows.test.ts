import { describe, expect, it } from 'vitest';
import { createByteSource, getCellsByColumn, readText } from '../../../../testing/read-text.ts';
import { readTableToScore } from '../read-to-score.ts';

const VISITS = { town: ['p', 'q', 'r'], visits: [10, 20, 35] };
const MARKDOWN = '| town | visits |\n|:-----|---:|\n| p | 10 |\n| q | 20 |\n| r | 35 |';
const FEATURES = [
  { name: 'town', type: 'category', labels: ['p', 'q', 'r'], input: {} },
  { name: 'visits', type: 'number', labels: [], input: {} },
];

const LAYOUTS = [
  MARKDOWN,
  `\`\`\`markdown\n${MARKDOWN}\n\`\`\``,
  `## Visits\n\n${MARKDOWN}\n\nThe counts are from May.`,
  'town | visits / -|- / p | 10 / q | 20 / r | 35',
  ' town | visits / ------+-------- /  p    |     10 /  q    |     20 /  r    |     35 / (3 rows)',
  '+------+--------+ / | town | visits | / +------+--------+ / | p | 10 | / | q | 20 | / | r | 35 | / +------+--------+',
  'town,visits / ----,------ / p,10 / q,20 / =====,===== / r,35',
  'town   visits / p          10 / q          20 / r          35',
  '  town  visits /   ----  ------ /   p     10 /   q     20 /   r     35',
];
const NOTES = [
  'town,visits / p,10 / q,20 / r,35 /  / Source: town office',
  'town,visits / p,10 / q,20 / r,35 / , / Source: town office,',
  'town,visits / p,10 / q,20 / r,35 / Source: town office, 2024',
  'town,visits / p,10 / q,20 / r,35 /  / Source: town office, table 4, page 2 / Provisional',
  'town,visits / p,10 / q,20 / r,35 /  / Figures are provisional / * estimated',
  'town,visits / p,10 / # checked twice / q,20 / r,35',
  'town,visits / p,10 / # checked, then rounded / q,20 / #a, b, c / r,35',
  'town,visits / p,10 / Note: q was closed in May, / q,20 / r,35',
  'town,visits / p,10 / q,20 / town,visits / r,35',
];

describe('rows that are not data', () => {
  it.each([...LAYOUTS, ...NOTES])('reads the table of %j, to train and to score', async (content) => {
    expect((await readText(content)).cells).toEqual(VISITS);
    expect(getCellsByColumn((await readTableToScore(createByteSource(content), FEATURES)).table)).toEqual(VISITS);
  });

  it.each(NOTES)('reports the skipped line of %j', async (content) => {
    expect((await readText(content)).noticeText).toMatch(/^Skipped lines? \d.*`keepNotes`/);
  });

  it('keeps notes on request', async () => {
    expect((await readText(NOTES[1], { keepNotes: true })).cells.town).toEqual(['p', 'q', 'r', 'Source: town office']);
  });

  it.each([
    ['town,visits / p,10 / q,20 / New York,', ['p', 'q', 'New York']],
    ['town,visits / p,10 / q,20 /  / r,', ['p', 'q', 'r']],
    ['town,visits / #1,10 / #ff0000, / # 3,30', ['#1', '#ff0000', '# 3']],
    ['town,visits / Re: fees,10 / q,20 / Re: tax,', ['Re: fees', 'q', 'Re: tax']],
    ['town,visits / p,10 / -,- / q,20', ['p', '-', 'q']],
    [
      'town,visits / Total,10 / Shell,10 / BP,3 / Total,7 / Esso,1 / Total,9',
      ['Total', 'Shell', 'BP', 'Total', 'Esso', 'Total'],
    ],
  ])('keeps every row of %j', async (content, towns) => {
    expect((await readText(content)).cells.town).toEqual(towns);
  });

  it('reads an escaped pipe and quotes in a Markdown cell', async () => {
    expect((await readText('| a | b | / |---|---| / | x \\| y | "big" pipe |')).cells).toEqual({
      a: ['x | y'],
      b: ['"big" pipe'],
    });
  });
});

describe('totals', () => {
  it.each([
    'n,a,5 / n,b,7 / n Total,,12 / s,a,10 / s,b,20 / s Total,,30 / Grand Total,,42',
    'n,a,5 / ,a Total,5 / n,b,7 / ,b Total,7 / n Total,,12 / s,a,10 / ,a Total,10 / s,b,20 / ,b Total,20 / s Total,,30',
    'Total,,42 / n,a,5 / n,b,7 / s,a,10 / s,b,20',
    'Total n,,12 / n,a,5 / n,b,7 / Total s,,30 / s,a,10 / s,b,20',
    'n,a,5 / n,b,7 / s,a,10 / s,b,20 / Total,,42 / Average,,10.5 /  / Source: sales office',
    'n,a,5 / n,b,7 / s,a,10 / s,b,20 / ,,42',
  ])('skips them in %j', async (rows) => {
    const { cells, noticeText } = await readText(`region,item,sales / ${rows}`);
    expect(cells).toEqual({ region: ['n', 'n', 's', 's'], item: ['a', 'b', 'a', 'b'], sales: [5, 7, 10, 20] });
    expect(noticeText).toMatch(/of totals.*`keepTotals`/);
  });

  it('skips subtotals across the blocks of a large file', async () => {
    const groups = Array.from(
      { length: 30_000 },
      (_, group) => `g${group},${group + 1}\ng${group},2\ng${group} Total,${group + 3}`,
    );
    const { cells } = await readText(`group,sales\n${groups.join('\n')}`);
    expect(cells.sales).toEqual(groups.flatMap((_, group) => [group + 1, 2]));
  });
});

describe('headers of several rows', () => {
  const ANSWERS = '31,Yes / 45,No / 28,Yes';
  const EXPECTED = { Q1: [31, 45, 28], Q2: ['Yes', 'No', 'Yes'] };

  it.each([
    `Q1,Q2 / How old are you?,Do you smoke? / ${ANSWERS}`,
    `Q1,Q2 / Age in years,Do you smoke? / "{""ImportId"":""QID1""}","{""ImportId"":""QID2""}" / ${ANSWERS}`,
    `Q1,Q2 / Response,Response / ${ANSWERS}`,
    `Health,Health / Q1,Q2 / ${ANSWERS}`,
  ])('keeps the data rows of %j, to train and to score', async (content) => {
    const { cells, table } = await readText(content);
    expect(cells).toEqual(EXPECTED);
    const features = [{ name: 'Q1', type: 'number', labels: [], input: {} }];
    for (const file of [content, `Q1,Q2 / ${ANSWERS}`]) {
      const scored = await readTableToScore(createByteSource(file), features, { layout: table.layout });
      expect(getCellsByColumn(scored.table)).toEqual({ Q1: EXPECTED.Q1 });
    }
  });

  it('names the choices of a question that spans columns', async () => {
    const { cells } = await readText(
      'Respondent,Age,Which channels?,,,Happy? / ,Open-Ended Response,Email,Phone,Post,Response / 1,31,Email,,,Yes / 2,45,,Phone,Post,No / 3,28,Email,Phone,,Yes',
    );
    expect(Object.keys(cells)).toEqual([
      'Respondent',
      'Age',
      'Which channels? - Email',
      'Which channels? - Phone',
      'Which channels? - Post',
      'Happy?',
    ]);
    expect(cells.Age).toEqual([31, 45, 28]);
  });

  it('skips the types and roles of an Orange file', async () => {
    const rows = Array.from({ length: 10 }, (_, row) => `${row}.5\t${row % 3}\t${row % 2 ? 'setosa' : 'virginica'}`);
    const { cells, types } = await readText(['length\twidth\tiris', 'c\tc\td', '\t\tclass', ...rows].join('\n'));
    expect(types).toEqual({ length: 'number', width: 'number', iris: 'category' });
    expect(cells.length).toEqual(rows.map((_, row) => row + 0.5));
  });

  it('takes the number of header rows from the option', async () => {
    expect((await readText('a,b / x,y / p,q / r,s', { headerRowCount: 2 })).cells).toEqual({
      a: ['p', 'r'],
      b: ['q', 's'],
    });
    expect((await readText(`Q1,Q2 / Response,Response / ${ANSWERS}`, { headerRowCount: 1 })).table.rowCount).toBe(4);
  });

  it('keeps a first row with one invalid number', async () => {
    expect((await readText('x,y / ten,a / 2,b / 3,a / 4,b')).cells.y).toEqual(['a', 'b', 'a', 'b']);
  });
});

describe('files without a header', () => {
  it.each([
    ['63,?,a / 41,2,b / 50,3,a / 44,7,b', { column_1: [63, 41, 50, 44], column_2: [null, 2, 3, 7] }],
    ['?,3 / 41,2 / 50,3 / 44,7', { column_1: [null, 41, 50, 44] }],
    ['low,y,keep / high,n,drop / low,n,keep / high,y,keep', { column_1: ['low', 'high', 'low', 'high'] }],
  ])('numbers the columns of %j', async (content, expected) => {
    expect((await readText(content)).cells).toMatchObject(expected);
  });

  it('keeps the header of columns that hold their own names', async () => {
    expect((await readText('milk,tea / milk, / ,tea / milk,tea / milk,')).cells.tea).toEqual([
      null,
      'tea',
      'tea',
      null,
    ]);
  });
});
