/** In ems. It overestimates for common sans-serif fonts, because no font metrics are available. */
function estimateCharWidth(char: string): number {
  if (/[ijlft.,:;'!|\s]/.test(char)) return 0.34;
  if (/[MWmw@%]/.test(char)) return 1;
  if (/[r()-]/.test(char)) return 0.42;
  if (/[a-z]/.test(char)) return 0.6;
  if (/\d/.test(char)) return 0.64;
  return char < '\u0250' ? 0.8 : 1.1;
}

export function estimateTextWidth(text: string, fontSize: number): number {
  let width = 0;
  for (const char of text) width += estimateCharWidth(char);
  return width * fontSize;
}

/** Splits `text` after each character at which a line may break. */
export function splitWords(text: string): string[] {
  return text.split(/(?<=[ _/]|\S-)/);
}

/** Wraps to `width`, after spaces and hyphens if possible. It never truncates. */
export function wrapText(text: string, width: number, fontSize: number): string[] {
  const lines = [''];
  for (const word of splitWords(text)) {
    for (const piece of estimateTextWidth(word, fontSize) > width ? word : [word]) {
      const line = lines[lines.length - 1];
      if (line && estimateTextWidth((line + piece).trimEnd(), fontSize) > width) lines.push(piece);
      else lines[lines.length - 1] += piece;
    }
  }
  return lines.map((line) => line.trimEnd());
}
