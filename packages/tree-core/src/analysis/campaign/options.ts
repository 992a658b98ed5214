import { PRIOR_OPTIONS } from '../../model/predict/prior.ts';
import { createOptionError } from '../../runtime/errors.ts';
import type { OptionSpecs, OptionValues, ResolvedOptions } from '../../runtime/options.ts';
import { parseOptions } from '../../runtime/options.ts';
import { findColumn } from '../../table/lookup.ts';
import type { Table } from '../../table/table.ts';

const UNBOUNDED = Number.MAX_SAFE_INTEGER;

export const CAMPAIGN_OPTIONS = {
  class: { type: 'text', placeholder: 'VALUE', help: 'The class that has the value. Default: the rarer of two.' },
  value: {
    type: 'text',
    placeholder: 'N|COL',
    help: 'The gain from contacting a row of that class: a number or a column. Required.',
  },
  cost: { type: 'text', placeholder: 'N|COL', help: 'The cost of contacting a row: a number or a column. Required.' },
  successRate: {
    type: 'number',
    min: 0,
    max: 1,
    default: 1,
    help: 'The fraction of contacts with that class that achieve the gain.',
  },
  ...PRIOR_OPTIONS,
  budget: { type: 'number', min: 0, max: UNBOUNDED, help: 'The maximum total cost.' },
  top: { type: 'integer', min: 0, max: UNBOUNDED, help: 'The maximum number of rows, instead of a budget.' },
} as const satisfies OptionSpecs;

export type CampaignOptions = Omit<OptionValues<typeof CAMPAIGN_OPTIONS>, AmountKey> & {
  readonly [Key in AmountKey]?: number | string;
};
export type CampaignSettings = ResolvedOptions<typeof CAMPAIGN_OPTIONS> & Readonly<Record<AmountKey, string>>;
export type AmountKey = 'value' | 'cost';

export function parseCampaignOptions(options: CampaignOptions): CampaignSettings {
  const settings = parseOptions(CAMPAIGN_OPTIONS, {
    ...options,
    value: options.value?.toString(),
    cost: options.cost?.toString(),
  });
  const { value, cost, budget, top } = settings;
  if (!value?.trim() || !cost?.trim())
    throw createOptionError(value?.trim() ? 'cost' : 'value', 'is required: a number, or the name of a column.');
  if (budget !== undefined && top !== undefined)
    throw createOptionError('top', 'cannot be combined with `budget`.', 'budget');
  return { ...settings, value, cost };
}

/** The columns that `value` and `cost` name. */
export function listAmountColumns({ value, cost }: CampaignSettings): string[] {
  return [value, cost].filter((text) => Number.isNaN(Number(text)));
}

/** The value or cost: a constant, or one per row with NaN where its column has none. */
export function readAmounts(table: Table, settings: CampaignSettings, key: AmountKey): number | Float64Array {
  const text = settings[key];
  const constant = Number(text);
  if (!Number.isNaN(constant)) {
    if (constant >= 0 && constant <= UNBOUNDED) return constant;
    throw createOptionError(key, `must be a number of at least 0 or a column, not "${text}".`);
  }
  const column = findColumn(table, text);
  if (column?.type !== 'number')
    throw createOptionError(
      key,
      `must be a number or a numeric column, but "${text}" is ${column ? `a ${column.type} column` : 'neither'}.`,
    );
  const negativeRow = key === 'cost' ? column.values.findIndex((amount) => amount < 0) : -1;
  if (negativeRow < 0) return column.values;
  throw createOptionError(
    key,
    `names "${column.name}", which is negative (${column.values[negativeRow]}) in row ${negativeRow + 1}.`,
  );
}
