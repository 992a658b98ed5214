/** Work divided into independent, numbered chunks. `prepare` runs once on each thread that takes a chunk. */
export interface ParallelTask<Input, Output> {
  readonly name: string;
  prepare(input: Input): (chunkIndex: number) => Output;
}

/** An executor: threads that run the chunks of a task. `map` blocks, and returns the results in chunk order. */
export interface Team {
  readonly size: number;
  map<Input, Output>(
    task: ParallelTask<Input, Output>,
    input: Input,
    chunkCount: number,
    onProgress?: (fraction: number) => void,
  ): Output[];
}

/** How a long call executes. It never changes the result. */
export interface ExecutionOptions {
  readonly team?: Team;
  /** Called with the completed fraction, from 0 to 1. It may throw to cancel the work. */
  readonly onProgress?: (fraction: number) => void;
}

export const SERIAL_EXECUTOR: Team = {
  size: 1,
  map(task, input, chunkCount, onProgress) {
    const runChunk = task.prepare(input);
    return Array.from({ length: chunkCount }, (_, chunkIndex) => {
      const output = runChunk(chunkIndex);
      onProgress?.((chunkIndex + 1) / chunkCount);
      return output;
    });
  },
};

/** Maps the progress of one stage, 0 to 1, onto the range `from .. to` of the whole. */
export function createProgressStage(execution: ExecutionOptions, from: number, to: number): ExecutionOptions {
  const { onProgress } = execution;
  return { team: execution.team, onProgress: onProgress && ((fraction) => onProgress(from + fraction * (to - from))) };
}
