import { type MessagePort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { PARALLEL_TASKS } from '@leafwise/tree-core/internal';
import { serializeError } from './serialized-error.ts';
import {
  claimChunks,
  incrementCounter,
  REQUEST_COUNTER,
  RESPONSE_COUNTER,
  type TaskRequest,
  type WorkerResponse,
  waitForCounter,
} from './team-protocol.ts';

const { port, counters }: { port: MessagePort; counters: Int32Array } = workerData;

function postResponse(response: WorkerResponse): void {
  port.postMessage(response);
  incrementCounter(counters, RESPONSE_COUNTER);
}

function runChunks(request: TaskRequest): void {
  let runChunk: ((chunkIndex: number) => unknown) | undefined;
  try {
    for (const chunkIndex of claimChunks(request)) {
      runChunk ??= PARALLEL_TASKS.find(({ name }) => name === request.taskName)?.prepare(request.input as never);
      if (!runChunk) throw new Error(`No parallel task is registered with the name "${request.taskName}".`);
      postResponse({ chunkIndex, output: runChunk(chunkIndex) });
    }
  } catch (error) {
    postResponse(serializeError(error));
  }
}

for (;;) {
  const requestCount = Atomics.load(counters, REQUEST_COUNTER);
  const received = receiveMessageOnPort(port);
  if (received) runChunks(received.message);
  else waitForCounter(counters, REQUEST_COUNTER, requestCount, Infinity);
}
