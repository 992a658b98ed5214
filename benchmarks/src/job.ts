import type { LearnerOptions } from '@leafwise/tree-core';
import type { Shape } from './synthetic.ts';

/** What one implementation, Leafwise or a peer, is asked to time. */
export interface Job {
  readonly operation: 'train' | 'predict' | 'reasons' | 'campaign' | 'drivers' | 'read';
  /** Raw cells if `shape` is given, else a CSV file. */
  readonly file: string;
  readonly shape?: Shape;
  readonly target: string;
  readonly options: LearnerOptions;
  readonly threads: number;
  /** The number of timed runs whose median is reported. The default is 1. */
  readonly runs?: number;
}

export interface Measurement {
  readonly seconds: number;
  readonly peakMegabytes?: number;
  readonly leaves?: number;
  /** Accuracy or R² on the training rows, or the rows read. */
  readonly fit?: number;
}
