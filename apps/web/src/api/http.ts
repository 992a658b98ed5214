import { parseResponseError } from './api-error.ts';
import type { Options } from './graphql.ts';
import { detectSessionExpiry } from './session-expiry.ts';

/** Calls a non-GraphQL route and throws an `ApiError` on failure. */
export async function sendRequest(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => null);
  if (response?.ok) return response;
  const body = await response?.json().catch(() => null);
  throw detectSessionExpiry(parseResponseError(body?.errors?.[0]));
}

/** Omits undefined values, and repeats the key of a list. */
export function formatQueryString(parameters: Options): string {
  const entries = Object.entries(parameters).flatMap(([key, value]) =>
    [value ?? []].flat().map((item) => [key, String(item)]),
  );
  return new URLSearchParams(entries).toString();
}

export function saveBlob(blob: Blob, filename: string): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Fetches `url` before saving, so that an error response is displayed and not saved as the file. */
export async function downloadFile(url: string, filename: string): Promise<void> {
  saveBlob(await (await sendRequest(url)).blob(), filename);
}
