import { type Model, parseModel, predict, serializeModel, tableFromRecords, train } from '@leafwise/tree-core';
import { getClasses, listUsedFeatures } from '@leafwise/tree-core/internal';
import * as fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { createByteSource, getCellsByColumn, readText } from '../../../testing/read-text.ts';
import type { ReadOptions } from './options.ts';
import { readTableToScore } from './read-to-score.ts';
import { escapeCsvField } from './write/write-table.ts';

async function trainModel(content: string | Uint8Array, options: ReadOptions = {}): Promise<Model> {
  const { table } = await readText(content, options);
  return parseModel(serializeModel(train(table, { target: 'y', algorithm: 'cart', minLeaf: 1 })));
}

async function score(model: Model, content: string | Uint8Array, options: ReadOptions = {}) {
  const scoringOptions = { ...options, layout: model.input?.layout };
  const { table, notices } = await readTableToScore(createByteSource(content), listUsedFeatures(model), scoringOptions);
  return {
    cells: Object.values(getCellsByColumn(table))[0],
    classes: Array.from(predict(model, table).classes, (code) => getClasses(model.target)[code]).join(''),
    noticeText: notices.map(({ message }) => message).join('\n'),
  };
}

/** Each sheet has the columns `x` and `y`. Style 1 is the built-in percentage, and 2 only appends a percent sign. */
function createWorkbook(sheets: Record<string, [x: number, y: string][]>, style = 0): Uint8Array {
  const renderText = (reference: string, text: string) =>
    `<c r="${reference}" t="inlineStr"><is><t>${text}</t></is></c>`;
  const names = Object.keys(sheets);
  const relationships = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const parts = {
    'xl/workbook.xml': `<workbook xmlns:r="${relationships}"><sheets>${names.map((name, index) => `<sheet name="${name}" sheetId="${index + 1}" r:id="r${index}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((_, index) => `<Relationship Id="r${index}" Type="${relationships}/worksheet" Target="worksheets/sheet${index}.xml"/>`).join('')}<Relationship Id="s" Type="${relationships}/styles" Target="styles.xml"/></Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0&quot;%&quot;"/></numFmts><cellStyleXfs><xf numFmtId="0"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="9"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
  };
  for (const [index, rows] of Object.values(sheets).entries()) {
    const body = rows.map(
      ([x, y], row) =>
        `<row r="${row + 2}"><c r="A${row + 2}" s="${style}"><v>${x}</v></c>${renderText(`B${row + 2}`, y)}</row>`,
    );
    parts[`xl/worksheets/sheet${index}.xml`] =
      `<worksheet><sheetData><row r="1">${renderText('A1', 'x')}${renderText('B1', 'y')}</row>${body.join('')}</sheetData></worksheet>`;
  }
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])));
}

describe('a file to score is read as the training file was', () => {
  const commaFile = 'amt;y / 950;a / 1.200,50;a / 8.000;b / 9.500,25;b';

  it('with its missing-value markers, unless an option overrides them', async () => {
    const model = await trainModel('x,y / 1,a / 2,a / 8,b / -999,b', { missing: ['-999'] });
    expect(await score(model, 'x / -999 / -999.0 / -5')).toMatchObject({ cells: [null, null, -5], classes: 'bba' });
    expect(await score(model, 'x / -999', { notMissing: ['-999'] })).toMatchObject({ cells: [-999], classes: 'a' });
  });

  it('with its decimal separator and delimiter', async () => {
    const model = await trainModel(commaFile);
    expect(await score(model, 'amt / 9.000')).toMatchObject({ cells: [9000], classes: 'b' });
    expect((await score(model, 'amt / 1.200,50 / 7,5')).cells).toEqual([1200.5, 7.5]);
    expect((await score(model, 'amt / 9.000', { decimal: 'point' })).cells).toEqual([9]);
  });

  it('with the other separator, and a notice, if the cells require it', async () => {
    const { cells, noticeText } = await score(await trainModel(commaFile), 'amt,id / 1200.5,1 / 9.125,2');
    expect(cells).toEqual([1200.5, 9.125]);
    expect(noticeText).toContain('The model was trained with `decimal: comma`');
  });

  it('with the same invalid cells', async () => {
    const file = 'x;y / 1,5;a / 2,5;a / 8,5;b / 9,5;b / 1.5;b';
    expect((await score(await trainModel(file), file)).cells).toEqual([1.5, 2.5, 8.5, 9.5, null]);
  });

  it('with its unit, and no other', async () => {
    const model = await trainModel('x,y / 1 kg,a / 9 kg,b');
    expect((await score(model, 'x / 8 kg / 8 / 8 lb / 9 lb / 7 lb')).cells).toEqual([8, 8, null, null, null]);
  });

  it.each([
    ['13/01/2024', '2024-02-01'],
    ['01/13/2024', '2024-01-02'],
  ])('with the date order of %s', async (date, expected) => {
    const model = await trainModel(`d,y / ${date},a / 12/12/2024,b`);
    expect((await score(model, 'd / 01/02/2024')).cells).toEqual([expected]);
  });

  it('from the sheet of the same name, if there is one', async () => {
    const workbook = createWorkbook({
      old: [
        [5, 'a'],
        [6, 'b'],
      ],
      current: [
        [10, 'a'],
        [20, 'b'],
      ],
    });
    const model = await trainModel(workbook, { sheet: '2' });
    expect((await score(model, workbook)).cells).toEqual([10, 20]);
    expect((await score(model, createWorkbook({ other: [[7, 'a']] }))).cells).toEqual([7]);
  });

  it('in its encoding, unless the file is UTF-8', async () => {
    const text = 'x,y\né,a\nü,b\n';
    const model = await trainModel(Buffer.from(text, 'latin1'), { encoding: 'windows-1252' });
    for (const encoding of ['latin1', 'utf8'] as const)
      expect((await score(model, Buffer.from(text, encoding))).classes).toBe('ab');
  });

  it('without a header', async () => {
    const { table } = await readText('1,a / 9,b', { headerRow: 0 });
    const model = train(table, { target: 'column_2', algorithm: 'cart', minLeaf: 1 });
    expect((await score(model, '8,b / 2,a')).classes).toBe('ba');
  });
});

it('reads text cells in `predict` with the formats of the model, and names the invalid ones', async () => {
  const model = await trainModel('amt;y / 950;a / 1.200,50;a / 8.000;b / 9.500,25;b');
  const { classes, notices } = predict(model, tableFromRecords([{ amt: '9.000' }, { amt: '9,5' }, { amt: 'ten' }]));
  expect([...classes.subarray(0, 2)]).toEqual([1, 0]);
  expect(notices).toEqual(['"amt" must contain numbers, with 1 other cell read as missing: "ten".']);
});

describe('percentages', () => {
  const fractions = {
    data: [
      [0.05, 'a'],
      [0.123, 'a'],
      [1.5, 'b'],
      [2.5, 'b'],
    ],
  };

  it('are fractions if the workbook displayed its fractions as percentages', async () => {
    const model = await trainModel(createWorkbook(fractions, 1));
    expect(await score(model, 'x / 5% / 12.3% / 150%')).toMatchObject({ cells: [0.05, 0.123, 1.5], classes: 'aab' });
  });

  it('are fractions if no training value exceeds 1, and otherwise points', async () => {
    expect((await score(await trainModel('x,y / 0.05,a / 0.6,b'), 'x / 5%')).cells).toEqual([0.05]);
    expect((await score(await trainModel(createWorkbook(fractions, 2)), 'x / 5%')).cells).toEqual([5]);
  });

  it('in a workbook are points if the training file had percent signs', async () => {
    const model = await trainModel('x,y / 5%,a / 200%,b');
    expect(await score(model, createWorkbook(fractions, 1))).toMatchObject({
      cells: [5, 12.3, 150, 250],
      classes: 'aabb',
    });
  });
});

describe('the formula guard', () => {
  const texts = fc.string({ unit: fc.constantFrom(...'a=+-@;\'" \t\n,'), maxLength: 8 }).map((text) => `${text}z`);

  it('leaves no field that starts a formula where a spreadsheet splits on semicolons or tabs', async () => {
    for (const text of await fc.sample(texts, { seed: 1, numRuns: 2000 })) {
      for (const field of escapeCsvField(text).split(/[;\t\n]/)) expect(field).not.toMatch(/^[" ]*[=+\-@]/);
    }
  });

  it('is removed on reading, from names and cells', async () => {
    const expected = await fc.sample(texts, { seed: 2, numRuns: 500 });
    const file = `${['@name', ...expected].map((text) => `1,${escapeCsvField(text)}`).join('\n')}\n`;
    const { cells } = await readText(Buffer.from(file), { text: ['@name'], headerRow: 1, delimiter: ',' });
    expect(cells['@name']).toEqual(expected.map((text) => text.trim()));
  });

  it('stays part of the labels of a format 1 model', async () => {
    const feature = { name: "'+x", type: 'category', labels: ["'+44 UK"] } as const;
    const { table } = await readTableToScore(createByteSource("'+x / '+44 UK"), [feature]);
    expect(getCellsByColumn(table)).toEqual({ "'+x": ["'+44 UK"] });
  });
});
