import type { Feature, Model, Table } from '@leafwise/tree-core';
import { WEIGHT_OPTIONS } from '@leafwise/tree-core/internal';
import type { Flags } from '../terminal/flags.ts';
import { parseFlags } from '../terminal/flags.ts';
import { loadModelTable } from './model.ts';

/** `loadModelTable` that also loads the column `weight`, instead of the model's weight column. */
export async function loadWeightedTable(
  file: string,
  flags: Flags,
  model: Model,
  required?: Feature[],
): Promise<Table> {
  const { weight = model.settings.weight } = parseFlags(WEIGHT_OPTIONS, flags);
  return (await loadModelTable(file, flags, { ...model, settings: { ...model.settings, weight } }, required)).table;
}
