import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import {
  type ExportFormat,
  exportModel,
  htmlReport,
  type Model,
  parseQuery,
  predict,
  serializeModel,
  train,
} from '@leafwise/tree-core';
import { countLeaves } from '@leafwise/tree-core/internal';
import type { Browser, Page } from '@playwright/test';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { hasChromium, launchChromium } from '../services/chromium.ts';
import { findProgram } from '../services/program.ts';
import { parseCsv, readSampleTable } from '../shared-data.ts';
import { CASES, createAlternatingTable, toRecords } from './cases.ts';

const trainCart = (table: ReturnType<typeof parseCsv>) => train(table, { target: 'y', algorithm: 'cart', minLeaf: 1 });
const exportText = (model: Model, format: ExportFormat) => String(exportModel(model, { format }).content);
const NAMES = ['pipe 2" \\N', '<5', 'R&D &lt;', '<b>x</b>', '*a* #1;'];
const markupModel = trainCart(parseCsv('"pipe 2"" \\N",y / 1,<5 / 2,R&D &lt; / 8,<b>x</b> / 9,*a* #1;'));
const letters = [...'abcdefghijklmnopqrstuvwxyz'];
const alphabetModel = trainCart(parseCsv(`x,y / ${letters.map((letter, index) => `${index},${letter}`).join(' / ')}`));
const longNamesModel = trainCart(
  parseCsv(`${'W'.repeat(70)},y / ${'長'.repeat(40)},${'long words '.repeat(12)}end / b,b`),
);

it('writes one rule per leaf, with every label and the branch of missing values', () => {
  const manyLabelsModel = trainCart(
    parseCsv(`x,y / ${[...letters, ...letters].map((letter) => `${letter}1,${letter < 'o' ? 'p' : 'q'}`).join(' / ')}`),
  );
  expect(exportText(manyLabelsModel, 'rules')).not.toContain('others');
  const rules = exportText(trainCart(parseCsv('x,y / 10,a / 10,a / 20,b')), 'rules');
  expect(rules).toMatch(/IF x is at most 15\n {2}THEN y is a\n.*\n {2}Exact query: x <= 15 or x is missing\n/);
  expect(rules).toContain('IF x is over 15\n  THEN y is b\n');
});

it('exports a tree of maximum depth in every text format', () => {
  const model = trainCart(createAlternatingTable(2000));
  const countMatches = (format: ExportFormat, pattern: RegExp) =>
    String(exportModel(model, { format, minCount: 0 }).content).match(pattern)?.length;
  expect([countMatches('rules', /THEN/g), countMatches('html', /<article>/g)]).toEqual([
    countLeaves(model.tree),
    countLeaves(model.tree),
  ]);
  expect([countMatches('svg', /<path/g), countMatches('dot', / -> /g), countMatches('mermaid', /-->/g)]).toEqual(
    Array(3).fill(model.tree.nodeCount - 1),
  );
});

describe.skipIf(!findProgram('dot'))('Graphviz', () => {
  const render = (model: Model) =>
    execFileSync('dot', ['-Tjson'], { input: exportText(model, 'dot'), encoding: 'utf8', maxBuffer: 2 ** 28 });

  it('renders names with markup characters literally', () => {
    for (const name of NAMES)
      expect(render(markupModel)).toContain(`"text": ${JSON.stringify(name).replaceAll('/', '\\/')}`);
  });

  it('renders every node', () => {
    for (const { model } of [CASES[2], CASES[3], CASES[6], CASES[7]]) {
      expect(JSON.parse(render(model)).objects).toHaveLength(model.kind === 'tree' ? model.tree.nodeCount : 0);
    }
  });
});

describe.skipIf(!hasChromium)('in a browser', () => {
  let browser: Browser;
  let page: Page;
  const requests: string[] = [];
  beforeAll(async () => {
    browser = await launchChromium();
    page = await browser.newPage({ offline: true });
    page.on('request', (request) => requests.push(request.url()));
  });
  afterAll(() => browser?.close());

  it('renders SVG in which no text overlaps or overflows its container', async () => {
    for (const model of [
      markupModel,
      alphabetModel,
      longNamesModel,
      CASES[1].model,
      CASES[3].model,
      CASES[6].model,
      CASES[7].model,
    ]) {
      const overflowingTexts = await page.evaluate(
        (svg) => {
          document.body.replaceChildren(new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement);
          if (document.querySelector('parsererror')) return ['not XML'];
          const texts = [...document.querySelectorAll('text')].map((node) => ({
            node,
            box: node.getBoundingClientRect(),
          }));
          return texts
            .filter(({ node, box }) => {
              const container = (node.closest('[data-node]') ?? node.closest('svg'))
                ?.querySelector('rect')
                ?.getBoundingClientRect();
              const overlaps = (other: DOMRect) =>
                other !== box &&
                other.left < box.right &&
                box.left < other.right &&
                other.top + 2 < box.bottom &&
                box.top + 2 < other.bottom;
              return (
                !container ||
                box.left < container.left ||
                box.right > container.right ||
                box.bottom > container.bottom ||
                texts.some((other) => overlaps(other.box))
              );
            })
            .map(({ node }) => node.textContent);
        },
        exportText(model, 'svg'),
      );
      expect(overflowingTexts).toEqual([]);
    }
  });

  it('renders slides in which every card is on the canvas, overlaps no other and contains its text', async () => {
    for (const model of [
      markupModel,
      alphabetModel,
      longNamesModel,
      ...[1, 3, 6, 7].map((index) => CASES[index].model),
    ]) {
      await page.setContent(String(exportModel(model, { format: 'svg', slide: true }).content));
      const invalidCards = await page.evaluate(() => {
        const getBox = (element: Element) => element.getBoundingClientRect();
        const contains = (outer: DOMRect, inner: DOMRect) =>
          outer.left <= inner.left &&
          inner.right <= outer.right &&
          outer.top <= inner.top &&
          inner.bottom <= outer.bottom;
        const cards = [...document.querySelectorAll('[data-node]')];
        const boxes = cards.map((card) => getBox(card.querySelector('rect')));
        return cards
          .filter((card, index) => {
            const box = boxes[index];
            const overlaps = (other: DOMRect) =>
              other !== box &&
              other.left < box.right &&
              box.left < other.right &&
              other.top < box.bottom &&
              box.top < other.bottom;
            return (
              !contains(getBox(document.querySelector('svg')), box) ||
              boxes.some(overlaps) ||
              [...card.querySelectorAll('text')].some((text) => !contains(box, getBox(text)))
            );
          })
          .map((card) => card.textContent);
      });
      expect(invalidCards).toEqual([]);
    }
  });

  it('labels each of 26 leaves with its class', async () => {
    await page.setContent(exportText(alphabetModel, 'svg'));
    expect(await page.locator('[data-node] text[font-weight]').allTextContents()).toEqual(
      expect.arrayContaining(letters),
    );
  });

  it('escapes names in the report, which makes no request and has no script', async () => {
    await page.setContent(htmlReport(markupModel, { minCount: 0, title: '</title><b>x</b>' }));
    expect(await page.title()).toBe('</title><b>x</b>');
    expect(await page.locator('svg text').allTextContents()).toEqual(expect.arrayContaining(NAMES));
    for (const name of NAMES) expect(await page.locator('.cards').textContent()).toContain(name);
    expect(await page.locator('b, script').count()).toBe(0);
    expect(requests).toEqual([]);
    await page.goto('about:blank');
  });

  it('includes saved segments in the report', async () => {
    const table = readSampleTable('play-tennis');
    const model = train(table, { target: table.columns[table.columns.length - 1].name, algorithm: 'id3' });
    const segments = [{ name: 'Grey <days>', condition: parseQuery(table, 'overcast').condition }];
    await page.setContent(htmlReport(model, { title: 'Tennis', minCount: 0, table, segments }));
    expect(await page.locator('article').first().textContent()).toMatch(/^Grey <days>.*4 rows · 28.6% of all/);
    await page.goto('about:blank');
  });

  it('renders names with markup characters literally in Mermaid', async () => {
    await page.addScriptTag({ path: createRequire(import.meta.url).resolve('mermaid/dist/mermaid.min.js') });
    const render = (model: Model) =>
      page.evaluate(
        `mermaid.render('m', ${JSON.stringify(exportText(model, 'mermaid'))}).then(({ svg }) => { document.body.innerHTML = svg; })`,
      );
    await render(markupModel);
    for (const name of NAMES) expect(await page.locator('.nodes').textContent()).toContain(name);
    await render(CASES[3].model);
    expect(await page.locator('.node').count()).toBe(exportText(CASES[3].model, 'svg').match(/data-node/g)?.length);
  });

  it('predicts from a model file without a server', async () => {
    const { outputFiles } = await build({
      stdin: {
        contents: "export { parseModel, predict, tableFromRecords } from '@leafwise/tree-core';",
        resolveDir: fileURLToPath(new URL('.', import.meta.url)),
      },
      ...{ bundle: true, write: false, globalName: 'leafwise', conditions: ['leafwise-source'] },
    });
    await page.addScriptTag({ content: outputFiles?.[0].text });
    const table = readSampleTable('drug200');
    for (const algorithm of ['auto', 'forest'] as const) {
      const model = train(table, { target: 'Drug', algorithm });
      const call = `leafwise.predict(leafwise.parseModel(${JSON.stringify(serializeModel(model))}), leafwise.tableFromRecords(${JSON.stringify(toRecords(table, false))}))`;
      expect(await page.evaluate(`[...${call}.estimates]`)).toEqual([...predict(model, table).estimates]);
    }
    expect(requests).toEqual([]);
  });
});
