import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Prediction, PredictionInput } from '../operations/predictions.ts';
import { POOL_SIZES, type WorkerDispatcher } from '../workers/dispatcher.ts';

interface Batch {
  readonly inputs: PredictionInput[];
  readonly outputs: Promise<(Prediction | null)[]>;
}

/** Sends the single predictions that wait for a worker to it together, because a message costs more than a prediction. */
export class PredictionBatcher {
  private readonly openBatches = new Map<string, Batch>();
  private readonly limit = pLimit(POOL_SIZES.interactive);
  private readonly workers: WorkerDispatcher;

  constructor(workers: WorkerDispatcher) {
    this.workers = workers;
  }

  private openBatch(modelFile: string): Batch {
    const inputs: PredictionInput[] = [];
    const sendBatch = (): Batch['outputs'] => {
      this.openBatches.delete(modelFile);
      return this.workers.run('predictEach', { modelFile }, inputs);
    };
    return { inputs, outputs: setImmediate().then(() => this.limit(sendBatch)) };
  }

  async predict(modelFile: string, input: PredictionInput): Promise<Prediction> {
    const { inputs, outputs } = this.openBatches.getOrInsertComputed(modelFile, () => this.openBatch(modelFile));
    const index = inputs.push(input) - 1;
    // An input that failed is sent again by itself, which throws its error.
    return (await outputs)[index] ?? this.workers.run('predict', { modelFile }, input);
  }
}
