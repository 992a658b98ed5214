import { THREAD_OPTIONS } from '@leafwise/compute/team';
import type { ReadControls, ReadOptions, ReadResult, ScoringResult, TableSource } from '@leafwise/table-io';
import { READ_OPTIONS } from '@leafwise/table-io/options';
import type { JoinReport } from '@leafwise/tree-core';
import type { Flags } from '../terminal/flags.ts';
import { parseFlags } from '../terminal/flags.ts';
import { formatMessage } from '../terminal/messages.ts';
import { printNotice } from '../terminal/output.ts';
import { createProgressLine } from '../terminal/progress.ts';

export const READING_OPTIONS = { ...READ_OPTIONS, ...THREAD_OPTIONS };
const MAX_PRINTED_NOTICES = 20;

export interface LoadedTable extends Pick<ReadResult, 'table' | 'notices'>, Partial<Pick<ScoringResult, 'input'>> {
  readonly join?: JoinReport;
}

/** Calls `read` with the options in `flags`, and prints its progress. */
export async function readWithProgress<Result>(
  file: string,
  flags: Flags,
  read: (source: TableSource, options: ReadOptions & ReadControls) => Promise<Result>,
): Promise<Result> {
  using progress = createProgressLine('Reading');
  return await read(file === '-' ? { stream: process.stdin } : file, {
    ...parseFlags(READING_OPTIONS, flags),
    onProgress: ({ bytesRead, totalBytes }) =>
      progress.update(
        totalBytes ? `${Math.floor((bytesRead / totalBytes) * 100)}%` : `${Math.floor(bytesRead / 1e6)} MB`,
      ),
  });
}

/** Prints the notices of `result`, and returns it with their options spelled as flags. */
export function reportReadNotices<Result extends LoadedTable>(result: Result): Result {
  const notices = result.notices.map((notice) => ({
    ...notice,
    message: formatMessage(notice.message, notice.option ? [notice.option] : []),
  }));
  // Notices of invalid values come first, so that they are never truncated.
  const sorted = notices.toSorted((a, b) => Number(b.kind === 'stray-values') - Number(a.kind === 'stray-values'));
  for (const { message } of sorted.slice(0, MAX_PRINTED_NOTICES)) printNotice(message);
  if (notices.length > MAX_PRINTED_NOTICES)
    printNotice(`${notices.length - MAX_PRINTED_NOTICES} more notices are in \`leafwise describe --json\`.`);
  return { ...result, notices };
}
