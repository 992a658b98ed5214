import { once } from 'node:events';

/** C0 and C1 control characters other than LF, and bidirectional overrides. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it must match
const CONTROL_CHARACTERS = /[\0-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
export const ERASE_LINE = '\r\x1b[K';

/** Prevents terminal escape injection by text from a file. */
function escapeControls(text: string): string {
  return text.replace(CONTROL_CHARACTERS, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** `escapeControls` that also escapes newlines, for a name or label within a line. */
export function escapeInline(text: string): string {
  return escapeControls(text.replaceAll('\t', '\\t')).replaceAll('\n', '\\n');
}

/** Prints the sections that are present, separated by blank lines. */
export function printText(...sections: (string | false | null | undefined)[]): void {
  process.stdout.write(`${escapeControls(sections.filter(Boolean).join('\n\n'))}\n`);
}

/** The escapes of `escapeControls` are valid JSON, so the value is unchanged. */
export function printJson(value: unknown): void {
  printText(JSON.stringify(value, null, 2));
}

/** Streams to standard output. Control characters are escaped only on a terminal. */
export async function printData(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array | string>): Promise<void> {
  const { stdout } = process;
  for await (const chunk of chunks)
    if (!stdout.write(stdout.isTTY ? escapeControls(Buffer.from(chunk).toString()) : chunk))
      await once(stdout, 'drain');
}

export function printNotice(message: string, label: 'note' | 'error' = 'note'): void {
  process.stderr.write(`${process.stderr.isTTY ? ERASE_LINE : ''}${label}: ${escapeControls(message)}\n`);
}
