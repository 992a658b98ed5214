import { readFileSync } from 'node:fs';

/** The code block of docs/serving.md in `language`, and the output that the comment on its last line states. */
export function readRecipe(language: string): { source: string; output: string } {
  const page = readFileSync(new URL('../docs/serving.md', import.meta.url), 'utf8');
  const [source] = page.split(`\`\`\`${language}\n`)[1].split('```');
  return { source, output: `${/(?:\/\/|#) ([^\n]*)\n$/.exec(source)?.[1]}\n` };
}
