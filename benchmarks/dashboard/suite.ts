import { openAsBlob } from 'node:fs';
import { writeTable } from '@leafwise/table-io';
import type { Table } from '@leafwise/tree-core';
import type { Browser, Page } from '@playwright/test';
import { type DashboardServer, serveDashboard } from '../../apps/web/e2e/server.ts';
import { launchChromium } from '../../testing/services/chromium.ts';
import { formatMarkdownRow, printHeader } from '../src/comparison.ts';
import { getCheckoutPath, getTempPath } from '../src/paths.ts';
import { createTableFromCells, generateCells } from '../src/synthetic.ts';
import { TABLE_SHAPES } from '../src/table-shapes.ts';
import { STEPS, type Step } from './steps.ts';
import { type Timing, timeAction, timeNavigation, timePanning } from './timer.ts';

interface Dataset {
  readonly name: string;
  readonly file: () => Promise<string>;
  readonly target: string;
  readonly options: object;
  readonly query: (iteration: number) => string;
}

function createGeneratedDataset(name: string, table: () => Table, options: object = { maxDepth: 6 }): Dataset {
  const path = (): string => getTempPath(`${name}.csv`);
  return {
    name,
    file: () => writeTable(path(), table()).then(path),
    target: 'y',
    options: { algorithm: 'cart', ...options },
    query: (iteration) => `x${iteration % 3} > 0.${iteration + 1}, x${(iteration + 1) % 3} < 1, x${iteration + 8} > -1`,
  };
}

function generateThreeClassTable(rows: number): Table {
  const shape = { rows, columns: 20, classes: 3 };
  return createTableFromCells(generateCells(shape), shape);
}

const DATASETS: readonly Dataset[] = [
  {
    name: 'sample',
    file: async () => getCheckoutPath('samples/drug200.csv'),
    target: 'Drug',
    options: {},
    query: (iteration) => `Age > ${20 + 4 * iteration}, Sex = F, Na_to_K > 8`,
  },
  createGeneratedDataset('1M rows', () => generateThreeClassTable(1_000_000)),
  createGeneratedDataset('2,000 columns', () => TABLE_SHAPES['2,000 columns'](200_000)),
  createGeneratedDataset('3,000 labels', () => TABLE_SHAPES['3,000 labels'](200_000)),
  createGeneratedDataset('5,000 leaves', () => generateThreeClassTable(100_000), { maxLeaves: 5000 }),
];

const NAVIGATION_COUNT = 3;

async function waitUntilIdle(page: Page): Promise<void> {
  await page.locator('main h1').waitFor({ state: 'attached' });
  // Longer than the debounce delay of the segment view.
  await page.waitForTimeout(350);
  await page.waitForFunction(() => !document.querySelector('[aria-busy=true]'));
}

/** Each page starts with empty caches. */
async function withNewPage<Result>(browser: Browser, callback: (page: Page) => Promise<Result>): Promise<Result> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(60_000);
  // A download does not change the DOM, so this sets an attribute for the page timer.
  await page.addInitScript(() => {
    const create = URL.createObjectURL;
    URL.createObjectURL = (blob) => {
      document.body.dataset.saved = '';
      return create(blob);
    };
  });
  return callback(page).finally(() => page.close());
}

async function timeStep(page: Page, step: Step, url: string, dataset: Dataset, file: string): Promise<Timing[]> {
  const {
    prepare,
    locateControl: control,
    act: use = (handle) => handle.click(),
    resultSelector,
    iterations = 1,
  } = step;
  await page.goto(url);
  await prepare?.(page);
  const timings: Timing[] = [];
  for (let iteration = 0; iteration < iterations; iteration++) {
    await waitUntilIdle(page);
    const input = { iteration, file, query: dataset.query(iteration) };
    const handle = await control(page, input).elementHandle();
    if (!handle) throw new Error(`The control of step "${step.name}" was not found.`);
    timings.push(await timeAction(page, resultSelector, () => use(handle, input)));
  }
  await waitUntilIdle(page);
  return timings;
}

function formatTimings(timings: readonly (Partial<Timing> & { total: number })[]): string[] {
  const sorted = timings.toSorted((first, second) => first.total - second.total);
  const { total, server, page } = sorted[(sorted.length - 1) >> 1];
  const times = [total, server, page, sorted.at(-1)?.total];
  return [...times.map((time) => (time === undefined ? '-' : `${time.toFixed(0)} ms`)), String(sorted.length)];
}

async function timeDataset(browser: Browser, server: DashboardServer, dataset: Dataset, only: RegExp): Promise<void> {
  let stored: { file: string; model: string } | undefined;
  const getViewUrl = (view: string): string => {
    const url = new URL(view, server.url);
    url.searchParams.set('dataset', dataset.name);
    url.searchParams.set('model', stored?.model ?? '');
    return url.href;
  };

  async function reportStep(
    name: string,
    time: (file: string) => Promise<Parameters<typeof formatTimings>[0]>,
  ): Promise<void> {
    if (!only.test(`${dataset.name} ${name}`)) return;
    if (!stored) {
      const file = await dataset.file();
      await server.upload(dataset.name, await openAsBlob(file));
      stored = { file, model: await server.train(dataset.name, dataset.target, dataset.options) };
    }
    const cells = await time(stored.file).then(formatTimings, (error: Error) => {
      process.exitCode = 1;
      return [`failed: ${error.message.split('\n')[0]}`];
    });
    console.log(formatMarkdownRow([dataset.name, name, ...cells]));
  }

  for (const isRepeatVisit of [false, true])
    await reportStep(isRepeatVisit ? 'first paint, on a later visit' : 'first paint, nothing cached', async () => {
      const timings: Timing[] = [];
      for (let iteration = 0; iteration < NAVIGATION_COUNT; iteration++)
        await withNewPage(browser, async (page) => {
          if (isRepeatVisit) await page.goto(getViewUrl('tree')).then(() => waitUntilIdle(page));
          timings.push(await timeNavigation(page, '[data-node]', getViewUrl('tree')));
          await waitUntilIdle(page);
        });
      return timings;
    });
  for (const distance of ['close up', 'zoomed out'])
    await reportStep(`tree: a frame of a pan, ${distance}`, () =>
      withNewPage(browser, async (page) => {
        await page.goto(getViewUrl('tree?unfold=all&node=0.1.0.1.0.1.0.1.0'));
        await waitUntilIdle(page);
        if (distance === 'zoomed out') await page.getByRole('button', { name: 'Fit to view' }).click();
        return (await timePanning(page)).map((total) => ({ total }));
      }),
    );
  for (const step of STEPS)
    await reportStep(step.name, (file) =>
      withNewPage(browser, (page) => timeStep(page, step, getViewUrl(step.view), dataset, file)),
    );
}

/** Times the built dashboard in Chromium, from an action to the frame that shows its result. */
export async function printDashboard(only: RegExp): Promise<void> {
  const browser = await launchChromium();
  console.log(`Chromium ${browser.version()}`);
  printHeader(['Table', 'Action', 'Median', 'Waiting for the server', 'CPU of the page', 'Slowest', 'Rounds']);
  try {
    for (const dataset of DATASETS) {
      const server = await serveDashboard();
      await timeDataset(browser, server, dataset, only).finally(server.stop);
    }
  } finally {
    await browser.close();
  }
}
