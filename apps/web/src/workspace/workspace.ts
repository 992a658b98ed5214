import type { LearnerOptions } from '@leafwise/tree-core';
import { hasScoreTask, matchName, resolveOptions, SCORE_TARGET_OPTIONS } from '@leafwise/tree-core/internal';
import type { ResultOf } from 'gql.tada';
import { createContext, useContext } from 'react';
import type { Options } from '../api/graphql.ts';
import { graphql, type Task } from '../api/graphql.ts';

export const WORKSPACE = graphql(`
  query Workspace($dataset: String!) {
    datasets { name }
    dataset(name: $dataset) {
      id name rowCount isAttached target task weight weightType
      columns { name type notation orderedLabels expression }
      models {
        id name kind algorithm settings version createdAt isStale isEdited problem notices warnings leafCount memberCount
        target { name task classes arms label goal horizon }
        within { query description }
        threshold { label probability }
        origin { library cover }
      }
    }
  }
`);

export type Dataset = ResultOf<typeof WORKSPACE>['dataset'];
export type Model = Dataset['models'][number];
export type Target = Model['target'];

export type View =
  | 'setup'
  | 'data'
  | 'prepare'
  | 'findings'
  | 'tree'
  | 'segments'
  | 'grow'
  | 'evaluate'
  | 'predict'
  | 'share'
  | 'drift'
  | 'campaign';

type OutcomeInput = ReturnType<typeof graphql.scalar<'OutcomeOptions'>>;

export type Weights = Pick<Dataset, 'weight' | 'weightType'>;

export function getModelWeights({ settings }: Model): Weights {
  const { weight = null, weightType = null } = settings as Partial<Weights>;
  return { weight, weightType };
}

/** The options that make the target of `model` a treatment effect or a time to an event; null for another model. */
export function getOutcomeOptions({ target, settings }: Model): OutcomeInput | null {
  return hasScoreTask(target) ? (resolveOptions(SCORE_TARGET_OPTIONS, settings as object) as OutcomeInput) : null;
}

/** False if the dataset was read again with other columns, or if it lacks the target of an imported model. */
export function hasTargetColumns({ columns }: Dataset, model: Model): boolean {
  const { name, task } = model.target;
  const { treatment, event } = getOutcomeOptions(model) ?? {};
  const names = columns.map((item) => item.name);
  const [column, ...others] = [name, treatment ?? event ?? name].map((item) => columns[matchName(names, item)]);
  const needsNumber = task === 'regression' || task === 'survival';
  return column !== undefined && others.every(Boolean) && (!needsNumber || column.type === 'number');
}

/** The scope as the fields of an options input. */
export function toTargetOptions({ task, outcome, weight, weightType }: Workspace['scope']): Options {
  return { task, ...outcome, weight, weightType };
}

/** An imported model may name a weight column that the dataset lacks or cannot apply. A target is never its own weight. */
export function resolveWeights(dataset: Dataset, model: Model | undefined, target: string | null): Weights {
  const isUsable = ({ weight }: Weights): boolean =>
    !dataset.isAttached && weight !== target && dataset.columns.some(({ name }) => name === weight);
  const { weight = null, weightType = null } =
    [...(model ? [getModelWeights(model)] : []), dataset].find(isUsable) ?? {};
  return { weight, weightType };
}

/** The selected dataset and model, shared by all views. */
export interface Workspace {
  readonly dataset: Dataset;
  readonly datasetNames: readonly string[];
  readonly model: Model | undefined;
  /** `model`, unless the dataset's current columns do not fit it. Views of the dataset's rows use this one. */
  readonly applicableModel: Model | undefined;
  /** The common variables of dataset queries. The target and the weights are the model's if the dataset has them. */
  readonly scope: {
    readonly dataset: string;
    readonly target: string | null;
    readonly task: Task | null;
    readonly outcome: OutcomeInput | null;
  } & Weights;
  /** The model's task or, inside `RequireTarget`, that of `scope.target`. */
  readonly task: Task | null;
  readonly getViewHref: (view: View, parameters?: Record<string, string>) => string;
  /** Refetches the models' versions. Call it after an edit. */
  readonly refetch: () => void;
  /** `query` restricts the training rows; the default is all rows. */
  readonly openTrainingDialog: (query?: string) => void;
}

export const WorkspaceContext = createContext<Workspace | null>(null);

export function useWorkspace(): Workspace {
  const workspace = useContext(WorkspaceContext);
  if (!workspace) throw new Error('useWorkspace must be called inside a WorkspaceLayout.');
  return workspace;
}

/** The learner options of the selected model; empty without one. */
export function useModelSettings(): LearnerOptions {
  return (useWorkspace().model?.settings ?? {}) as LearnerOptions;
}

export function buildViewHref(view: View, parameters: Record<string, string>): string {
  return `/${view}?${new URLSearchParams(parameters)}`;
}
