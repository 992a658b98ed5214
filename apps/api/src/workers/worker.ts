import { join } from 'node:path';
import { BroadcastChannel, threadId } from 'node:worker_threads';
import { createPoolHandler } from '@leafwise/compute/pool-handler';
import { createTeam } from '@leafwise/compute/team';
import type { Model } from '@leafwise/tree-core';
import { LeafwiseError, type Table } from '@leafwise/tree-core';
import type { DataSource } from '@leafwise/tree-core/internal';
import {
  createMemorySource,
  createRowsRequiredError,
  deriveModelColumns,
  findColumn,
  getCacheByteLength,
} from '@leafwise/tree-core/internal';
import type { OperationName } from '../operations/registry.ts';
import { OPERATIONS } from '../operations/registry.ts';
import { isAttachment, openAttachment } from '../storage/attachment.ts';
import { openModel } from '../storage/model-files.ts';
import { createConnect } from './connect.ts';
import type { WorkerRequest, WorkerResponse } from './protocol.ts';
import { CACHED_FILES_CHANNEL } from './protocol.ts';

/** tree-core keys indexes and bins on a table's arrays, so each thread keeps the first copy that it receives. */
const tables = new Map<string, Table>();

function retainTables(cachedFiles: readonly string[]): void {
  for (const file of tables.keys()) if (!cachedFiles.includes(file)) tables.delete(file);
}

new BroadcastChannel(CACHED_FILES_CHANNEL).unref().onmessage = (event) => retainTables(event.data);

function throwMissingTable(subject: string, file?: string | null): never {
  if (isAttachment(file)) throw createRowsRequiredError(subject);
  throw new LeafwiseError('UNSUPPORTED', `${subject} needs rows, and the model has no dataset. Import it into one.`);
}

const extendedTables = new WeakMap<Table, WeakMap<Model, Table>>();

/** Cached, because tree-core keys a training context on the array of columns. */
function addModelColumns(table: Table, model: Model): Table {
  return extendedTables
    .getOrInsertComputed(table, () => new WeakMap())
    .getOrInsertComputed(model, () => {
      const added = deriveModelColumns(table, model).columns.filter(({ name }) => !findColumn(table, name));
      return added.length === 0 ? table : { ...table, columns: [...table.columns, ...added] };
    });
}

async function handleRequest<Name extends OperationName>(
  request: WorkerRequest<Name>,
  onProgress: (fraction: number) => void,
): Promise<WorkerResponse> {
  const { tableFile, secondTableFile, modelFile } = request.files;
  for (const [file, table] of request.tables) tables.getOrInsert(file, table);
  const [storedTable, secondTable] = [tableFile, secondTableFile].map((file) => (file ? tables.get(file) : undefined));
  const isTableMissing = [tableFile, secondTableFile].some((file) => file && !isAttachment(file) && !tables.has(file));
  retainTables(request.cachedFiles);
  if (isTableMissing) return { isTableMissing };

  const { reads, run, addsModelColumns } = OPERATIONS[request.name];
  const getPath = (file: string): string => join(request.directory, file);
  const model = modelFile === undefined ? undefined : await openModel(getPath(modelFile));
  const attachment = tableFile && isAttachment(tableFile) ? await openAttachment(getPath(tableFile)) : undefined;
  const definingModel = addsModelColumns?.(request.input) === false ? undefined : model;
  const extendTable = (stored?: Table): Table | undefined =>
    stored && definingModel ? addModelColumns(stored, definingModel) : stored;
  const table = extendTable(storedTable);
  const schema = table ?? extendTable(attachment?.survey.schema);
  const connect = createConnect(request);
  const team = createTeam(request.threadCount);
  const runWithSource = async (source?: DataSource): Promise<WorkerResponse> => {
    const context: Parameters<typeof run>[0] = {
      get model() {
        if (model) return model;
        throw new Error(`The operation ${request.name} requires a modelFile.`);
      },
      get source() {
        return source ?? throwMissingTable('This field');
      },
      table,
      schema,
      getSchema: () => schema ?? throwMissingTable('A query'),
      getTable: (subject) => table ?? throwMissingTable(subject, tableFile),
      getSecondTable: (subject) => secondTable ?? throwMissingTable(subject, secondTableFile),
      execution: { team, onProgress },
      connect,
      maxTableBytes: request.maxTableBytes,
      getPath,
    };
    const output = await run(context, request.input);
    return { output, usage: table && { threadId, byteLength: getCacheByteLength(table) } };
  };
  try {
    if (attachment && reads === 'source')
      return await connect(attachment, { survey: attachment.survey, model: definingModel }, runWithSource);
    return await runWithSource(table && createMemorySource(table));
  } finally {
    team.close();
  }
}

export default createPoolHandler(handleRequest<OperationName>);
