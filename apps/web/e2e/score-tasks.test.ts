import { readFile } from 'node:fs/promises';
import { describe, test } from 'vitest';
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
} from './browser.ts';

describe.skipIf(!hasChromium)('treatment effects and time to an event', () => {
  const { openPage, getServer } = startDashboard();

  test('trains a treatment tree from an upload, and finds whom the offer harms', async () => {
    await getServer().upload(
      'offers',
      await readFile(new URL('../../../samples/generated-offer-test.csv', import.meta.url), 'utf8'),
    );
    const page = await openPage('/setup?dataset=offers');
    await getButton(page, /^Analyse a treatment/).click();
    const dialog = page.getByRole('dialog');
    for (const [label, option] of [
      ['Outcome', 'bought'],
      ['Analysis', 'The effect of a treatment on it'],
      ['Treatment', 'offer'],
      ['Control', 'None'],
    ])
      await selectOption(page, label, option, dialog);
    await getButton(dialog, 'Train').click();
    await expect(getButton(page, /^orders ≥ 8\. Harmed -\d+/)).toBeVisible();
    await expectHealthyPage(page);

    await openView(page, 'Segments');
    await typeInto(page.getByLabel('Describe a segment'), 'orders over 7, daysSinceVisit under 60');
    await expect(getPanel(page, 'bought in this segment')).toContainText(
      /Effect of Coupon-[12]\d.*Recommended: NoneHarmed/,
    );
    await selectTab(page, 'Discover');
    await typeInto(page.getByLabel('Describe a segment'), 'orders over 0');
    await getButton(page, 'Find segments').click();
    await expect(page.getByRole('group', { name: 'Findings' })).toContainText(/daysSinceVisit is over [67]\d/);
    await selectTab(page, 'Map');
    await expectHealthyPage(page);

    await openView(page, 'Evaluate');
    await getButton(page, 'Run validation').click();
    await expect(page.getByRole('img', { name: 'Gain against the share of rows treated' })).toBeVisible();
    await expect(page.getByText('Treat no one')).toBeVisible();
    await expectHealthyPage(page);
  });

  test('draws, compares, predicts and grows survival curves', async () => {
    const page = await openPage('/segments?dataset=generated-subscriptions');
    await typeInto(page.getByLabel('Describe a segment'), 'months by plan');
    await expect(getPanel(page, 'months by plan')).toContainText(/Log-rank test.*1 degree of freedom, p < 0.001/);
    await expect(page.getByRole('img', { name: 'Survival curves of Annual; Monthly' })).toBeVisible();
    await expectHealthyPage(page);

    await openView(page, 'Predict');
    await selectOption(page, 'plan', 'Annual');
    await expect(getPanel(page, 'Relative risk')).toContainText(/0\.\d+×Survival at 24.*MedianNot reached/);
    await expect(getPanel(page, 'What each column adds')).toContainText('plan');

    await openView(page, 'Grow by hand');
    await getButton(page, 'Start from one leaf').click();
    await expect(page.locator('[data-node]')).toHaveCount(1);
    await getButton(page, 'Split on the best').click();
    await expect(getButton(page, /^plan: Monthly\. Survival/)).toBeVisible();
    await expect(page.getByText(/concordance 0\.6/).first()).toBeVisible();
    await expectHealthyPage(page);
    await openView(page, 'Then and now');
    await expect(page.getByText('Drift does not apply to a survival target.')).toBeVisible();
  });
});
