import { CLASS_OPTIONS } from '../../model/class-of-interest.ts';
import type { OptionSpecs, OptionValues } from '../../runtime/options.ts';

const MAX_INTEGER = Number.MAX_SAFE_INTEGER;

/** What a picture shows of a tree. Node ids are those of the whole tree. */
export const PICTURE_OPTIONS = {
  ...CLASS_OPTIONS,
  member: { type: 'integer', min: 0, max: MAX_INTEGER, help: 'Draw the tree of an ensemble at this 0-based index.' },
  alpha: {
    type: 'number',
    min: 0,
    max: MAX_INTEGER,
    help: 'Draw the subtree of the pruning path at this complexity parameter.',
  },
  fold: { type: 'list', placeholder: 'ID,ID', help: 'Nodes to draw without the nodes below them.' },
  node: { type: 'integer', min: 0, max: MAX_INTEGER, help: 'Draw only this node and the nodes below it.' },
  depth: { type: 'integer', min: 1, max: MAX_INTEGER, help: 'Draw this many levels below the top node.' },
  slide: {
    type: 'boolean',
    help: 'Lay the picture out for a 16:9 slide. Without a depth, it draws as many nodes as are readable.',
  },
} as const satisfies OptionSpecs;

export type PictureView = OptionValues<typeof PICTURE_OPTIONS>;
