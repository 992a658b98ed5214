import { describe, expect, it } from 'vitest';
import { readSampleTable } from '../../../../../testing/shared-data.ts';
import { explainRow, leafSegments, parseQuery, train } from '../../index.ts';
import { getCell } from '../../table/cells.ts';
import { explainValues } from './explain-row.ts';

const table = readSampleTable('drug200');
const model = train(table, { target: 'Drug' });
const explain = (tree, values: object) =>
  explainValues(
    tree,
    Object.entries(values).map(([column, value]) => ({ column, value })),
  );

/** The extreme values, or all labels, that satisfy a description such as `Age is over 50 and at most 60`. */
function listSatisfyingValues(description: string): (string | number)[] {
  const test = description.split(' is ')[1];
  const [lower, upper] = [/over ([\d.]+)/, /at most ([\d.]+)/].map((pattern) => Number(pattern.exec(test)?.[1]));
  if (Number.isNaN(lower) && Number.isNaN(upper)) return test.split(/, | or /);
  return [lower + 1e-9 || -1000, upper || 1000];
}

describe('an alternative', () => {
  it('states the estimate with an unknown value still unknown', () => {
    const input = { Age: 47, BP: 'HIGH', Na_to_K: 10 };
    const alternative = explain(model, input).alternatives.find(
      ({ changes }) => changes[0].description === 'BP is LOW',
    );
    expect(alternative.estimates).toEqual(explain(model, { ...input, BP: 'LOW' }).estimates);
    expect(Math.max(...alternative.estimates)).toBeCloseTo(0.529, 3);
  });

  it.each(['c45', 'cart'] as const)('of %s holds for every value that it describes, and is minimal', (algorithm) => {
    const tree = train(table, { target: 'Sex', algorithm });
    let checkedCount = 0;
    for (let row = 0; row < 40; row++) {
      // One column is unknown, and one missing, in most rows.
      const cells = table.columns.map((column, index) => [
        column.name,
        index === (row + 2) % 7 ? null : getCell(column, row),
      ]);
      const input = Object.fromEntries(cells.filter(([name], index) => name !== 'Sex' && index !== row % 8));
      const { alternatives, prediction } = explain(tree, input);
      const columnSets = alternatives.map(({ changes }) => new Set(changes.map(({ column }) => column)));
      for (const first of columnSets)
        expect(columnSets.filter((second) => second.size > first.size && first.isSubsetOf(second))).toEqual([]);
      for (const alternative of alternatives) {
        for (const index of [0, -1]) {
          const changes = alternative.changes.map(({ column, description }) => [
            column,
            listSatisfyingValues(description).at(index),
          ]);
          const changed = explain(tree, { ...input, ...Object.fromEntries(changes) });
          expect(changed.estimates).toEqual(alternative.estimates);
          expect(changed.prediction).not.toBe(prediction);
          checkedCount++;
        }
      }
    }
    expect(checkedCount).toBeGreaterThan(40);
  });
});

it("gives the leaf's rows, and the interval of the leaf table", () => {
  const [leaf] = explainRow(model, table, 0).leaves;
  const { low, high } = leafSegments(model)
    .find(({ id }) => id === leaf.id)
    .classes.find(({ label }) => label === 'drugY');
  const rowCount = table.columns.find(({ name }) => name === 'Na_to_K').values.filter((value) => value > 15).length;
  expect(leaf).toMatchObject({ prediction: 'drugY', rowCount, rate: 1, low, high });
});

it('names a value far outside the training range', () => {
  expect(explain(model, { Age: 80 }).notices).toEqual([]);
  expect(explain(model, { Age: 470 }).notices).toEqual(['"Age" is 470, far outside the training range of 15 to 74.']);
});

it.each([[[]], [['Sex']]])("names a value outside the model's segment, with ignore %j", (ignore) => {
  const tree = train(table, { target: 'Drug', within: parseQuery(table, 'Sex = F').condition, ignore });
  expect(explain(tree, { Sex: 'm' }).notices.at(-1)).toMatch(/"Sex" is [Mm], outside the segment .*: Sex is F\./);
  for (const input of [{ Sex: 'f' }, { Age: 40 }]) expect(explain(tree, input).notices).toEqual([]);
});
