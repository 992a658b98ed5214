import { describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import { dropFile, expect, expectHealthyPage, getPanel, selectOption, startDashboard, typeInto } from './browser.ts';
import { formatCsv, generateCustomers } from './churn.ts';

const CUSTOMERS = generateCustomers(3000, 4);
const countRows = (matches) => CUSTOMERS.filter(matches).length.toLocaleString('en-US');

describe.skipIf(!hasChromium)('findings and questions', () => {
  const { openPage } = startDashboard();

  test('states the findings after the outcome is chosen, and answers questions about it', async () => {
    const page = await openPage('/');
    await dropFile(page, 'customers.csv', formatCsv(CUSTOMERS));
    await selectOption(page, 'Outcome', 'churn');
    const first = page.getByRole('list', { name: 'Findings' }).getByRole('listitem').first();
    const monthlyCount = countRows(({ contract }) => contract === 'Monthly');
    const churnedCount = countRows(({ contract, churn }) => contract === 'Monthly' && churn === 'Yes');
    await expect(first).toContainText('Where contract is Monthly, churn is Yes in');
    await expect(first).toContainText(`${churnedCount} of ${monthlyCount} rows; 95% interval`);
    await expectHealthyPage(page);

    await first.getByRole('link', { name: 'Open this segment' }).click();
    const rowCount = getPanel(page, /^churn in /).getByTestId('row-count');
    await expect(rowCount).toHaveText(`${monthlyCount} rows`);

    const queryBox = page.getByLabel('Describe a segment');
    await typeInto(queryBox, 'what is the churn rate for 2 years contract customers?');
    await expect(rowCount).toHaveText(`${countRows(({ contract }) => contract === 'Two years')} rows`);

    await typeInto(queryBox, 'churn by contract');
    await expect(getPanel(page, 'churn by contract')).toContainText(`${monthlyCount} rows`);

    await typeInto(queryBox, 'is churn higher for monthly customers?');
    await expect(getPanel(page, 'Comparison')).toContainText(/A: contract is Monthly.*Beyond chance/);
    await expectHealthyPage(page);
  });
});
