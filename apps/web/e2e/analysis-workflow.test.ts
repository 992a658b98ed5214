import { describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  clickAndDownload,
  dropFile,
  expect,
  expectHealthyPage,
  getButton,
  getPanel,
  openView,
  selectOption,
  selectTab,
  startDashboard,
} from './browser.ts';
import { formatCsv, generateCustomers } from './churn.ts';

describe.skipIf(!hasChromium)('analysis workflow', () => {
  const { openPage, getServer } = startDashboard();
  const rows = generateCustomers(3000, 1);
  const formatMatchCount = (predicate) => `${rows.filter(predicate).length.toLocaleString('en')} rows`;

  test('takes a churn table from upload to export', async () => {
    const page = await openPage('/');
    await expectHealthyPage(page);
    await dropFile(page, 'customers.csv', formatCsv(rows));

    const regionType = page.getByLabel('Type of region');
    await expect(regionType).toHaveValue('number');
    await regionType.selectOption('category');
    await expect(regionType).toHaveValue('category');
    await expectHealthyPage(page);

    await selectOption(page, 'Outcome', 'churn');
    await page.getByRole('link', { name: 'See the tree' }).click();
    await getButton(page, /^contract: Monthly\./).click();
    const card = getPanel(page, 'Selected node');
    await expect(card.getByTestId('row-count')).toHaveText(formatMatchCount((row) => row.contract === 'Monthly'));
    await expectHealthyPage(page);
    await getButton(page, 'Picture').click();
    expect(
      (await clickAndDownload(page.getByRole('menuitem', { name: 'Download as PNG' }))).subarray(1, 4).toString(),
    ).toBe('PNG');

    await openView(page, 'Segments');
    await page.getByLabel('Describe a segment').pressSequentially('monthly, tenure under 12');
    const isNew = (row) => row.contract === 'Monthly' && row.tenure < 12;
    await expect(page.getByTestId('row-count')).toHaveText(formatMatchCount(isNew));
    await expect(getPanel(page, 'churn in this segment')).toContainText(
      formatMatchCount((row) => isNew(row) && row.churn === 'Yes'),
    );
    await getButton(page, 'Save segment').click();
    await page.getByLabel('Name', { exact: true }).fill('Newcomers');
    await getButton(page, 'Save').click();
    await expect(getButton(page, 'Saved')).toBeVisible();
    await expectHealthyPage(page);

    await openView(page, 'Grow by hand');
    await getButton(page, 'Start from one leaf').click();
    const fit = page.getByRole('status', { name: 'Fit' });
    await expect(fit).toHaveText(/^Leaves1On training rows.*On held-out rows[\d.]+% right/);
    await getButton(page, 'Split on contract').click();
    await getButton(page, /^contract: Monthly\./).click();
    await getButton(page, 'Adjust the split on tenure').click();
    await page.getByLabel('Cut at').fill('20');
    await getButton(page.getByRole('dialog'), 'Split').click();
    const shortTenureNode = getButton(page, /^tenure ≤ 20\./);
    await expect(shortTenureNode).toContainText(
      formatMatchCount((row) => row.contract === 'Monthly' && row.tenure <= 20),
    );
    await getButton(page, 'Undo').click();
    await expect(fit).toContainText('Leaves2');
    await getButton(page, 'Redo').click();
    await shortTenureNode.click();
    await getButton(page, 'Name').click();
    await page.getByLabel('Name', { exact: true }).fill('At risk');
    await getButton(page, 'Save').click();
    await expect(shortTenureNode).toContainText('At risk');
    await expectHealthyPage(page);

    await openView(page, 'Evaluate');
    await getButton(page, 'Run validation').click();
    const falseNegatives = getButton(page, /of Yes predicted as No$/);
    const falseNegativeCount = await falseNegatives.textContent();
    // In the generated table, churn depends only on contract and tenure.
    await expect(getPanel(page, 'What helps on unseen rows')).toContainText(/shuffled\.contract\+0\.\d+tenure\+0\.\d+/);
    await expectHealthyPage(page);
    await falseNegatives.click();
    await expect(page.getByRole('dialog')).toContainText(`${falseNegativeCount} rows`);
    await page.keyboard.press('Escape');

    await openView(page, 'Predict');
    await selectOption(page, 'contract', 'Monthly');
    await page.getByRole('textbox', { name: 'tenure' }).pressSequentially('3');
    await expect(page.getByTestId('prediction')).toHaveText('Yes');
    await expect(page.getByTestId('leaf-statistics')).toHaveText(
      /[\d,]+ training rows: Yes [\d.]+% \(95% interval [\d.]+% to [\d.]+%\)/,
    );
    await expect(page.locator('[data-highlight=on] [data-leaf=true]')).toHaveText([/At risk/]);
    await expectHealthyPage(page);

    const newerRows = generateCustomers(2000, 2, 0.95);
    await selectTab(page, 'A whole file');
    await dropFile(page, 'next.csv', formatCsv(newerRows));
    const [header, ...scored] = String(await clickAndDownload(getButton(page, 'Download predictions')))
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(','));
    expect(scored.map((cells) => cells[header.indexOf('prediction')])).toEqual(
      newerRows.map((row) => (row.contract === 'Monthly' && row.tenure <= 20 ? 'Yes' : 'No')),
    );

    await openView(page, 'Then and now');
    await dropFile(page, 'next.csv', formatCsv(newerRows));
    await expect(page.getByRole('row', { name: /Newcomers/ })).toContainText('Outcome changed');
    await expectHealthyPage(page);

    await openView(page, 'Share');
    const report = String(await clickAndDownload(getButton(page, 'Download report')));
    expect(report).toContain('At risk');
    expect(report).toContain('Newcomers');
    expect(report).not.toContain(rows[0].customer);
    expect(report).toContain('Counts under 5 rows are suppressed');
    await page.getByRole('checkbox', { name: 'Show counts under 5 rows' }).check();
    expect(String(await clickAndDownload(getButton(page, 'Download report')))).not.toContain('suppressed');
    await page.getByRole('tab', { name: 'ONNX' }).click();
    await expect(page.getByText('ONNX cannot normalize text')).toBeVisible();
    await page.getByRole('tab', { name: 'SQL' }).click();
    expect(String(await clickAndDownload(getButton(page, 'Download SQL')))).toMatch(/SELECT[\s\S]*"tenure"/);
    await expectHealthyPage(page);
  });

  test('trains, inspects and compares other learners', async () => {
    await getServer().upload('small', formatCsv(generateCustomers(600, 3)));
    await getServer().train('small', 'churn');
    const page = await openPage('/tree?dataset=small');
    async function trainModel(learner) {
      await getButton(page, 'New model').click();
      await selectOption(page, 'Learner', learner);
      await getButton(page, 'All settings').click();
      if (learner === 'Random forest') await page.getByRole('textbox', { name: 'Trees', exact: true }).fill('7');
      await expectHealthyPage(page);
      await getButton(page, 'Train').click();
      await expect(page.getByRole('heading', { name: `${learner} for churn` })).toBeVisible();
      await expect(page.getByRole('dialog')).toBeHidden();
      await expectHealthyPage(page);
      await openView(page, 'Predict');
      await getButton(page, 'Random row').click();
    }
    await trainModel('Random forest');
    await expect(getPanel(page, 'What each column adds')).toContainText('contract');
    await openView(page, 'Model');
    await expect(getPanel(page, 'Its trees, one by one')).toContainText('of 7');
    await trainModel('Naive Bayes');
    await expect(getPanel(page, 'The arithmetic')).toContainText('tenure');

    await openView(page, 'Evaluate');
    await selectTab(page, 'Compare models');
    await getButton(page, 'Compare all learners').click();
    const { learners } = await getServer().runGraphql<{ learners: string[] }>('{ learners(task: classification) }');
    await expect(getPanel(page, 'Side by side').locator('tbody tr')).toHaveCount(learners.length);
    await expectHealthyPage(page);
  });
});
