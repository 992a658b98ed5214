import { describe, expect, it } from 'vitest';
import { selectRows } from '../../condition/select-rows.ts';
import { diagnoseModel, diagnoseScores, tableFromRecords, train } from '../../index.ts';
import { createRandom } from '../../statistics/random.ts';

const toProbability = (score) => 1 / (1 + Math.exp(-score));

/** `createOutcome` receives the columns of a row, and functions that draw a uniform and a normal number. */
function simulate(seed, rowCount, createOutcome) {
  const random = createRandom(seed);
  const drawUniform = () => random.nextFloat();
  const drawNormal = () => Math.sqrt(-2 * Math.log(1 - drawUniform())) * Math.cos(2 * Math.PI * drawUniform());
  const records = Array.from({ length: rowCount }, () => {
    const row = { a: drawUniform(), b: drawUniform(), c: drawUniform(), region: 'NESW'[random.nextInt(4)] };
    return { ...row, ...createOutcome(row, drawUniform, drawNormal) };
  });
  return { records, table: tableFromRecords(records) };
}

const createBinary =
  (getScore, getTruth = getScore) =>
  (row, drawUniform) => ({ p: getScore(row), y: drawUniform() < getTruth(row) ? 'yes' : 'no' });
const getRightScore = ({ a, b }) => toProbability(4 * a - 2 * b - 1.5);
const isPlanted = ({ region, c }) => region === 'N' && c > 0.5;
const diagnose = (table, options = {}) => diagnoseScores(table, { target: 'y', scoreColumn: ['p'], ...options });

function computeOverlap({ records, table }, segment) {
  const selected = new Set(selectRows(table, segment.condition));
  const planted = new Set(records.keys().filter((row) => isPlanted(records[row])));
  return selected.intersection(planted).size / selected.union(planted).size;
}

describe('error segments', () => {
  const RUN_COUNT = Number(process.env.LEAFWISE_SIMULATION_RUNS ?? 20);

  it.for([
    ['probabilities', 2000, createBinary(getRightScore), {}],
    ['probabilities in a small table', 200, createBinary(getRightScore), {}],
    ['probabilities of a rare class', 2000, createBinary(({ a }) => 0.001 + 0.05 * a ** 4), {}],
    [
      'weighted probabilities',
      2000,
      (row, draw) => ({ ...createBinary(getRightScore)(row, draw), w: 0.1 + 5 * draw() ** 4 }),
      { weight: 'w' },
    ],
    ['numbers', 2000, ({ a }, _, drawNormal) => ({ p: 10 * a, y: 10 * a + drawNormal() }), {}],
  ])('finds none in right %s', ([name, rowCount, createOutcome, options]) => {
    const seeds = Array.from({ length: RUN_COUNT }, (_, seed) => seed);
    const falseRuns = seeds.filter(
      (seed) => diagnose(simulate(seed, rowCount, createOutcome).table, options).errorSegments.length > 0,
    );
    if (process.env.LEAFWISE_SIMULATION_RUNS) console.info(name, falseRuns.length);
    expect(falseRuns.length).toBeLessThanOrEqual(Math.ceil(0.01 * RUN_COUNT));
  });

  it.for([
    [
      'a missed effect',
      ['underestimate'],
      createBinary(getRightScore, (row) => toProbability(4 * row.a - 2 * row.b - 1.5 + 2 * isPlanted(row))),
    ],
    [
      'inverted probabilities',
      ['inaccuracy'],
      createBinary(
        ({ a }) => toProbability(6 * a - 3),
        (row) => toProbability((6 * row.a - 3) * (isPlanted(row) ? -1 : 1)),
      ),
    ],
    [
      'numbers that are too high',
      ['overestimate'],
      (row, _, drawNormal) => ({ p: 10 * row.a + isPlanted(row), y: 10 * row.a + drawNormal() }),
    ],
    [
      'noisy numbers',
      ['inaccuracy'],
      (row, _, drawNormal) => ({ p: 10 * row.a + 3 * isPlanted(row) * drawNormal(), y: 10 * row.a + drawNormal() }),
    ],
  ])('ranks first the segment with %s', ([name, kinds, createOutcome]) => {
    const seeds = Array.from({ length: RUN_COUNT / 2 }, (_, seed) => seed);
    const hits = seeds.filter((seed) => {
      const data = simulate(seed, 4000, createOutcome);
      const [first] = diagnose(data.table).errorSegments;
      return first && kinds.includes(first.kind) && computeOverlap(data, first) > 0.6;
    });
    if (process.env.LEAFWISE_SIMULATION_RUNS) console.info(name, hits.length);
    expect(hits.length).toBeGreaterThanOrEqual(0.8 * seeds.length);
  });

  it('reports the means of the rows that its condition selects, and not the rest of the table', () => {
    const { records, table } = simulate(
      1,
      6000,
      createBinary(
        () => 0.2,
        (row) => (isPlanted(row) ? 0.7 : 0.2),
      ),
    );
    const { errorSegments } = diagnose(table);
    const rows = [...selectRows(table, errorSegments[0].condition)].map((row) => records[row]);
    const observed = rows.filter(({ y }) => y === 'yes').length / rows.length;
    const loss = 2 * (observed * 0.8 ** 2 + (1 - observed) * 0.2 ** 2);
    expect(errorSegments).toMatchObject([
      {
        label: 'yes',
        rowCount: rows.length,
        predicted: expect.closeTo(0.2, 9),
        observed: expect.closeTo(observed, 9),
        loss: expect.closeTo(loss, 9),
      },
    ]);
  });

  it('finds a column that the model was not trained on, among three classes', () => {
    const createOutcome = (row, draw) => ({
      y: row.region === 'N' && draw() < 0.6 ? 'z' : 'xyz'[Math.min(2, Math.floor(2 * row.a + draw()))],
    });
    const model = train(simulate(1, 4000, createOutcome).table, { target: 'y', ignore: ['region'] });
    const { errorSegments, surrogate, label } = diagnoseModel(model, simulate(2, 4000, createOutcome).table);
    expect(errorSegments[0]).toMatchObject({
      query: expect.stringMatching(/region (is|=) "?N/),
      kind: 'underestimate',
      label: 'z',
    });
    expect(label).toBeNull();
    expect(surrogate.fidelity).toBeGreaterThan(0.95);
  });

  it('takes frequency weights as repeated rows', () => {
    const { records } = simulate(
      1,
      300,
      createBinary(
        () => 0.2,
        ({ region }) => (region === 'N' ? 0.45 : 0.2),
      ),
    );
    const weighted = tableFromRecords(records.map((record) => ({ ...record, w: 10 })));
    expect(diagnose(tableFromRecords(records)).errorSegments).toEqual([]);
    expect(diagnose(weighted, { weight: 'w' }).errorSegments.length).toBeGreaterThan(0);
  });
});

describe('surrogate', () => {
  it('recovers scores that are a small tree, without the target or the columns of predict', () => {
    const getScore = ({ region, b }) => (region === 'N' ? 0.9 : b > 0.5 ? 0.4 : 0.1);
    const { table } = simulate(1, 3000, (row, draw) => ({
      ...createBinary(getScore)(row, draw),
      p_no: 1 - getScore(row),
    }));
    const { model, leaves, fidelity, agreement } = diagnose(table).surrogate;
    expect(model.features.map(({ name }) => name)).toEqual(['a', 'b', 'c', 'region']);
    expect(leaves.map(({ prediction }) => prediction).sort()).toEqual(
      [0.1, 0.4, 0.9].map((value) => expect.closeTo(value, 2)),
    );
    expect([fidelity, agreement]).toEqual([expect.closeTo(1, 2), 1]);
  });

  it('states the fidelity that it has on new rows', () => {
    const createOutcome = (row, draw) => createBinary(() => getRightScore(row) * (0.5 + draw() / 2))(row, draw);
    const { model, fidelity } = diagnose(simulate(1, 8000, createOutcome).table).surrogate;
    const { records } = simulate(2, 8000, createOutcome);
    const { r2 } = diagnoseModel(
      model,
      tableFromRecords(records.map((record) => ({ ...record, [model.target.name]: record.p }))),
    );
    expect(fidelity).toBeLessThan(0.85);
    expect(fidelity).toBeCloseTo(r2, 1);
  });
});

describe('score columns', () => {
  const table = tableFromRecords(
    [
      ['no', 0.1],
      ['no', 0.4],
      ['yes', 0.35],
      ['yes', 0.8],
      ['yes', null],
    ].map(([y, p]) => ({ y, p, p_no: p && 1 - p, points: 500 })),
  );

  it('gives the metrics and the calibration of the scored rows', () => {
    expect(diagnose(table)).toMatchObject({
      rowCount: 4,
      auc: 0.75,
      accuracy: 0.75,
      brier: expect.closeTo((2 * (0.01 + 0.16 + 0.4225 + 0.04)) / 4, 12),
      calibration: [
        [0.1, 0],
        [0.35, 1],
        [0.4, 0],
        [0.8, 1],
      ].map(([predicted, observed]) => ({ rowCount: 1, predicted, observed })),
      surrogate: null,
      notices: expect.arrayContaining(['Rows left out because a score is missing: 1.']),
    });
  });

  it('matches columns to classes by name or by the class option', () => {
    expect(diagnose(table, { scoreColumn: ['p_no'] })).toMatchObject({ label: 'no', auc: 0.75 });
    expect(diagnose(table, { scoreColumn: ['p_no', 'p'] }).auc).toBe(0.75);
    expect(diagnose(table, { class: 'no' })).toMatchObject({
      auc: 0.25,
      notices: expect.arrayContaining([expect.stringContaining('below 0.5')]),
    });
  });

  it.for([
    [['points'], /from 0 to 1.*"points" has 500/],
    [['y'], /names the target/],
    [['p', 'p'], /sum to 1/],
    [['p', 'p_no', 'points'], /one column for each/],
  ])('rejects %j', ([scoreColumn, message]) => {
    expect(() => diagnose(table, { scoreColumn })).toThrow(message);
  });
});
