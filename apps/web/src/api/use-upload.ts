import { useRef, useState } from 'react';
import { ApiError, parseResponseError } from './api-error.ts';
import type { Options } from './graphql.ts';
import { formatQueryString } from './http.ts';
import { detectSessionExpiry } from './session-expiry.ts';

export interface Upload {
  /** Null unless an upload is in progress. */
  readonly progress: { readonly name: string; readonly fraction: number } | null;
  readonly uploadFile: <ResponseBody>(route: string, parameters: Options, file: File) => Promise<ResponseBody>;
  readonly cancel: () => void;
}

/** Streams a file to an upload route. Uses XHR because `fetch` cannot report upload progress. */
export function useUpload(): Upload {
  const [progress, setProgress] = useState<Upload['progress']>(null);
  const activeRequest = useRef<XMLHttpRequest>(null);
  function uploadFile<ResponseBody>(route: string, parameters: Options, file: File): Promise<ResponseBody> {
    const request = new XMLHttpRequest();
    activeRequest.current = request;
    setProgress({ name: file.name, fraction: 0 });
    return new Promise<ResponseBody>((resolve, reject) => {
      request.open('POST', `${route}?${formatQueryString(parameters)}`);
      request.responseType = 'json';
      request.setRequestHeader('Content-Type', 'application/octet-stream');
      request.upload.onprogress = ({ loaded, total }) =>
        setProgress({ name: file.name, fraction: loaded / (total || 1) });
      request.onabort = () => reject(new ApiError('CANCELLED', 'The upload was cancelled.'));
      request.onerror = () => reject(parseResponseError(undefined));
      request.onload = () =>
        request.status < 300
          ? resolve(request.response)
          : reject(detectSessionExpiry(parseResponseError(request.response?.errors?.[0])));
      request.send(file);
    }).finally(() => setProgress(null));
  }
  return { progress, uploadFile, cancel: () => activeRequest.current?.abort() };
}
