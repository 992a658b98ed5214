import { LeafwiseError } from '../../runtime/errors.ts';
import { formatNumber } from '../../statistics/format.ts';
import { MAX_CLASSES } from '../../task/classification/target.ts';
import type { EnsembleMember, EnsembleModel } from '../model.ts';
import type { ModelOrigin } from '../origin.ts';
import { throwInvalidModel } from '../serialize/invalid-model.ts';

/** The largest model file that is imported. A text format is parsed as one string. */
export const MAX_IMPORT_BYTES = 256 * 2 ** 20;

const LIMITS = {
  features: 100_000,
  classes: MAX_CLASSES,
  trees: 200_000,
  nodes: 4_000_000,
  'node values': 20_000_000,
  'category comparisons': 50_000_000,
  'graph entries': 20_000,
  'fields in a message': 20_000_000,
};

/** A raw column that a model of another library reads. */
export interface SourceColumn {
  readonly name: string;
  /** Markers of missing values besides the defaults. */
  readonly missing?: readonly string[];
}

/** A value that splits test, as a function of one raw column. */
export interface SourceInput {
  readonly column: number;
  /** The value for a missing cell: NaN unless it is imputed or encoded. */
  readonly missingValue: number;
  /** A number is rounded to float32 first. */
  readonly isFloat32?: boolean;
  /** A non-decreasing function of the float32 number. */
  readonly transform?: (value: number) => number;
  /** Set if the column holds labels. `otherValue` is the value of every label that `valueByLabel` omits. */
  readonly encoding?: { readonly valueByLabel: ReadonlyMap<string, number>; readonly otherValue: number };
}

export type SourceTest =
  | { readonly kind: 'less' | 'less-equal'; readonly threshold: number }
  | { readonly kind: 'member'; readonly values: readonly number[] };

export interface SourceLeaf {
  /** One per output of the tree. */
  readonly values: readonly number[];
  readonly cover?: number;
}

/** A value that passes `test` goes to the node `left`. */
export interface SourceSplit {
  readonly input: number;
  readonly test: SourceTest;
  readonly isMissingLeft: boolean;
  readonly left: number;
  readonly right: number;
  readonly gain?: number;
}

export type SourceNode = SourceLeaf | SourceSplit;

/** `nodes` may include some that `root` does not reach. */
export interface SourceTree extends Omit<EnsembleMember, 'tree'> {
  readonly nodes: readonly SourceNode[];
  readonly root: number;
}

/** What each reader returns. Its indices and numbers are validated when it is converted. */
export interface SourceModel extends Pick<EnsembleModel, 'base' | 'link' | 'notices'> {
  readonly origin: Pick<ModelOrigin, 'library' | 'objective' | 'cover'>;
  readonly columns: readonly SourceColumn[];
  /** False if the names of `columns` are generated from their positions. */
  readonly hasColumnNames: boolean;
  readonly inputs: readonly SourceInput[];
  /** Null for regression. */
  readonly classes: readonly string[] | null;
  readonly trees: readonly SourceTree[];
}

export function throwUnsupported(subject: string, remedy = ''): never {
  throw new LeafwiseError('UNSUPPORTED', `Cannot import ${subject}. ${remedy}`.trimEnd());
}

export function assertWithinLimit(subject: keyof typeof LIMITS, count: number): void {
  if (count <= LIMITS[subject]) return;
  const message = `The model has more than ${formatNumber(LIMITS[subject], 9)} ${subject}, the limit of an import.`;
  throw new LeafwiseError('LIMIT_EXCEEDED', message);
}

/** Validates a count that a file declares, before anything of that size is allocated. */
export function requireCount(subject: keyof typeof LIMITS, count: number): number {
  if (!Number.isInteger(count) || count < 1) throwInvalidModel(`the number of ${subject} is ${count}`);
  assertWithinLimit(subject, count);
  return count;
}

/** `0`, `1`, ..., each after `prefix`. */
export function listIndexNames(count: number, prefix = ''): string[] {
  return Array.from({ length: count }, (_, index) => `${prefix}${index}`);
}

/** The encoding of pandas categories: each label is its position. */
export function createCodeEncoding(labels: readonly string[], otherValue: number): SourceInput['encoding'] {
  return { valueByLabel: new Map(labels.map((label, code) => [label, code])), otherValue };
}
