import { readFileSync } from 'node:fs';
import { beforeAll, describe, test } from 'vitest';
import { getFixturePath, hasBoosting, readModelFile } from '../../../testing/imports/fixtures.ts';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  expect,
  expectHealthyPage,
  getButton,
  getPanel,
  openView,
  selectOption,
  selectTab,
  startDashboard,
  typeInto,
  waitUntilLoaded,
} from './browser.ts';
import { formatCsv, generateCustomers } from './churn.ts';

describe.skipIf(!hasChromium || !hasBoosting)('models of other libraries', () => {
  const { openPage, getServer, browserErrors } = startDashboard();
  beforeAll(async () => {
    for (const name of ['customers', 'later'])
      await getServer().upload(name, readFileSync(getFixturePath('training.csv'), 'utf8'));
  });

  const chooseFile = (page, name) =>
    page
      .getByLabel('Model file', { exact: true })
      .setInputFiles({ name: `${name}.txt`, mimeType: 'text/plain', buffer: Buffer.from(readModelFile(name)) });

  async function visitEveryView(page) {
    for (const view of await page.getByRole('navigation').getByRole('link').allTextContents()) {
      await openView(page, view);
      if (view === 'Grow by hand')
        await expect(page.getByText('Only a single tree that Leafwise trained')).toBeVisible();
      else await waitUntilLoaded(page);
      if (['Model', 'Tree', 'Predict'].includes(view)) await expectHealthyPage(page);
      await expect(page.locator('main [role=alert]')).toHaveText([]);
    }
  }

  test('imports a LightGBM model, and shows it in every view', async () => {
    const page = await openPage('/setup?dataset=customers');
    await chooseFile(page, 'lightgbm-binary');
    await selectOption(page, 'Column that it predicts', 'churn');
    await expectHealthyPage(page);
    await getButton(page, 'Import').click();
    await expect(page.getByRole('heading', { name: 'LightGBM model for churn' })).toBeVisible();
    await expect(getPanel(page, 'Its trees, one by one')).toContainText('1,500 rows');
    await visitEveryView(page);

    await openView(page, 'Evaluate');
    await expect(page.getByRole('radiogroup').first()).toHaveText('Test on a tableDiagnose');
    await selectTab(page, 'Diagnose');
    await expect(getPanel(page, 'A small tree that imitates it')).toContainText('on 375 held-out rows');
    await expectHealthyPage(page);
    await openView(page, 'Predict');
    await getButton(page, 'Random row').click();
    await expect(page.locator('main')).toContainText(/ is [^:]+: (raises|lowers) the score/);
    await openView(page, 'Campaign');
    await typeInto(page.getByRole('combobox', { name: 'Value' }), '10');
    await typeInto(page.getByRole('combobox', { name: 'Cost' }), '3');
    await expect(page.locator('main')).toContainText('528');
    await openView(page, 'Share');
    await expect(getPanel(page, 'Exports')).toContainText('"p_yes"');
    await page.getByRole('tab', { name: 'SVG' }).click();
    await expect(page.getByRole('img', { name: 'The tree' })).toBeVisible();
    await expectHealthyPage(page);
  });

  test('imports a scikit-learn tree with unnamed features as a tree with the counts of the table', async () => {
    const page = await openPage('/setup?dataset=later', { viewport: { width: 768, height: 1000 } });
    await chooseFile(page, 'refused-pickle');
    await expect(page.getByText(/Cannot import a Python pickle/)).toBeVisible();
    await expect.poll(() => browserErrors.splice(0)).toEqual([expect.stringContaining('/upload/model')]);
    await page.reload();
    await chooseFile(page, 'onnx-tree');
    await selectOption(page, 'Column that it predicts', 'churn');
    await page.getByLabel('Features, in the model’s order').first().click();
    for (const name of ['age', 'monthly spend', 'visits', 'balance'])
      await page.getByRole('option', { name, exact: true }).click();
    await page.getByText('Import a model from ONNX').click();
    await getButton(page, 'Import').click();
    await expect(page.locator('[data-node="0"]')).toContainText('1,500 rows');
    await waitUntilLoaded(page);
    await expect(getButton(page, 'Worked steps')).toHaveCount(0);
    await visitEveryView(page);
    await openView(page, 'Segments');
    await selectTab(page, 'Leaves');
    await expectHealthyPage(page);
  });

  test('finds where a column of scores is wrong, and opens that segment', async () => {
    const rows = generateCustomers(4000, 1).map((row) => ({ ...row, score: row.contract === 'Monthly' ? 0.25 : 0.05 }));
    await getServer().upload('scored', formatCsv(rows));
    await getServer().train('scored', 'churn');
    const page = await openPage('/evaluate?dataset=scored&tab=diagnose', { viewport: { width: 768, height: 1700 } });
    await page.getByLabel('Score columns').first().click();
    await page.getByRole('option', { name: 'score' }).click();
    await page.keyboard.press('Escape');
    const row = getPanel(page, 'Where it is most wrong').getByRole('row').nth(1);
    await expect(row).toContainText(/Monthly.*Too low.*25(\.0)?%/);
    await expectHealthyPage(page);
    const rowCount = await row.getByRole('cell').nth(2).textContent();
    await row.getByRole('link').click();
    await expect(page).toHaveURL(/segments.*tenure/);
    await expect(page.locator('main')).toContainText(rowCount);
  });
});
