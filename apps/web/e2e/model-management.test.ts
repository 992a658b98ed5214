import { describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  clickAndDownload,
  expect,
  expectHealthyPage,
  getButton,
  openView,
  selectOption,
  startDashboard,
} from './browser.ts';
import { formatCsv, generateCustomers } from './churn.ts';

describe.skipIf(!hasChromium)('model and dataset management', () => {
  const { openPage, getServer, browserErrors } = startDashboard();

  test('renames, downloads, deletes and imports a manually split tree', async () => {
    const page = await openPage('/grow?dataset=drug200');
    const modelSelect = page.getByRole('combobox', { name: 'Model' });
    await getButton(page, 'Work on a copy').click();
    await expect(page).toHaveURL(/model=/);
    await getButton(page, 'Your own split').click();
    await selectOption(page, 'Column', 'BP');
    await selectOption(page, 'Branch 1', 'LOW');
    await page.keyboard.press('Tab');
    await getButton(page.getByRole('dialog'), 'Split').click();
    const lowNode = getButton(page, /^BP: LOW\./);
    await expect(lowNode).toContainText('64 rows');

    await getButton(page, /^Rename or delete/).click();
    await page.getByRole('menuitem', { name: 'Rename model' }).click();
    await page.getByLabel('Name', { exact: true }).fill('Mine');
    await getButton(page, 'Save').click();
    await expect(modelSelect).toHaveValue('Mine');

    await openView(page, 'Share');
    const buffer = await clickAndDownload(getButton(page, 'Download model file'));
    await getButton(page, 'Rename or delete Mine').click();
    await page.getByRole('menuitem', { name: 'Delete model' }).click();
    await getButton(page, 'Delete').click();
    await expect(modelSelect).toHaveValue('Drug by auto');
    await page
      .getByLabel('Model file', { exact: true })
      .setInputFiles({ name: 'mine.json', mimeType: 'application/json', buffer });
    await expect(lowNode).toContainText('64 rows');
  });

  test('imports a model into a dataset that has none, and names a column of another type', async () => {
    for (const name of ['source', 'copy']) await getServer().upload(name, formatCsv(generateCustomers(800, 1)));
    await getServer().runGraphql(
      'mutation { rereadDataset(dataset: "source", options: { categorical: ["region"] }, wait: true) { id } }',
    );
    const id = await getServer().train('source', 'churn', {
      algorithm: 'id3',
      ignore: ['customer', 'tenure', 'charges'],
    });
    const page = await openPage('/setup?dataset=copy');
    const buffer = await (await page.request.get(`/download/model?model=${id}`)).body();
    const importModel = () =>
      page
        .getByLabel('Model file', { exact: true })
        .setInputFiles({ name: 'Regions.json', mimeType: 'application/json', buffer });
    await importModel();
    await expect(
      page.getByText('Column "region" has type number in the table, but category in the model.'),
    ).toBeVisible();
    await expect.poll(() => browserErrors).toEqual([expect.stringContaining('/upload/model')]);
    browserErrors.length = 0;
    await page.getByLabel('Type of region').selectOption('category');
    await expect(page.getByLabel('Type of region')).toHaveValue('category');
    await openView(page, 'Tree');
    await expect(getButton(page, 'Import a model')).toBeVisible();
    await importModel();
    await expect(page.getByRole('combobox', { name: 'Model' })).toHaveValue('Regions');
    await expect(page.getByTestId('row-count')).toHaveText('800 rows');
    await expectHealthyPage(page);
    await getServer().runGraphql('mutation { a: deleteDataset(dataset: "source") b: deleteDataset(dataset: "copy") }');
  });

  test('follows links to a renamed dataset, also after its name is reused', async () => {
    for (const name of ['first', 'second']) await getServer().upload(name, formatCsv(generateCustomers(300, 1)));
    const model = await getServer().train('first', 'churn');
    await getServer().runGraphql(`mutation {
      a: renameDataset(dataset: "first", name: "interim") { id }
      b: renameDataset(dataset: "interim", name: "2025") { id }
      c: renameDataset(dataset: "second", name: "2026") { id }
    }`);
    const page = await openPage('/drift?dataset=first&against=second');
    await expect(page.getByText('Then is 2025; now is 2026.')).toBeVisible();
    await expect(page).toHaveURL(/dataset=2025/);
    await getServer().upload('first', 'x\n1\n');
    await page.goto(`/tree?dataset=first&model=${model}`);
    await expect(page.getByTestId('row-count')).toHaveText('300 rows');
    for (const name of ['first', '2025', '2026'])
      await getServer().runGraphql(`mutation { deleteDataset(dataset: "${name}") }`);
    await page.goto('/tree?dataset=interim');
    await expect(page.getByText('Nothing here')).toBeVisible();
  });

  test('leaves the tree unchanged when growing is cancelled', async () => {
    await getServer().upload('slow', formatCsv(generateCustomers(200_000, 5)));
    const model = await getServer().train('slow', 'churn', {
      algorithm: 'cart',
      prune: 'one-se',
      ignore: ['customer'],
    });
    const fetchModel = () =>
      getServer().runGraphql<{ model: { version: number; leafCount: number } }>(
        `{ model(id: "${model}") { version leafCount } }`,
      );
    const page = await openPage(`/grow?dataset=slow&model=${model}`);
    await getButton(page, 'Prune').click();
    await expect(getButton(page, 'Prune')).toBeHidden();
    await getButton(page, 'Grow below').click();
    await getButton(page, 'Stop growing').click();
    await expect(getButton(page, 'Grow below')).toBeEnabled();
    expect(await fetchModel()).toEqual({ model: { version: 2, leafCount: 1 } });

    // If the first request were still running, it would commit first and this one would fail with a version conflict.
    await getButton(page, 'Grow below').click();
    await expect(getButton(page, 'Prune')).toBeEnabled();
    await expect(page.locator('main [role=alert]')).toHaveCount(0);
    expect((await fetchModel()).model.version).toBe(3);
    await getServer().runGraphql('mutation { deleteDataset(dataset: "slow") }');
  });

  test('shows a running training job after a reload and cancels it', async () => {
    await getServer().upload('large', formatCsv(generateCustomers(100_000, 4)));
    const page = await openPage('/tree?dataset=large');
    await getButton(page, 'New model').click();
    await selectOption(page, 'Outcome', 'churn');
    await selectOption(page, 'Learner', 'Random forest');
    await getButton(page, 'All settings').click();
    await page.getByRole('textbox', { name: 'Trees', exact: true }).fill('2000');
    await getButton(page, 'Train').click();
    await expect(page.getByRole('progressbar')).toBeVisible();
    await page.reload();
    await getButton(page, 'Cancel').click();
    await expect(page.getByRole('complementary', { name: 'Training' })).toBeHidden();
    expect(await getServer().runGraphql('{ jobs(dataset: "large", kind: train) { status } }')).toEqual({
      jobs: [{ status: 'cancelled' }],
    });

    await page.getByRole('link', { name: 'Leafwise home' }).click();
    await getButton(page, 'Rename or delete large').click();
    await page.getByRole('menuitem', { name: 'Delete dataset' }).click();
    await getButton(page, 'Delete').click();
    await expect(page.getByRole('heading', { name: 'Your datasets' })).toBeHidden();
    await expect(page.getByRole('link', { name: 'drug200' })).toBeVisible();
  });
});
