import { type ColumnHints, type Engine, renderConvertedRelationSql } from '../engine.ts';
import { describeColumns } from './columns.ts';
import { openClient, type PostgresConnection } from './connect.ts';

const PAGE_ROWS = 10_000;
/** The transaction is idle while fetched rows are processed, which can take longer than the server's idle timeout. */
const BEGIN_SQL = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL extra_float_digits = 3; SET LOCAL jit = off`;

/** The session is one repeatable-read transaction, so all queries see the same snapshot. */
export async function openPostgres(
  { client, config }: PostgresConnection,
  relation: string,
  hints: ColumnHints,
  signal?: AbortSignal,
): Promise<Engine> {
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => client.end());
  await client.query(BEGIN_SQL);
  const [{ pid }] = (await client.query('SELECT pg_backend_pid() AS pid')).rows;
  const cancel = (): void => {
    void openClient(config)
      .then((cancelClient) =>
        cancelClient.query('SELECT pg_cancel_backend($1)', [pid]).finally(() => cancelClient.end()),
      )
      .catch(() => client.end());
  };
  signal?.addEventListener('abort', cancel);
  cleanup.defer(() => signal?.removeEventListener('abort', cancel));
  const columns = await describeColumns(client, relation, hints);
  const resources = cleanup.move();
  let cursorCount = 0;
  return {
    dialect: 'postgresql',
    relation: renderConvertedRelationSql(relation, columns, 'postgresql'),
    columns,
    async *query(text, isLarge) {
      // A cursor disables parallel plans, so aggregates are fetched without one.
      if (!isLarge) {
        yield (await client.query({ text, rowMode: 'array' })).rows;
        return;
      }
      const cursor = `rows_${cursorCount++}`;
      await client.query(`DECLARE ${cursor} NO SCROLL CURSOR FOR ${text}`);
      for (let count = PAGE_ROWS; count === PAGE_ROWS;) {
        const { rows } = await client.query({ text: `FETCH ${PAGE_ROWS} FROM ${cursor}`, rowMode: 'array' });
        count = rows.length;
        yield rows;
      }
      await client.query(`CLOSE ${cursor}`);
    },
    close: () => resources.disposeAsync(),
  };
}
