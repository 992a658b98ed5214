import type { TreeModel } from '../../model/model.ts';
import { type Exporter, TREE_PICTURE } from '../exporter.ts';
import type { NodeCard } from './node-cards.ts';
import type { Picture } from './picture-view.ts';
import { createPicture } from './picture-view.ts';
import { getCardColor } from './svg-marks.ts';

function getBorderColor(picture: Picture, card: NodeCard): string {
  return getCardColor(picture, card) ?? '#8a94a0';
}

/** A subtree names its condition in its top node. */
function listLines({ condition }: Picture, { parent, heading, details }: NodeCard): string[] {
  return [...(parent < 0 && condition !== null ? [`Where ${condition}`] : []), heading, ...details];
}

/** Graphviz interprets entities and backslash escapes even inside quotes. */
function quoteDotLabel(lines: readonly string[]): string {
  return `"${lines.map((line) => line.replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;')).join('\\n')}"`;
}

function renderDot(picture: Picture): string {
  const statements = picture.cards.flatMap((card) => {
    const label = quoteDotLabel(listLines(picture, card));
    const node = `n${card.id} [label=${label}, color="${getBorderColor(picture, card)}", penwidth=${card.isLeaf ? 2.5 : 1}];`;
    if (card.parent < 0) return [node];
    const width = (1 + 7 * card.share).toFixed(2);
    return [node, `n${card.parent} -> n${card.id} [label=${quoteDotLabel([` ${card.branch} `])}, penwidth=${width}];`];
  });
  const defaults = [
    'ordering=out;',
    'node [shape=box, style=rounded, fontname="Helvetica", fontsize=11];',
    'edge [arrowhead=none, color="#c3cad3", fontname="Helvetica", fontsize=10];',
  ];
  return `digraph tree {\n  ${[...defaults, ...statements].join('\n  ')}\n}\n`;
}

/**
 * Mermaid parses labels as HTML and as Markdown, so every ASCII character with a meaning in either becomes an entity.
 */
function quoteMermaidLabel(lines: readonly string[]): string {
  const escaped = lines.map((line) =>
    line.replace(
      /[!"#$&*+:;<>@[\\\]_`{|}~]|%(?=%)|^-|(?<=^\d+)[.)](?= )/g,
      (character) => `#${character.charCodeAt(0)};`,
    ),
  );
  return `"${escaped.join('<br>') || ' '}"`;
}

function renderMermaid(picture: Picture): string {
  const statements = picture.cards.flatMap((card) => [
    `n${card.id}(${quoteMermaidLabel(listLines(picture, card))})`,
    `style n${card.id} fill:#fff,color:#1c2430,stroke:${getBorderColor(picture, card)},stroke-width:${card.isLeaf ? 3 : 1}px`,
    ...(card.parent < 0 ? [] : [`n${card.parent} -->|${quoteMermaidLabel([card.branch])}| n${card.id}`]),
  ]);
  return `flowchart TD\n  ${statements.join('\n  ')}\n`;
}

export const DOT_EXPORTER: Exporter<TreeModel> = {
  ...TREE_PICTURE,
  mediaType: 'text/vnd.graphviz',
  extension: 'dot',
  write: (model, context) => renderDot(createPicture(model, context)),
};

export const MERMAID_EXPORTER: Exporter<TreeModel> = {
  ...TREE_PICTURE,
  mediaType: 'text/plain',
  extension: 'mmd',
  write: (model, context) => renderMermaid(createPicture(model, context)),
};
