import type { ReadOptions } from './options.ts';

export type NoticeKind =
  | 'sheet'
  | 'header'
  | 'skipped-rows'
  | 'short-rows'
  | 'skipped-column'
  | 'layout'
  | 'renamed'
  | 'type'
  | 'stray-values'
  | 'missing-markers'
  | 'kept-marker'
  | 'number-format'
  | 'date-order'
  | 'century'
  | 'merged-spellings'
  | 'kept-spellings';

/** An inference of the reader that the user may want to override. */
export interface ReadNotice {
  readonly kind: NoticeKind;
  /** Null if the notice concerns the whole file. */
  readonly column: string | null;
  readonly message: string;
  /** The option that overrides the inference, and the only one that `message` refers to. */
  readonly option: keyof ReadOptions | null;
}

const MAX_QUOTED_LENGTH = 40;

/** Quotes and truncates a cell for a message. */
export function quoteCell(text: string): string {
  return `"${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text}"`;
}
