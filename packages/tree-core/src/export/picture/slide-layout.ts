import { layoutTree } from '../../analysis/layout/tree-layout.ts';
import { computeRange } from '../../statistics/range.ts';
import type { NodeCard } from './node-cards.ts';
import { selectVisibleCards } from './picture-view.ts';
import type { Rectangle } from './svg-marks.ts';
import { estimateTextWidth, splitWords, wrapText } from './wrap-text.ts';

/** In pixels at scale 1. */
export const SLIDE_CARD = {
  padding: 10,
  fontSize: 20,
  lineHeight: 24,
  valueFontSize: 28,
  valueLineHeight: 34,
  barHeight: 9,
} as const;

/** 18 pixels of 1,920 are 9 points on a standard slide. */
export const MIN_READABLE_SCALE = 0.9;
const MAX_SCALE = 1.6;
const CARD_WIDTHS = [360, 310, 270, 230, 200, 170];
/** More cards than this cannot be readable, so they are not tried. */
const MAX_READABLE_CARDS = 60;
/** Bold text is wider than `estimateTextWidth` assumes. */
const BOLD_FONT_SIZE = SLIDE_CARD.valueFontSize * 1.1;

export interface CardText {
  readonly condition: string;
  readonly value: string;
  readonly size: string;
  /** What is below a card without children; may be empty. */
  readonly note: string;
}

export interface SlideBox extends Rectangle {
  readonly card: NodeCard;
  readonly lines: { readonly [Key in keyof CardText]: readonly string[] };
  /** Whether the size is on the line of the value. */
  readonly isSizeInline: boolean;
}

/** The boxes lie within (0, 0) to (`width`, `height`), which fits the available space at `scale`. */
export interface SlideLayout {
  readonly boxes: readonly SlideBox[];
  readonly isHorizontal: boolean;
  readonly levelGap: number;
  readonly width: number;
  readonly height: number;
  readonly scale: number;
}

export interface SlideSpace {
  readonly width: number;
  readonly height: number;
  readonly getText: (card: NodeCard) => CardText;
}

function fitsSizeInline({ value, size }: CardText, width: number): boolean {
  const { padding, fontSize } = SLIDE_CARD;
  return estimateTextWidth(value, BOLD_FONT_SIZE) + estimateTextWidth(size, fontSize) + 3 * padding <= width;
}

function measureBox(card: NodeCard, text: CardText, width: number, isSizeInline: boolean): SlideBox {
  const { padding, fontSize, lineHeight, valueLineHeight, barHeight } = SLIDE_CARD;
  const innerWidth = width - 2 * padding;
  const wrapLines = (line: string, size: number = fontSize): string[] => (line ? wrapText(line, innerWidth, size) : []);
  const lines = {
    condition: wrapLines(text.condition),
    value: wrapLines(text.value, BOLD_FONT_SIZE),
    size: wrapLines(text.size),
    note: wrapLines(text.note),
  };

  const lineCount = lines.condition.length + (isSizeInline ? 0 : lines.size.length) + lines.note.length;
  const height = 2 * padding + lineCount * lineHeight + lines.value.length * valueLineHeight + barHeight + 6;
  return { card, lines, isSizeInline, x: 0, y: 0, width, height };
}

/** `boxes` have one width. A horizontal tree is the transpose of a vertical one. */
function positionBoxes(boxes: readonly SlideBox[], isHorizontal: boolean, space: SlideSpace): SlideLayout {
  const levelGap = isHorizontal ? 48 : 34;
  const nodeWidth = isHorizontal ? computeRange(Float64Array.from(boxes, (box) => box.height)).max : boxes[0].width;
  const layout = layoutTree(
    boxes.map(({ card: { id, parent }, width, height }) => ({ id, parent, height: isHorizontal ? width : height })),
    { nodeWidth, nodeHeight: 0, siblingGap: 12, levelGap },
  );
  const [width, height] = isHorizontal ? [layout.height, layout.width] : [layout.width, layout.height];
  return {
    boxes: boxes.map((box) => {
      const { x = 0, y = 0 } = layout.positions.get(box.card.id) ?? {};
      return isHorizontal ? { ...box, x: y, y: x - box.height / 2 } : { ...box, x: x - box.width / 2, y };
    }),
    isHorizontal,
    levelGap,
    width,
    height,
    scale: Math.min(MAX_SCALE, space.width / width, space.height / height),
  };
}

/** The card width and the direction that give the largest text. A width that would break a word is a last resort. */
export function layoutSlide(cards: readonly NodeCard[], space: SlideSpace): SlideLayout {
  const texts = cards.map(space.getText);
  const wordWidths = texts.flatMap(({ condition, value }) => [
    ...splitWords(condition).map((word) => estimateTextWidth(word, SLIDE_CARD.fontSize)),
    ...splitWords(value).map((word) => estimateTextWidth(word, BOLD_FONT_SIZE)),
  ]);
  const minWidth = computeRange(Float64Array.from(wordWidths)).max + 2 * SLIDE_CARD.padding;
  return CARD_WIDTHS.filter((width, index) => index === 0 || width >= minWidth)
    .map((width) => {
      const isSizeInline = texts.every((text) => fitsSizeInline(text, width));
      return cards.map((card, index) => measureBox(card, texts[index], width, isSizeInline));
    })
    .flatMap((boxes) => [false, true].map((isHorizontal) => positionBoxes(boxes, isHorizontal, space)))
    .reduce((best, layout) => (layout.scale > best.scale ? layout : best));
}

/** Lays out all `cards` if they are readable. Otherwise expands nodes, largest first, while they stay readable. */
export function layoutReadableSlide(cards: readonly NodeCard[], space: SlideSpace): SlideLayout {
  const findReadableLayout = (visible: readonly NodeCard[]): SlideLayout | null => {
    const layout = visible.length <= MAX_READABLE_CARDS ? layoutSlide(visible, space) : null;
    return layout && layout.scale >= MIN_READABLE_SCALE ? layout : null;
  };
  const complete = findReadableLayout(cards);
  if (complete) return complete;
  const [root] = cards;
  const cardById = Object.fromEntries(cards.map((card) => [card.id, card]));
  const expandedIds = new Set([root.id]);
  const listVisibleCards = (): NodeCard[] => selectVisibleCards(cardById, root.id, (id) => !expandedIds.has(id));
  let best = layoutSlide(listVisibleCards(), space);
  // The sort is stable and no child is larger than its parent, so a parent precedes its children.
  for (const { id, parent, children } of cards.toSorted((first, second) => second.share - first.share)) {
    if (children.length === 0 || !expandedIds.has(parent) || best.boxes.length > MAX_READABLE_CARDS) continue;
    expandedIds.add(id);
    const layout = findReadableLayout(listVisibleCards());
    if (layout) best = layout;
    else expandedIds.delete(id);
  }
  return best;
}
