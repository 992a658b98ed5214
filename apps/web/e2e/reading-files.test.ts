import { readFileSync } from 'node:fs';
import { describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  clickAndDownload,
  dropFile,
  dropFiles,
  expect,
  expectHealthyPage,
  getButton,
  getPanel,
  openView,
  selectOption,
  startDashboard,
  typeInto,
} from './browser.ts';
import { formatCsv, generateCustomers } from './churn.ts';

const WORKBOOK = readFileSync(new URL('../../../packages/table-io/src/fixtures/orders.xlsx', import.meta.url));

describe.skipIf(!hasChromium)('reading files', () => {
  const { openPage, getServer } = startDashboard();
  const getPreviewRow = (page) => page.getByRole('group', { name: 'Preview' }).locator('tbody tr').first();

  test('asks in place for the encoding, the decimal mark and the date order, with a preview', async () => {
    const page = await openPage('/');
    const text = 'town|sold|price\nKöln|01/02/2024|1,250\nBonn|03/04/2024|2,500\n';
    await dropFile(page, 'sales.csv', Buffer.from(text, 'latin1'));
    await expect(page.locator('main [role=alert]')).toContainText('not UTF-8');
    await selectOption(page, 'Encoding', 'windows-1252');
    await selectOption(page, 'Date order', 'mdy (01/31/2024)');
    await selectOption(page, 'Decimal', 'comma (1.234,5)');
    await expect(getPreviewRow(page).getByRole('cell')).toHaveText(['Köln', '2024-01-02', '1.25']);
    await selectOption(page, 'Date order', 'dmy (31/01/2024)');
    await expect(getPreviewRow(page)).toContainText('2024-02-01');
    await getButton(page, 'Read the file').scrollIntoViewIfNeeded();
    await expectHealthyPage(page);
    await getButton(page, 'Read the file').click();
    await expect(getPanel(page, 'Rows as they were read')).toContainText('Köln2024-02-011.25');
  });

  test('previews the start of a large file', async () => {
    const page = await openPage('/');
    await dropFile(page, 'large.csv', `sold,note\n${'01/02/2024,a line that pads the file\n'.repeat(80_000)}`);
    await selectOption(page, 'Date order', 'dmy (31/01/2024)');
    await expect(getPreviewRow(page)).toContainText('2024-02-01');
  });

  test('asks for the same settings when a file to score is refused', async () => {
    await getServer().upload('towns', 'town,y\nKöln,a\nKöln,a\nBonn,b\nBonn,b\nBonn,b\n');
    await getServer().train('towns', 'y', { algorithm: 'id3' });
    const page = await openPage('/predict?dataset=towns&tab=file');
    await dropFile(page, 'new.csv', Buffer.from('town,n\nKöln,1\n', 'latin1'));
    await typeInto(page.getByRole('combobox', { name: 'Encoding' }), 'latin1');
    await expect(getPreviewRow(page)).toHaveText('Köln');
    await expectHealthyPage(page);
    await getButton(page, 'Score the file').click();
    expect(String(await clickAndDownload(getButton(page, 'Download predictions')))).toContain('Köln,1,a');
  });

  test('stores each of two dropped files', async () => {
    const page = await openPage('/');
    await dropFiles(page, { 'north.csv': 'x,y\n1,a\n2,b\n', 'south.csv': 'x,y\n1,a\n2,b\n3,c\n' });
    await expect(page.getByRole('link', { name: 'north' })).toBeVisible();
    await expect(page.getByRole('link', { name: 'south' })).toBeVisible();
    await expectHealthyPage(page);
    await getButton(page, 'Open south').click();
    await expect(page.locator('main')).toContainText('3 rows and 2 columns');
  });

  test('takes a table that is pasted on the home page', async () => {
    const page = await openPage('/', { permissions: ['clipboard-read', 'clipboard-write'] });
    await expect(getButton(page, 'Paste a table')).toBeVisible();
    await page.evaluate(() => navigator.clipboard.writeText('Sky\tHeat\tPlay\nSunny\t30\tNo\nRain, light\t18\tYes\n'));
    await page.keyboard.press('Control+v');
    await expect(getPreviewRow(page).getByRole('cell')).toHaveText(['Sunny', '30', 'No']);
    await expectHealthyPage(page);
    await getButton(page, 'Use this table').click();
    await expect(page.locator('main')).toContainText('Pasted table2 rows and 3 columns');

    await page.getByRole('link', { name: 'Leafwise home' }).click();
    await getButton(page, 'Paste a table').click();
    await page.getByRole('textbox', { name: 'Table' }).pressSequentially('a,b\n1,x\n');
    await page.getByRole('textbox', { name: 'Name' }).fill('Typed');
    await getButton(page, 'Use this table').click();
    await expect(page.locator('main')).toContainText('Typed1 row and 2 columns');
  });

  test('changes the sheet of a workbook after a type correction and after growing a tree', async () => {
    await getServer().upload('orders', new Blob([WORKBOOK]), 'orders.xlsx');
    const page = await openPage('/setup?dataset=orders');
    await page.getByLabel('Type of amount').selectOption('category');
    await expect(page.getByLabel('Type of amount')).toHaveValue('category');
    await selectOption(page, 'Outcome', 'paid');
    await expect(page).toHaveURL(/findings/);
    await openView(page, 'Data');
    await page.getByRole('link', { name: 'Correct types' }).click();
    await getButton(page, 'Reading settings').click();
    await selectOption(page, 'Sheet', 'Stock');
    await expectHealthyPage(page);
    await getButton(page, 'Read the file again').click();
    await expect(page.getByLabel('Type of count')).toBeVisible();

    await openView(page, 'Data');
    await expect(getPanel(page, 'item')).toBeVisible();
    await expectHealthyPage(page);
    await openView(page, 'Segments');
    await expect(page.locator('main')).toContainText('explains paid, which the table does not have');
    await openView(page, 'Tree');
    await expect(page.getByTestId('row-count')).toHaveText('3 rows');
    await expectHealthyPage(page);
  });

  test('leaves out a saved segment and a model that no longer fit, and shows the rest', async () => {
    for (const name of ['then', 'now']) await getServer().upload(name, formatCsv(generateCustomers(800, name.length)));
    await getServer().train('then', 'churn');
    await getServer().runGraphql(`mutation {
      broken: saveSegment(dataset: "then", name: "Newcomers", query: "tenure < 12") { id }
      valid: saveSegment(dataset: "then", name: "Flexible", query: "contract = Monthly") { id }
      rereadDataset(dataset: "then", options: { ignore: ["tenure"] }, wait: true) { id }
    }`);
    const page = await openPage('/drift?dataset=then&against=now');
    await expect(page.getByRole('row', { name: /Flexible/ })).toBeVisible();
    await expect(page.getByText(/“Newcomers” no longer fits.*"tenure"/)).toBeVisible();
    await expectHealthyPage(page);
    await page.goto('/segments?dataset=then&q=Monthly');
    await expect(page.getByText('The model needs the column "tenure"')).toBeVisible();
    await expect(getPanel(page, 'churn in this segment')).toBeVisible();
    await expectHealthyPage(page);
  });
});
