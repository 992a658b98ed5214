import { LeafwiseError } from '@leafwise/tree-core';
import { formatNames, matchName } from '@leafwise/tree-core/internal';
import { stringifyValue } from '../../raw/chunk.ts';
import { findHeader, HEADER_SAMPLE_ROWS } from '../../raw/header.ts';
import type { ColumnDeclaration, RawTable } from '../../raw/raw-table.ts';
import { RowCollector } from '../../raw/row-collector.ts';
import type { ReadContext } from '../../read-context.ts';
import { type ByteStream, readAllBytes } from '../../source/bytes.ts';
import { parseSheet, type Sheet } from './parse-sheet.ts';
import { openWorkbook, type Workbook, type Worksheet } from './workbook.ts';

/** Beyond this many, empty columns no longer count in names such as `unnamed_3`. */
const MAX_EMPTY_COLUMNS = 100;
/** A longer run of empty rows in a file to score separates stray cells from the table. */
const MAX_EMPTY_ROWS = 1000;

function selectSheet(workbook: Workbook, context: ReadContext): { name: string; sheet: Sheet } {
  const { settings, notices, modelLayout, limits } = context;
  const { sheets } = workbook;
  const names = sheets.map(({ name }) => name);
  const parse = ({ name, readXml }: Worksheet): { name: string; sheet: Sheet } => ({
    name,
    sheet: parseSheet(readXml(), workbook, limits),
  });
  if (settings.sheet !== undefined) {
    const requested = sheets[matchName(names, settings.sheet)] ?? sheets[Number(settings.sheet) - 1];
    if (requested) return parse(requested);
    const message = `There is no sheet "${settings.sheet}". The sheets are ${formatNames(names)}.`;
    throw new LeafwiseError('BAD_OPTION', message, { option: 'sheet', sheets: names });
  }
  const filledSheets = sheets.length === 1 ? sheets : sheets.filter(({ readXml }) => /<(\w+:)?(v|is)>/.test(readXml()));
  const modelSheet = sheets[matchName(names, modelLayout.sheet ?? '')];
  const getPriority = (sheet: Worksheet): number => (sheet === modelSheet ? 0 : sheet.isHidden ? 2 : 1);
  let selected: ReturnType<typeof parse> | undefined;
  for (const worksheet of filledSheets.toSorted((first, second) => getPriority(first) - getPriority(second))) {
    if (selected && worksheet.isHidden) break;
    const parsed = parse(worksheet);
    // Skip cover sheets and notes, which have one column or one row.
    const isTable = worksheet === modelSheet || (parsed.sheet.rows.size > 1 && parsed.sheet.percentMajorities.size > 1);
    if (parsed.sheet.rows.size > 0 && (isTable || !selected)) selected = parsed;
    if (isTable && selected) break;
  }
  if (!selected) throw new LeafwiseError('EMPTY_TABLE', 'The workbook is empty.');
  if (filledSheets.length > 1) {
    const message = `Read the sheet "${selected.name}" of ${formatNames(names)}. \`sheet\` chooses another.`;
    notices.push({ kind: 'sheet', column: null, message, option: 'sheet' });
  }
  return selected;
}

function declareColumn({ percentMajorities, uncalculatedCells }: Sheet, column: number): ColumnDeclaration {
  const address = uncalculatedCells.get(column);
  return {
    isPercentFormatted: (percentMajorities.get(column) ?? 0) > 0,
    readError:
      address && `has a formula without a stored result in ${address}. Open the workbook in a spreadsheet and save it`,
  };
}

function readSheet(sheet: Sheet, context: ReadContext): RawTable {
  const usedColumns = [...sheet.percentMajorities.keys()].sort((first, second) => first - second);
  const width = (usedColumns.at(-1) ?? -1) + 1;
  const columns = width > usedColumns.length + MAX_EMPTY_COLUMNS ? usedColumns : [...new Array(width).keys()];
  const getCells = (line: number): unknown[] => {
    const cells = sheet.rows.get(line) ?? [];
    return columns.length === width ? cells : columns.map((column) => cells[column]);
  };
  const lines = [...sheet.rows.keys()].sort((first, second) => first - second);
  const sampleRows = lines
    .slice(0, HEADER_SAMPLE_ROWS + (context.settings.headerRow ?? 0))
    .map((line) => ({ cells: Array.from({ ...getCells(line), length: columns.length }, stringifyValue), line }));
  const { names, dataStart, ...headerLayout } = findHeader(sampleRows, 'row', context);
  const collector = new RowCollector(context.limits);
  for (let index = dataStart; index < lines.length; index++) {
    const gapStart = index > 0 && context.featureNames ? lines[index - 1] + 1 : lines[index];
    if (lines[index] - gapStart <= MAX_EMPTY_ROWS)
      for (let line = gapStart; line < lines[index]; line++) collector.add([], line, columns.length);
    collector.add(getCells(lines[index]), lines[index], columns.length);
  }
  return {
    header: names,
    ...headerLayout,
    declarations: columns.map((column) => declareColumn(sheet, column)),
    blocks: collector.finish(),
    locationUnit: 'row',
  };
}

export async function readXlsx(bytes: ByteStream, context: ReadContext): Promise<RawTable> {
  const file = new Uint8Array(await readAllBytes(bytes, context.limits, 'documentBytes'));
  try {
    const workbook = openWorkbook(file, context.limits);
    const { name, sheet } = selectSheet(workbook, context);
    return { ...readSheet(sheet, context), sheet: name, sheets: workbook.sheets.map((worksheet) => worksheet.name) };
  } catch (error) {
    if (error instanceof LeafwiseError) throw error;
    const message = 'The file is truncated, damaged, or a zip archive that is not an .xlsx workbook.';
    throw new LeafwiseError('BAD_FILE', `${message} Unzip it, or save the table again as .xlsx or CSV.`);
  }
}
