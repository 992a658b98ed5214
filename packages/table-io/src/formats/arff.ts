import type { LeafwiseError } from '@leafwise/tree-core';
import { formatCount, formatDate } from '@leafwise/tree-core/internal';
import { DateTime } from 'luxon';
import { createParseError } from '../file-errors.ts';
import { assertShapeWithinLimits } from '../limits.ts';
import { quoteCell } from '../notice.ts';
import type { ColumnDeclaration, DeclaredType, RawTable } from '../raw/raw-table.ts';
import { RowCollector } from '../raw/row-collector.ts';
import type { ReadContext } from '../read-context.ts';
import { forEachLine, type TextStream } from '../source/text.ts';

interface Attribute extends ColumnDeclaration {
  readonly name: string;
  /** The value of an attribute that a sparse row omits: 0, or the first declared label. */
  readonly sparseDefault: string | null;
  /** Rewrites a date in the declared format so that type inference reads it unambiguously. */
  readonly convertDate?: (text: string, line: number) => string;
}

/** An unclosed quote takes the rest of the line, so that no text is scanned twice. */
const TOKEN = /(['"])(?:(.*?(?<!\\)(?:\\\\)*)\1|.*)|%.*|[{}]|[^\s,{}%]+/gs;
const MAX_MATCH_LENGTH = 2 ** 20;
/** The fields that Java and Luxon spell alike, quoted text, and other characters than letters. */
const DATE_FORMAT = /^(?:'[^']{0,20}'|[yMdEHhmsSaZX]|[^A-Za-z']){1,100}$/;
const ESCAPES = new Map([
  ['n', '\n'],
  ['r', '\r'],
  ['t', '\t'],
]);
const TYPES = new Map<string | undefined, DeclaredType>([
  ['numeric', 'number'],
  ['real', 'number'],
  ['integer', 'number'],
  ['date', 'date'],
  ['string', 'string'],
  ['{', 'category'],
]);

function createLineError(line: number, problem: string): LeafwiseError {
  return createParseError(line, `Line ${line} of the ARFF file ${problem}.`);
}

/** Values are separated by commas or spaces, and may be quoted. An unquoted `?` is missing and becomes ''. */
function tokenize(text: string, line: number, maxCount: number): string[] {
  // Much faster than `matchAll`, which allocates an array per value.
  if (text.length < MAX_MATCH_LENGTH && !/['"%]/.test(text))
    return text.match(TOKEN)?.map((token) => (token === '?' ? '' : token)) ?? [];
  const tokens: string[] = [];
  for (const [token, quote, quoted] of text.matchAll(TOKEN)) {
    if (tokens.length > maxCount) throw createLineError(line, 'has more values than the header declares');
    if (quote && quoted === undefined) throw createLineError(line, 'has a quote that is not closed');
    if (quoted !== undefined) tokens.push(quoted.replace(/\\(.)/g, (_, char: string) => ESCAPES.get(char) ?? char));
    else if (token[0] !== '%') tokens.push(token === '?' ? '' : token);
  }
  return tokens;
}

/** `format` is a pattern of Java's `SimpleDateFormat`, which accepts numbers without padding. */
function createDateConverter(format: string): Attribute['convertDate'] {
  const pattern = format.replace(/'[^']*'|[ZX]+|(?<![a-z])(MM|dd|HH|hh)(?![a-z])/gi, (token, paddedField) =>
    paddedField ? token[0] : token[0] === "'" ? token : 'ZZZ',
  );
  const hasShortYear = /(?<!y)yy(?!y)/.test(format);
  return (text, line) => {
    const date = DateTime.fromFormat(text, pattern, { zone: 'utc', locale: 'en-US' });
    if (!date.isValid)
      throw createLineError(line, `has ${quoteCell(text)}, which is not a date in the format ${quoteCell(format)}`);
    // The century of a two-digit year is inferred from the whole column.
    return hasShortYear ? date.toFormat('d-MMM-yy HH:mm:ss.SSS') : formatDate(date.toMillis());
  };
}

function parseAttribute([, name, typeName, ...rest]: readonly string[], line: number): Attribute {
  const declaredType = TYPES.get(typeName?.toLowerCase());
  if (!declaredType) throw createLineError(line, 'declares an attribute that is not numeric, nominal, string or date');
  if (declaredType === 'category') return { name, declaredType, declaredLabels: rest, sparseDefault: rest[0] };
  const [format = 'yyyy-MM-dd'] = declaredType === 'date' ? rest : [];
  const isIso = format.startsWith('yyyy-MM-dd');
  // Luxon throws for a 24-hour field with AM or PM.
  if (!isIso && (!DATE_FORMAT.test(format) || /H.*a|a.*H/s.test(format.replace(/'[^']*'/g, ''))))
    throw createLineError(line, `declares the date format ${quoteCell(format)}, which is not supported`);
  const convertDate = isIso ? undefined : createDateConverter(format);
  return { name, declaredType, sparseDefault: declaredType === 'number' ? '0' : null, convertDate };
}

function parseSparseRow(
  tokens: readonly string[],
  attributes: readonly Attribute[],
  line: number,
): Map<number, string> {
  if (tokens.indexOf('}') !== tokens.length - 1 || tokens.length % 2 === 1) {
    throw createLineError(line, 'is not a sparse row of indices and values in one pair of braces');
  }
  const row = new Map<number, string>();
  for (let position = 1; position < tokens.length - 1; position += 2) {
    const [index, value] = [Number(tokens[position]), tokens[position + 1]];
    if (!attributes[index])
      throw createLineError(line, `names attribute ${quoteCell(tokens[position])}, which is not declared`);
    row.set(index, value && (attributes[index].convertDate?.(value, line) ?? value));
  }
  return row;
}

function parseDenseRow(tokens: string[], attributes: readonly Attribute[], line: number): string[] {
  if (tokens.length !== attributes.length)
    throw createLineError(
      line,
      `has ${formatCount(tokens.length, 'value')}, but the header declares ${attributes.length}`,
    );
  return tokens.map((value, index) => value && (attributes[index].convertDate?.(value, line) ?? value));
}

export async function readArff(texts: TextStream, context: ReadContext): Promise<RawTable> {
  const attributes: Attribute[] = [];
  const sparseDefaults: unknown[] = [];
  const collector = new RowCollector(context.limits, sparseDefaults);
  let isDataSection = false;
  await forEachLine(texts, (text, line) => {
    const tokens = tokenize(text, line, isDataSection ? 2 * attributes.length + 2 : context.limits.distinctTexts);
    if (tokens.length === 0) return;
    if (isDataSection) {
      const row = (text.trimStart()[0] === '{' ? parseSparseRow : parseDenseRow)(tokens, attributes, line);
      return collector.add(row, line, attributes.length, text.length);
    }
    const keyword = tokens[0].toLowerCase();
    if (keyword === '@attribute') {
      const attribute = parseAttribute(tokens, line);
      assertShapeWithinLimits(context.limits, 0, attributes.push(attribute));
      sparseDefaults.push(attribute.sparseDefault);
    } else if (keyword === '@data') isDataSection = true;
    else if (keyword !== '@relation') throw createLineError(line, 'should start with @relation, @attribute or @data');
  });
  return {
    header: attributes.map(({ name }) => name),
    declarations: attributes.map(({ declaredType, declaredLabels }) => ({ declaredType, declaredLabels })),
    blocks: collector.finish(),
    locationUnit: 'line',
  };
}
