import type { ElementHandle, Locator, Page } from '@playwright/test';

export interface StepInput {
  /** Zero-based. Each iteration sends a request that the page has not cached. */
  readonly iteration: number;
  /** The table as a CSV file. */
  readonly file: string;
  /** Three conditions on the table, different in each iteration. */
  readonly query: string;
}

/** One user action. */
export interface Step {
  readonly name: string;
  /** The view in which the action is performed. */
  readonly view: string;
  /** Untimed setup. */
  readonly prepare?: (page: Page) => Promise<unknown>;
  readonly locateControl: (page: Page, input: StepInput) => Locator;
  /** The default is a click. */
  readonly act?: (control: ElementHandle, input: StepInput) => Promise<unknown>;
  /** The CSS selector of the element that contains the result. */
  readonly resultSelector: string;
  readonly iterations?: number;
}

const locateButton = (name: string | RegExp) => (page: Page) => page.getByRole('button', { name, exact: true }).first();
const locateLink = (name: string) => (page: Page) => page.locator('nav').getByText(name, { exact: true });
const locateChoice = (name: string) => (page: Page) =>
  page.locator('[role=radiogroup]').getByText(name, { exact: true });
const locateCss = (selector: string) => (page: Page) => page.locator(selector).first();
const getPanelSelector = (title: string): string => `main:has(section[aria-label^="${title}"])`;
const dropFile: Step['act'] = (input, { file }) => input.setInputFiles(file);
const typeQuery: Step['act'] = (element, { query }) => element.fill(query);
const pressArrowKey: Step['act'] = async (thumb) => {
  const isAtMaximum = (await thumb.getAttribute('aria-valuenow')) === (await thumb.getAttribute('aria-valuemax'));
  await thumb.press(isAtMaximum ? 'ArrowLeft' : 'ArrowRight');
};

const QUERY_BOX = locateCss('[aria-label="Describe a segment"]');
const CANVAS = '[role=application]';
const NODE_PANEL = '[aria-label="Selected node"]';
const CHART = 'main:has([role=img] svg)';
const FILLED_ROWS = 'tbody:not(:has(td[title=""]))';

async function startFromOneLeaf(page: Page): Promise<void> {
  await locateButton('Start from one leaf')(page).click();
  await page.getByRole('status', { name: 'Fit' }).getByText('1', { exact: true }).waitFor();
}

async function selectFirstClass(page: Page): Promise<void> {
  await page.getByRole('combobox', { name: 'Class', exact: true }).click();
  await page.getByRole('option').first().click();
  await page.getByRole('slider').waitFor();
}

async function workOnCopy(page: Page): Promise<void> {
  const before = page.url();
  await locateButton('Work on a copy')(page).click();
  await page.waitForURL((url) => url.href !== before);
}

// biome-ignore format: a step reads best as a line
export const STEPS: readonly Step[] = [
  { name: 'upload', view: '', locateControl: locateCss('input[type=file]'), act: dropFile, resultSelector: getPanelSelector('Rows as they were read') },
  { name: 'profile', view: 'share', locateControl: locateLink('Data'), resultSelector: 'main:has([aria-label="Find a column"])' },
  { name: 'find a column', view: 'data', locateControl: locateCss('[aria-label="Find a column"]'), act: (element, { iteration }) => element.fill(iteration % 2 ? '' : 'x1'), resultSelector: 'main', iterations: 4 },
  { name: 'derived column: preview', view: 'prepare', locateControl: locateCss('[aria-label=Definition]'), act: (element, { iteration, query }) => element.fill(`ratio${iteration} = ${query.match(/[A-Za-z]\w*/)} / ${iteration + 2}`), resultSelector: '[aria-label=Preview]', iterations: 7 },
  { name: 'rank', view: 'data?tab=cross', locateControl: locateChoice('Ranking'), resultSelector: CHART },
  { name: 'rank: another column', view: 'data?tab=ranking', locateControl: (page, { iteration }) => page.locator('[aria-label="Columns by gain"] button[aria-pressed]').nth(iteration + 1), resultSelector: 'main', iterations: 3 },
  { name: 'cross-tab', view: 'data?tab=ranking', locateControl: locateChoice('Cross-tab'), resultSelector: getPanelSelector('Cross-tab') },
  { name: 'rows', view: 'data?tab=cross', locateControl: locateChoice('Rows'), resultSelector: `${FILLED_ROWS}:has([aria-rowindex])` },
  { name: 'rows: page', view: 'data?tab=rows', locateControl: locateCss('div:has(> table)'), act: (element, { iteration }) => element.evaluate((element: Element, fraction) => element.scrollTo(0, fraction * element.scrollHeight), (iteration + 1) / 7), resultSelector: FILLED_ROWS, iterations: 5 },
  { name: 'rows: sort', view: 'data?tab=rows', locateControl: (page, { iteration }) => page.locator('th button').nth(iteration), resultSelector: FILLED_ROWS, iterations: 3 },
  { name: 'rows: filter', view: 'segments', locateControl: QUERY_BOX, act: typeQuery, resultSelector: `[aria-label="Its rows"] ${FILLED_ROWS}`, iterations: 3 },
  { name: 'typed segment', view: 'segments', locateControl: QUERY_BOX, act: typeQuery, resultSelector: '[data-testid=row-count]', iterations: 9 },
  { name: 'leaves', view: 'segments?tab=saved', locateControl: locateChoice('Leaves'), resultSelector: CHART },
  { name: 'leaves: map', view: 'segments?tab=saved', locateControl: locateChoice('Map'), resultSelector: CHART },
  { name: 'discovery', view: 'segments?tab=discover', locateControl: locateButton('Find segments'), resultSelector: 'main:has([aria-label=Findings], .lucide-search-x)' },
  { name: 'tree: select a node', view: 'tree', locateControl: (page, { iteration }) => page.locator(`[data-node="${iteration + 1}"]`), act: (node) => node.dispatchEvent('click'), resultSelector: NODE_PANEL, iterations: 2 },
  { name: 'tree: unfold all', view: 'tree?flip=/', locateControl: locateButton('Unfold all'), resultSelector: CANVAS },
  { name: 'tree: icicle', view: 'tree', locateControl: locateChoice('Icicle'), resultSelector: `main:not(:has(${CANVAS}))` },
  { name: 'pruning: slider', view: 'tree', locateControl: locateCss('[role=slider]'), act: (thumb) => thumb.press('ArrowLeft'), resultSelector: 'main', iterations: 3 },
  { name: 'pruning: by hand', view: 'grow', prepare: workOnCopy, locateControl: locateButton('Prune'), resultSelector: CANVAS },
  { name: 'manual split', view: 'grow', prepare: startFromOneLeaf, locateControl: (page, { iteration }) => page.locator('button[aria-label^="Split on "]').nth(iteration % 3), resultSelector: CANVAS, iterations: 9 },
  { name: 'training: form', view: 'share', locateControl: locateButton('New model'), resultSelector: '[role=dialog]' },
  { name: 'training', view: 'share', prepare: (page) => locateButton('New model')(page).click(), locateControl: locateButton('Train'), resultSelector: CANVAS },
  { name: 'evaluation: on a table', view: 'evaluate', locateControl: locateChoice('Test on a table'), resultSelector: CHART },
  { name: 'evaluation: 10 folds', view: 'evaluate', locateControl: locateButton('Run validation'), resultSelector: CHART },
  { name: 'evaluation: threshold slider', view: 'evaluate?tab=table', locateControl: locateCss('[role=slider]'), act: pressArrowKey, resultSelector: '[aria-label="Threshold rule"]', iterations: 7 },
  { name: 'campaign: budget slider', view: 'campaign?value=20&cost=5&budget=100', prepare: selectFirstClass, locateControl: locateCss('[role=slider]'), act: pressArrowKey, resultSelector: '[aria-label=Selection]', iterations: 7 },
  { name: 'scoring: form', view: 'share', locateControl: locateLink('Predict'), resultSelector: getPanelSelector('The case') },
  { name: 'scoring: one case', view: 'predict', locateControl: locateButton('Random row'), resultSelector: getPanelSelector('What each column adds'), iterations: 3 },
  { name: 'scoring: a file', view: 'predict?tab=file', locateControl: locateCss('input[type=file]'), act: dropFile, resultSelector: getPanelSelector('Predictions') },
  { name: 'export: SQL', view: 'share', locateControl: (page) => page.getByRole('tab', { name: 'SQL' }), resultSelector: '[aria-label=Exports]' },
  { name: 'export: report', view: 'share', locateControl: locateButton('Download report'), resultSelector: 'body[data-saved]' },
  { name: 'export: model file', view: 'share', locateControl: locateButton('Download model file'), resultSelector: 'body[data-saved]' },
];
