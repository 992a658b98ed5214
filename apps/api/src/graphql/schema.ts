import { AliasEntryResolver, AliasResolver, PredictionDifferenceResolver } from './aliases/resolver.ts';
import { DatasetJoinResolver, JoinResolver } from './datasets/join-resolver.ts';
import { AppendedFileResolver } from './datasets/resolver.ts';
import {
  CampaignResolver,
  DatasetDriverResolver,
  LeafCampaignResolver,
  ModelDecisionResolver,
} from './decisions/resolver.ts';
import { DerivationResolver } from './derivations/resolver.ts';
import { ModelDiagnosisResolver, ScoreDiagnosisResolver } from './diagnosis/resolver.ts';
import { PreviewResolver } from './previews/resolver.ts';
import 'reflect-metadata';
import { type GraphQLSchema, isObjectType } from 'graphql';
import { buildSchemaSync } from 'type-graphql';
import { getDatasetScope } from '../services/scope.ts';
import type { ScopedSegment } from '../services/segments.ts';
import type { ChangePublisher } from '../storage/change-publisher.ts';
import { DatasetResolver, JobDatasetResolver } from './datasets/resolver.ts';
import { SourceResolver } from './datasets/source-resolver.ts';
import { DatasetType } from './datasets/types.ts';
import { EvaluateResolver, EvaluationResolver, FitResolver } from './evaluation/resolver.ts';
import { JobResolver } from './jobs/resolver.ts';
import { ExportResolver } from './models/export-resolver.ts';
import { DatasetModelResolver, JobModelResolver, ModelResolver } from './models/resolver.ts';
import { OptionResolver } from './options/resolver.ts';
import { PredictionResolver, PredictResolver, ScoringResolver } from './predictions/resolver.ts';
import { createRowsResolver } from './profiles/resolver.ts';
import { DatasetSegmentResolver, DiscoveryResolver, SegmentResolver } from './segments/resolver.ts';
import { DatasetSavedSegmentResolver, SavedSegmentResolver } from './segments/saved-resolver.ts';
import { SegmentType } from './segments/types.ts';
import { ServerResolver } from './server-resolver.ts';
import { EditingResolver } from './trees/editing-resolver.ts';
import { HonestyResolver, MemberResolver, TreeResolver } from './trees/resolver.ts';

const RESOLVERS = [
  ServerResolver,
  OptionResolver,
  JobResolver,
  JobDatasetResolver,
  JobModelResolver,
  DatasetResolver,
  AppendedFileResolver,
  DatasetJoinResolver,
  JoinResolver,
  DerivationResolver,
  SourceResolver,
  PreviewResolver,
  createRowsResolver(DatasetType, getDatasetScope),
  createRowsResolver(SegmentType, ({ scope }: ScopedSegment) => scope),
  DatasetSegmentResolver,
  SegmentResolver,
  DiscoveryResolver,
  DatasetSavedSegmentResolver,
  SavedSegmentResolver,
  DatasetModelResolver,
  ModelResolver,
  AliasResolver,
  AliasEntryResolver,
  PredictionDifferenceResolver,
  TreeResolver,
  MemberResolver,
  HonestyResolver,
  EditingResolver,
  PredictResolver,
  PredictionResolver,
  ScoringResolver,
  EvaluateResolver,
  EvaluationResolver,
  FitResolver,
  ModelDiagnosisResolver,
  ScoreDiagnosisResolver,
  ExportResolver,
  DatasetDriverResolver,
  ModelDecisionResolver,
  CampaignResolver,
  LeafCampaignResolver,
] as const;

export function createSchema(changes: ChangePublisher): GraphQLSchema {
  const schema = buildSchemaSync({ resolvers: RESOLVERS, pubSub: changes, validate: false });
  // Parameter decorators are applied from last to first, which reverses the arguments of every field.
  for (const type of Object.values(schema.getTypeMap()).filter(isObjectType)) {
    if (!type.name.startsWith('__'))
      for (const field of Object.values(type.getFields())) field.args = field.args.toReversed();
  }
  return schema;
}
