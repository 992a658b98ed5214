import { readTable } from '@leafwise/table-io';
import { beforeAll, describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  clickAndDownload,
  expect,
  expectHealthyPage,
  getButton,
  getPanel,
  selectOption,
  startDashboard,
  typeInto,
} from './browser.ts';
import { formatCsv, generateCustomers } from './churn.ts';

describe.skipIf(!hasChromium)('from segments to decisions', () => {
  const { openPage, getServer } = startDashboard();
  const periods = [generateCustomers(3000, 1), generateCustomers(3000, 2, 0.3)];
  let model: string;
  beforeAll(async () => {
    const rows = periods.flatMap((customers, period) =>
      customers.map((row) => ({ ...row, month: ['May', 'June'][period] })),
    );
    for (const [name, records] of Object.entries({ may: periods[0], june: periods[1], both: rows }))
      await getServer().upload(name, formatCsv(records));
    model = await getServer().train('may', 'churn', { ignore: ['customer'] });
    await getServer().train('both', 'churn', { ignore: ['customer'] });
  });

  test('explains a change between two datasets, and between two periods of one', async () => {
    const page = await openPage(`/drift?dataset=may&model=${model}&against=june`);
    const panel = getPanel(page, 'Why it moved');
    await expect(panel.getByRole('listitem').first()).toContainText(/Where (?=.*Monthly)(?=.*tenure).*fell from \d+/);
    await expect(panel.getByRole('img', { name: /^Waterfall/ })).toContainText('Driver 1');
    await expectHealthyPage(page);
    await page.goto('/drift?dataset=both');
    await selectOption(page, 'Period column', 'month');
    await typeInto(page.getByLabel('Before'), 'may');
    await typeInto(page.getByLabel('After'), 'may or june');
    await getButton(page, 'Explain the change').click();
    await expect(page.getByText(/overlap in 3,000 rows/)).toBeVisible();
    await typeInto(page.getByLabel('After'), 'june');
    await getButton(page, 'Explain the change').click();
    await expect(page.getByRole('img', { name: /^Waterfall/ })).toBeVisible();
    await page.getByRole('link', { name: 'Open the segment' }).first().click();
    await expect(page.getByLabel('Describe a segment')).toHaveValue(/Monthly/);
  });

  test('downloads the rows of the budget that the slider shows', async () => {
    const page = await openPage(`/campaign?dataset=may&model=${model}`);
    await typeInto(page.getByRole('combobox', { name: 'Value' }), '1,200');
    await typeInto(page.getByRole('combobox', { name: 'Cost' }), '100');
    await expect(page.getByText('the probability of churn = Yes is 8.3%')).toBeVisible();
    await typeInto(page.getByRole('textbox', { name: 'Budget' }), '20000');
    const selection = page.getByRole('status', { name: 'Selection' });
    await expect(selection).toContainText('Rows to contact200Cost20,000');
    await page.getByRole('slider', { name: 'Budget' }).press('ArrowRight');
    await expect(selection).toContainText('Rows to contact210Cost21,000');
    await expect(page.getByRole('group', { name: 'Plans' })).toContainText('Best rows210');
    await expectHealthyPage(page);
    const csv = await clickAndDownload(getButton(page, 'List as CSV'));
    const workbook = await clickAndDownload(getButton(page, 'List as xlsx'));
    const [fromCsv, fromWorkbook] = await Promise.all(
      [csv, workbook].map(async (bytes) => (await readTable({ stream: ReadableStream.from([bytes]) })).table),
    );
    const listCells = ({ columns }) =>
      columns.map(({ name, values, codes, labels }) => [
        name,
        values ? [...values] : Array.from(codes, (code) => labels[code]),
      ]);
    expect(fromCsv.rowCount).toBe(210);
    expect(Object.fromEntries(listCells(fromCsv)).contract).toEqual(new Array(210).fill('Monthly'));
    expect(listCells(fromWorkbook)).toEqual(listCells(fromCsv));
    await typeInto(page.getByRole('textbox', { name: 'Maximum rows' }), '35');
    await expect(selection).toContainText('Rows to contact35Cost3,500');
    await expect(page.getByRole('textbox', { name: 'Budget' })).toHaveValue('');
    await typeInto(page.getByRole('textbox', { name: 'True share' }), '0.001');
    await expect(selection).toContainText('Rows to contact0Cost0');
  });

  test('saves the threshold of the slider, and scores a table by it with reasons', async () => {
    const page = await openPage(`/evaluate?dataset=may&model=${model}`);
    await getButton(page, 'Run validation').click();
    const panel = getPanel(page, 'Decision threshold');
    await panel.getByRole('slider', { name: 'Threshold' }).press('Home');
    await expect(panel.getByRole('status')).toContainText('a recall of 100%');
    const churnCount = periods[0].filter(({ churn }) => churn === 'Yes').length;
    await expect(panel.getByRole('row').nth(1)).toHaveText(`Yes${churnCount}0`);
    await getButton(panel, 'Save with the model').click();
    await expect(panel).toContainText('The model and its exports predict Yes from');
    await expect(page.getByText('threshold changed after this validation')).toBeVisible();
    await getButton(page, 'Validate again').click();
    await expect(page.getByText('threshold changed after this validation')).toBeHidden();
    await expect(getPanel(page, 'Class by class').getByRole('row', { name: /Yes/ })).toContainText('100%');
    await expectHealthyPage(page);
    await page.goto(`/predict?dataset=may&model=${model}`);
    await getButton(page, 'Random row').click();
    await expect(getPanel(page, 'Reasons')).toContainText(/contract is [\w "]+: (raises|lowers) Yes by/);
    await page.goto(`/predict?dataset=may&model=${model}&tab=file`);
    await page.getByLabel('Add the 3 strongest reasons').check();
    await selectOption(page, 'Or score a stored dataset', 'june');
    const csv = new TextDecoder().decode(await clickAndDownload(getButton(page, 'Download predictions')));
    const [header, ...lines] = csv.trim().split('\n');
    expect(header).toMatch(/,prediction,p_No,p_Yes,leaf,reason_1,reason_2,reason_3\r?$/);
    expect(new Set(lines.map((line) => line.split(',')[6]))).toEqual(new Set(['Yes']));
    expect(lines.find((line) => line.includes('Yearly'))).toContain('contract is Yearly: lowers Yes by');
  });
});
