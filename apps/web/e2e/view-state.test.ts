import { beforeAll, describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  clickAndDownload,
  dropFile,
  dropFiles,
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
import { formatCsv, generateCustomers } from './churn.ts';

describe.skipIf(!hasChromium)('actions and results follow the controls on screen', () => {
  const { openPage, getServer } = startDashboard();
  const rows = generateCustomers(2000, 1);
  beforeAll(async () => {
    await getServer().upload('churn', formatCsv(rows));
    await getServer().train('churn', 'churn');
  });

  test('offers no action on an earlier query while the box shows a refused one', async () => {
    const page = await openPage('/segments?dataset=drug200&q=female');
    await expect(getButton(page, 'Save segment')).toBeEnabled();
    await page.getByLabel('Describe a segment').press('End');
    await page.keyboard.type(', BP HGIH');
    await expect(page.locator('mark')).toHaveText('HGIH');
    for (const name of ['Save segment', 'Grow a tree inside it', 'Download rows'])
      await expect(page.locator('button', { hasText: name })).toBeDisabled();
    await expectHealthyPage(page);
    await selectTab(page, 'Discover');
    await expect(getButton(page, 'Find segments')).toBeDisabled();
    await selectTab(page, 'Saved and compare');
    await expect(getPanel(page, 'Compare')).toContainText('Correct the query above');
    await getButton(page, 'female, BP HIGH').click();
    await expect(getPanel(page, 'Compare').getByTestId('row-count')).toHaveText(['38 rows', '162 rows']);
    await expect(getButton(page, 'Save segment')).toBeEnabled();
  });

  test('shows the findings of the current query and direction, and keeps them across views', async () => {
    const page = await openPage('/segments?dataset=churn&tab=discover');
    const findings = page.getByRole('group', { name: 'Findings' });
    const firstFinding = findings.locator('tbody tr').first();
    await getButton(page, 'Find segments').click();
    await expect(firstFinding).toContainText(/contract is Monthly/);
    await selectTab(page, 'Low');
    await expect(findings).toBeHidden();
    await getButton(page, 'Find segments').click();
    await expect(firstFinding).toContainText(/Yearly|Two years|not Monthly/);
    const lowFinding = await firstFinding.textContent();

    await openView(page, 'Data');
    await openView(page, 'Segments');
    await expect(firstFinding).toHaveText(lowFinding);
    await typeInto(page.getByLabel('Describe a segment'), 'tenure > 30');
    await expect(page.getByText('Let Leafwise look')).toBeVisible();
    await getButton(page, 'High Yes in all rows').click();
    await expect(firstFinding).toContainText(/contract is Monthly/);
    await expectHealthyPage(page);
  });

  test('downloads rows in the displayed order, under a name that describes them', async () => {
    const page = await openPage('/segments?dataset=drug200&q=female&sortBy=Age&descending=true');
    const download = page.waitForEvent('download');
    const [, ...lines] = String(await clickAndDownload(getButton(page, 'Download rows')))
      .trim()
      .split('\n');
    const ages = lines.map((line) => Number(line.split(',')[0]));
    expect(ages).toHaveLength(96);
    expect(ages).toEqual(ages.toSorted((a, b) => b - a));
    expect((await download).suggestedFilename()).toBe('drug200 - Sex is F - by Age descending.csv');
  });

  test('picks both sides of a comparison from the saved segments', async () => {
    await getServer().runGraphql(`mutation {
      high: saveSegment(dataset: "drug200", name: "High", query: "BP HIGH") { id }
      low: saveSegment(dataset: "drug200", name: "Low", query: "BP LOW") { id }
    }`);
    const page = await openPage('/segments?dataset=drug200&tab=saved');
    await selectOption(page, 'Compare a saved segment', 'High');
    await selectOption(page, 'Compare with a saved segment', 'Low');
    await expect(getPanel(page, 'Compare').getByTestId('row-count')).toHaveText(['77 rows', '64 rows']);
    await expectHealthyPage(page);
  });

  test('shows the method of the validation on screen, and counts bootstrap predictions as such', async () => {
    const page = await openPage('/evaluate?dataset=drug200');
    const method = page.getByRole('combobox', { name: 'Method' });
    await selectOption(page, 'Method', 'Bootstrap, 20 resamples');
    await getButton(page, 'Run validation').click();
    await expect(getPanel(page, 'Bootstrap estimates')).toBeVisible();
    await page.goto('/evaluate?dataset=drug200');
    await expect(getPanel(page, 'Bootstrap estimates')).toBeVisible();
    await expect(method).toHaveValue('Bootstrap, 20 resamples');
    await expectHealthyPage(page);
    await getButton(page, /^\d+ predictions of drugY predicted as drugY$/).click();
    await expect(page.getByRole('dialog')).toContainText(/Each row is listed once.*91 rows/);
    await page.keyboard.press('Escape');
    await selectOption(page, 'Method', '5-fold cross-validation');
    await expect(getPanel(page, 'Bootstrap estimates')).toBeHidden();
    await selectTab(page, 'Compare models');
    await expect(page.getByText('Trees, forests and boosting, side by side')).toBeVisible();
  });

  test('starts one comparison at a time', async () => {
    await getServer().upload('large', formatCsv(generateCustomers(30_000, 2)));
    await getServer().train('large', 'churn');
    const page = await openPage('/evaluate?dataset=large&tab=compare');
    const button = getButton(page, 'Compare all learners');
    await button.dblclick();
    await expect(page.getByRole('progressbar')).toBeVisible();
    await expect(button).toBeDisabled();
    await getButton(page, 'Cancel').click();
    await expect(button).toBeEnabled();
    expect(await getServer().runGraphql('{ jobs(dataset: "large", kind: evaluate) { status } }')).toEqual({
      jobs: [{ status: 'cancelled' }],
    });
  });

  test('downloads predictions in the format that is selected', async () => {
    const page = await openPage('/predict?dataset=churn&tab=file');
    const download = getButton(page, 'Download predictions');
    await dropFiles(page, { 'a.csv': 'x', 'b.csv': 'x' });
    await expect(page.locator('main [role=alert]')).toHaveText('You dropped 2 files. Drop one at a time.');
    await dropFile(page, 'next.csv', formatCsv(rows.slice(0, 20)));
    await expect(page.getByText('next-scored.csv')).toBeVisible();
    await selectTab(page, 'Parquet');
    expect(String(await clickAndDownload(download))).toMatch(/^PAR1/);
    await expectHealthyPage(page);

    await page.reload();
    await selectTab(page, 'CSV');
    await expect(getPanel(page, 'Predictions')).toContainText('next.csv was scored as Parquet. Drop it again');
    await selectOption(page, 'Or score a stored dataset', 'churn');
    await expect(page.getByText('churn-scored.csv')).toBeVisible();
    await page.reload();
    await selectTab(page, 'JSON lines');
    expect(JSON.parse(String(await clickAndDownload(download)).split('\n')[0]).customer).toBe(rows[0].customer);
  });

  test('lists the frequencies of a number with few values, and says where a long list stops', async () => {
    const cities = Array.from({ length: 600 }, (_, row) => ({ city: `City ${row % 150}`, floor: [10, 2, 2][row % 3] }));
    await getServer().upload('cities', formatCsv(cities));
    const page = await openPage('/data?dataset=cities&figures=floor');
    const dialog = page.getByRole('dialog');
    await expect(dialog.getByRole('cell')).toHaveText([
      '2',
      '400',
      '66.7%',
      '66.7%',
      '66.7%',
      '10',
      '200',
      '33.3%',
      '33.3%',
      '100%',
    ]);
    await page.goto('/data?dataset=cities&figures=city');
    await expect(dialog).toContainText('the 100 most frequent of 150 values. The others have 200 rows.');
    await expectHealthyPage(page);
    await getButton(dialog, 'List them all').click();
    await expect(getButton(dialog, 'Show more (100 left)')).toBeVisible();
  });
});
