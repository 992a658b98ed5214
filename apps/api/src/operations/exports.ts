import { type Condition, type ExportOptions, exportModel, htmlReport, LeafwiseError } from '@leafwise/tree-core';
import { listExportNotices } from '@leafwise/tree-core/internal';
import type { TableContext } from './define-operation.ts';
import { defineOperation } from './define-operation.ts';
import { findConditionError } from './selection.ts';
import { findLabeledTable } from './tree-nodes.ts';

export interface ExportRequest extends ExportOptions {
  readonly title: string;
  readonly segments: readonly { readonly name: string; readonly condition: Condition }[];
}

const MAX_TEXT_LENGTH = 8 * 2 ** 20;

function renderExport(context: TableContext, { title, segments, ...options }: ExportRequest): string | Uint8Array {
  const table = findLabeledTable(context);
  if (options.format !== 'html') return exportModel(context.model, options, table).content;
  const validSegments = table && segments.filter(({ condition }) => findConditionError(table, condition) === null);
  const { minCount, class: requestedClass } = options;
  return htmlReport(context.model, { title, table, segments: validSegments, minCount, class: requestedClass });
}

export const EXPORT_OPERATIONS = {
  exportText: defineOperation({ queue: 'analysis', reads: 'table' }, (context, request: ExportRequest) => {
    const content = renderExport(context, request);
    if (typeof content !== 'string')
      throw new LeafwiseError('UNSUPPORTED', `The ${request.format} format is binary. Download it from \`exportUrl\`.`);
    if (content.length <= MAX_TEXT_LENGTH) return content;
    const message = `The export has ${content.length} characters, and the limit is ${MAX_TEXT_LENGTH}.`;
    throw new LeafwiseError('LIMIT_EXCEEDED', `${message} Download it from \`exportUrl\`.`);
  }),
  listExportNotices: defineOperation({ queue: 'interactive', reads: 'model' }, ({ model }, options: ExportOptions) =>
    listExportNotices(model, options),
  ),
  exportFile: defineOperation({ queue: 'background', reads: 'table' }, (context, request: ExportRequest) => {
    const content = renderExport(context, request);
    return typeof content === 'string' ? new TextEncoder().encode(content) : content;
  }),
};
