import type { ExportOptions } from '@leafwise/tree-core';
import { EXPORT_OPTIONS, resolveOptions } from '@leafwise/tree-core/internal';
import { Ctx, Resolver, Root } from 'type-graphql';
import { createExportRequest } from '../../services/export-request.ts';
import type { StoredModel } from '../../services/models.ts';
import type { Context } from '../../services/services.ts';
import { arg, field } from '../decorators.ts';
import { nullable } from '../define-type.ts';
import { formatUrl } from '../format-url.ts';
import { ExportInput } from '../options/types.ts';
import { ModelType } from './types.ts';

const exportArg = arg('options', nullable(ExportInput), 'Default: the `rules` format.');

@Resolver(() => ModelType)
export class ExportResolver {
  @field(
    String,
    'The model as rules, SQL, code, PMML or a diagram. Fails with `UNSUPPORTED` if the format cannot represent it exactly.',
    'long',
  )
  async export(
    @Root() model: StoredModel,
    @Ctx() context: Context,
    @exportArg options?: ExportOptions,
  ): Promise<string> {
    return context.workers.run('exportText', model, await createExportRequest(context, model, options));
  }

  @field([String], 'The input that an export cannot read as `predict` does, and what to pass instead.')
  exportNotices(
    @Root() { modelFile }: StoredModel,
    @Ctx() { workers }: Context,
    @exportArg options?: ExportOptions,
  ): Promise<string[]> {
    return workers.run('listExportNotices', { modelFile }, options ?? {});
  }

  @field(
    String,
    "The download URL of an export. The `html` format is an offline report of the tree, its leaves and the dataset's saved segments.",
    'plain',
  )
  exportUrl(@Root() { reference }: StoredModel, @exportArg options?: ExportOptions): string {
    resolveOptions(EXPORT_OPTIONS, options ?? {});
    return formatUrl('/download/export', { model: reference, ...options });
  }
}
