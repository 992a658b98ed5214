import { describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import { COUNTS_CSV, LEAK_CSV } from '../../../testing/weighted-counts.ts';
import {
  expect,
  expectHealthyPage,
  getButton,
  getPanel,
  openView,
  selectOption,
  selectTab,
  startDashboard,
} from './browser.ts';

describe.skipIf(!hasChromium)('weights and warnings', () => {
  const { openPage, getServer } = startDashboard();

  test('stores a weight column, and gives the rates of the written-out rows in every view', async () => {
    await getServer().upload('counts', COUNTS_CSV);
    await getServer().upload('newer', COUNTS_CSV);
    const page = await openPage('/setup?dataset=counts');
    await selectOption(page, 'Weight column', 'n');
    await expect(getPanel(page, 'Row weights')).toContainText('It holds frequency weights');
    await expectHealthyPage(page);

    await selectOption(page, 'Outcome', 'y');
    await page.getByRole('link', { name: 'See the tree' }).click();
    await expect(getButton(page, 'g: u. a 75%, weight 400, → a, 2 rows')).toBeVisible();
    await expect(getButton(page, 'g: v. a 12.5%, weight 400, → b, 2 rows')).toBeVisible();
    await expect(getPanel(page, 'Selected node')).toContainText('total frequency weight 800');
    await expectHealthyPage(page);

    await page.goto('/segments?dataset=counts&q=u');
    await expect(getPanel(page, 'y in this segment')).toContainText(/2 rows.*weight 400.*a75%1 row · weight 300/);
    await selectTab(page, 'Leaves');
    await expect(getPanel(page, 'Leaves')).toContainText(/RowsWeightWeighted rate of a.*g is u240075%/);
    await getButton(page, 'Check the leaves').click();
    await expect(getPanel(page, 'Leaves')).toContainText('Adjusted for the search');
    await expect(getPanel(page, 'Leaves')).not.toContainText('unseen');

    await page.goto('/data?dataset=counts&tab=cross');
    await expect(getPanel(page, 'Cross-tab')).toContainText('Total weight350450800');
    await page.goto('/drift?dataset=counts&against=newer');
    await expect(getPanel(page, 'The tree’s leaves')).toContainText('75% → 75%');

    await openView(page, 'Evaluate');
    await getButton(page, 'Run validation').click();
    await expect(getPanel(page, 'On unseen rows')).toContainText(/4 rows · with frequency weightsAccuracy81\.3%/);
    await selectOption(page, 'Method', 'Bootstrap, 20 resamples');
    await getButton(page, 'Validate again').click();
    await expect(getPanel(page, 'Bootstrap estimates')).toContainText(/\.632\+.*Area under ROC, out-of-bag/);
    await expectHealthyPage(page);
  });

  test('overrides the type, warns of a model without the weights, and clears them', async () => {
    await getServer().upload('survey', COUNTS_CSV);
    await getServer().train('survey', 'y', { algorithm: 'id3', ignore: ['n'] });
    const page = await openPage('/setup?dataset=survey');
    await selectOption(page, 'Weight column', 'n');
    await selectOption(page, 'Weight type', 'Sampling: survey weights');
    await expect(getPanel(page, 'Row weights')).toContainText('It holds sampling weights');
    await openView(page, 'Segments');
    await expect(getPanel(page, 'y in all rows')).toContainText('total sampling weight 800');
    await expect(page.getByText('This model was trained without the weights')).toBeVisible();

    await openView(page, 'Data');
    await page.getByRole('link', { name: 'Set weights' }).click();
    await getButton(page, 'Clear the weight column').click();
    await expect(getPanel(page, 'Row weights')).not.toContainText('It holds');
    await openView(page, 'Segments');
    await expect(getPanel(page, 'y in all rows')).toContainText('a50%2 rows');
  });

  test('includes a column that restates the target on request, and then warns in every view of the model', async () => {
    await getServer().upload('leak', LEAK_CSV);
    await getServer().train('leak', 'y');
    const page = await openPage('/tree?dataset=leak');
    await expect(getPanel(page, 'Selected node')).toContainText('set “Include: closed reason”');
    await getButton(page, 'New model').click();
    await getButton(page, 'All settings').click();
    await selectOption(page, 'Include', 'closed reason');
    await page.getByRole('heading', { name: 'New model' }).click();
    await getButton(page, 'Train').click();
    await expect(page).toHaveURL(/model=/);
    for (const view of ['Tree', 'Segments', 'Grow by hand', 'Evaluate', 'Predict', 'Share']) {
      await openView(page, view);
      await expect(page.getByText('Possible target leakage: "closed reason"')).toBeVisible();
    }
  });
});
