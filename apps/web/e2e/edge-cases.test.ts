import { beforeAll, describe, test } from 'vitest';
import { hasChromium } from '../../../testing/services/chromium.ts';
import {
  dropFile,
  expect,
  expectHealthyPage,
  getButton,
  getPanel,
  openView,
  selectTab,
  startDashboard,
  waitUntilLoaded,
} from './browser.ts';
import { formatCsv } from './churn.ts';

const LABELS = ['<5', 'R&D', '<b>x</b>'];
const LONG_NAME = 'A_very_long_name_without_a_space_'.repeat(4);
const DATASET = 'R&D <b>x</b> 100%';
const ROWS = Array.from({ length: 3000 }, (_, row) => ({
  '<i>team</i>': LABELS[row % 3],
  [LONG_NAME]: (row * 7) % 101,
  joined: new Date(Date.UTC(2024, 0, 1, row * 5)).toISOString(),
  ['__proto__']: row % 4 === 0 ? '' : `${LONG_NAME}${row % 2}`,
  outcome: (row * 7) % 101 > 80 ? LONG_NAME : LABELS[row % 3],
}));

describe.skipIf(!hasChromium)('edge-case input', () => {
  const { openPage, getServer } = startDashboard();
  const getViewUrl = (view) => `/${view}${view.includes('?') ? '&' : '?'}${new URLSearchParams({ dataset: DATASET })}`;
  beforeAll(async () => {
    await getServer().upload(DATASET, formatCsv(ROWS), 'odd.csv');
    await getServer().train(DATASET, 'outcome');
  });

  test('escapes markup and fits long names at tablet width in every view', async () => {
    const page = await openPage('/', { viewport: { width: 768, height: 1024 } });
    const views = [
      'setup',
      'data',
      'data?tab=rows',
      'data?tab=cross',
      'share?rules=true',
      'data?tab=ranking&column=<i>team</i>',
      'tree',
      'tree?shape=icicle',
      'segments',
      'segments?tab=leaves',
      'segments?tab=map',
      'grow',
      'evaluate?tab=table',
      'predict',
      'share',
    ];
    for (const view of views) {
      await page.goto(getViewUrl(view));
      for (const label of LABELS) await expect(page.locator('main'), view).toContainText(label);
      await waitUntilLoaded(page);
      await expect(page.locator('main b').getByText('x', { exact: true })).toHaveCount(0);
      await expect(page.locator('main [role=alert]')).toHaveText([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBeLessThanOrEqual(768);
    }
  });

  test('opens exactly the rows of a clicked bar for every column type', async () => {
    const page = await openPage(getViewUrl('data'));
    for (const column of ['<i>team</i>', LONG_NAME, 'joined', '__proto__']) {
      const bar = getPanel(page, column).locator('button[title]').last();
      const [, rows] = /: ([\d,]+ rows?),/.exec((await bar.getAttribute('title')) ?? '') ?? [];
      await bar.click();
      await expect(page.getByTestId('row-count')).toHaveText(rows);
      await openView(page, 'Data');
    }
  });

  test('virtualizes, scrolls and sorts the row table', async () => {
    const page = await openPage(getViewUrl('data'));
    await selectTab(page, 'Rows');
    const table = getPanel(page, 'Rows').getByRole('table');
    await table.evaluate(({ parentElement }) => parentElement?.scrollTo(0, 1e9));
    const last = table.locator('[aria-rowindex="3001"] td');
    await expect(last.first()).toHaveText('3,000');
    expect(await table.getByRole('row').count()).toBeLessThan(50);
    await getButton(table, LONG_NAME).click();
    await expect(last.nth(2)).toHaveText('100');
  });

  test('reports an empty file and an unknown dataset, and ignores invalid URL parameters', async () => {
    const page = await openPage('/');
    await dropFile(page, 'nothing.csv', '');
    await expect(page.locator('main [role=alert]')).toContainText(/empty/i);
    await page.goto('/tree?dataset=nowhere');
    await expect(page.locator('main')).toContainText('nowhere');
    await page.goto('/tree?dataset=drug200&node=9.x&flip=zz&alpha=no');
    await expect(page.getByTestId('row-count')).toHaveText('200 rows');
    await expectHealthyPage(page);
  });
});
