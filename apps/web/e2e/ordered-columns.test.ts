import { describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import { expect, expectHealthyPage, getButton, openView, selectOption, startDashboard, typeInto } from './browser.ts';
import { formatCsv, generateCustomers } from './churn.ts';

describe.skipIf(!hasChromium)('ordered columns, constraints and grouped validation', () => {
  const { openPage, getServer } = startDashboard();
  const rows = generateCustomers(1500, 1);

  test('orders a column by dragging, compares it, and trains under a constraint and with CHAID', async () => {
    await getServer().upload('churn', formatCsv(rows));
    const page = await openPage('/setup?dataset=churn');
    await getButton(page, 'Order the values of contract').click();
    const labels = page.getByRole('group', { name: 'Values, lowest first' });
    await expect(labels).toHaveText('MonthlyTwo yearsYearly');
    const [from, to] = await Promise.all(
      ['Yearly', 'Two years'].map((label) => getButton(labels, label).boundingBox()),
    );
    await page.mouse.move(from.x + 50, from.y + from.height / 2);
    await page.mouse.down();
    await page.mouse.move(to.x + 50, to.y + 4, { steps: 12 });
    await expect(labels).toHaveText(/^Monthly(Yearly)+Two years$/);
    await page.mouse.up();
    await expect(labels).toHaveText('MonthlyYearlyTwo years');
    await getButton(page, 'Save the order').click();
    await expect(page.getByText('Monthly < Yearly < Two years')).toBeVisible();
    await expectHealthyPage(page);

    await getButton(page, 'New model').click();
    await selectOption(page, 'Outcome', 'churn', page.getByRole('dialog'));
    await getButton(page, 'All settings').click();
    await selectOption(page, 'May only fall with', 'contract');
    await selectOption(page, 'Class whose probability is constrained', 'No');
    await selectOption(page, 'Group column', 'customer');
    await getButton(page, 'Train').click();
    // Staying rises with the contract, so the constraint leaves only tenure to split on.
    await expect(page.locator('[data-leaf=true]')).toHaveCount(2);
    await expect(page.locator('[data-node="1"]')).toHaveAccessibleName(/^tenure/);
    await openView(page, 'Evaluate');
    await getButton(page, 'Run validation').click();
    await expect(page.getByText('grouped by "customer"').first()).toBeVisible();

    await getButton(page, 'New model').click();
    await selectOption(page, 'Learner', 'CHAID');
    await typeInto(page.getByLabel('Significance'), '0.01');
    await getButton(page, 'Train').click();
    await expect(page.locator('[data-node="1"]')).toHaveAccessibleName(/^contract/);
    await page.goto(`${page.url()}&show=steps`);
    await expect(page.getByRole('dialog')).toContainText(/Merge \(Yearly\) and \(Two years\): p = [\d.]+ > 0\.01/);
    await expectHealthyPage(page);

    await page.goto('/segments?dataset=churn');
    await typeInto(page.getByLabel('Describe a segment'), 'contract >= yearly');
    const expectedCount = rows.filter(({ contract }) => contract !== 'Monthly').length;
    await expect(page.getByText(`${expectedCount} rows`).first()).toBeVisible();
  });
});
