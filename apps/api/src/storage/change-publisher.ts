import { EventEmitter, on } from 'node:events';

/** Notifies subscriptions that the job or model with an id has changed. */
export class ChangePublisher {
  private readonly events = new EventEmitter().setMaxListeners(0);

  publish(id: string): void {
    this.events.emit(`change:${id}`);
  }

  subscribe(id: string): AsyncIterableIterator<unknown> {
    return on(this.events, `change:${id}`);
  }

  /** Yields the current state, then the state after each change, until `isLast`. Subscribes before the first read. */
  watch<State>(
    id: string,
    readState: () => Promise<State>,
    isLast: (state: State) => boolean,
  ): AsyncIterableIterator<State> {
    const changes = this.subscribe(id);
    const stop = async (): Promise<IteratorResult<State>> => {
      await changes.return?.();
      return { done: true, value: undefined };
    };
    let phase: 'first' | 'later' | 'over' = 'first';
    const states: AsyncIterableIterator<State> = {
      async next() {
        if (phase === 'over' || (phase === 'later' && (await changes.next()).done)) return stop();
        const state = await readState().catch((error: unknown) => stop().then(() => Promise.reject(error)));
        phase = isLast(state) ? 'over' : 'later';
        return { done: false, value: state };
      },
      return: stop,
      [Symbol.asyncIterator]: () => states,
    };
    return states;
  }
}
