import { LeafwiseError } from '@leafwise/tree-core';
import { toSurveyOptions, withWarehouseTable } from '@leafwise/warehouse';
import { getLocation } from '../config/catalog.ts';
import type { Connect } from '../operations/define-operation.ts';
import type { WorkerRequest } from './protocol.ts';

const CANCEL_POLL_INTERVAL_MS = 25;

export function createConnect({ remote }: Pick<WorkerRequest, 'remote'>): Connect {
  return async (name, { read = {}, ...options }, callback) => {
    if (!remote) throw new Error(`The operation opens "${name.table}", but does not declare \`connects\`.`);
    const location = getLocation(remote.catalog, name);
    const controller = new AbortController();
    const pollCancelFlag = (): void => {
      if (Atomics.load(remote.cancelFlag, 0)) controller.abort();
    };
    using _timer = setInterval(pollCancelFlag, CANCEL_POLL_INTERVAL_MS);
    pollCancelFlag();
    try {
      return await withWarehouseTable(
        location,
        { ...toSurveyOptions(read, location.url), ...options, signal: controller.signal },
        callback,
      );
    } catch (error) {
      if (!(error instanceof LeafwiseError)) throw error;
      const { code, message, details } = error;
      // The engine's own message may contain a host name or a path.
      if (code === 'SOURCE_FAILED')
        throw new LeafwiseError(
          code,
          `"${name.table}" could not be read from the source "${name.source}". Try again, or ask the server's operator.`,
        );
      if (code !== 'SOURCE_CHANGED' || !options.survey) throw error;
      throw new LeafwiseError(
        code,
        `${message} If it has changed since it was attached, refresh the dataset.`,
        details,
      );
    }
  };
}
