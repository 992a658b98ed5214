import type { Model, TreeModel } from '../model/model.ts';
import type { SqlDialect } from '../sql/sql-dialect.ts';
import type { Table } from '../table/table.ts';
import type { Task } from '../table/target-column.ts';
import { TASKS } from '../table/target-column.ts';
import type { PictureView } from './renderers/picture-options.ts';

export interface ExportContext extends PictureView {
  readonly dialect: SqlDialect;
  /** The table that SQL reads. */
  readonly tableName: string;
  /** The rows to count, if any. No prediction depends on it. */
  readonly table?: Table;
  /** The report suppresses smaller counts. */
  readonly minCount: number;
}

/** One export format. `Supported` is the subset of models that it represents exactly. */
export interface Exporter<Supported extends Model = Model> {
  readonly mediaType: string;
  /** Without the dot. */
  readonly extension: string;
  readonly tasks: readonly Task[];
  /** Completes "The format requires …" for a model that is not supported. */
  readonly requirement: string;
  /** The format cannot compute a derived feature, so a model that uses one is rejected. */
  readonly needsRawFeatures?: boolean;
  /** The options of a `PictureView` that it reads. Any other is rejected. */
  readonly viewOptions?: readonly (keyof PictureView)[];
  supports(model: Model): model is Supported;
  write(model: Supported, context: ExportContext): string | Uint8Array;
  /** The input that the format cannot read as `predict` does, and what to pass instead; or what a picture omits. */
  listLimitations?(model: Supported, context: ExportContext): string[];
}

/** The tasks of the interchange formats, which predict only a class or a number. */
export const INTERCHANGE_TASKS = ['classification', 'regression'] as const;

export const ANY_MODEL = {
  tasks: TASKS,
  requirement: 'a model',
  supports: (_model: Model): _model is Model => true,
};

export const SINGLE_TREE = {
  tasks: TASKS,
  requirement: 'a single tree',
  supports: (model: Model): model is TreeModel => model.kind === 'tree',
};

export const TREE_PICTURE = {
  ...SINGLE_TREE,
  viewOptions: ['class', 'member', 'alpha', 'fold', 'node', 'depth'] as const,
};
