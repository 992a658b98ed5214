const LIST_ITEM = /\s*"((?:[^"]|"")*)"\s*(?=,|$)|[^,]+/g;

/** Splits on commas outside double quotes. */
export function parseList(text: string): string[] {
  const items = [...text.matchAll(LIST_ITEM)].map(([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare.trim());
  return items.filter((item) => item !== '');
}

/** The inverse of `parseList`. */
export function formatList(items: readonly string[]): string {
  return items.map((item) => (/[,"]|^\s|\s$/.test(item) ? `"${item.replaceAll('"', '""')}"` : item)).join(',');
}
