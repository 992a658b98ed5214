import { formatPercent } from '@leafwise/tree-core/internal';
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

const rows = generateCustomers(2000, 1);
const monthlyRows = rows.filter(({ contract }) => contract === 'Monthly');
const formatRate = (group, label) => formatPercent(group.filter(({ churn }) => churn === label).length / group.length);
const getBarColor = (scope) =>
  scope
    .locator('span[aria-hidden] > span')
    .first()
    .evaluate((bar) => getComputedStyle(bar).backgroundColor);

describe.skipIf(!hasChromium)('presenting a tree', () => {
  const { openPage, getServer } = startDashboard();
  let churnPath: string;
  beforeAll(async () => {
    await getServer().upload('churn', formatCsv(rows));
    churnPath = `/tree?dataset=churn&model=${await getServer().train('churn', 'churn', { algorithm: 'cart', maxLeaves: 80, minLeaf: 5 })}`;
  });

  test('shows the rarer class at every node, and keeps a selected class in other views', async () => {
    const page = await openPage(churnPath);
    const monthly = getButton(page, /^contract: Monthly\./);
    await expect(monthly).toContainText(`Yes${formatRate(monthlyRows, 'Yes')}`);
    await expect(page.locator('[data-node]').filter({ hasNotText: /^Yes/ })).toHaveCount(0);
    await expect(page.getByRole('group', { name: 'Classes' })).toContainText(
      `overall rate of Yes, ${formatRate(rows, 'Yes')}`,
    );
    await expectHealthyPage(page);
    const yesColor = await getBarColor(monthly);

    await selectOption(page, 'Class', 'No');
    await expect(monthly).toContainText(`No${formatRate(monthlyRows, 'No')}`);
    const noColor = await getBarColor(monthly);
    const isRed = (color) => Number(color.match(/\d+/g)[0]) > Number(color.match(/\d+/g)[2]);
    expect([yesColor, noColor].map(isRed)).toEqual([true, false]);
    await getButton(page, 'Picture').click();
    const svg = String(await clickAndDownload(page.getByRole('menuitem', { name: 'Download as SVG' })));
    expect(svg).toContain(`No ${formatRate(monthlyRows, 'No')}`);
    await selectTab(page, 'Icicle');
    await expect(page.getByTitle(/^contract: Monthly\./)).toContainText(`No ${formatRate(monthlyRows, 'No')}`);
    await expectHealthyPage(page);

    await openView(page, 'Segments');
    await selectOption(page, 'Narrow by', 'contract');
    const group = getPanel(page, 'Narrow it down').getByRole('button', { name: /Monthly/ });
    await expect(group).toContainText(formatRate(monthlyRows, 'No'));
    expect(await getBarColor(group)).toBe(noColor);
    await expectHealthyPage(page);
    await openView(page, 'Share');
    expect(String(await clickAndDownload(getButton(page, 'Download report')))).toContain('rate of No');
  });

  test('shows predictions among several classes until one is selected', async () => {
    const page = await openPage(`/tree?dataset=drug200&model=${await getServer().train('drug200', 'Drug')}`, {
      colorScheme: 'dark',
    });
    const root = page.locator('[data-node="0"]');
    await expect(root).toContainText('drugY45.5%');
    await selectOption(page, 'Class', 'drugA');
    await expect(root).toContainText('drugA11.5%');
    await expectHealthyPage(page);
    await selectOption(page, 'Class', 'As predicted');
    await expect(root).toContainText('drugY45.5%');
  });

  test('downloads a slide of the nodes on screen, of a depth and of a subtree', async () => {
    const page = await openPage(churnPath);
    await getButton(page, /^contract: Monthly\./).click();
    const shownIds = await page.locator('[data-node]').evaluateAll((nodes) => nodes.map(({ dataset }) => dataset.node));
    await getButton(page, 'Picture').click();
    await page.getByRole('menuitem', { name: /For a slide/ }).click();
    const downloadSvg = async () => String(await clickAndDownload(getButton(page, 'Download SVG')));
    const listIds = (svg) => [...svg.matchAll(/data-node="(\d+)"/g)].map(([, id]) => id);
    expect(listIds(await downloadSvg())).toEqual(shownIds);
    await expectHealthyPage(page);

    await selectOption(page, 'Depth', '1 level');
    expect(listIds(await downloadSvg())).toEqual(['0', '1', '2']);
    await page.getByLabel('Start at the selected node').check();
    const subtree = await downloadSvg();
    expect(listIds(subtree)).toHaveLength(3);
    expect(subtree).toContain('Where contract is Monthly.');
    const png = await clickAndDownload(getButton(page, 'Download PNG'));
    expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([3840, 2160]);
    await selectOption(page, 'Depth', '8 levels');
    await expect(page.getByRole('dialog')).toContainText('too small to read');
  });

  test('opens the worked solution of a small tree as one page', async () => {
    const model = await getServer().train('play-tennis', 'PlayTennis', { algorithm: 'id3' });
    const page = await openPage(`/tree?dataset=play-tennis&model=${model}`);
    const [solution] = await Promise.all([
      page.context().waitForEvent('page'),
      page.getByRole('link', { name: 'Worked solution' }).click(),
    ]);
    await expect(solution.getByRole('heading', { name: /^Step/ })).toHaveCount(8);
    await expect(solution.locator('section').nth(5)).toContainText('Gain = 0.970951 − 0.4 = 0.570951');
    await expect(solution.locator('[data-node]')).toHaveCount(8);
    await expectHealthyPage(solution);
  });

  test('offers the solution of a large tree only at a smaller size', async () => {
    const page = await openPage(churnPath);
    await getButton(page, 'Worked solution').hover();
    await expect(page.getByRole('tooltip')).toContainText('up to 64 leaves');
    await page.goto(`${churnPath}&alpha=0.005`);
    await expect(page.locator('[data-node]')).toHaveCount(5);
    const href = await page.getByRole('link', { name: 'Worked solution' }).getAttribute('href');
    expect((await (await page.request.get(href)).text()).match(/<h2>Step/g)).toHaveLength(5);
  });
});
