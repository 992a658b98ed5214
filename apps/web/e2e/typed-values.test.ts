import { beforeAll, describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import { expect, expectHealthyPage, getButton, getPanel, selectOption, startDashboard, typeInto } from './browser.ts';
import { formatCsv } from './churn.ts';

const ROWS = Array.from({ length: 400 }, (_, row) => {
  const [balance, income, hour] = [((row * 37) % 200) / 100 - 1, ((row * 53) % 100) * 100, (row * 7) % 24];
  return {
    balance: balance.toFixed(2),
    income,
    arrived: new Date(Date.UTC(2024, 0, 1, hour)).toISOString(),
    sign: balance < 0 ? 'negative' : 'positive',
    band: income > 1000 ? 'high' : 'low',
    shift: hour < 12 ? 'morning' : 'evening',
  };
});

describe.skipIf(!hasChromium)('typed numbers and dates', () => {
  const { openPage, getServer } = startDashboard();
  beforeAll(() => getServer().upload('accounts', formatCsv(ROWS)));
  const openModel = async (view, target) =>
    openPage(`/${view}?dataset=accounts&model=${await getServer().train('accounts', target, { algorithm: 'cart' })}`);

  test('keeps the sign of -0.5 in the prediction form', async () => {
    const page = await openModel('predict', 'sign');
    const field = page.getByRole('textbox', { name: 'balance' });
    await typeInto(field, '0.5');
    await expect(page.getByTestId('prediction')).toHaveText('positive');
    await typeInto(field, '-0.5');
    await expect(page.getByTestId('prediction')).toHaveText('negative');
    await expect(field).toHaveValue('-0.5');
    await expect(page).toHaveURL(/-0\.5/);
    await page.reload();
    await expect(field).toHaveValue('-0.5');
  });

  test('reads 1,500 as a thousands group, and says so', async () => {
    const page = await openModel('predict', 'band');
    const field = page.getByRole('textbox', { name: 'income' });
    await typeInto(field, '1,5');
    await expect(page.getByTestId('prediction')).toHaveText('low');
    await field.pressSequentially('00');
    await expect(page.getByTestId('prediction')).toHaveText('high');
    await expect(field).toHaveAccessibleDescription('Read as 1500');
    await expectHealthyPage(page);
  });

  test('takes a time of day for a column that has one', async () => {
    const page = await openModel('predict', 'shift');
    const field = page.getByLabel('arrived', { exact: true });
    await field.pressSequentially('01012024030000A');
    await expect(field).toHaveValue('2024-01-01T03:00');
    await expect(page.getByTestId('prediction')).toHaveText('morning');
    await field.press('P');
    await expect(page.getByTestId('prediction')).toHaveText('evening');
    await expectHealthyPage(page);
  });

  test('reads and shows a column of clock times as times', async () => {
    const rows = Array.from({ length: 48 }, (_, row) => ({
      start: `${row % 24}:30`,
      shift: row % 24 < 12 ? 'early' : 'late',
    }));
    await getServer().upload('clock', formatCsv(rows));
    await getServer().train('clock', 'shift', { algorithm: 'cart' });
    const page = await openPage('/predict?dataset=clock');
    const field = page.getByRole('textbox', { name: 'start' });
    await typeInto(field, '6:15 pm');
    await expect(page.getByTestId('prediction')).toHaveText('late');
    await expect(field).toHaveAccessibleDescription('Read as 18:15');
    await getButton(page, 'Random row').click();
    await expect(field).toHaveValue(/^\d+:30$/);
    await page.goto('/data?dataset=clock');
    await expect(getPanel(page, 'start')).toContainText('median 12:00');
    const bar = getPanel(page, 'start').locator('button[title]').last();
    const [, rowCount] = /: (\d+ rows),/.exec(await bar.getAttribute('title'));
    await bar.click();
    await expect(page.getByTestId('row-count')).toHaveText(rowCount);
  });

  test('splits at 5,000 and 1e3, and refuses text that is not a number', async () => {
    const page = await openModel('grow', 'sign');
    const splitButton = getButton(page.getByRole('dialog'), 'Split');
    await getButton(page, 'Your own split').click();
    await selectOption(page, 'Column', 'income');
    await typeInto(page.getByLabel('Cut at'), '5x');
    await splitButton.click();
    await expect(page.getByRole('dialog')).toContainText('Enter a number');
    await typeInto(page.getByLabel('Cut at'), '5,000');
    await getButton(page, 'Add a branch').click();
    await typeInto(page.getByLabel('Cut 2'), '1e3');
    await expectHealthyPage(page);
    await splitButton.click();
    const rowCount = ROWS.filter(({ income }) => income > 1000 && income <= 5000).length;
    await expect(getButton(page, /^income > 1000, ≤ 5000\./)).toContainText(`${rowCount} rows`);
  });

  test('sends a typed learner option, and not one that is out of range', async () => {
    const page = await openModel('tree', 'sign');
    await getButton(page, 'New model').click();
    await typeInto(page.getByRole('textbox', { name: 'Min leaf' }), '0');
    await getButton(page, 'Train').click();
    await expect(page.getByRole('dialog')).toContainText('The minimum is 1.');
    await typeInto(page.getByRole('textbox', { name: 'Min leaf' }), '1,000');
    await getButton(page, 'Train').click();
    await expect(page.locator('[data-node]')).toHaveCount(1);
  });

  test.each([1440, 768])('keeps the prediction in view beside a long form, %i pixels wide', async (width) => {
    const rows = ROWS.map(({ sign }, row) => ({
      ...Object.fromEntries(Array.from({ length: 30 }, (_, column) => [`x${column}`, (row * (column + 2)) % 41])),
      sign,
    }));
    await getServer().upload(`long ${width}`, formatCsv(rows));
    await getServer().train(`long ${width}`, 'sign', { algorithm: 'naive-bayes' });
    const page = await openPage(`/predict?dataset=long ${width}`, { viewport: { width, height: 900 } });
    const lastField = getPanel(page, 'The case').getByRole('textbox').last();
    await typeInto(lastField, '3');
    await expect(lastField).toBeInViewport();
    await expect(page.getByTestId('prediction')).toBeInViewport();
    await expectHealthyPage(page);
  });
});
