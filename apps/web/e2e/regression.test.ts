import { describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import { expect, expectHealthyPage, getButton, getPanel, startDashboard } from './browser.ts';
import { formatCsv } from './churn.ts';

const ROWS = Array.from({ length: 400 }, (_, row) => ({
  size: row % 2 === 0 ? 'small' : 'large',
  price: (row % 2 === 0 ? 100 : 300) + (row >> 1) / 2,
}));

describe.skipIf(!hasChromium)('a numeric target', () => {
  const { openPage, getServer } = startDashboard();

  test('shows means and regression scores, with an inferred task and with a model', async () => {
    await getServer().upload('prices', formatCsv(ROWS));
    await getServer().runGraphql('mutation { setTarget(dataset: "prices", target: "price") { id } }');
    const page = await openPage('/segments?dataset=prices&q=small');
    // 100 plus the mean of 0, 0.5, ..., 99.5.
    await expect(getPanel(page, 'price in this segment')).toContainText(/Average149\.[78]/);
    await page.goto('/data?dataset=prices&tab=ranking');
    await expect(getPanel(page, 'Splitting on size')).toContainText('as tall as its variance');

    await getServer().train('prices', 'price');
    await page.goto('/tree?dataset=prices');
    await expect(getButton(page, /^size: large\./)).toContainText(/Average349\.[78]/);
    await page.goto('/evaluate?dataset=prices&tab=table');
    // The split explains 100² of the variance 100² + 833.3.
    await expect(getPanel(page, 'On prices')).toContainText('Variance explained (R²)92.3%');
    await expect(getPanel(page, 'Residuals')).toBeVisible();
    await expectHealthyPage(page);
  });
});
