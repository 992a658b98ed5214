import { LeafwiseError } from '@leafwise/tree-core';
import type { FileLayout } from '@leafwise/tree-core/internal';
import type { ReadNotice } from './notice.ts';
import type { ReadControls, ReadLimits, ReadSettings } from './options.ts';

/** The state that all stages of one read share. */
export interface ReadContext extends Pick<ReadControls, 'signal' | 'onProgress'> {
  readonly settings: ReadSettings;
  readonly limits: ReadLimits;
  readonly threads: number;

  /** The columns that the model requires, if the file is read for scoring. In that case no data row may be dropped. */
  readonly featureNames: readonly string[] | null;
  /** The layout of the model's training file. Each field is a default, which applies only if it fits this file. */
  readonly modelLayout: FileLayout;
  readonly notices: ReadNotice[];
}

export function assertNotCancelled(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new LeafwiseError('CANCELLED', 'Reading was cancelled.');
}
