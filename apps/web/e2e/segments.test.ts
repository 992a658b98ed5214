import { describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  expect,
  expectHealthyPage,
  getButton,
  getPanel,
  selectOption,
  selectTab,
  startDashboard,
  waitUntilLoaded,
} from './browser.ts';

describe.skipIf(!hasChromium)('segments of drug200', () => {
  const { openPage } = startDashboard();

  test('counts 38 rows for "female, BP HIGH" and restores the query on back and reload', async () => {
    const page = await openPage('/segments?dataset=drug200');
    const rowCount = page.getByTestId('row-count');
    await page.getByLabel('Describe a segment').pressSequentially('female, BP HIGH');
    await expect(rowCount).toHaveText('38 rows');
    await expect(getPanel(page, 'Drug in this segment')).toContainText(
      /drugY60.5%23 rows.*drugA23.7%9 rows.*drugB15.8%6 rows/,
    );
    await expect(page.locator('[data-highlight=on] [data-leaf=true]')).toHaveCount(3);
    await expectHealthyPage(page);

    await getButton(page, 'Remove Sex is F').click();
    await expect(rowCount).toHaveText('77 rows');
    await expect(page).not.toHaveURL(/female/);
    await page.goBack();
    await expect(rowCount).toHaveText('38 rows');
    await page.reload();
    await expect(rowCount).toHaveText('38 rows');

    await getButton(page, 'Show the GraphQL behind this view').click();
    await expect(page.getByRole('dialog')).toContainText('"query": "female, BP HIGH"');
  });

  test('underlines a misspelled query token and applies the suggestion on click', async () => {
    const page = await openPage('/segments?dataset=drug200', { colorScheme: 'dark' });
    await page.getByLabel('Describe a segment').fill('female, BP HGIH');
    await expect(page.locator('mark')).toHaveText('HGIH');
    await expectHealthyPage(page);
    await getButton(page, 'female, BP HIGH').click();
    await expect(page.getByTestId('row-count')).toHaveText('38 rows');
  });

  test('refines a query by a completion and by a breakdown bar', async () => {
    const page = await openPage('/segments?dataset=drug200');
    const queryInput = page.getByLabel('Describe a segment');
    await queryInput.fill('BP l');
    await expect(page.getByRole('group', { name: 'Completions' }).getByRole('button').first()).toHaveText('LOW64');
    await queryInput.press('ArrowDown');
    await page.keyboard.press('Enter');
    await expect(page.getByTestId('row-count')).toHaveText('64 rows');
    await selectOption(page, 'Narrow by', 'Sex');
    await getButton(getPanel(page, 'Narrow it down'), /^F .* 28 rows$/).click();
    await expect(page.getByTestId('row-count')).toHaveText('28 rows');
  });

  test('renders the leaf table, region map, discovery and comparison', async () => {
    const page = await openPage('/segments?dataset=drug200&tab=leaves');
    await expect(getPanel(page, 'Leaves').locator('tbody tr')).toHaveCount(6);
    await expectHealthyPage(page);
    await selectTab(page, 'Map');
    await expect(getPanel(page, 'Map of the leaves').locator('[role=img] circle')).toHaveCount(200);
    await selectTab(page, 'Discover');
    await getButton(page, 'Find segments').click();
    await page.getByRole('group', { name: 'Findings' }).getByRole('button').first().click();
    await expect(getPanel(page, 'Drug in this segment')).toContainText('drugY100%');
    await selectTab(page, 'Saved and compare');
    await expect(getPanel(page, 'Compare').getByRole('row', { name: /drugY/ })).toContainText('Beyond chance');
    await expectHealthyPage(page);
  });

  test('shows an UNSUPPORTED error as a notice in its own panel only', async () => {
    const page = await openPage('/');
    await page.route('**/graphql', (route) =>
      route.request().postDataJSON().operationName === 'SegmentRows'
        ? route.fulfill({
            json: {
              data: null,
              errors: [{ message: 'Rows stay in the warehouse.', extensions: { code: 'UNSUPPORTED' } }],
            },
          })
        : route.continue(),
    );
    await page.goto('/segments?dataset=drug200&q=female');
    await expect(getPanel(page, 'Its rows')).toContainText('Rows stay in the warehouse.');
    await expect(page.getByTestId('row-count')).toHaveText('96 rows');
    await waitUntilLoaded(page);
    await expect(page.locator('main [role=alert]')).toHaveCount(0);
  });
});
