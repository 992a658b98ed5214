import { READ_OPTIONS } from '@leafwise/table-io/options';
import type { Model } from '@leafwise/tree-core';
import { type Feature, LeafwiseError, type OptionSpecs } from '@leafwise/tree-core';
import { createOptionError } from '@leafwise/tree-core/internal';
import type { WarehouseTable } from '@leafwise/warehouse';
import { WAREHOUSE_OPTIONS } from '@leafwise/warehouse/options';
import { type Flags, parseFlags } from '../terminal/flags.ts';
import { formatMessage } from '../terminal/messages.ts';
import { printNotice } from '../terminal/output.ts';
import { getDefinitions } from './derive.ts';
import { addErrorContext } from './query.ts';

export const SOURCE_OPTIONS = {
  table: { type: 'text', placeholder: 'NAME', help: 'The PostgreSQL or Trino table, such as sales.orders.' },
  import: { type: 'boolean', help: 'Load the rows into memory, where every learner and option is supported.' },
  ...WAREHOUSE_OPTIONS,
} as const satisfies OptionSpecs;

/** The features with a label that does not round-trip through a number, such as 007 or 1.50. */
export function listVerbatimCategories(features: readonly Feature[]): string[] {
  return features
    .filter(({ labels }) => labels.some((label) => String(Number(label)) !== label))
    .map(({ name }) => name);
}

export interface WarehouseColumns {
  /** The columns to read as categories, if the table has them. */
  readonly categories?: readonly string[];
  /** A model whose derived columns are added to the table. */
  readonly model?: Model;
}

/** Opens the table at `url` for one operation. SIGINT cancels the running query. */
export async function withWarehouse<T>(
  url: string,
  flags: Flags,
  operation: (source: WarehouseTable) => Promise<T>,
  { categories = [], model }: WarehouseColumns = {},
): Promise<T> {
  const { formatEngineError, toSurveyOptions, withWarehouseTable } = await import('@leafwise/warehouse');
  const { table, pullCells } = parseFlags(SOURCE_OPTIONS, flags);
  if (table === undefined && !url.startsWith('duckdb:'))
    throw createOptionError('table', 'is required with this URL, as in `table: sales.orders`.');
  const controller = new AbortController();
  const { signal } = controller;
  const labelSources = (model?.input?.sources ?? []).filter(({ type }) => type === 'category').map(({ name }) => name);
  const options = {
    ...toSurveyOptions(parseFlags(READ_OPTIONS, flags), url),
    categoricalIfPresent: [...categories, ...labelSources],
    derive: getDefinitions(flags),
    model,
    pullCells,
    signal,
  };
  const abort = (): void => controller.abort();
  process.once('SIGINT', abort);
  try {
    return await withWarehouseTable({ url, table }, options, (source) => {
      for (const notice of source.survey.notices) printNotice(formatMessage(notice, Object.keys(READ_OPTIONS)));
      return operation(source);
    });
  } catch (error) {
    if (!(error instanceof LeafwiseError)) throw error;
    const { code, message, details } = error;
    if (code === 'SOURCE_FAILED') throw new LeafwiseError(code, `${message} ${formatEngineError(error, url)}`);
    if (!details.rowsRequiredBy) throw addErrorContext(error);
    throw new LeafwiseError(code, `${details.rowsRequiredBy} needs the rows in memory. Add --import.`, details);
  } finally {
    process.off('SIGINT', abort);
  }
}
