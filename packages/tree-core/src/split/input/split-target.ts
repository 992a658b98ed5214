import type { TargetColumn, Task } from '../../table/target-column.ts';

/** The target as the splitter reads it, indexed by row. */
export type SplitTarget =
  | {
      readonly kind: 'classes';
      readonly codes: Int32Array;
      /** One per class; all 1 unless `balance` or `costs` is set. */
      readonly classWeights: Float64Array;
    }
  | { readonly kind: 'number'; readonly values: Float64Array }
  /** A boosting round: see `Gradients`. */
  | { readonly kind: 'gradient'; readonly packed: Float64Array; readonly units: Float64Array };

/** How the splitter accumulates a target. Its additive sums are converted to node statistics when a node is stored. */
export interface SumLayout {
  /** The task that defines the node statistics. */
  readonly task: Task;
  /** One weight per class; or the sums at WEIGHT, SUM and, for a numeric target, SQUARES. */
  readonly sumCount: number;
  readonly nodeStatCount: number;
  /** Null unless the sums are class weights. */
  readonly classes: Extract<SplitTarget, { kind: 'classes' }> | null;
}

export function getSumLayout(splitTarget: SplitTarget): SumLayout {
  switch (splitTarget.kind) {
    case 'classes': {
      const { length } = splitTarget.classWeights;
      return { task: 'classification', sumCount: length, nodeStatCount: length, classes: splitTarget };
    }
    case 'number':
      return { task: 'regression', sumCount: 3, nodeStatCount: 3, classes: null };
    case 'gradient':
      return { task: 'regression', sumCount: 2, nodeStatCount: 3, classes: null };
  }
}

/** Without `classWeights`, every class has weight 1. A score task has no values here: see `ScoreSearch`. */
export function createSplitTarget(targetColumn: TargetColumn, classWeights?: Float64Array): SplitTarget {
  switch (targetColumn.task) {
    case 'classification': {
      const { codes, classes } = targetColumn;
      return { kind: 'classes', codes, classWeights: classWeights ?? new Float64Array(classes.length).fill(1) };
    }
    case 'regression':
      return { kind: 'number', values: targetColumn.values };
    case 'treatment':
    case 'survival':
      return { kind: 'number', values: new Float64Array(0) };
  }
}

/** The weight of a row's class; 1 for a target without classes. */
export function getClassWeight({ classes }: SumLayout, row: number): number {
  return classes ? classes.classWeights[classes.codes[row]] : 1;
}
