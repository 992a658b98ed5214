import { eastAsianWidth } from 'get-east-asian-width';
import { escapeInline } from './output.ts';

export type TextCell = string | number | null | undefined;

/** Matches numbers, percentages, lifts and intervals. */
const NUMERIC_CELL = /^[<>±+(-]?\d[\d\s.,%×x()e+–-]*$|^-?$/;

function getDisplayWidth(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  const visibleChars = [...text.replace(/[\p{Mn}\p{Cf}]/gu, '')];
  return visibleChars.reduce((width, char) => width + eastAsianWidth(char.codePointAt(0) ?? 0), 0);
}

/** Numeric columns other than the first are right-aligned. */
export function formatTable(header: readonly string[], rows: readonly (readonly TextCell[])[]): string {
  const lines = [header, ...rows].map((row) => header.map((_, column) => escapeInline(String(row[column] ?? ''))));
  const columnPadders = header.map((_, column) => {
    const width = lines.reduce((max, line) => Math.max(max, getDisplayWidth(line[column])), 0);
    const isRightAligned = column > 0 && lines.slice(1).every((line) => NUMERIC_CELL.test(line[column]));
    return (text: string): string => {
      const padding = ' '.repeat(width - getDisplayWidth(text));
      return isRightAligned ? padding + text : text + padding;
    };
  });
  const formatLine = (cells: string[]): string => cells.map((text, column) => columnPadders[column](text)).join('  ');
  return lines.map((cells) => formatLine(cells).trimEnd()).join('\n');
}
