import { once } from 'node:events';

// Streams bytes from a worker to the main thread, one chunk at a time. A channel is identified by its name, so a
// request that is sent twice has no port to transfer.

export async function sendChunks(channelName: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const channel = new BroadcastChannel(channelName);
  try {
    for await (const chunk of chunks) {
      channel.postMessage(chunk);
      await once(channel, 'message');
    }
  } finally {
    channel.close();
  }
}

/** Calls `write` with each chunk. The sender continues when `write` calls `done`. */
export function receiveChunks(channelName: string, write: (chunk: Uint8Array, done: () => void) => void): Disposable {
  const channel = new BroadcastChannel(channelName);
  const stack = new DisposableStack();
  channel.onmessage = ({ data }) => write(data, () => stack.disposed || channel.postMessage(null));
  stack.defer(() => channel.close());
  return stack;
}
