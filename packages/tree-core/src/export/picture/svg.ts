import { layoutTree } from '../../analysis/layout/tree-layout.ts';
import { formatCount } from '../../statistics/format.ts';
import { getSummaryRenderer } from '../renderers/registry.ts';
import { WEIGHTING_NOTE } from '../renderers/summary-renderer.ts';
import { escapeMarkup, toSingleLine } from '../text/markup.ts';
import { formatSize, type NodeCard } from './node-cards.ts';
import type { Picture } from './picture-view.ts';
import type { BarRenderer, Block } from './svg-marks.ts';
import {
  BRANCH_COLOR,
  CURVE_HEIGHT,
  createBarRenderer,
  describeBars,
  formatCardStyle,
  MUTED_COLOR,
  renderDocument,
  renderLegend,
  renderRect,
  renderTextLines,
  roundCoordinate,
} from './svg-marks.ts';
import { wrapText } from './wrap-text.ts';

const CARD_WIDTH = 176;
const PADDING = 9;
const INNER_WIDTH = CARD_WIDTH - 2 * PADDING;
const MARGIN = 24;
const LINE_HEIGHT = 15;
const BAR_HEIGHT = 9;
const MAX_BRANCH_WIDTH = 18;
/** The straight segment at each end of a branch. */
const STUB_LENGTH = 6;
const MIN_WIDTH = 480;

/** A card with wrapped text. The branch label is above the box, within the node's width. */
interface Box {
  readonly card: NodeCard;
  readonly branch: readonly string[];
  readonly heading: readonly string[];
  readonly details: readonly string[];
  readonly labelHeight: number;
  readonly barHeight: number;
  readonly bodyHeight: number;
}

function measureBox(card: NodeCard): Box {
  const branch = card.parent < 0 ? [] : wrapText(card.branch, CARD_WIDTH, 12);
  const heading = wrapText(card.heading, INNER_WIDTH, 14.5);
  const details = card.details.flatMap((line) => wrapText(line, INNER_WIDTH, 11));
  const barHeight = card.summary && getSummaryRenderer(card.summary).getCurve ? CURVE_HEIGHT : BAR_HEIGHT;
  const bodyHeight = 2 * PADDING + (heading.length + details.length) * LINE_HEIGHT + barHeight + 8;
  return {
    card,
    branch,
    heading,
    details,
    labelHeight: branch.length > 0 ? branch.length * LINE_HEIGHT + 6 : 0,
    barHeight,
    bodyHeight,
  };
}

function renderBox(picture: Picture, box: Box, x: number, y: number, renderBar: BarRenderer): string {
  const { card, branch, heading, details, labelHeight, barHeight, bodyHeight } = box;
  const barTop = labelHeight + PADDING + heading.length * LINE_HEIGHT + 4;
  return [
    `<g data-node="${card.id}" transform="translate(${roundCoordinate(x - CARD_WIDTH / 2)} ${y})">`,
    `<title>${card.isLeaf ? 'Leaf' : 'Node'} ${card.id}: ${escapeMarkup(card.heading)}</title>`,
    renderTextLines(branch, CARD_WIDTH / 2, 2, LINE_HEIGHT, 'text-anchor="middle" font-size="12"'),
    renderRect(
      { x: 0, y: labelHeight, width: CARD_WIDTH, height: bodyHeight },
      `rx="6" ${formatCardStyle(picture, card)}`,
    ),
    renderTextLines(heading, PADDING, labelHeight + PADDING, LINE_HEIGHT, 'font-size="13" font-weight="bold"'),
    renderBar(card, { x: PADDING, y: barTop, width: INNER_WIDTH, height: barHeight }),
    renderTextLines(details, PADDING, barTop + barHeight + 5, LINE_HEIGHT, `font-size="11" fill="${MUTED_COLOR}"`),
    '</g>',
  ].join('');
}

function renderHeader(picture: Picture, width: number): Block {
  const { target, condition, cards } = picture;
  const [{ summary, details, leafCount, memberValue }] = cards;
  const leaves = formatCount(leafCount, 'leaf', 'leaves');
  const title = wrapText(toSingleLine(target.name) + (condition === null ? '' : `, where ${condition}`), width, 16);
  const note = wrapText(
    memberValue
      ? `One tree of an ensemble, ${leaves}; ${describeBars(picture)}.`
      : `${summary ? formatSize(summary) : details[0]}, ${leaves}. Branches are as wide as their share of ${summary?.weightType ? 'the weight' : 'rows'}; ${describeBars(picture)}.${summary?.weightType ? ` ${WEIGHTING_NOTE}` : ''}`,
    width,
    11,
  );
  const legend = renderLegend(picture, width);
  const legendTop = (title.length + note.length) * LINE_HEIGHT + 12;
  const markup = [
    renderTextLines(title, 0, 0, LINE_HEIGHT, 'font-size="14" font-weight="bold"'),
    renderTextLines(note, 0, title.length * LINE_HEIGHT + 4, LINE_HEIGHT, `font-size="11" fill="${MUTED_COLOR}"`),
    `<g transform="translate(0 ${legendTop})">${legend.markup}</g>`,
  ].join('');
  return { markup, height: legendTop + legend.height + 16 };
}

/** Draws every card at full size, on a canvas as large as that takes. */
export function renderSvg(picture: Picture, options: { renderBar?: BarRenderer; hasHeader?: boolean } = {}): string {
  const { renderBar = createBarRenderer(picture), hasHeader = true } = options;
  const boxes = picture.cards.map(measureBox);
  const boxById = new Map(boxes.map((box) => [box.card.id, box]));
  const levelGap = 68;
  const layout = layoutTree(
    boxes.map(({ card, labelHeight, bodyHeight }) => ({
      id: card.id,
      parent: card.parent,
      height: labelHeight + bodyHeight,
    })),
    { nodeWidth: CARD_WIDTH, nodeHeight: 0, siblingGap: 16, levelGap },
  );
  const innerWidth = Math.ceil(Math.max(layout.width, MIN_WIDTH));
  const header = hasHeader ? renderHeader(picture, Math.min(innerWidth, 2 * MIN_WIDTH)) : { markup: '', height: 0 };
  const branches: string[] = [];
  const renderedBoxes: string[] = [];
  for (const box of boxes) {
    const { id, parent, share } = box.card;
    const { x = 0, y = 0 } = layout.positions.get(id) ?? {};
    renderedBoxes.push(renderBox(picture, box, x, y, renderBar));
    const [from, parentBox] = [layout.positions.get(parent), boxById.get(parent)];
    if (!from || !parentBox) continue;
    // A branch curves only in the gap between levels, so it crosses no node.
    const bottom = from.y + parentBox.labelHeight + parentBox.bodyHeight;
    const [fromX, toX, bend] = [roundCoordinate(from.x), roundCoordinate(x), y - levelGap / 2];
    const path = `M${fromX} ${bottom}V${y - levelGap + STUB_LENGTH}C${fromX} ${bend} ${toX} ${bend} ${toX} ${y - STUB_LENGTH}V${y}`;
    branches.push(`<path d="${path}" stroke-width="${roundCoordinate(Math.max(1, MAX_BRANCH_WIDTH * share))}"/>`);
  }
  const [width, height] = [innerWidth + 2 * MARGIN, header.height + layout.height + 2 * MARGIN];
  return renderDocument(width, height, picture.target.name, [
    `<g transform="translate(${MARGIN} ${MARGIN})">${header.markup}</g>`,
    `<g transform="translate(${roundCoordinate(MARGIN + (innerWidth - layout.width) / 2)} ${MARGIN + header.height})">`,
    `<g fill="none" stroke="${BRANCH_COLOR}">${branches.join('\n')}</g>`,
    renderedBoxes.join('\n'),
    '</g>',
  ]);
}
