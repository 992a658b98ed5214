import type { ResultOf } from 'gql.tada';
import { useEffect, useState } from 'react';
import { ApiError, toApiError } from '../api/api-error.ts';
import { runMutation } from '../api/client.ts';
import { graphql, type Options } from '../api/graphql.ts';

const PREVIEW_FILE = graphql(`
  mutation PreviewFile($content: String!, $filename: String!, $options: ReadOptions, $model: ID) {
    previewFile(content: $content, filename: $filename, options: $options, model: $model) {
      columns { name type } rows { cells } notices { message } sheets
    }
  }
`);

/** In Base64, this stays within the size limit of a GraphQL request. */
const MAX_PREVIEW_BYTES = 2 * 2 ** 20;
const DEBOUNCE_MS = 250;
const LINE_FEED = 10;

export type FilePreview = ResultOf<typeof PREVIEW_FILE>['previewFile'];

export interface PreviewState {
  readonly preview?: FilePreview;
  readonly error?: ApiError;
}

/** The whole file or, if it is large, its first lines. */
async function readFileStart(file: File): Promise<Uint8Array> {
  const bytes = new Uint8Array(await file.slice(0, MAX_PREVIEW_BYTES).arrayBuffer());
  if (file.size === bytes.length) return bytes;
  const end = bytes.lastIndexOf(LINE_FEED, -2) + 1;
  // In UTF-16LE a zero byte completes the line feed.
  return bytes.subarray(0, end + Number(end % 2 === 1 && bytes[end] === 0));
}

function encodeBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

async function fetchPreview(file: File, options: Options, model?: string, signal?: AbortSignal): Promise<PreviewState> {
  try {
    const variables = { content: encodeBase64(await readFileStart(file)), filename: file.name, options, model };
    return { preview: (await runMutation(PREVIEW_FILE, variables, signal)).previewFile };
  } catch (thrown) {
    const error = toApiError(thrown);
    // The start of a workbook or of a JSON document is not a valid file, which says nothing about the whole.
    const isTruncated = file.size > MAX_PREVIEW_BYTES && error.details.option === undefined;
    return { error: isTruncated ? new ApiError('UNSUPPORTED', 'This file is too large to preview.') : error };
  }
}

/** Reads the start of `file` with `options`. While `isPending`, the result is that of the previous arguments. */
export function useFilePreview(file: File, options: Options, modelId?: string): PreviewState & { isPending: boolean } {
  const [result, setResult] = useState<PreviewState & { file?: File; options?: Options }>({});
  useEffect(() => {
    const controller = new AbortController();
    const timer = setTimeout(async () => {
      const state = await fetchPreview(file, options, modelId, controller.signal);
      if (!controller.signal.aborted) setResult({ ...state, file, options });
    }, DEBOUNCE_MS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [file, options, modelId]);
  return { ...result, isPending: result.file !== file || result.options !== options };
}
