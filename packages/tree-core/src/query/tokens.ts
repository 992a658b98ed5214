export interface Token {
  /** `unclosed` is a quote that runs to the end of the text. */
  readonly kind: 'word' | 'symbol' | 'quoted' | 'unclosed';
  /** Lower case for a word; the unescaped content for a quoted token. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const WORD = /[\p{L}\p{M}\p{N}]+(?:_[\p{L}\p{M}\p{N}]+)*/uy;
const SYMBOL = /<=|>=|!=|<>|==|&&|\|\||\.\.|\S/uy;
const SPACE = /\s*/y;
/** Word processors use typographic quotes, so each opening quote has its own closing quote. */
const CLOSING_QUOTES = new Map([
  ['"', '"'],
  ["'", "'"],
  ['`', '`'],
  ['“', '”'],
  ['‘', '’'],
]);

export function matchAt(pattern: RegExp, text: string, start: number): RegExpExecArray | null {
  pattern.lastIndex = start;
  return pattern.exec(text);
}

function readQuoted(text: string, start: number, closing: string): Token {
  let end = text.indexOf(closing, start + 1);
  while (end >= 0 && text[end + 1] === closing) end = text.indexOf(closing, end + 2);
  if (end < 0) return { kind: 'unclosed', text: text.slice(start + 1), start, end: text.length };
  return {
    kind: 'quoted',
    text: text.slice(start + 1, end).replaceAll(closing + closing, closing),
    start,
    end: end + 1,
  };
}

function readToken(text: string, start: number, previous: Token | undefined): Token {
  const closing = CLOSING_QUOTES.get(text[start]);
  // A quote directly after a word is an apostrophe or an inch sign, as in `Bachelor's` and `2" pipe`.
  if (closing && !(previous?.kind === 'word' && previous.end === start)) return readQuoted(text, start, closing);
  const word = matchAt(WORD, text, start)?.[0];
  if (word) return { kind: 'word', text: word.toLowerCase(), start, end: start + word.length };
  const symbol = matchAt(SYMBOL, text, start)?.[0] ?? text[start];
  return { kind: 'symbol', text: symbol === '’' ? "'" : symbol, start, end: start + symbol.length };
}

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  const skipSpace = (from: number): number => from + (matchAt(SPACE, text, from)?.[0].length ?? 0);
  for (let offset = skipSpace(0); offset < text.length; offset = skipSpace(tokens[tokens.length - 1].end)) {
    tokens.push(readToken(text, offset, tokens.at(-1)));
  }
  return tokens;
}
