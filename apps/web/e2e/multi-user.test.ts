import { describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  clickAndDownload,
  dropFile,
  expect,
  expectHealthyPage,
  getButton,
  openView,
  selectTab,
  startDashboard,
  waitUntilLoaded,
} from './browser.ts';

describe.skipIf(!hasChromium)('concurrent edits from two tabs', () => {
  const { openPage } = startDashboard();

  test('rejects the stale edit and shows the latest tree', async () => {
    const [first, second] = [await openPage('/grow?dataset=drug200'), await openPage('/grow?dataset=drug200')];
    await expect(getButton(second, 'Prune')).toBeEnabled();
    await getButton(first, 'Split on Sex').click();
    await expect(getButton(first, /^Sex: F/)).toBeVisible();
    await getButton(second, 'Prune').click();
    await expect(second.locator('main [role=alert]')).toContainText('changed in another tab');
    await expect(getButton(second, /^Sex: F/)).toBeVisible();
    await getButton(second, 'Lock split').click();
    await getButton(second, 'Grow below').click();
    await expect(second.getByRole('status', { name: 'Fit' })).not.toContainText('Leaves2O');
    await expect(getButton(second, /^Sex: F/)).toBeVisible();
  });
});

describe.skipIf(!hasChromium)('token authentication', () => {
  const [writeToken, readToken] = ['a-token-that-may-write', 'a-token-that-may-only-read'];
  const { openPage, browserErrors } = startDashboard({ LEAFWISE_TOKEN: writeToken, LEAFWISE_READ_TOKEN: readToken });

  async function signIn(page, token) {
    await page.getByLabel('Access token').fill(token);
    await getButton(page, 'Sign in').click();
  }

  test('shows the sign-in form when a mutation, a download or an upload finds the session expired', async () => {
    const page = await openPage('/');
    await signIn(page, writeToken);
    await expect(getButton(page, 'Sign out')).toBeVisible();
    for (const [path, act] of [
      ['/grow?dataset=drug200', () => getButton(page, 'Prune').click()],
      ['/share?dataset=drug200', () => getButton(page, 'Download report').click()],
      ['/', () => dropFile(page, 'a.csv', 'x,y\n1,a\n')],
    ]) {
      await page.goto(path);
      await waitUntilLoaded(page);
      await page.waitForLoadState('networkidle');
      await page.context().clearCookies();
      await act();
      await expect(page.getByText('Your session has ended.')).toBeVisible();
      await expectHealthyPage(page);
      await expect(page.getByRole('alert').filter({ hasText: /token/ })).toHaveCount(0);
      await signIn(page, writeToken);
      await expect(getButton(page, 'Sign out')).toBeVisible();
      await expect(page).toHaveURL(path);
    }
    expect(browserErrors.splice(0).filter((message) => !message.includes('401'))).toEqual([]);
  });

  test('shows every main view, and finds segments, with a read-only token', async () => {
    const page = await openPage('/segments?dataset=drug200&tab=discover');
    await signIn(page, readToken);
    await getButton(page, 'Find segments').click();
    const findings = page.getByRole('group', { name: 'Findings' });
    await expect(findings.locator('tbody tr').first()).toContainText(/Na_to_K.*100%/);
    await selectTab(page, 'Low');
    await expect(findings).toBeHidden();
    await selectTab(page, 'High');
    for (const [view, text] of [
      ['Data', '200 rows and 6 columns'],
      ['Prepare', 'A new column'],
      ['Segments', 'Na_to_K'],
      ['Tree', 'Splits on Na_to_K'],
      ['Grow by hand', 'Editing needs a read-write token'],
      ['Evaluate', 'Running a validation needs a read-write token'],
      ['Predict', 'Predicted Drug'],
      ['Then and now', 'Choose the newer dataset above'],
      ['Share', 'Download model file'],
    ]) {
      await openView(page, view);
      await expect(page.locator('main')).toContainText(text);
      await expectHealthyPage(page);
    }
    expect(String(await clickAndDownload(getButton(page, 'Download report')))).toContain('200 rows, 6 leaves');
  });

  test('signs in at the requested URL and disables edits for a read-only token', async () => {
    const page = await openPage('/grow?dataset=drug200');
    await expectHealthyPage(page);
    await signIn(page, 'not-the-token');
    await expect(page.getByText('This access token is not valid.')).toBeVisible();
    await expect.poll(() => browserErrors).toEqual([expect.stringContaining('401')]);
    browserErrors.length = 0;

    await signIn(page, readToken);
    await expect(getButton(page, 'Prune')).toBeDisabled();
    await expect(getButton(page, 'New model')).toBeHidden();
    await getButton(page, 'Sign out').click();
    await signIn(page, writeToken);
    await expect(getButton(page, 'Prune')).toBeEnabled();
  });
});
