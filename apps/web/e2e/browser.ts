import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import {
  type Browser,
  type BrowserContextOptions,
  expect as baseExpect,
  type Locator,
  type Page,
} from '@playwright/test';
import { afterAll, afterEach, beforeAll, vi, expect as vitestExpect } from 'vitest';
import { launchChromium } from '../../../testing/services/chromium.ts';
import { type DashboardServer, serveDashboard } from './server.ts';

const TIMEOUT_MS = 60_000;

export const expect = baseExpect.configure({ timeout: TIMEOUT_MS });

vi.setConfig({ testTimeout: 180_000 });

interface Dashboard {
  getServer(): DashboardServer;
  openPage(path: string, options?: BrowserContextOptions): Promise<Page>;
  /** Console errors, uncaught errors and requests to other hosts. A test fails if any remain when it ends. */
  browserErrors: string[];
}

/** Starts one server and one browser for the enclosing `describe`. */
export function startDashboard(env?: Record<string, string>): Dashboard {
  let server: DashboardServer;
  let browser: Browser;
  const browserErrors: string[] = [];
  beforeAll(async () => {
    server = await serveDashboard(env);
    browser = await launchChromium();
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(browserErrors.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
  });
  return {
    browserErrors,
    getServer: () => server,
    async openPage(path, options) {
      const context = await browser.newContext({
        baseURL: server.url,
        viewport: { width: 1440, height: 900 },
        reducedMotion: 'reduce',
        ...options,
      });
      context.setDefaultTimeout(TIMEOUT_MS);
      const page = await context.newPage();
      page.on(
        'console',
        (message) => message.type() === 'error' && browserErrors.push(`${message.text()} ${message.location().url}`),
      );
      page.on('pageerror', (error) => browserErrors.push(error.message));
      page.on(
        'request',
        (request) =>
          /^https?:/.test(request.url()) && !request.url().startsWith(server.url) && browserErrors.push(request.url()),
      );
      await page.goto(path);
      return page;
    },
  };
}

export function getButton(scope: Page | Locator, name: string | RegExp): Locator {
  return scope.getByRole('button', { name, exact: true });
}

export function getPanel(page: Page, name: string | RegExp): Locator {
  return page.getByRole('region', { name, exact: true });
}

export async function openView(page: Page, view: string): Promise<void> {
  const link = page.getByRole('navigation').getByRole('link', { name: view, exact: true });
  await link.click();
  await expect(link).toHaveAttribute('aria-current', 'page');
}

export function selectTab(page: Page, label: string): Promise<void> {
  return page.getByRole('radiogroup').getByText(label, { exact: true }).click();
}

export async function selectOption(
  page: Page,
  field: string,
  option: string,
  scope: Page | Locator = page,
): Promise<void> {
  await scope.getByRole('combobox', { name: field, exact: true }).click();
  await page.getByRole('option', { name: option, exact: true }).click();
}

export function dropFile(page: Page, name: string, content: string | Buffer): Promise<void> {
  return page.locator('input[type=file]').setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(content) });
}

/** Drops several files on the drop zone at once, which its file input may not allow. */
export async function dropFiles(page: Page, textByName: Record<string, string>): Promise<void> {
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, text] of entries) transfer.items.add(new File([text], name));
    return transfer;
  }, Object.entries(textByName));
  await page.locator('div:has(> input[type=file])').dispatchEvent('drop', { dataTransfer });
}

/** Replaces the text of a field one key at a time. */
export async function typeInto(field: Locator, text: string): Promise<void> {
  await field.clear();
  await field.pressSequentially(text);
}

/** Saves a screenshot if `LEAFWISE_SCREENSHOT_DIRECTORY` is set. */
async function saveScreenshot(page: Page): Promise<void> {
  const directory = process.env.LEAFWISE_SCREENSHOT_DIRECTORY;
  const name = `${vitestExpect.getState().currentTestName?.replace(/\W+/g, '-').slice(-60)}-${Date.now()}.png`;
  if (directory) await page.screenshot({ path: join(directory, name) });
}

export async function clickAndDownload(control: Locator): Promise<Buffer> {
  const [download] = await Promise.all([control.page().waitForEvent('download'), control.click()]);
  return readFile(await download.path());
}

export async function waitUntilLoaded(page: Page): Promise<void> {
  await expect(page.locator('main h1')).toBeAttached();
  await expect(page.locator('[aria-busy=true]')).toHaveCount(0);
}

/** Asserts that the view loaded without errors, has no horizontal overflow and has no serious axe violation. */
export async function expectHealthyPage(page: Page): Promise<void> {
  await waitUntilLoaded(page);
  await saveScreenshot(page);
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
  await expect(page.locator('main [role=alert]')).toHaveText([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
}
