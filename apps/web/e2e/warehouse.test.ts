import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  clickAndDownload,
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
import { formatCsv, generateCustomers } from './churn.ts';

describe.skipIf(!hasChromium)('a table that stays in a warehouse', () => {
  const rows = generateCustomers(3000, 1).map(({ customer: _, ...row }) => row);
  const formatMatchCount = (predicate) => `${rows.filter(predicate).length.toLocaleString('en')} rows`;
  const env = { LEAFWISE_SOURCES: '' };
  let directory: string;
  beforeAll(() => {
    directory = mkdtempSync(join(tmpdir(), 'leafwise-sources-'));
    env.LEAFWISE_SOURCES = join(directory, 'sources.json');
    writeFileSync(join(directory, 'customers.csv'), formatCsv(rows));
    writeFileSync(
      env.LEAFWISE_SOURCES,
      JSON.stringify({ lake: { url: 'duckdb:', tables: { customers: 'customers.csv' } } }),
    );
  });
  afterAll(() => rmSync(directory, { recursive: true, force: true }));
  const { openPage } = startDashboard(env);

  test('gives the counts of the rows in every main view, or a notice where it needs them in memory', async () => {
    const page = await openPage('/');
    await selectOption(page, 'Table', 'customers');
    await getButton(page, 'Leave it there').click();
    await expect(page.locator('main')).toContainText('3,000 rows and 5 columns');
    await getButton(page, 'Reading settings').click();
    await expect(getPanel(page, 'Columns').locator('form label')).toHaveText(['Ignore']);
    await expectHealthyPage(page);

    await selectOption(page, 'Outcome', 'churn');
    await getButton(page, /^contract: Monthly/).click();
    await expect(page.getByTestId('row-count')).toHaveText(formatMatchCount((row) => row.contract === 'Monthly'));
    await expectHealthyPage(page);
    await getButton(page, 'Worked steps').click();
    await expect(page.getByRole('dialog')).toContainText('The rule selects the split on tenure.');
    await page.keyboard.press('Escape');

    await openView(page, 'Data');
    await getButton(page, 'Figures of region').click();
    await expect(page.getByRole('dialog').getByRole('cell').nth(1)).toHaveText(
      String(rows.filter(({ region }) => region === 1).length),
    );
    await page.keyboard.press('Escape');
    for (const tab of ['Ranking', 'Cross-tab', 'Rows']) {
      await selectTab(page, tab);
      await expectHealthyPage(page);
    }

    await openView(page, 'Segments');
    await typeInto(page.getByLabel('Describe a segment'), 'Monthly, tenure < 12');
    const isNew = (row) => row.contract === 'Monthly' && row.tenure < 12;
    await expect(page.getByTestId('row-count')).toHaveText(formatMatchCount(isNew));
    await expect(getPanel(page, 'Its rows')).toContainText(formatMatchCount(isNew));
    await expectHealthyPage(page);
    for (const tab of ['Leaves', 'Map', 'Saved and compare']) {
      await selectTab(page, tab);
      await expectHealthyPage(page);
    }

    await openView(page, 'Grow by hand');
    await getButton(page, 'Start from one leaf').click();
    await expect(page.locator('[data-node]')).toHaveCount(1);
    await getButton(page, 'Adjust the split on tenure').click();
    await typeInto(page.getByLabel('Cut at'), '20');
    await getButton(page.getByRole('dialog'), 'Split').click();
    await expect(getButton(page, /^tenure ≤ 20/)).toContainText(formatMatchCount((row) => row.tenure <= 20));
    await expectHealthyPage(page);

    await openView(page, 'Evaluate');
    await getButton(page, 'Run validation').click();
    await expect(page.getByText(/^Evaluation .*(import|memory)/i).first()).toBeVisible();
    await expectHealthyPage(page);

    await openView(page, 'Predict');
    await typeInto(page.getByRole('textbox', { name: 'tenure' }), '3');
    await expect(page.getByTestId('leaf-statistics')).toContainText(
      formatMatchCount((row) => row.tenure <= 20).replace('rows', 'training rows'),
    );
    await expectHealthyPage(page);

    await openView(page, 'Share');
    expect(String(await clickAndDownload(getButton(page, 'Download report')))).toContain('3,000 rows, 2 leaves');
    await expectHealthyPage(page);
  });
});
