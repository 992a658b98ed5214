import { formatAlternatives } from '../condition/describe.ts';
import { extractMemberModel } from '../model/ensemble-members.ts';
import { removeUnusedValues } from '../model/feature-labels.ts';
import type { Model } from '../model/model.ts';
import { getModelAlgorithm } from '../model/origin.ts';
import { listDerivedFeatures } from '../model/predict/bind-features.ts';
import { createOptionError, LeafwiseError } from '../runtime/errors.ts';
import { formatNames } from '../runtime/names.ts';
import { type OptionSpecs, type OptionValues, parseOptions } from '../runtime/options.ts';
import { SQL_DIALECTS } from '../sql/sql-dialect.ts';
import type { Table } from '../table/table.ts';
import { PYTHON_EXPORTER } from './code/python.ts';
import { TYPESCRIPT_EXPORTER } from './code/typescript.ts';
import type { Exporter } from './exporter.ts';
import { HTML_EXPORTER } from './html/report.ts';
import { ONNX_EXPORTER } from './onnx/onnx-model.ts';
import { DOT_EXPORTER, MERMAID_EXPORTER } from './picture/graph-text.ts';
import { SVG_EXPORTER } from './picture/svg-exporter.ts';
import { PMML_EXPORTER } from './pmml/pmml.ts';
import type { PictureView } from './renderers/picture-options.ts';
import { PICTURE_OPTIONS } from './renderers/picture-options.ts';
import { REPORT_OPTIONS } from './renderers/suppression.ts';
import { RULES_EXPORTER } from './rules/rules.ts';
import { SQL_EXPORTER } from './sql/select.ts';

export const EXPORTERS = {
  rules: RULES_EXPORTER,
  sql: SQL_EXPORTER,
  typescript: TYPESCRIPT_EXPORTER,
  python: PYTHON_EXPORTER,
  pmml: PMML_EXPORTER,
  onnx: ONNX_EXPORTER,
  svg: SVG_EXPORTER,
  dot: DOT_EXPORTER,
  mermaid: MERMAID_EXPORTER,
  html: HTML_EXPORTER,
} as const;

export type ExportFormat = keyof typeof EXPORTERS;
export const EXPORT_FORMATS = Object.keys(EXPORTERS) as ExportFormat[];

export const EXPORT_OPTIONS = {
  format: { type: 'choice', choices: EXPORT_FORMATS, default: 'rules', help: 'The export format.' },
  dialect: { type: 'choice', choices: SQL_DIALECTS, default: 'postgresql', help: 'The engine that will run the SQL.' },
  table: {
    type: 'text',
    placeholder: 'T',
    help: 'The table that the SQL reads, such as sales.customers. Default: data.',
  },
  ...REPORT_OPTIONS,
  ...PICTURE_OPTIONS,
} as const satisfies OptionSpecs;

export type ExportOptions = OptionValues<typeof EXPORT_OPTIONS>;

export interface ExportedFile {
  readonly content: string | Uint8Array;
  readonly mediaType: string;
  /** Without the dot. */
  readonly extension: string;
  /** The input that the format cannot read as `predict` does. */
  readonly notices: readonly string[];
}

/** The derived features of `model` that the format cannot compute. */
function listUnsupportedFeatures({ needsRawFeatures }: Exporter, model: Model): string[] {
  return needsRawFeatures ? listDerivedFeatures(model).map(({ name }) => name) : [];
}

function canExport(exporter: Exporter, model: Model): boolean {
  return (
    exporter.tasks.includes(model.target.task) &&
    exporter.supports(model) &&
    listUnsupportedFeatures(exporter, model).length === 0
  );
}

/** The tree of an ensemble that a picture shows. For an imported model it defaults to the first. */
function selectMember(model: Model, exporter: Exporter, view: PictureView): { shown: Model; notices: string[] } {
  const index = view.member ?? (model.origin && model.kind === 'ensemble' ? 0 : undefined);
  if (index === undefined || !exporter.viewOptions?.includes('member')) return { shown: model, notices: [] };
  if (model.kind !== 'ensemble') throw createOptionError('member', 'requires an ensemble.');
  if (view.alpha !== undefined) throw createOptionError('alpha', 'does not apply to a tree of an ensemble.');
  const shown = extractMemberModel(model, index, view.class);
  const notice = `The picture shows tree ${index} of the trees 0 to ${model.members.length - 1}. Choose another with \`member\`.`;
  return { shown, notices: view.member === undefined && model.members.length > 1 ? [notice] : [] };
}

/** The notices of `exportModel`, without writing the file. */
export function listExportNotices(model: Model, options: ExportOptions, table?: Table): string[] {
  const { format, table: tableName = 'data', ...context } = parseOptions(EXPORT_OPTIONS, options);
  const exporter: Exporter = EXPORTERS[format];
  const { shown, notices } = selectMember(model, exporter, context);
  const limitations = canExport(exporter, shown) && exporter.listLimitations?.(shown, { ...context, tableName, table });
  return [...notices, ...(limitations || [])];
}

/**
 * The format that the extension of `path` names. Each of `otherFormats` is its own extension. Throws `BAD_OPTION` if
 * it names none.
 */
export function inferExportFormat<Other extends string = never>(
  path: string,
  otherFormats: readonly Other[] = [],
): ExportFormat | Other {
  const extension = /[^/\\]\.([^./\\]+)$/.exec(path)?.[1].toLowerCase();
  if (extension === undefined) return EXPORT_OPTIONS.format.default;
  const formatByExtension = new Map<string, ExportFormat | Other>([
    ...EXPORT_FORMATS.map((name) => [EXPORTERS[name].extension, name] as const),
    ...otherFormats.map((name) => [name, name] as const),
  ]);
  const format = formatByExtension.get(extension);
  if (format) return format;
  const extensions = formatAlternatives([...formatByExtension.keys()].map((name) => `.${name}`));
  throw createOptionError(
    'out',
    `has the extension .${extension}, which names no export format. Use ${extensions}, or set \`format\`.`,
    'format',
  );
}

/**
 * Writes a model in another format. Throws `UNSUPPORTED` if the format cannot represent it exactly. With `table`,
 * pictures and the report count its rows, and SQL knows its column names.
 */
export function exportModel(model: Model, options: ExportOptions, table?: Table): ExportedFile {
  const { format, table: tableName = 'data', ...context } = parseOptions(EXPORT_OPTIONS, options);
  const exporter: Exporter = EXPORTERS[format];
  const { mediaType, extension, tasks, requirement } = exporter;
  for (const key of Object.keys(PICTURE_OPTIONS) as (keyof PictureView)[]) {
    if (context[key] === undefined || context[key] === false || exporter.viewOptions?.includes(key)) continue;
    const formats = formatAlternatives(EXPORT_FORMATS.filter((name) => EXPORTERS[name].viewOptions?.includes(key)));
    throw createOptionError(key, `applies only to ${formats}, not to \`format: ${format}\`.`, 'format');
  }
  const { shown } = selectMember(model, exporter, context);
  if (canExport(exporter, shown)) {
    const content = exporter.write(shown === model ? removeUnusedValues(model) : shown, {
      ...context,
      tableName,
      table,
    });
    return { content, mediaType, extension, notices: listExportNotices(model, options, table) };
  }
  const { task } = model.target;
  const derived = listUnsupportedFeatures(exporter, model);
  const problem = !tasks.includes(task)
    ? `does not support ${task}`
    : exporter.supports(model)
      ? `cannot compute the derived ${derived.length === 1 ? 'column' : 'columns'} ${formatNames(derived)}`
      : `requires ${requirement}; this model is ${getModelAlgorithm(model)}`;
  const alternatives = formatAlternatives(EXPORT_FORMATS.filter((other) => canExport(EXPORTERS[other], model)));
  throw new LeafwiseError('UNSUPPORTED', `The ${format} format ${problem}. Export it as ${alternatives}.`);
}
