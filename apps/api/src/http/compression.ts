import { constants } from 'node:zlib';
import compression from 'compression';
import type { RequestHandler } from 'express';
import { isLoopback } from '../config/settings.ts';

/** On loopback, sending a large file takes less time than compressing it. */
const MAX_LOOPBACK_BYTES = 4 * 2 ** 20;

/** Compresses text responses of 1 kB or more at a fast level, if the client accepts it. */
export function createApiCompression(): RequestHandler {
  return compression({
    level: constants.Z_BEST_SPEED,
    brotli: { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } },
    filter(request, response) {
      const isLarge = Number(response.getHeader('Content-Length')) > MAX_LOOPBACK_BYTES;
      return compression.filter(request, response) && !(isLarge && isLoopback(request.socket.remoteAddress ?? ''));
    },
  });
}
