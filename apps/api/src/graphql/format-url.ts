/** Appends the defined `parameters` to `path` as a query string. A list repeats its key. */
export function formatUrl(
  path: string,
  parameters: Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>,
): string {
  const entries = Object.entries(parameters).flatMap(([key, value]): [string, string][] =>
    value === undefined ? [] : [value].flat().map((item) => [key, String(item)]),
  );
  return entries.length === 0 ? path : `${path}?${new URLSearchParams(entries)}`;
}
