// A spreadsheet that splits on semicolons or tabs ignores quotes that do not start a field, so a formula can start
// after any of these separators. The lookahead spans apostrophes, which makes the guard reversible.
const FORMULA = String.raw`(?=(?:['"]|[^\S\t\r\n])*[=+\-@＝＋－＠])`;
const LEADING_CONTROL = String.raw`(?='*[\t\r\n])`;
const GUARD_POSITION = new RegExp(String.raw`(?:^|(?<=[;\t\r\n]))${FORMULA}|^${LEADING_CONTROL}`, 'g');
const GUARD = new RegExp(String.raw`(?:^|(?<=[;\t\r\n]))'${FORMULA}|^'${LEADING_CONTROL}`, 'g');
const MAY_NEED_GUARD = /[=+\-@＝＋－＠\t\r\n]/;
/** A spreadsheet reads these only as a number or a dash. */
const SAFE_SIGNED_TEXT = /^ *(?:[+-]\p{Sc}?[\d.,]+(?:[eE][+-]?\d+)?%?|[+-]+) *$/u;

/** Inserts an apostrophe wherever a spreadsheet could start a formula. */
export function addFormulaGuard(text: string): string {
  return !MAY_NEED_GUARD.test(text) || SAFE_SIGNED_TEXT.test(text) ? text : text.replace(GUARD_POSITION, "'");
}

/** The inverse of `addFormulaGuard`. */
export function removeFormulaGuard(text: string): string {
  return text.includes("'") ? text.replace(GUARD, '') : text;
}
