import { legacyHookDecode } from '@exodus/bytes/encoding-browser.js';
import { LeafwiseError } from '@leafwise/tree-core';
import type { FileFormat } from '../options.ts';

const FORMAT_BY_EXTENSION = new Map<string | undefined, FileFormat>([
  ['json', 'json'],
  ['jsonl', 'jsonl'],
  ['ndjson', 'jsonl'],
  ['arff', 'arff'],
]);

/** Matched against the first bytes, decoded as Latin-1. */
const UNSUPPORTED_SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [/^\xd0\xcf.\xe0\xa1\xb1/, 'an old .xls workbook, or one with a password'],
  [/^%PDF-/, 'a PDF'],
  [/^(\x89PNG|\xff\xd8\xff|GIF8[79]a)/, 'an image'],
  [/^SQLite format 3/, 'a SQLite database'],
  [/^(BZh\d1AY|\xfd7zXZ|7z\xbc\xaf)/, 'compressed with something other than gzip or zstd'],
  [/^FEA1/, 'a Feather file of version 1'],
  [/^\s*<(!doctype|html|\?xml|table)\b/i, 'a web page or XML'],
];

/** Detects the format by content, because files are often misnamed, then by extension. The default is CSV. */
export function detectFormat(head: Buffer, filename: string): FileFormat {
  const signature = head.toString('latin1').replace(/^\xef\xbb\xbf/, '');
  if (signature.startsWith('PK\x03\x04')) return 'xlsx';
  if (signature.startsWith('PAR1\x15')) return 'parquet';
  if (signature.startsWith('ARROW1\0') || signature.startsWith('\xff\xff\xff\xff')) return 'arrow';
  if (/^\$FL[23]@/.test(signature)) return 'sav';
  const unsupported = UNSUPPORTED_SIGNATURES.find(([pattern]) => pattern.test(signature));
  if (unsupported) {
    throw new LeafwiseError('BAD_FILE', `The file is ${unsupported[1]}. Save the table as CSV, .xlsx or Parquet.`);
  }
  const prefix = legacyHookDecode(head).trimStart();
  const extensionFormat = FORMAT_BY_EXTENSION.get(/\.(\w+)(?:\.gz|\.zstd?)?$/.exec(filename.toLowerCase())?.[1]);
  // No line of JSON Lines starts with an array of rows, or ends after its opening bracket.
  if (/^(\[\s*[[{]|[[{][ \t]*[\r\n])/.test(prefix)) return 'json';
  if (extensionFormat === 'jsonl' || /^\{.*\}[ \t]*[\r\n]\s*\{/.test(prefix)) return 'jsonl';
  if (/^\{\s*"/.test(prefix)) return 'json';
  if (/^@relation\s/i.test(prefix.replace(/^%.*/gm, '').trimStart())) return 'arff';
  return extensionFormat ?? 'csv';
}
