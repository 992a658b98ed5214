import { categoryColumn, numericColumn, type SqlDialect, tableFromColumns } from '@leafwise/tree-core';
import {
  createRandom,
  formatDate,
  MILLISECONDS_PER_DAY,
  renderDoubleSql,
  renderIdentifierSql,
  renderTextSql,
} from '@leafwise/tree-core/internal';

/** A column name that requires quoting. */
export const PLAN = 'plan "name"; --';
/** `Ba` and `ba` differ only in case, and are short enough that the CSV reader keeps both. */
const PLAN_LABELS = ["o'brien", 'Ba', 'ba', 'back\\slash', 'é', '10', '9'];
const INSERT_BATCH_ROWS = 1500;

const random = createRandom(1);
const maskRandomly = <T>(value: T) => (random.nextInt(12) === 0 ? null : value);
const records = Array.from({ length: 6000 }, (_, id) => {
  const [smooth, plan, day] = [random.nextFloat(), PLAN_LABELS[random.nextInt(7)], random.nextInt(900)];
  const tail = Math.exp(30 * random.nextFloat());
  const level = smooth + (plan === 'ba' ? 0.5 : 0) + (tail < 100 ? 0.4 : 0) + day / 2000 + random.nextFloat() / 2;
  return {
    id,
    smooth: maskRandomly(smooth),
    tail,
    node: random.nextInt(5),
    plan: maskRandomly(plan),
    day: maskRandomly(day * MILLISECONDS_PER_DAY),
    y: maskRandomly(level > 1.4 ? 'high' : level > 0.9 ? 'mid' : 'low'),
    amount: Math.round(level * 1e4) / 100,
  };
});
const getValues = (key) => records.map((record) => record[key]);

/** `id` is an identifier, `tail` is heavy-tailed, and `node` is noise named like a column of the generated SQL. */
export const PEOPLE = tableFromColumns([
  ...['id', 'smooth', 'tail', 'node'].map((name) => numericColumn(name, getValues(name))),
  categoryColumn(PLAN, getValues('plan')),
  numericColumn('day', getValues('day'), 'date'),
  categoryColumn('y', getValues('y')),
  numericColumn('amount', getValues('amount')),
]);

export const INSERT_ROW_SQL = "INSERT INTO people (id, smooth, tail, node, y, amount) VALUES (7, 0.5, 2, 1, 'low', 50)";

/** Creates the table `people` with the rows of `PEOPLE`. */
export async function createPeopleTable(runSql: (sql: string) => Promise<unknown>, dialect: SqlDialect) {
  const renderNullable = (value, render) => (value === null ? 'NULL' : render(value, dialect));
  await runSql(
    `CREATE TABLE people (id integer, smooth double precision, tail double precision, node bigint, ${renderIdentifierSql(PLAN, dialect)} varchar, day date, y varchar, amount decimal(10, 2))`,
  );
  const rows = records.map(({ id, smooth, tail, node, plan, day, y, amount }) => [
    id,
    ...[smooth, tail].map((value) => renderNullable(value, renderDoubleSql)),
    node,
    renderNullable(plan, renderTextSql),
    renderNullable(day, () => `DATE '${formatDate(day)}'`),
    renderNullable(y, renderTextSql),
    amount.toFixed(2),
  ]);
  for (let start = 0; start < rows.length; start += INSERT_BATCH_ROWS)
    await runSql(`INSERT INTO people VALUES (${rows.slice(start, start + INSERT_BATCH_ROWS).join('), (')})`);
}
