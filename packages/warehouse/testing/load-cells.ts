import { getCellsByColumn } from '../../../testing/read-text.ts';
import { type Location, type WarehouseOptions, withWarehouseTable } from '../src/index.ts';

/** Imports a table, and returns its cells and types by column name, with its notices. */
export function loadCells(location: Location, options: WarehouseOptions = {}) {
  return withWarehouseTable(location, options, async (source) => {
    const table = await source.load();
    const types = Object.fromEntries(table.columns.map(({ name, type }) => [name, type]));
    return { cells: getCellsByColumn(table), types, notices: source.survey.notices };
  });
}
