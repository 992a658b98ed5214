import { DuckDBInstance } from '@duckdb/node-api';
import { describe, test } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  clickAndDownload,
  dropFile,
  expect,
  expectHealthyPage,
  getButton,
  getPanel,
  openView,
  selectOption,
  selectTab,
  startDashboard,
  typeInto,
} from './browser.ts';
import { formatCsv } from './churn.ts';

const getPath = createTempDirectory();

/** A customer churns if the spend per month exceeds 60 in the first two years. Some have no tenure, and so no ratio. */
function generateRows(count, firstId) {
  return Array.from({ length: count }, (_, row) => {
    const id = firstId + row;
    const [tenure, rate] = [(id * 7) % 41, [20, 35, 50, 70, 85][id % 5]];
    return {
      id,
      tenure,
      signup: new Date(Date.UTC(2023, id % 18, 1 + (id % 28))).toISOString().slice(0, 10),
      total: tenure * rate,
      note: `call ${id} about a ${id % 5 > 2 ? 'refund' : 'delivery'}`,
      churn: tenure > 0 && tenure < 24 && rate > 60 ? 'Yes' : 'No',
    };
  });
}

const selectKeys = (rows, ...keys) => rows.map((row) => Object.fromEntries(keys.map((key) => [key, row[key]])));

describe.skipIf(!hasChromium)('preparing a table', () => {
  const { openPage, getServer } = startDashboard();

  test('joins, derives and trains, and then scoring and the exported SQL agree on raw rows', async () => {
    const rows = generateRows(1000, 1);
    await getServer().upload('customers', formatCsv(selectKeys(rows, 'id', 'tenure', 'churn')));
    const page = await openPage('/prepare?dataset=customers&tab=join');
    const billing = rows.slice(10).map(({ id, total }) => ({ customer: String(id).padStart(6, '0'), total }));
    await dropFile(page, 'billing.csv', formatCsv(billing));
    await selectOption(page, 'Key in this dataset', 'id');
    await selectOption(page, 'Key in the other', 'total');
    await expect(page.locator('main [role=alert]')).toContainText('repeats in the right table');
    await expect(getButton(page, 'Create the joined dataset')).toBeDisabled();
    await selectOption(page, 'Key in the other', 'customer');
    await expect(page.getByRole('group', { name: 'Matches' })).toContainText('99%990 of 1,000 rows');
    await expectHealthyPage(page);
    await getButton(page, 'Create the joined dataset').click();

    const field = page.getByRole('textbox', { name: 'Definition' });
    await typeInto(field, 'rate = total / tenur');
    await expect(page.locator('main mark')).toHaveText('tenur');
    await getButton(page.getByRole('group', { name: 'Completions' }), 'tenure').click();
    const missingCount = rows.filter(({ id, tenure }) => id <= 10 || tenure === 0).length;
    await expect(page.getByRole('group', { name: 'Preview' })).toContainText(
      `missing in ${missingCount} of 1,000 rows`,
    );
    await expectHealthyPage(page);
    await field.press('Enter');
    await expect(field).toHaveValue('');
    await typeInto(field, 'band = bands(tenure, 12, 24)');
    await getButton(page, 'Add the column').click();
    await expect(getPanel(page, 'Derived columns')).toContainText(/ratetotal \/ tenure.*bandbands\(tenure, 12, 24\)/);
    await expectHealthyPage(page);

    await getButton(page, 'New model').click();
    await selectOption(page, 'Outcome', 'churn', page.getByRole('dialog'));
    await selectOption(page, 'Learner', 'CART');
    await getButton(page, 'All settings').click();
    await page.getByRole('combobox', { name: 'Ignore' }).click();
    for (const name of ['id', 'tenure', 'total']) await page.getByRole('option', { name, exact: true }).click();
    await page.keyboard.press('Tab');
    await getButton(page, 'Train').click();
    await expect(page.locator('[data-node="1"]')).toHaveAccessibleName(/^rate/);
    await openView(page, 'Predict');
    await expect(getPanel(page, 'The case')).toContainText('rate = total / tenure; band = bands(tenure, 12, 24)');
    await expect(getPanel(page, 'The case').getByRole('textbox')).toHaveCount(2);
    await typeInto(page.getByRole('textbox', { name: 'tenure' }), '10');
    await typeInto(page.getByRole('textbox', { name: 'total' }), '800');
    await expect(page.getByTestId('prediction')).toHaveText('Yes');
    await expectHealthyPage(page);
    await typeInto(page.getByRole('textbox', { name: 'tenure' }), '20');
    await expect(page.getByTestId('prediction')).toHaveText('No');

    const newRows = generateRows(300, 5000);
    const rawCsv = formatCsv(selectKeys(newRows, 'id', 'tenure', 'total'));
    await selectTab(page, 'A whole file');
    await dropFile(page, 'raw.csv', rawCsv);
    const scoredPath = getPath('scored.csv', await clickAndDownload(getButton(page, 'Download predictions')));
    await openView(page, 'Share');
    await page.getByRole('tab', { name: 'SQL' }).click();
    await selectTab(page, 'DuckDB');
    await typeInto(page.getByRole('textbox', { name: 'Table' }), 'raw');
    await expect(page.locator('main pre').filter({ hasText: 'FROM "raw"' })).toBeVisible();
    const sql = String(await clickAndDownload(getButton(page, 'Download SQL')));

    const database = await (await DuckDBInstance.create(':memory:')).connect();
    await database.run('CREATE TABLE raw AS FROM read_csv($1)', [getPath('raw.csv', rawCsv)]);
    const listPredictions = async (query) =>
      (await database.runAndReadAll(query))
        .getRowObjectsJS()
        .map(({ prediction, p_Yes }) => [String(prediction), Number(p_Yes).toFixed(9)]);
    const scored = await listPredictions(`FROM read_csv('${scoredPath}', all_varchar = true)`);
    expect(await listPredictions(sql)).toEqual(scored);
    const hasRatio = (_, row) => newRows[row].tenure > 0;
    expect(scored.filter(hasRatio).map(([prediction]) => prediction)).toEqual(
      newRows.filter(hasRatio).map(({ churn }) => churn),
    );
  });

  test('adds a suggested column, appends a month, retrains, and draws the outcome over time', async () => {
    await getServer().upload('calls', formatCsv(generateRows(600, 1)));
    await getServer().train('calls', 'churn');
    const page = await openPage('/prepare?dataset=calls');
    await getButton(getPanel(page, 'Suggested columns'), /^refund 0\.\d{4}$/).click();
    await expect(getPanel(page, 'Derived columns')).toContainText('note_has_refund');
    await expect(getButton(page, /^refund/)).toHaveCount(0);
    await expectHealthyPage(page);

    await selectTab(page, 'New rows');
    const newRows = generateRows(200, 601);
    await dropFile(page, 'wrong.csv', formatCsv(selectKeys(newRows, 'id', 'tenure')));
    await getButton(page, 'Append the rows').click();
    await expect(page.locator('main [role=alert]')).toContainText('the file lacks "signup", "total", "note", "churn"');
    await dropFile(page, 'next.csv', formatCsv(newRows));
    await getButton(page, 'Append the rows').click();
    await expect(page.getByRole('group', { name: 'Files' })).toContainText(/calls.csv.*600next.csv.*200/);
    await expectHealthyPage(page);

    await page.setViewportSize({ width: 768, height: 1024 });
    await expect(page.getByRole('link', { name: 'Share' })).toBeInViewport({ ratio: 1 });
    await expectHealthyPage(page);
    await page.setViewportSize({ width: 1440, height: 900 });
    await getButton(page, 'Retrain').click();
    await expect(page.getByRole('combobox', { name: 'Model' })).toHaveValue('churn by auto, retrained');
    await expect(getPanel(page, 'Selected node')).toContainText('800 rows');
    await expect(getButton(page, 'Retrain')).toHaveCount(0);

    await openView(page, 'Segments');
    await selectOption(page, 'Narrow by', 'signup');
    const breakdown = getPanel(page, 'Narrow it down');
    await expect(breakdown.getByRole('img', { name: /18 months of signup/ })).toBeVisible();
    await breakdown.scrollIntoViewIfNeeded();
    await expectHealthyPage(page);
    await breakdown.getByRole('combobox', { name: 'Date part' }).selectOption('quarter');
    const secondQuarterCount = generateRows(800, 1).filter(({ signup }) => /-0[456]-/.test(signup)).length;
    await expect(getButton(breakdown, /^Q2/)).toContainText(`${secondQuarterCount} rows`);

    await selectOption(page, 'Narrow by', 'tenure');
    await typeInto(breakdown.getByRole('textbox', { name: 'Band edges' }), '12, 24');
    await selectOption(page, 'And by', 'note_has_refund');
    await expect(getButton(breakdown, / \/ (yes|no)/)).toHaveCount(6);
    await expectHealthyPage(page);
    await getButton(breakdown, /12.*24.* \/ yes/).click();
    await expect(getPanel(page, 'churn in this segment')).toContainText('Yes100%');
  });
});
