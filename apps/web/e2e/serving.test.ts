import { describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import { expect, expectHealthyPage, getButton, getPanel, startDashboard } from './browser.ts';
import { formatCsv, generateCustomers } from './churn.ts';

describe.skipIf(!hasChromium)('serving', () => {
  const { openPage, getServer } = startDashboard();

  test('promotes a model after showing how it differs, and rolls back', async () => {
    const server = getServer();
    const customers = generateCustomers(2000, 1);
    await server.upload('churn', formatCsv(customers));
    const trainTree = (maxDepth: number) =>
      server.train('churn', 'churn', { algorithm: 'cart', maxDepth, minLeaf: 50, ignore: ['customer'] });
    const [stump, tree] = [await trainTree(1), await trainTree(2)];
    const getServedId = async () => (await server.runGraphql('{ model(alias: "production") { id } }')).model.id;

    const page = await openPage(`/share?dataset=churn&model=${stump}`);
    const panel = getPanel(page, 'Serving');
    const status = panel.getByRole('status', { name: 'Alias status' });
    await panel.getByRole('combobox', { name: 'Alias' }).fill('production');
    await getButton(panel, 'Promote this model').click();
    await expect(status).toHaveText('“production” serves version 1 of this model.');
    await expect(getButton(panel, 'Roll back')).toBeDisabled();

    // The stump predicts No for everyone, and the tree Yes for new monthly customers.
    const changedCount = customers.filter(({ contract, tenure }) => contract === 'Monthly' && tenure <= 18).length;
    await page.goto(`/share?dataset=churn&model=${tree}`);
    await expect(panel.getByRole('group', { name: 'Changed labels' })).toContainText(`NoYes${changedCount}`);
    await expect(panel).toContainText('The model also needs "tenure"');
    await expectHealthyPage(page);
    await page.setViewportSize({ width: 768, height: 1100 });
    await expectHealthyPage(page);
    await getButton(panel, 'Promote this model').click();
    await expect(status).toContainText('this model');
    expect(await getServedId()).toBe(tree);

    await getButton(panel, 'Roll back').click();
    await getButton(page.getByRole('dialog'), 'Roll back').click();
    await expect(panel.getByRole('group', { name: 'History of the alias' })).toContainText('3Rollback');
    expect(await getServedId()).toBe(stump);
    await getButton(panel, 'Delete alias').click();
    await getButton(page.getByRole('dialog'), 'Delete').click();
    await expect(panel.getByRole('group', { name: 'History of the alias' })).toBeHidden();
  });
});
