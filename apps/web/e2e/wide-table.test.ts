import { beforeAll, describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import { expect, expectHealthyPage, getButton, getPanel, startDashboard } from './browser.ts';
import { formatCsv } from './churn.ts';

const COLUMN_COUNT = 1500;
const computeCell = (row, column) => (row * (column + 3) * 7 + column) % 1009;
const ROWS = Array.from({ length: 300 }, (_, row) => ({
  y: computeCell(row, 0) > 500 ? 'high' : 'low',
  ...Object.fromEntries(Array.from({ length: COLUMN_COUNT }, (_, column) => [`x${column}`, computeCell(row, column)])),
}));

describe.skipIf(!hasChromium)('a wide table', () => {
  const { openPage, getServer } = startDashboard();
  beforeAll(async () => {
    await getServer().upload('wide', formatCsv(ROWS));
    await getServer().train('wide', 'y', { algorithm: 'cart' });
  });

  test('renders only the visible columns and loads their cells at any scroll position', async () => {
    const page = await openPage('/data?dataset=wide&tab=rows');
    const table = getPanel(page, 'Rows').getByRole('table');
    for (const top of [7, 8, 9, 10, 150, 281]) {
      await table.evaluate(({ parentElement }, row) => parentElement?.scrollTo(1e9, row * 30 + 15), top);
      for (const row of [top, top + 17])
        await expect(table.locator(`[aria-rowindex="${row + 2}"] td`).last()).toHaveText(
          String(computeCell(row, COLUMN_COUNT - 1)),
        );
    }
    await expect(table.getByRole('columnheader').last()).toHaveText(`x${COLUMN_COUNT - 1}`);
    await expect(table.getByRole('columnheader').last()).toBeInViewport();
    await expect(table.locator('[aria-rowindex="290"] td').first()).toBeInViewport();
    expect(await table.locator('td').count()).toBeLessThan(600);
    await expectHealthyPage(page);
  });

  test('paginates the ranking and the candidate splits', async () => {
    const page = await openPage('/data?dataset=wide&tab=ranking');
    const bars = getPanel(page, 'Columns by gain').locator('button[aria-pressed]');
    await expect(bars).toHaveCount(40);
    await getButton(page, /^Show more/).click();
    await expect(bars).toHaveCount(88);
    await page.getByLabel('Find a column').fill(`x${COLUMN_COUNT - 1}`);
    await expect(bars).toHaveCount(1);
    await page.goto('/grow?dataset=wide');
    await getButton(page, /^Show more/).click();
    await expect(getButton(page, /^Split on x/)).toHaveCount(53);
    await expect(getButton(page, /^In use: the split on x/)).toHaveCount(1);
  });

  test('finds the last column by search in the type editor', async () => {
    const page = await openPage('/setup?dataset=wide');
    await page.getByLabel('Find a column').fill(`x${COLUMN_COUNT - 1}`);
    await expect(page.getByLabel(`Type of x${COLUMN_COUNT - 1}`)).toHaveValue('number');
  });

  test('reports truncation in charts of a high-cardinality column', async () => {
    const rows = Array.from({ length: 8000 }, (_, row) => ({
      shop: `s${row % 800}`,
      age: row % 97,
      size: row % 13,
      y: (row % 2 === 0) === row % 13 > 2 ? 'yes' : 'no',
    }));
    await getServer().upload('shops', formatCsv(rows));
    await getServer().train('shops', 'y', { algorithm: 'cart', maxDepth: 3 });
    const page = await openPage('/data?dataset=shops&tab=ranking&column=shop');
    await expect(getPanel(page, 'Splitting on shop')).toContainText('the 64 largest of 800 branches');
    await page.goto('/segments?dataset=shops&tab=map&x=shop&y=age');
    await expect(getPanel(page, 'Map of the leaves')).toContainText('too many dashed boxes');
  });

  test('renders no options for a closed column dropdown and finds the last column in an open one', async () => {
    const page = await openPage('/share?dataset=wide');
    await getButton(page, 'New model').click();
    const ignore = page.getByRole('combobox', { name: 'Ignore' });
    await expect(ignore).toBeVisible();
    await expect(page.locator('[role=option]')).toHaveCount(0);
    await ignore.pressSequentially(`x${COLUMN_COUNT - 1}`);
    await expect(page.getByRole('option')).toHaveText([`x${COLUMN_COUNT - 1}`]);
  });
});
