import { formatCount, formatPercent } from '../../statistics/format.ts';
import { getSummaryRenderer } from '../renderers/registry.ts';
import { formatOptional, WEIGHTING_NOTE } from '../renderers/summary-renderer.ts';
import { toSingleLine } from '../text/markup.ts';
import type { NodeCard } from './node-cards.ts';
import type { Picture } from './picture-view.ts';
import { formatHiddenLeaves } from './picture-view.ts';
import type { CardText, SlideBox, SlideLayout } from './slide-layout.ts';
import { layoutReadableSlide, layoutSlide, MIN_READABLE_SCALE, SLIDE_CARD } from './slide-layout.ts';
import type { BarRenderer, Block, Rectangle } from './svg-marks.ts';
import {
  BRANCH_COLOR,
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

const [SLIDE_WIDTH, SLIDE_HEIGHT] = [1920, 1080];
const MARGIN = 48;
const CONTENT_WIDTH = SLIDE_WIDTH - 2 * MARGIN;
const LEGEND_SCALE = 1.7;
const SCALE_LEGEND_WIDTH = 376;
/** A taller legend is omitted; each card names its class. */
const MAX_LEGEND_HEIGHT = 40;
const MAX_BRANCH_WIDTH = 22;

/** Wraps `text`, and ends it with an ellipsis if it needs more than `maxLines`. */
function wrapHeading(text: string, width: number, fontSize: number, maxLines: number): string[] {
  const lines = wrapText(text, width - fontSize, fontSize);
  return lines.length > maxLines ? [...lines.slice(0, maxLines - 1), `${lines[maxLines - 1]}…`] : lines;
}

function renderHeader(picture: Picture): Block {
  const { target, classOfInterest, condition, cards } = picture;
  const name = toSingleLine(target.name);
  const textWidth = CONTENT_WIDTH - (classOfInterest ? SCALE_LEGEND_WIDTH + MARGIN : 0);
  const title = wrapHeading(classOfInterest ? `${name}: rate of ${classOfInterest.label}` : name, textWidth, 46, 2);
  const sentences = [
    condition !== null && `Where ${condition}.`,
    `${describeBars(picture).replace(/^./, (letter) => letter.toUpperCase())}.`,
    cards[0].summary?.weightType && WEIGHTING_NOTE,
  ];
  const subtitle = wrapHeading(sentences.filter(Boolean).join(' '), textWidth, 22, 4);
  const textHeight = title.length * 52 + subtitle.length * 30;
  const markup =
    renderTextLines(title, 0, 0, 52, 'font-size="42" font-weight="bold"') +
    renderTextLines(subtitle, 0, title.length * 52, 30, `font-size="22" fill="${MUTED_COLOR}"`);
  const legend = renderLegend(picture, CONTENT_WIDTH / LEGEND_SCALE);
  if (legend.height > MAX_LEGEND_HEIGHT) return { markup, height: textHeight };
  const [x, y] = classOfInterest ? [CONTENT_WIDTH - SCALE_LEGEND_WIDTH, 16] : [0, textHeight + 8];
  return {
    markup: `${markup}<g transform="translate(${x} ${y}) scale(${LEGEND_SCALE})">${legend.markup}</g>`,
    height: Math.max(textHeight, y + legend.height * LEGEND_SCALE),
  };
}

function getCardText({ target, classOfInterest }: Picture, card: NodeCard): CardText {
  const { id, summary, branch, branchColumn, children, isLeaf, classIndex } = card;
  const output =
    summary && getSummaryRenderer(target).describeOutput?.(summary, classOfInterest?.index ?? classIndex, 0);
  return {
    // The no-break space keeps a comparison sign on the line of its threshold.
    condition:
      id === 0
        ? 'All rows'
        : /^[<>≤≥]/.test(branch)
          ? `${branchColumn} ${branch.replace(' ', '\u00a0')}`
          : `${branchColumn}: ${branch}`,
    value: classOfInterest
      ? formatOptional(card.rate, formatPercent)
      : ((output ?? card.memberValue)?.text ??
        (summary && getSummaryRenderer(target).formatDetails(summary, 0).join('; ')) ??
        ''),
    size: summary ? formatCount(summary.rowCount, 'row') : (card.memberValue?.sizeText ?? ''),
    note: isLeaf || children.length > 0 ? '' : formatHiddenLeaves(card),
  };
}

function renderBox(picture: Picture, box: SlideBox, renderBar: BarRenderer): string {
  const { card, lines, isSizeInline, x, y, width, height } = box;
  const { padding, fontSize, lineHeight, valueFontSize, valueLineHeight, barHeight } = SLIDE_CARD;
  const valueTop = padding + lines.condition.length * lineHeight;
  const barTop = valueTop + lines.value.length * valueLineHeight + 2;
  const mutedStyle = `font-size="${fontSize}" fill="${MUTED_COLOR}"`;
  const footer = [...(isSizeInline ? [] : lines.size), ...lines.note];
  return [
    `<g data-node="${card.id}" transform="translate(${roundCoordinate(x)} ${roundCoordinate(y)})">`,
    // The tint is translucent, and must not show the ends of the branches.
    renderRect({ x: 0, y: 0, width, height }, 'rx="8" fill="#fff"'),
    renderRect({ x: 0, y: 0, width, height }, `rx="8" ${formatCardStyle(picture, card)}`),
    renderTextLines(lines.condition, padding, padding, lineHeight, `font-size="${fontSize}"`),
    renderTextLines(lines.value, padding, valueTop, valueLineHeight, `font-size="${valueFontSize}" font-weight="bold"`),
    isSizeInline
      ? renderTextLines(lines.size, width - padding, valueTop, valueLineHeight, `${mutedStyle} text-anchor="end"`)
      : '',
    renderBar(card, { x: padding, y: barTop, width: width - 2 * padding, height: barHeight }),
    renderTextLines(footer, padding, barTop + barHeight + 6, lineHeight, mutedStyle),
    '</g>',
  ].join('');
}

/** A branch curves only in the gap between levels, so it crosses no card. */
function renderBranches({ boxes, isHorizontal, levelGap }: SlideLayout): string[] {
  const boxById = new Map(boxes.map((box) => [box.card.id, box]));
  const getCenter = ({ x, y, width, height }: Rectangle): number => (isHorizontal ? y + height / 2 : x + width / 2);
  const formatPoint = (across: number, along: number): string =>
    (isHorizontal ? [along, across] : [across, along]).map(roundCoordinate).join(' ');
  return boxes.flatMap((box) => {
    const parent = boxById.get(box.card.parent);
    if (!parent) return [];
    const [from, to] = [parent, box].map(getCenter);
    const [start, end] = isHorizontal ? [parent.x + parent.width, box.x] : [parent.y + parent.height, box.y];
    const bend = end - levelGap / 2;
    const curve = [formatPoint(from, bend), formatPoint(to, bend), formatPoint(to, end)].join(' ');
    const path = `M${formatPoint(from, start)}L${formatPoint(from, end - levelGap)}C${curve}`;
    const width = Math.max(2, (MAX_BRANCH_WIDTH * box.card.share) / boxes[0].card.share || 0);
    return `<path d="${path}" stroke-width="${roundCoordinate(width)}"/>`;
  });
}

/**
 * Draws a picture on a 16:9 canvas, as large as it fits. With `mayFold`, it folds the smaller nodes that would make the
 * text unreadable. `notices` reports such folds, and text that is too small.
 */
export function createSlide(picture: Picture, mayFold: boolean): { svg: string; notices: string[] } {
  const header = renderHeader(picture);
  const top = MARGIN + header.height + 20;
  const space = {
    width: CONTENT_WIDTH,
    height: SLIDE_HEIGHT - MARGIN - top,
    getText: (card: NodeCard) => getCardText(picture, card),
  };
  const layout = (mayFold ? layoutReadableSlide : layoutSlide)(picture.cards, space);
  const { boxes, scale } = layout;
  const renderBar = createBarRenderer({ ...picture, cards: boxes.map(({ card }) => card) });
  const origin = [(SLIDE_WIDTH - layout.width * scale) / 2, top + (space.height - layout.height * scale) / 2];
  const svg = renderDocument(SLIDE_WIDTH, SLIDE_HEIGHT, picture.target.name, [
    `<g transform="translate(${MARGIN} ${MARGIN})">${header.markup}</g>`,
    `<g transform="translate(${origin.map(roundCoordinate).join(' ')}) scale(${Number(scale.toPrecision(4))})">`,
    `<g fill="none" stroke="${BRANCH_COLOR}">${renderBranches(layout).join('\n')}</g>`,
    ...boxes.map((box) => renderBox(picture, box, renderBar)),
    '</g>',
  ]);
  const notices: string[] = [];
  if (boxes.length < picture.cards.length)
    notices.push(
      `The slide shows ${boxes.length} of ${formatCount(picture.cards.length, 'node')}, so that its text is readable.`,
    );
  if (scale < MIN_READABLE_SCALE)
    notices.push(
      `With ${formatCount(boxes.length, 'node')}, the text is too small to read on a slide. Draw fewer levels, or a subtree.`,
    );
  return { svg, notices };
}
