import type { Diagnosis, DiagnosisOptions, ScoreRequest, Surrogate, Target } from '@leafwise/tree-core';
import { diagnoseModel, diagnoseScores } from '@leafwise/tree-core';
import type { TreeSketch, WeightOptions } from '@leafwise/tree-core/internal';
import { createTreeSketch } from '@leafwise/tree-core/internal';
import type { TableContext } from './define-operation.ts';
import { defineOperation } from './define-operation.ts';
import { withTableWeights } from './evaluation.ts';

export type SurrogateReport = Omit<Surrogate, 'model'> & { readonly target: Target; readonly sketch: TreeSketch };

export type DiagnosisReport = Omit<Diagnosis, 'scored' | 'surrogate'> & { readonly surrogate: SurrogateReport | null };

function toReport({ scored: _, surrogate, ...diagnosis }: Diagnosis): DiagnosisReport {
  if (!surrogate) return { ...diagnosis, surrogate };
  const { model, ...fields } = surrogate;
  return { ...diagnosis, surrogate: { ...fields, target: model.target, sketch: createTreeSketch(model) } };
}

function diagnoseStoredModel(
  context: TableContext,
  { weight, weightType, ...options }: DiagnosisOptions & WeightOptions,
): DiagnosisReport {
  const table = context.getTable('A diagnosis');
  return toReport(
    diagnoseModel(withTableWeights(context.model, table, { weight, weightType }), table, options, context.execution),
  );
}

export const DIAGNOSIS_OPERATIONS = {
  diagnoseModel: defineOperation({ queue: 'background', reads: 'table', isCached: true }, diagnoseStoredModel),
  diagnoseScores: defineOperation(
    { queue: 'background', reads: 'table', isCached: true },
    ({ getTable, execution }, request: ScoreRequest) =>
      toReport(diagnoseScores(getTable('A diagnosis'), request, execution)),
  ),
};
