import { beforeAll, describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  clickAndDownload,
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

describe.skipIf(!hasChromium)('the tree on screen', () => {
  const { openPage, getServer } = startDashboard();
  const rows = generateCustomers(1500, 1);
  const trainModel = (options) => getServer().train('churn', 'churn', { ignore: ['customer'], ...options });
  let cart: string;
  beforeAll(async () => {
    await getServer().upload('churn', formatCsv(rows));
    cart = await trainModel({ algorithm: 'cart' });
  });

  async function pruneToThreeLeaves(page) {
    const slider = page.getByRole('slider', { name: 'Tree size' });
    for (const [index, key] of ['Home', 'ArrowRight', 'ArrowRight'].entries()) {
      await slider.press(key);
      await expect(page.locator('[data-leaf=true]')).toHaveCount(index + 1);
    }
  }

  test('exports the nodes on screen, with folds and with the size slider', async () => {
    const page = await openPage(`/tree?dataset=churn&model=${cart}`);
    async function expectSameNodesInPicture() {
      await getButton(page, 'Fit to view').click();
      const shownIds = await page
        .locator('[data-node]')
        .evaluateAll((nodes) => nodes.map(({ dataset }) => dataset.node));
      await getButton(page, 'Picture').click();
      const svg = String(await clickAndDownload(page.getByRole('menuitem', { name: 'Download as SVG' })));
      expect([...svg.matchAll(/data-node="(\d+)"/g)].map(([, id]) => id)).toEqual(shownIds);
      return svg;
    }
    expect(await expectSameNodesInPicture()).toContain('leaves below');
    await pruneToThreeLeaves(page);
    expect(await expectSameNodesInPicture()).toContain('1,500 rows, 3 leaves');
    await page.getByTitle('Fold the split on tenure').click();
    await expect(page.locator('[data-node]')).toHaveCount(3);
    expect(await expectSameNodesInPicture()).toContain('+ 2 leaves below');
  });

  test('shows a pruned node as a leaf in the sidebar and in its worked steps', async () => {
    const page = await openPage(`/tree?dataset=churn&model=${cart}`);
    await pruneToThreeLeaves(page);
    await getButton(page, /^tenure ≤/).click();
    const sidebar = getPanel(page, 'Selected node');
    await expect(sidebar).toContainText('Leaf · predicts churn Yes');
    await expect(sidebar).toContainText(/These rows by tenure.*What could split it further/);
    await expectHealthyPage(page);
    await expect(sidebar).not.toContainText('✓');
    await getButton(page, 'Worked steps').click();
    await expect(page.getByRole('dialog')).toContainText('the node is a leaf because of pruning');
  });

  test('names, validates and compares a kept subtree at its own size', async () => {
    const page = await openPage(`/tree?dataset=churn&model=${cart}`);
    await pruneToThreeLeaves(page);
    await getButton(page, 'Keep as a new tree').click();
    await expect(page.getByRole('combobox', { name: 'Model' })).toHaveValue('churn by cart (3 leaves)');
    await openView(page, 'Evaluate');
    await getButton(page, 'Run validation').click();
    const report = getPanel(page, 'On unseen rows');
    await expect(report).toContainText('pruned like this tree, to 3 leaves on average');
    // The three leaves are the rule that generated the table.
    const isCorrect = (row) => (row.contract === 'Monthly' && row.tenure <= 18) === (row.churn === 'Yes');
    const accuracy = Number(/Accuracy([\d.]+)%/.exec(await report.textContent())[1]);
    expect(Math.abs(accuracy - rows.filter(isCorrect).length / 15)).toBeLessThan(1);
    await expectHealthyPage(page);

    await openView(page, 'Grow by hand');
    await getButton(page, 'Work on a copy').click();
    await expect(page.getByRole('combobox', { name: 'Model' })).toHaveValue('churn by cart (3 leaves) (copy)');
    await openView(page, 'Evaluate');
    await selectTab(page, 'Compare models');
    await getButton(page, 'Compare my models’ settings').click();
    await expect(getPanel(page, 'Side by side').locator('tbody tr')).toHaveText([
      /^1\. churn by cart \(3 leaves\) \(copy\)38\d/,
      /^2\. churn by cart \(3 leaves\)38\d/,
      /^3\. churn by cart\d{3}7\d/,
    ]);
    await expectHealthyPage(page);
  });

  test('labels the rows and the manual split of a hand-grown tree, and evaluates its copy as edited', async () => {
    const page = await openPage(`/grow?dataset=churn&model=${cart}`);
    await getButton(page, 'Start from one leaf').click();
    const sidebar = getPanel(page, 'Selected node');
    await expect(sidebar).toContainText('this node’s 1,125 training rows');
    await expect(page.getByText('Nodes count all rows, including the 25% that are held out.')).toBeVisible();
    await getButton(page, 'Split on region').click();
    await expect(page.locator('[data-leaf=true]')).toHaveCount(2);
    await expectHealthyPage(page);
    await getButton(page, 'Work on a copy').click();
    await expect(page.getByRole('combobox', { name: 'Model' })).toHaveValue('churn by hand (copy)');
    const [heldOutScores] = /[\d.]+% right · log-loss [\d.]+$/.exec(
      await page.getByRole('status', { name: 'Fit' }).textContent(),
    );

    await openView(page, 'Tree');
    await getButton(page, 'Worked steps').click();
    const steps = page.getByRole('dialog');
    await expect(steps).toContainText(
      'The split on region was chosen by hand. The rule selects the split on contract.',
    );
    await expect(steps.getByRole('columnheader')).toHaveText(['Column', 'Branches', 'Weighted Gini', 'Gini gain']);
    await page.keyboard.press('Escape');

    await openView(page, 'Evaluate');
    await expect(getPanel(page, 'This tree, with its edits')).toContainText(`On held-out rows (375)${heldOutScores}`);
    await getButton(page, 'Run validation').click();
    await expect(getPanel(page, 'On unseen rows: the learner, without the edits')).toBeVisible();
    await expectHealthyPage(page);
  });

  test('shows the penalty that decides for the automatic tree, and plain thresholds for C4.5', async () => {
    const page = await openPage(`/tree?dataset=churn&model=${await trainModel({})}&show=steps`);
    const steps = page.getByRole('dialog');
    await expect(steps).toContainText('Search penalty = ln(splits tried)');
    await expect(steps.getByRole('columnheader').last()).toHaveText('Penalized gain ratio');
    await steps.getByText('The rule selects the split on contract.').scrollIntoViewIfNeeded();
    await expectHealthyPage(page);
    await page.goto(`/tree?dataset=churn&model=${await trainModel({ algorithm: 'c45' })}&show=steps`);
    await expect(steps.getByRole('group', { name: 'arithmetic of region' })).toContainText(/Entropy\(≤ \d\)/);
  });

  test('opens an adjusted split with its values, and ignores the undo key behind the dialog', async () => {
    const page = await openPage('/grow?dataset=drug200');
    const fit = page.getByRole('status', { name: 'Fit' });
    await getButton(page, 'Split on BP').click();
    await expect(fit).toContainText('Leaves2');
    await getButton(page, 'Adjust the split on Na_to_K').click();
    // The highest value without drugY is 14.642, and the lowest with it is 15.015.
    await expect(page.getByLabel('Cut at')).toHaveValue('14.8');
    await getButton(page, 'Add a branch').press('Control+z');
    await getButton(page, 'Cancel').click();
    await getButton(page, 'Adjust the split on BP').click();
    await expect(page.getByRole('dialog')).toContainText(/Branch 1.*HIGH.*Branch 2.*LOW.*NORMAL/);
    await selectOption(page, 'Branch 1', 'LOW');
    await page.keyboard.press('Tab');
    await expectHealthyPage(page);
    await getButton(page.getByRole('dialog'), 'Split').click();
    await expect(getButton(page, /^BP: NORMAL\./)).toContainText('59 rows');
    // Two undos lead back to the trained tree only if the key did nothing in the dialog.
    await page.keyboard.press('Control+z');
    await expect(getButton(page, /^BP: HIGH\./)).toContainText('77 rows');
    await expect(fit).toContainText('Leaves2');
  });

  test('calls the size of a node in a boosted tree a weight', async () => {
    const page = await openPage(`/tree?dataset=churn&model=${await trainModel({ algorithm: 'boost', trees: 3 })}`);
    const root = getPanel(page, 'Its trees, one by one').locator('[data-node="0"]');
    await expect(root).toContainText(/weight [\d.]+$/);
    await expect(root).not.toHaveAccessibleName(/\d rows/);
  });

  test('draws every node of a large tree at a readable size in the report', async () => {
    const page = await openPage(
      `/share?dataset=churn&model=${await trainModel({ algorithm: 'cart', maxLeaves: 30, minLeaf: 5 })}`,
    );
    const report = String(await clickAndDownload(getButton(page, 'Download report')));
    // Otherwise the report's content security policy blocks the dashboard's pending prefetches.
    await page.goto('about:blank');
    await page.setContent(report);
    const nodes = await page
      .locator('[data-node]')
      .evaluateAll((groups) => groups.map((group) => [group.dataset.node, group.getScreenCTM().a]));
    expect(new Set(nodes.map(([id]) => id)).size).toBe(59);
    expect(Math.min(...nodes.map(([, scale]) => scale))).toBeGreaterThan(0.9);
    await expect(page.locator('figcaption').first()).toContainText(/^Part 2: contract is/);
    await expectHealthyPage(page);
  });
});
