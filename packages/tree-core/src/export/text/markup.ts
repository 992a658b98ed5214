/** Characters that XML 1.0 cannot represent, even escaped. */
export const INVALID_XML_CHARACTER = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

/** Escapes text for an element or a quoted attribute of XML or HTML. */
export function escapeMarkup(text: string): string {
  return text.replace(/[&<>"'\t\n\r]/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** Replaces a line break by ↵, and any other control character by a space. */
export function toSingleLine(text: string): string {
  return text.replace(/\r\n?|[\n\u2028\u2029]/g, '↵').replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' ');
}

export function escapeDisplayText(text: string): string {
  return escapeMarkup(toSingleLine(text));
}
