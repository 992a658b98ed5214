import { basename } from 'node:path';
import type { ColumnSelection, ReadNotice, ScoringOptions } from '@leafwise/table-io';
import { READ_OPTIONS } from '@leafwise/table-io/options';
import type { Feature, JoinReport, Table } from '@leafwise/tree-core';
import { joinTables, LeafwiseError } from '@leafwise/tree-core';
import {
  assertAnyMatch,
  compactName,
  conformTable,
  describeJoin,
  describeRenamedColumns,
  formatNames,
  formatOptionReferences,
  getColumn,
  getReferencedOptions,
  listKeyCandidates,
  matchName,
  nameJoinedColumns,
  resolveJoinKeys,
} from '@leafwise/tree-core/internal';
import { isWarehouseUrl } from '@leafwise/warehouse/options';
import type { Flags } from '../terminal/flags.ts';
import { formatFlag, parseFlags } from '../terminal/flags.ts';
import { formatMessage } from '../terminal/messages.ts';
import { printNotice } from '../terminal/output.ts';
import type { JoinRequest } from './join.ts';
import { LAYOUT_KEYS } from './join.ts';
import type { LoadedTable } from './read-file.ts';
import { readWithProgress, reportReadNotices } from './read-file.ts';
import { withWarehouse } from './warehouse.ts';

/** One side of a join, before its columns are converted. */
interface JoinSide {
  readonly names: readonly string[];
  readColumns(selections: readonly ColumnSelection[]): Table;
}

/** Names the joined file in the errors of reading it, because the usual flags would change how the other is read. */
async function openJoinedFile({ file }: JoinRequest, open: () => Promise<JoinSide>): Promise<JoinSide> {
  const rethrow = (error: unknown): never => {
    if (!(error instanceof LeafwiseError) || error.code === 'NOT_FOUND') throw error;
    const keys = getReferencedOptions(error.details).filter((key) => LAYOUT_KEYS.includes(key));
    const message = formatOptionReferences(
      error.message,
      keys,
      (key, value = 'VALUE') => `--join-read ${formatFlag(key).slice(2)}=${value}`,
    );
    throw new LeafwiseError(error.code, `In the joined file "${basename(file)}": ${message}`, error.details);
  };
  const { names, readColumns } = await open().catch(rethrow);
  return {
    names,
    readColumns(selections) {
      try {
        return readColumns(selections);
      } catch (error) {
        return rethrow(error);
      }
    },
  };
}

/**
 * Joins two sides, and prints the match counts. `select` chooses among the names of the joined table; only those
 * columns and the keys are converted.
 */
function joinSides(
  left: JoinSide,
  right: JoinSide,
  { on, exactKeys }: JoinRequest,
  select: (names: readonly string[]) => readonly ColumnSelection[],
): { table: Table; names: readonly string[]; report: JoinReport } {
  const keys = resolveJoinKeys(on, left.names, right.names);
  const joinedNames = nameJoinedColumns(left.names, right.names, keys);
  const names = [...left.names, ...joinedNames.values()];
  const selections = new Map(select(names).map((selection) => [selection.name, selection]));
  const leftSelections = left.names.flatMap(
    (name) => selections.get(name) ?? (keys.some((key) => key.left === name) ? { name } : []),
  );
  const rightSelections = right.names.flatMap((name) => {
    const joinedName = joinedNames.get(name);
    if (joinedName !== undefined) return selections.has(joinedName) ? { ...selections.get(joinedName), name } : [];
    // A key that is specified to be labels on the left keeps its text on the right too.
    const { type, feature } = selections.get(keys.find((key) => key.right === name)?.left ?? name) ?? {};
    return { name, type: !feature && (type === 'category' || type === 'text') ? ('text' as const) : undefined };
  });
  const leftTable = left.readColumns(leftSelections);
  const rightTable = right.readColumns(rightSelections);
  // The names depend on the left columns that were not selected too, so they are assigned before the join.
  const columns = rightTable.columns.map((column) => ({
    ...column,
    name: joinedNames.get(column.name) ?? column.name,
  }));
  const { table, report } = joinTables(leftTable, { ...rightTable, columns }, { on: keys, exactKeys });
  assertAnyMatch(report);
  const selectedNames = new Map([...joinedNames].filter(([, name]) => selections.has(name)));
  const notices = [...report.notices, ...describeRenamedColumns(selectedNames)].map((notice) =>
    formatMessage(notice, ['exactKeys']),
  );
  for (const notice of [describeJoin(report), ...notices]) printNotice(notice);
  return {
    table: { ...table, columns: table.columns.filter(({ name }) => selections.has(name)) },
    names,
    report: { ...report, notices },
  };
}

/** Opens one side of a join, and adds its notices to `notices` when its columns are read. */
async function openJoinSide(file: string, flags: Flags, notices: ReadNotice[] = []): Promise<JoinSide> {
  const { convertColumns, omitColumnOptions, parseTable } = await import('@leafwise/table-io');
  if (isWarehouseUrl(file)) {
    const table = await withWarehouse(file, { ...omitColumnOptions(flags), derive: undefined }, (source) =>
      source.load(),
    );
    return {
      names: table.columns.map(({ name }) => name),
      readColumns: (selections) => convertColumns(table, selections),
    };
  }
  const { names, readColumns } = await readWithProgress(file, flags, parseTable);
  return {
    names,
    readColumns(selections) {
      const result = reportReadNotices(readColumns(selections));
      notices.push(...result.notices);
      return result.table;
    },
  };
}

/** `readTable` for a join. The options that name columns refer to the joined table. */
export async function readJoinedTable(file: string, flags: Flags, request: JoinRequest): Promise<LoadedTable> {
  const { orderReadColumns, selectColumns } = await import('@leafwise/table-io');
  const options = parseFlags(READ_OPTIONS, flags);
  const notices: ReadNotice[] = [];
  const left = await openJoinSide(file, flags, notices);
  const right = await openJoinedFile(request, () => openJoinSide(request.file, request.flags, notices));
  const { table, names, report } = joinSides(left, right, request, (joinedNames) =>
    selectColumns(joinedNames, options),
  );
  return { table: orderReadColumns(table, names, options), notices, join: report };
}

/** The left side of a file to score, which keeps every row and the original text of its cells. */
async function openScoredSide(
  file: string,
  flags: Flags,
  { on }: JoinRequest,
  scoring: ScoringOptions,
): Promise<JoinSide & Pick<LoadedTable, 'input'>> {
  const { omitColumnOptions, readTableToScore } = await import('@leafwise/table-io');
  if (isWarehouseUrl(file)) {
    const side = await openJoinSide(file, flags);
    return { ...side, input: () => side.readColumns(side.names.map((name) => ({ name }))) };
  }
  const keyNames = new Set(on.flatMap(listKeyCandidates).map(({ left }) => compactName(left)));
  const isExtraColumn = (name: string): boolean =>
    keyNames.has(compactName(name)) || scoring.isExtraColumn?.(name) === true;
  const { table, names, input } = reportReadNotices(
    await readWithProgress(file, flags, (source, options) =>
      readTableToScore(source, [], { ...omitColumnOptions(options), ...scoring, isExtraColumn }),
    ),
  );
  const readColumns = (selections: readonly ColumnSelection[]): Table => ({
    ...table,
    columns: selections.map(({ name }) => ({ ...getColumn(table, name), name })),
  });
  return { names, readColumns, input };
}

/** `readTableToScore` for a join: each feature is read from the file that has it. */
export async function readJoinedFeatures(
  file: string,
  flags: Flags,
  request: JoinRequest,
  required: readonly Feature[],
  scoring: ScoringOptions,
): Promise<LoadedTable> {
  const { getRequestedTypes } = await import('@leafwise/table-io');
  const features = [...required, ...(scoring.optional ?? [])];
  const left = await openScoredSide(file, flags, request, { ...scoring, optional: features });
  const right = await openJoinedFile(request, () => openJoinSide(request.file, request.flags));
  const featureByName = new Map<string, Feature>();
  const { table } = joinSides(left, right, request, (names) => {
    const missingNames = required.map(({ name }) => name).filter((name) => matchName(names, name) < 0);
    if (missingNames.length > 0) {
      const message = `The model needs ${formatNames(missingNames)}, which both files lack. The joined columns are ${formatNames(names)}.`;
      throw new LeafwiseError('UNKNOWN_COLUMN', message, { column: missingNames[0], columns: missingNames });
    }
    for (const feature of features) featureByName.set(names[matchName(names, feature.name)], feature);
    return names.flatMap((name, index): ColumnSelection | never[] => {
      const feature = featureByName.get(name);
      if (feature) return { name, type: feature.type, feature };
      return scoring.isExtraColumn?.(name)
        ? { name, type: getRequestedTypes(names, parseFlags(READ_OPTIONS, flags)).get(index) }
        : [];
    });
  });
  const named = {
    ...table,
    columns: table.columns.map((column) => ({ ...column, name: featureByName.get(column.name)?.name ?? column.name })),
  };
  return { table: isWarehouseUrl(file) ? conformTable(named, features) : named, notices: [], input: left.input };
}
