import { getColumnTests } from '../../condition/condition.ts';
import type { TreeModel } from '../../model/model.ts';
import { getNodeCondition } from '../../model/node-conditions.ts';
import { createNodeWording, describeNodeCondition } from '../../model/predict/node-wording.ts';
import { computeNodeDepths } from '../../model/tree.ts';
import { createOptionError } from '../../runtime/errors.ts';
import { formatCount } from '../../statistics/format.ts';
import type { Table } from '../../table/table.ts';
import type { PictureView } from '../renderers/picture-options.ts';
import { toSingleLine } from '../text/markup.ts';
import { createMemberCards } from './member-cards.ts';
import type { NodeCard, TreeCards } from './node-cards.ts';
import { createNodeCards } from './node-cards.ts';

/** The part of a tree that is drawn. `cards` is breadth-first from its top node. */
export interface Picture extends TreeCards {
  /** The condition of the top node; null if that is all rows. */
  readonly condition: string | null;
}

/**
 * The cards that a picture draws, breadth-first from `root`. `cards` is indexed by id. A folded card has no `children`,
 * and gains a line with the number of leaves that it hides.
 */
export function selectVisibleCards(
  cards: readonly NodeCard[] | Readonly<Record<number, NodeCard>>,
  root: number,
  isFolded: (id: number) => boolean,
): NodeCard[] {
  const visible = [{ ...cards[root], parent: -1 }];
  for (const [index, card] of visible.entries()) {
    if (card.children.length === 0) continue;
    if (!isFolded(card.id)) for (const child of card.children) visible.push(cards[child]);
    else visible[index] = { ...card, children: [], details: [...card.details, `${formatHiddenLeaves(card)} below`] };
  }
  return visible;
}

export function formatHiddenLeaves({ leafCount }: NodeCard): string {
  return `+ ${formatCount(leafCount, 'leaf', 'leaves')}`;
}

export function createPicture(model: TreeModel, view: PictureView & { table?: Table }): Picture {
  const { table, fold = [], node = 0, depth = Infinity } = view;
  const { nodeCount } = model.tree;
  const invalidId = fold.find((id) => !/^\d+$/.test(id) || Number(id) >= nodeCount);
  if (invalidId !== undefined)
    throw createOptionError('fold', `must list node ids from 0 to ${nodeCount - 1}, not "${invalidId}".`);
  if (node >= nodeCount)
    throw createOptionError('node', `must be a node id from 0 to ${nodeCount - 1}, not "${node}".`);
  const foldedIds = new Set(fold.map(Number));
  const depths = computeNodeDepths(model.tree);
  const { cards, ...tree } = model.isMember
    ? createMemberCards(model, table)
    : createNodeCards(model, { table, alpha: view.alpha, class: view.class });
  const condition = getNodeCondition(model, node);
  return {
    ...tree,
    cards: selectVisibleCards(cards, node, (id) => foldedIds.has(id) || depths[id] - depths[node] >= depth),
    condition:
      getColumnTests(condition).length > 0
        ? toSingleLine(describeNodeCondition(createNodeWording(model, table), node, condition, table))
        : null,
  };
}
