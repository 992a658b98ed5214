import Papa from 'papaparse';
import { assertWithinLimit } from '../limits.ts';
import type { ReadLimits } from '../options.ts';
import type { SampleRow } from '../raw/header-rows.ts';
import { countNewlines } from '../source/text.ts';

export interface CsvRecord extends SampleRow {
  /** A quoted field is unterminated, or continues after its closing quote. */
  readonly hasInvalidQuotes: boolean;
}

/** A space before a quoted field would make the quotes part of its value. */
function stripSpacesBeforeQuotes(text: string, delimiter: string): string {
  if (delimiter === ' ' || !text.includes(' "')) return text;
  const escapedDelimiter = RegExp.escape(delimiter);
  return text.replace(new RegExp(`(^|[\\n${escapedDelimiter}]) *("[^"]*(?:""[^"]*)*")`, 'g'), '$1$2');
}

/** Visits each record, including blank and ragged ones, until `visit` returns false. `text` must end with a newline. */
export function forEachRecord(text: string, delimiter: string, visit: (record: CsvRecord) => boolean): void {
  const source = stripSpacesBeforeQuotes(text, delimiter);
  let line = 1;
  let start = 0;
  Papa.parse<string[]>(source, {
    delimiter,
    newline: '\n',
    step({ data, errors, meta }, parser) {
      if (start >= source.length) return;
      if (!visit({ cells: data, line, hasInvalidQuotes: errors.length > 0 })) parser.abort();
      line += countNewlines(source.slice(start, meta.cursor));
      start = meta.cursor;
    },
  });
}

export function parseFirstRecords(text: string, delimiter: string, count: number): CsvRecord[] {
  const records: CsvRecord[] = [];
  forEachRecord(text, delimiter, (record) => records.push(record) < count);
  return records;
}

/**
 * Checks the field count and the cell lengths of each record in one pass. The parsers allocate every field of a record
 * first, and rescan a cell for each of its quotes, so long records must be checked before them.
 */
export function assertRecordsWithinLimits(
  text: string,
  delimiter: string,
  firstLine: number,
  limits: ReadLimits,
): void {
  if (text.length <= limits.cellCharacters) return;
  const delimiterCode = delimiter.charCodeAt(0);
  let [line, fieldCount, fieldStart, isQuoted] = [firstLine, 1, 0, false];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    // A doubled quote closes the field and opens it again.
    if (code === 34)
      isQuoted = !isQuoted && (index === fieldStart || text[index - 1] === '"' || text[index - 1] === ' ');
    else if (!isQuoted && (code === delimiterCode || code === 10)) {
      fieldCount = code === 10 ? 1 : fieldCount + 1;
      fieldStart = index + 1;
    }
    if (code === 10) line++;
    if (fieldCount > limits.columns) assertWithinLimit(limits, 'columns', fieldCount);
    // The margin is for quotes; the exact length is checked after parsing.
    if (index - fieldStart > 2 * limits.cellCharacters + 2)
      assertWithinLimit(
        limits,
        'cellCharacters',
        index - fieldStart,
        `A field that reaches line ${line}${isQuoted ? ', perhaps for lack of a closing quote,' : ''}`,
      );
  }
}

/** The offset after the last newline outside quotes, or 0 if there is none. */
export function findLastRecordEnd(text: string, delimiter: string): number {
  let end = text.lastIndexOf('\n') + 1;
  const quoteOffsets: number[] = [];
  for (let open = text.indexOf('"'); open >= 0 && open < end; open = text.indexOf('"', open + 1)) {
    let before = open - 1;
    while (delimiter !== ' ' && text[before] === ' ') before--;
    // A quote inside an unquoted field, as in 2" pipe, is a literal character.
    if (before >= 0 && text[before] !== delimiter && text[before] !== '\n') continue;
    let close = text.indexOf('"', open + 1);
    while (close >= 0 && text[close + 1] === '"') close = text.indexOf('"', close + 2);
    if (close < 0) close = text.length;
    quoteOffsets.push(open, close);
    open = close;
  }
  for (let index = quoteOffsets.length - 2; index >= 0 && quoteOffsets[index + 1] >= end; index -= 2) {
    if (quoteOffsets[index] < end) end = text.lastIndexOf('\n', quoteOffsets[index]) + 1;
  }
  return end;
}
