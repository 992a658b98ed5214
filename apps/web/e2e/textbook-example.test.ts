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
} from './browser.ts';

describe.skipIf(!hasChromium)('the play-tennis textbook example', () => {
  const { openPage } = startDashboard();

  test('trains an ID3 tree and shows its entropy calculations', async () => {
    const page = await openPage('/');
    // The browser requests this URL while navigation between views replaces the icon link.
    await expect(await page.request.get('/favicon.ico')).toBeOK();
    await page.getByRole('link', { name: 'play-tennis' }).click();
    await openView(page, 'Data');
    await selectTab(page, 'Ranking');
    // Quinlan (1986) gives 0.940 bits, and gains of 0.246, 0.151, 0.048 and 0.029, truncated to three decimals.
    await expect(getPanel(page, 'Columns by gain').getByRole('button')).toHaveText([
      'Outlook0.247',
      'Humidity0.152',
      'Wind0.0481',
      'Temperature0.0292',
    ]);
    await expectHealthyPage(page);

    await getButton(page, 'New model').click();
    await selectOption(page, 'Learner', 'ID3');
    await getButton(page, 'Train').click();
    await expect(page.locator('[data-leaf=true]')).toHaveCount(5);
    await getButton(page, 'Worked steps').click();
    const steps = page.getByRole('dialog');
    await expect(steps).toContainText('−5/14·log₂(5/14) − 9/14·log₂(9/14) = 0.940286');
    await expect(steps.getByRole('row', { name: /chosen/ })).toContainText('Outlook');
    await expectHealthyPage(page);
    await page.keyboard.press('Escape');

    await getButton(page, /^Outlook: Sunny\./).click();
    await getButton(page, 'Worked steps').click();
    await expect(steps.getByRole('row', { name: /chosen/ })).toHaveText(/Humidity.*0\.971/);
    await selectTab(page, 'Nats');
    await expect(steps.getByRole('row', { name: /chosen/ })).toHaveText(/Humidity.*0\.673/);
  });

  test('restores the cross-tab columns and the row order after a reload', async () => {
    const page = await openPage('/data?dataset=play-tennis');
    await selectTab(page, 'Cross-tab');
    await selectOption(page, 'Down', 'Humidity');
    await selectOption(page, 'Across', 'Wind');
    await expect(page).toHaveURL(/across=Wind/);
    await page.reload();
    const counts = getPanel(page, 'Cross-tab');
    await expect(counts.getByRole('columnheader')).toHaveText(['Humidity ↓ Wind →', 'Strong', 'Weak', 'All']);
    await expect(counts.getByRole('cell')).toHaveText(['3', '4', '7', '3', '4', '7', '6', '8', '14']);
    await expectHealthyPage(page);
    await counts.getByRole('link').first().click();
    await expect(page.getByTestId('row-count')).toHaveText('3 rows');

    await openView(page, 'Data');
    await selectTab(page, 'Rows');
    const firstRow = page.locator('[aria-rowindex="2"]');
    await getButton(page, 'Outlook').click();
    await expect(page).toHaveURL(/sortBy=Outlook/);
    await getButton(page, '↑ Outlook').click();
    await expect(page).toHaveURL(/descending=true/);
    await page.reload();
    await expect(page.locator('[aria-sort=descending]')).toHaveText('↓ Outlook');
    await expect(firstRow).toContainText('Sunny');
    await page.goBack();
    await expect(firstRow).toContainText('Overcast');
  });

  test('lists the simplified rules and opens one as a segment', async () => {
    const page = await openPage('/share?dataset=play-tennis');
    await getButton(page, 'Show the rules').click();
    const overcast = getPanel(page, 'Simplified rules').getByRole('row', { name: /Outlook is Overcast/ });
    await expect(overcast).toHaveText(/OvercastYes4100/);
    await expectHealthyPage(page);
    await overcast.getByRole('link').click();
    await expect(page).toHaveURL(/segments.*q=Outlook.*Overcast/);
    await expect(page.getByTestId('row-count')).toHaveText('4 rows');
  });

  test('navigates, collapses, searches and prunes a tree by keyboard', async () => {
    const page = await openPage('/tree?dataset=play-tennis');
    const heading = getPanel(page, 'Selected node').getByRole('heading', { level: 2 });
    const leaves = page.locator('[data-leaf=true]');
    await page.getByRole('application').focus();
    await page.keyboard.press('ArrowDown');
    await expect(heading).toHaveText('Outlook is Overcast');
    await page.keyboard.press('ArrowRight');
    await expect(heading).toHaveText('Outlook is Rain');
    await page.keyboard.press('f');
    await expect(leaves).toHaveCount(3);
    await page.keyboard.press('f');
    await expect(leaves).toHaveCount(5);

    await page.getByLabel('Search the tree').fill('normal');
    await page.keyboard.press('Enter');
    await expect(heading).toHaveText('Outlook is Sunny and Humidity is Normal');

    await page.getByRole('slider', { name: 'Tree size' }).press('Home');
    await expect(leaves).toHaveCount(1);
    await getButton(page, 'Keep as a new tree').click();
    await expect(page.getByRole('slider')).toBeHidden();
    await expect(leaves).toHaveCount(1);
  });

  test('shows and sends only the options that apply to the learner', async () => {
    const page = await openPage('/tree?dataset=play-tennis');
    const optionLabels = page
      .getByRole('dialog')
      .locator('label', { hasText: /^(Max depth|Confidence|Learning rate|Smoothing)$/ });
    await getButton(page, 'New model').click();
    await getButton(page, 'All settings').click();
    await expect(optionLabels).toHaveText(['Max depth']);
    await selectOption(page, 'Prune', 'error-based');
    await expect(optionLabels).toHaveText(['Max depth', 'Confidence']);
    await selectOption(page, 'Learner', 'Gradient boosting');
    await expect(optionLabels).toHaveText(['Max depth', 'Learning rate']);
    await selectOption(page, 'Learner', 'Naive Bayes');
    await expect(optionLabels).toHaveText(['Smoothing']);
    const [request] = await Promise.all([
      page.waitForRequest((candidate) => candidate.postData()?.includes('mutation Train') === true),
      getButton(page, 'Train').click(),
    ]);
    expect(request.postDataJSON().variables.options).toEqual({ algorithm: 'naive-bayes' });
  });
});
