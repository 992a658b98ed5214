import { LeafwiseError } from '@leafwise/tree-core';
import { BlockList } from '../raw/block-list.ts';
import type { RawTable } from '../raw/raw-table.ts';
import type { ReadContext } from '../read-context.ts';
import { createLineTooLongError, MAX_LINE_LENGTH } from '../source/text.ts';
import type { ParsedBlock } from './parse-block.ts';
import { parseRecords } from './parse-block.ts';
import { ParserPool } from './parser-pool.ts';
import { createSyntaxError, ensureTrailingNewline, readHeader, splitLines } from './read-header.ts';
import { assertRecordsWithinLimits, findLastRecordEnd } from './records.ts';

const BLOCK_CHARACTERS = 2 ** 19;
/** Wide tables use longer blocks, to amortize the overhead of each column's chunk. */
const BLOCK_CHARACTERS_PER_COLUMN = 1024;
const MAX_PENDING_BLOCKS_PER_THREAD = 8;
const MAX_PENDING_BLOCKS = 48;

/** Streams delimited text in blocks of complete records, which are parsed in parallel and collected in order. */
export async function readCsv(texts: AsyncGenerator<string>, context: ReadContext): Promise<RawTable> {
  const { header, layout, splitter, remainingText, firstLine } = await readHeader(texts, context);
  using parsers = new ParserPool(layout, context.threads);
  const pendingBlocks: Promise<ParsedBlock | LeafwiseError>[] = [];
  const blockList = new BlockList(context.limits);
  let linesBefore = firstLine - 1;

  async function submitBlock(fragments: readonly string[]): Promise<void> {
    // The line is exact only if no block is pending.
    if (fragments.some((text) => text.length > context.limits.cellCharacters)) {
      await collectBlocks(0);
      assertRecordsWithinLimits(fragments.join(''), layout.delimiter, linesBefore + 1, context.limits);
    }
    if (!splitter) return void pendingBlocks.push(parsers.parse(fragments));
    const text = fragments.join('');
    const records = text === '' ? [] : splitLines(text, splitter);
    pendingBlocks.push(
      Promise.resolve({ ...parseRecords((visit) => records.every(visit), layout), lineCount: records.length }),
    );
  }

  async function collectBlocks(maxPendingCount: number): Promise<void> {
    for (const parsing of pendingBlocks.splice(0, Math.max(0, pendingBlocks.length - maxPendingCount))) {
      const block = await parsing;
      if (block instanceof LeafwiseError) throw block;
      if (block.syntaxError) throw createSyntaxError(block.syntaxError, linesBefore + block.syntaxError.line, layout);
      for (let row = 0; row < block.lines.length; row++) block.lines[row] += linesBefore;
      linesBefore += block.lineCount;
      blockList.add(block);
    }
  }

  const blockLength = Math.max(BLOCK_CHARACTERS, layout.columnCount * BLOCK_CHARACTERS_PER_COLUMN);
  const maxPendingCount = splitter
    ? 0
    : Math.min(MAX_PENDING_BLOCKS, (context.threads - 1) * MAX_PENDING_BLOCKS_PER_THREAD);
  let pending = remainingText;
  let nextScanLength = 0;
  let fragments: string[] = [];
  let length = 0;
  for await (const text of texts) {
    pending += text;
    if (pending.length < Math.min(nextScanLength, MAX_LINE_LENGTH + 1)) continue;
    const end = splitter ? pending.lastIndexOf('\n') + 1 : findLastRecordEnd(pending, layout.delimiter);
    fragments.push(pending.slice(0, end));
    length += end;
    pending = pending.slice(end);
    // Doubling keeps the scan for the end of a very long record linear.
    nextScanLength = pending.length * 2;
    const isTooLong = pending.length > MAX_LINE_LENGTH;
    if (length < blockLength && !isTooLong) continue;
    await submitBlock(fragments);
    fragments = [];
    length = 0;
    await collectBlocks(isTooLong ? 0 : maxPendingCount);
    if (isTooLong) throw createLineTooLongError(linesBefore + 1);
  }
  await submitBlock([...fragments, ensureTrailingNewline(pending)]);
  await collectBlocks(0);

  const { names, ...headerLayout } = header;
  return {
    header: names,
    ...headerLayout,
    blocks: blockList.blocks,
    locationUnit: 'line',
    delimiter: splitter ? undefined : layout.delimiter,
    endsMidLine: pending !== '' && !pending.endsWith('\n'),
  };
}
