import { classColor } from '../../analysis/layout/class-color.ts';
import { RATE_TINT_OPACITY, rateColor } from '../../analysis/layout/rate-scale.ts';
import { formatPercent } from '../../statistics/format.ts';
import type { SurvivalPoint } from '../../task/definition/results.ts';
import { listChoices } from '../../task/registry.ts';
import { getSummaryRenderer } from '../renderers/registry.ts';
import { escapeMarkup, toSingleLine } from '../text/markup.ts';
import type { ClassOfInterest, NodeCard, TreeCards } from './node-cards.ts';
import { estimateTextWidth, wrapText } from './wrap-text.ts';

// The marks that the full picture and the slide share.

export const MUTED_COLOR = '#55606e';
export const BRANCH_COLOR = '#ccd3dc';
const TEXT_COLOR = '#1c2430';
const LEGEND_LINE_HEIGHT = 15;
const SCALE_WIDTH = 220;
const SCALE_STEP_COUNT = 22;

export interface Rectangle {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** Markup whose top left corner is the origin. */
export interface Block {
  readonly markup: string;
  readonly height: number;
}

export function roundCoordinate(value: number): number {
  return Math.round(value * 100) / 100;
}

export function renderRect({ x, y, width, height }: Rectangle, style: string): string {
  const [left, top, roundedWidth, roundedHeight] = [x, y, width, height].map(roundCoordinate);
  return `<rect x="${left}" y="${top}" width="${roundedWidth}" height="${roundedHeight}" ${style}/>`;
}

export function renderTextLines(
  lines: readonly string[],
  x: number,
  top: number,
  lineHeight: number,
  style: string,
): string {
  return lines
    .map((line, index) => {
      const baseline = roundCoordinate(top + (index + 0.75) * lineHeight);
      return `<text x="${roundCoordinate(x)}" y="${baseline}" ${style}>${escapeMarkup(line)}</text>`;
    })
    .join('');
}

export function renderDocument(width: number, height: number, targetName: string, body: readonly string[]): string {
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="Helvetica, Arial, sans-serif" fill="${TEXT_COLOR}">`,
    `<title>Decision tree for ${escapeMarkup(toSingleLine(targetName))}</title>`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    ...body,
    '</svg>\n',
  ].join('\n');
}

/** The color of a card's rate or, without a class of interest, of a leaf's prediction. Null for any other card. */
export function getCardColor(
  { classOfInterest }: TreeCards,
  { rate, isLeaf, summary, classIndex }: NodeCard,
): string | null {
  if (!summary) return null;
  if (classOfInterest) return rateColor(rate, classOfInterest.overallRate);
  return isLeaf ? classColor(classIndex) : null;
}

export function formatCardStyle(tree: TreeCards, card: NodeCard): string {
  const color = getCardColor(tree, card);
  if (color === null) return 'fill="#f6f8fa" stroke="#aab3be"';
  const fill = tree.classOfInterest ? `fill="${color}" fill-opacity="${RATE_TINT_OPACITY}"` : 'fill="#fff"';
  return `${fill} stroke="${color}" stroke-width="${card.isLeaf ? 2 : 1}"`;
}

export type BarRenderer = (card: NodeCard, bounds: Rectangle) => string;

export const CURVE_HEIGHT = 40;

/** A step function from 0 to `maxTime`, and from 0 to 1. */
function renderCurve(points: readonly SurvivalPoint[], maxTime: number, { x, y, width, height }: Rectangle): string {
  const steps = points.map(
    ({ time, probability }) =>
      `H${roundCoordinate(x + (time / maxTime || 0) * width)}V${roundCoordinate(y + (1 - probability) * height)}`,
  );
  return `<path d="M${x} ${y}${steps.join('')}" fill="none" stroke="${classColor(0)}" stroke-width="1.5"/>`;
}

/** Draws the bar or the curve of a card on a scale that covers all of `tree.cards`. */
export function createBarRenderer({ target, cards, classOfInterest }: TreeCards, minCount = 0): BarRenderer {
  const { createBarLayout, getCurve } = getSummaryRenderer(target);
  const summaries = cards.flatMap(({ summary }) => summary ?? []);
  const layoutBar = createBarLayout(summaries, minCount);
  const maxTime = summaries.reduce((max, summary) => Math.max(max, getCurve?.(summary, minCount).at(-1)?.time ?? 0), 0);
  return ({ summary, rate, memberValue, classIndex }, bounds) => {
    const { x, y, width, height } = bounds;
    const renderSpan = (start: number, fraction: number, color: string): string =>
      renderRect({ ...bounds, x: x + start * width, width: fraction * width }, `fill="${color}"`);
    let markup = renderSpan(0, 1, summary && classOfInterest ? '#fff' : '#e8ecf0');
    if (memberValue) return markup + renderSpan(0, memberValue.fraction, classColor(classIndex));
    if (!summary) return markup;
    if (getCurve && height >= CURVE_HEIGHT) return markup + renderCurve(getCurve(summary, minCount), maxTime, bounds);
    if (classOfInterest) {
      const { overallRate } = classOfInterest;
      markup += renderSpan(0, rate ?? 0, rateColor(rate, overallRate));
      if (overallRate === null) return markup;
      const marker = { x: x + overallRate * width - 0.75, y: y - 2, width: 1.5, height: height + 4 };
      return markup + renderRect(marker, `fill="${TEXT_COLOR}"`);
    }
    let start = 0;
    for (const { fraction, colorIndex } of layoutBar(summary)) {
      markup += renderSpan(start, fraction, classColor(colorIndex));
      start += fraction;
    }
    return markup;
  };
}

/** Completes a sentence about the marks of a picture. */
export function describeBars({ target, classOfInterest, cards }: TreeCards): string {
  if (cards[0].memberValue) return 'bars run from the lowest value in the tree to the highest';
  if (!classOfInterest) return getSummaryRenderer(target).barLegend;
  return `bars and colors show the rate of ${classOfInterest.label}, and the tick is its overall rate`;
}

function renderRateScale({ overallRate }: ClassOfInterest): Block {
  const stepWidth = SCALE_WIDTH / SCALE_STEP_COUNT;
  // Steps need no gradient, whose id would be repeated in a page with several pictures.
  const steps = Array.from({ length: SCALE_STEP_COUNT }, (_, step) =>
    renderRect(
      { x: step * stepWidth, y: 0, width: stepWidth, height: 8 },
      `fill="${rateColor(step / (SCALE_STEP_COUNT - 1), 0.5)}" shape-rendering="crispEdges"`,
    ),
  );
  const middle = overallRate === null ? 'overall' : `${formatPercent(overallRate)} overall`;
  const labels = [
    ['0%', 'start'],
    [middle, 'middle'],
    ['100%', 'end'],
  ].map(([text, anchor], index) =>
    renderTextLines(
      [text],
      (index * SCALE_WIDTH) / 2,
      10,
      LEGEND_LINE_HEIGHT,
      `font-size="12" text-anchor="${anchor}"`,
    ),
  );
  return { markup: [...steps, ...labels].join(''), height: 10 + LEGEND_LINE_HEIGHT };
}

function renderClassSwatches(classes: readonly string[], width: number): Block {
  let [markup, x, y, rowHeight] = ['', 0, 0, 0];
  for (const [code, label] of classes.entries()) {
    const lines = wrapText(toSingleLine(label), width - 16, 12);
    const itemWidth = 16 + Math.max(...lines.map((line) => estimateTextWidth(line, 12)));
    if (x > 0 && x + itemWidth > width) [x, y, rowHeight] = [0, y + rowHeight, 0];
    markup += renderRect({ x, y: y + 1, width: 11, height: 11 }, `rx="2" fill="${classColor(code)}"`);
    markup += renderTextLines(lines, x + 16, y, LEGEND_LINE_HEIGHT, 'font-size="12"');
    x += Math.ceil(itemWidth) + 14;
    rowHeight = Math.max(rowHeight, lines.length * LEGEND_LINE_HEIGHT + 4);
  }
  return { markup, height: y + rowHeight };
}

/** The color scale of the class of interest, or else the color of each class. */
export function renderLegend({ target, classOfInterest }: TreeCards, width: number): Block {
  return classOfInterest ? renderRateScale(classOfInterest) : renderClassSwatches(listChoices(target), width);
}
