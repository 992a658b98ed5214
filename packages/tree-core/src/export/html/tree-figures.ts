import type { TreeModel } from '../../model/model.ts';
import { getNodeConditions } from '../../model/node-conditions.ts';
import { createNodeWording, describeNodeCondition } from '../../model/predict/node-wording.ts';
import type { CardOptions } from '../picture/node-cards.ts';
import { createNodeCards, type NodeCard } from '../picture/node-cards.ts';
import { selectVisibleCards } from '../picture/picture-view.ts';
import { renderSvg } from '../picture/svg.ts';
import { createBarRenderer } from '../picture/svg-marks.ts';
import { escapeDisplayText } from '../text/markup.ts';

/** This many nodes side by side fit the page at nearly full size. */
const MAX_NODES_ACROSS = 6;

/** The nodes to expand below `root`: breadth-first, while the figure stays within `MAX_NODES_ACROSS`. */
function selectExpandedIds(cards: readonly NodeCard[], root: number): Set<number> {
  const expandedIds = new Set<number>();
  const queue = [root];
  let width = 1;
  for (const id of queue) {
    const { children } = cards[id];
    if (children.length === 0 || (id !== root && width + children.length - 1 > MAX_NODES_ACROSS)) continue;
    expandedIds.add(id);
    width += children.length - 1;
    for (const child of children) queue.push(child);
  }
  return expandedIds;
}

/** The tree at a readable size: its top, then a numbered figure for each subtree that did not fit. */
export function renderTreeFigures(model: TreeModel, options: CardOptions): string {
  const { table, schema = table, minCount } = options;
  const tree = createNodeCards(model, options);
  const { cards } = tree;
  const conditions = getNodeConditions(model);
  const wording = createNodeWording(model, schema);
  const renderBar = createBarRenderer(tree, minCount);
  const roots = [0];
  const figures: string[] = [];
  for (const [index, root] of roots.entries()) {
    const expandedIds = selectExpandedIds(cards, root);
    const visible = selectVisibleCards(cards, root, (id) => !expandedIds.has(id)).map((card) => {
      // Below a suppressed node, every node is suppressed too.
      if (card.isLeaf || expandedIds.has(card.id) || card.summary === null) return card;
      return { ...card, details: [...card.details, `Continued in part ${roots.push(card.id)}`] };
    });
    const svg = renderSvg({ ...tree, cards: visible, condition: null }, { renderBar, hasHeader: index === 0 });
    const caption = `Part ${index + 1}: ${escapeDisplayText(describeNodeCondition(wording, root, conditions[root], schema))}`;
    const isWide = cards[root].children.length > MAX_NODES_ACROSS;
    figures.push(
      `<figure class="tree${isWide ? ' wide' : ''}">${index > 0 ? `<figcaption>${caption}</figcaption>` : ''}\n${svg}</figure>`,
    );
  }
  return figures.join('\n');
}
