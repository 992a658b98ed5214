import type { DiagnosisOptions, Task } from '@leafwise/tree-core';
import type { WeightType } from '@leafwise/tree-core/internal';
import { Ctx, Resolver, Root } from 'type-graphql';
import type { DiagnosisReport } from '../../operations/diagnosis.ts';
import type { Dataset } from '../../services/datasets.ts';
import { getDataset } from '../../services/datasets.ts';
import type { StoredModel } from '../../services/models.ts';
import { getDatasetScope, resolveModelWeights, resolveTarget } from '../../services/scope.ts';
import type { Context } from '../../services/services.ts';
import { datasetArg, targetArg, taskArg, weightArg, weightTypeArg } from '../arguments.ts';
import { DatasetType } from '../datasets/types.ts';
import { arg, field } from '../decorators.ts';
import { nullable } from '../define-type.ts';
import { ModelType } from '../models/types.ts';
import { DiagnosisInput } from '../options/types.ts';
import { DiagnosisType } from './types.ts';

const diagnosisArg = arg('options', nullable(DiagnosisInput), 'The class, and the size of the result.');

@Resolver(() => ModelType)
export class ModelDiagnosisResolver {
  @field(
    DiagnosisType,
    '`assess`, with calibration, a small tree that imitates the model, and the segments where it is most wrong.',
    'long',
  )
  async diagnose(
    @Root() { modelFile, target }: StoredModel,
    @Ctx() context: Context,
    @datasetArg name: string,
    @diagnosisArg options?: DiagnosisOptions,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
  ): Promise<DiagnosisReport> {
    const scope = getDatasetScope(await getDataset(context, name));
    const input = { ...options, ...resolveModelWeights(scope, { target: target.name, weight, weightType }) };
    return context.workers.run('diagnoseModel', { tableFile: scope.tableFile, modelFile }, input, {
      signal: context.signal,
    });
  }
}

@Resolver(() => DatasetType)
export class ScoreDiagnosisResolver {
  @field(DiagnosisType, '`Model.diagnose` for the predictions that another program wrote into the dataset.', 'long')
  diagnoseScores(
    @Root() dataset: Dataset,
    @Ctx() { workers, signal }: Context,
    @arg('scoreColumn', [String], 'The column of predictions or, for more than two classes, one per class.')
    scoreColumn: string[],
    @targetArg target?: string,
    @taskArg task?: Task,
    @diagnosisArg options?: DiagnosisOptions,
    @weightArg weight?: string,
    @weightTypeArg weightType?: WeightType,
  ): Promise<DiagnosisReport> {
    const scope = getDatasetScope(dataset);
    const request = { ...options, ...resolveTarget(scope, { target, task, weight, weightType }), scoreColumn };
    return workers.run('diagnoseScores', { tableFile: scope.tableFile }, request, { signal });
  }
}
