import { extname } from 'node:path';

/** In the directory of this module: `.ts` in the source tree, `.js` in a bundle. */
export const CSV_WORKER_URL = new URL(`csv-worker${extname(import.meta.filename)}`, import.meta.url);
