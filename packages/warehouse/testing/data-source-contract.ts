import {
  deriveColumns,
  fitFigures,
  LEARNER_OPTIONS,
  parseQuery,
  splitAt,
  type TreeEdit,
  train,
} from '@leafwise/tree-core';
import {
  computeMetricsFromStats,
  computeNodeDepths,
  countLeaves,
  createMemorySource,
  getCell,
  quoteColumn,
  requireTree,
} from '@leafwise/tree-core/internal';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Location, type TableSurvey, withWarehouseTable } from '../src/index.ts';
import { PEOPLE, PLAN } from './people.ts';

export interface EngineFixture {
  /** A table with the rows of `PEOPLE`. */
  readonly location: Location;
  /** Whether all queries of an operation see one snapshot. */
  readonly hasSnapshots?: boolean;
  insertRow(): Promise<unknown>;
  stop(): Promise<unknown>;
}

const memory = createMemorySource(PEOPLE);
const parse = (query: string) => parseQuery(PEOPLE, query).condition;
const SEGMENT = parse('smooth > 0.3, day after 1971-01-01');
const RARE_SEGMENT = parse('id < 25');
const TRIAL = { algorithm: 'auto', target: 'amount', treatment: 'y', control: 'low' };
const CART = { target: 'y', ignore: ['amount'], algorithm: 'cart' } as const;
const EDITS: TreeEdit[] = [
  { kind: 'split', node: 0, column: 'smooth', cuts: [0.25, 0.6] },
  { kind: 'split', node: 1, column: PLAN },
  { kind: 'split', node: 2 },
  { kind: 'grow', node: 3 },
];

/** Rounds to 9 significant digits, because an engine sums in another order. */
const roundNumbers = (value: unknown) =>
  JSON.parse(JSON.stringify(value, (_, item) => (typeof item === 'number' ? Number(item.toPrecision(9)) : item)));
const listSplits = ({ tree }) => Array.from({ length: tree.nodeCount }, (_, node) => splitAt(tree, node));
const sortById = (rows) => rows.toSorted((first, second) => first[0] - second[0]);

/** Calls of each method that must give equal results in memory and in SQL, for a target of either task. */
const METHOD_CALLS = {
  getTarget: async (source, target) => [await source.getTarget({ target }), await source.getTarget({ target: 'node' })],
  async profileTable(source, target) {
    const { columns, ...profile } = await source.profileTable({ target });
    // In SQL, `distinct` is an estimate for numbers.
    const exactColumns = columns.map(({ distinct, flags, ...column }) => ({
      ...column,
      distinct: column.type === 'category' ? distinct : null,
      flags,
    }));
    expect(exactColumns[0]).toMatchObject({ name: 'id', flags: ['identifier'] });
    return { ...profile, columns: exactColumns };
  },
  computeTargetDistribution: (source, target) =>
    Array.fromAsync(['smooth', PLAN], (column) =>
      source.computeTargetDistribution(column, { target, within: SEGMENT }),
    ),
  async rankAttributes(source, target) {
    const rankings = await Array.fromAsync([undefined, SEGMENT], (within) => source.rankAttributes({ target, within }));
    expect(rankings[0].notices).toContainEqual(expect.stringContaining('"id"'));
    return rankings;
  },
  async segmentCard(source, target) {
    const queries = ['not (smooth <= 0.5 or "o\'brien")', 'node < 2, tail < 0, smooth > 0.5'];
    const cards = await Array.fromAsync(queries, (query) => source.segmentCard(parse(query), { target }));
    expect(cards.map(({ emptiedBy }) => emptiedBy?.index)).toEqual([undefined, 1]);
    return cards;
  },
  compareSegments: (source, target) => source.compareSegments(SEGMENT, parse('node < 2'), { target }),
  segmentInModel: (source, target) =>
    source.segmentInModel(train(PEOPLE, { ...CART, target, ignore: [], maxDepth: 3 }), SEGMENT),
  async segmentRows(source) {
    const { rows, ...page } = await source.segmentRows(RARE_SEGMENT, { limit: 30 });
    const { rowCount, rows: pageRows } = await source.segmentRows(SEGMENT, { offset: 2, limit: 3 });
    return [page, sortById(rows.map(({ cells }) => cells)), rowCount, pageRows.length];
  },
  async streamRows(source) {
    const batches = await Array.fromAsync(source.streamRows(SEGMENT));
    return sortById(
      batches.flatMap(({ rowCount, columns }) =>
        Array.from({ length: rowCount }, (_, row) => columns.map((column) => getCell(column, row))),
      ),
    );
  },
  train: (source, target) => source.train({ ...CART, target, ignore: [], maxDepth: 3, within: SEGMENT }),
  startTree: (source, target) => source.startTree({ ...CART, target, ignore: [] }),
  async editTree(source, target) {
    let model = await memory.startTree({ ...CART, target, ignore: [target === 'y' ? 'amount' : 'y'], maxDepth: 1 });
    for (const edit of EDITS) model = await source.editTree(model, edit);
    return model;
  },
  workedSteps: (source, target) => source.workedSteps(train(PEOPLE, { ...CART, target, ignore: [], maxDepth: 2 }), 1),
};

/** For each learner option, a request in which it has a value other than the default. */
const OPTION_REQUESTS = {
  algorithm: { algorithm: 'id3' },
  task: { target: 'node', task: 'regression' },
  ignore: { ignore: ['amount', 'smooth'] },
  criterion: { criterion: 'entropy' },
  maxDepth: { maxDepth: 1 },
  minLeaf: { minLeaf: 1400 },
  maxLeaves: { maxLeaves: 3 },
  minGain: { minGain: 0.04 },
  prune: { prune: 'cost-complexity', alpha: 0.02 },
  alpha: { alpha: 0.02 },
  confidence: { algorithm: 'c45', confidence: 0.1 },
  ordinal: { ordinal: ['y=low,mid,high'] },
  significance: { algorithm: 'chaid', significance: 0.01 },
  monotonic: { monotonic: ['smooth=increasing'], class: 'high' },
  class: { class: 'high' },
  treatment: TRIAL,
  control: TRIAL,
  goal: { ...TRIAL, goal: 'minimize' },
  treatmentCost: { ...TRIAL, treatmentCost: 1 },
  adjust: { ...TRIAL, adjust: 'never' },
  event: { algorithm: 'auto', target: 'node', event: 'y' },
  horizon: { algorithm: 'auto', target: 'node', event: 'y', horizon: 1 },
  laplace: { laplace: true },
  bins: { algorithm: 'id3', bins: ['smooth:width:4'] },
  include: { include: ['id'] },
  weight: { weight: 'node' },
  weightType: { weight: 'node', weightType: 'sampling' },
  balance: { balance: true },
  costs: { costs: ['high:low=5'] },
  holdBack: { holdBack: 0.2 },
  groupColumn: { groupColumn: 'node' },
  timeColumn: { timeColumn: 'day' },
  trees: { algorithm: 'forest', trees: 2 },
  columnsPerSplit: { algorithm: 'forest', columnsPerSplit: 1 },
  learningRate: { algorithm: 'boost', learningRate: 0.5 },
  earlyStopping: { algorithm: 'boost', earlyStopping: false },
  smoothing: { algorithm: 'naive-bayes', smoothing: 2 },
  seed: { seed: 2 },
};

/** Defines the tests that compare a SQL source with `createMemorySource` on the same rows. */
export function describeDataSourceContract(
  name: string,
  startEngine: () => Promise<EngineFixture>,
  isInstalled = true,
) {
  describe.skipIf(!isInstalled)(name, { timeout: 900_000 }, () => {
    let fixture: EngineFixture;
    let survey: TableSurvey | undefined;
    const withSource = (operation, options = {}) =>
      withWarehouseTable(fixture.location, { pullCells: 0, survey, ...options }, operation);
    const trainInSql = (request, options = {}) => withSource((source) => source.train(request), options);
    beforeAll(async () => {
      fixture = await startEngine();
      survey = await withSource(async (source) => source.survey);
    }, 900_000);
    afterAll(() => fixture?.stop());

    it('has a case for every method and every learner option', () => {
      const methods = Object.keys(memory).filter((key) => typeof memory[key] === 'function');
      expect(new Set(['getTable', ...Object.keys(METHOD_CALLS)])).toEqual(new Set(methods));
      expect(new Set(Object.keys(OPTION_REQUESTS))).toEqual(new Set(Object.keys(LEARNER_OPTIONS)));
    });

    it.each(
      Object.entries(METHOD_CALLS).flatMap(([method, call]) =>
        (call.length > 1 ? ['y', 'amount'] : ['y']).map((target) => [method, target, call]),
      ),
    )('%s matches memory for the target %s', async (_, target, call) => {
      expect(roundNumbers(await withSource((source) => call(source, target)))).toEqual(
        roundNumbers(await call(memory, target)),
      );
    });

    it.each(Object.entries(OPTION_REQUESTS))('supports or rejects %s, as its capabilities declare', (key, options) =>
      withSource(async (source) => {
        const request = { ...CART, maxDepth: 2, ...options };
        if (source.capabilities.options.includes(key))
          expect(roundNumbers(await source.train(request))).toEqual(roundNumbers(await memory.train(request)));
        else await expect(source.train(request)).rejects.toMatchObject({ code: 'UNSUPPORTED' });
      }),
    );

    it('computes derived columns and the expressions of a query in the engine', () => {
      const derive = [
        'ratio = smooth / node',
        'band = bands(ratio, 0.1, 0.3)',
        'season = quarter(day)',
        `kind = recode(${quoteColumn(PLAN)}, "Ba", "ba")`,
        'big = amount > 110',
      ];
      const table = deriveColumns(PEOPLE, derive);
      const run = async (source) => {
        const model = await source.train({ ...CART, target: 'big', ignore: ['y', 'smooth', PLAN], maxDepth: 2 });
        const { condition } = parseQuery(source.schema, 'ratio > 0.2, tail > 2 * amount, day on Sunday');
        return roundNumbers([model, await source.segmentCard(condition, { target: 'band' })]);
      };
      return withSource(async (source) => expect(await run(source)).toEqual(await run(createMemorySource(table))), {
        derive,
      });
    });

    it('rejects the operations that need random access', () =>
      withSource(async (source) => {
        const operations = [
          () => source.getTable('A cross-tab'),
          () => source.profileTable({ within: SEGMENT }),
          () => source.segmentRows(SEGMENT, { sortBy: 'tail' }),
          () => source.streamRows(SEGMENT, { sortBy: 'tail' }),
          () => source.train({ ...CART, prune: 'one-se' }),
        ];
        expect(source.capabilities.randomAccess).toBe(false);
        for (const operation of operations)
          await expect(Promise.try(operation)).rejects.toMatchObject({ code: 'UNSUPPORTED' });
      }));

    it.each([
      [{ criterion: 'entropy', minLeaf: 40 }, 6000],
      [{ algorithm: 'id3', maxDepth: 3 }, 0],
      [{ target: 'node', maxDepth: 2 }, 0],
    ])('grows an identical tree with %j and pullCells %i, in at most 8 queries per level', (options, pullCells) =>
      withSource(
        async (source) => {
          const { tree } = await source.train({ ...CART, ...options });
          expect(tree).toEqual(train(PEOPLE, { ...CART, ...options }).tree);
          expect(countLeaves(tree)).toBeGreaterThan(3);
          expect(Math.max(...source.costs.map(({ queries }) => queries))).toBeLessThanOrEqual(8);
        },
        { pullCells },
      ),
    );

    it.each([0, 6000])('grows an identical tree on an ordered category with pullCells %i', async (pullCells) => {
      const ordinal = [`${PLAN}=é,9,Ba,o'brien,ba,10,back\\slash`];
      const request = { ...CART, maxDepth: 4, ordinal };
      const { tree } = await trainInSql(request, { survey: undefined, ordinal, pullCells });
      expect(tree).toEqual(train(PEOPLE, request).tree);
      expect(tree.feature).not.toEqual(train(PEOPLE, { ...request, ordinal: [] }).tree.feature);
    });

    it('names a column that leaks the target, and rejects weights', () =>
      withSource(
        async (source) => {
          const { notices } = await source.train({ target: 'y', maxDepth: 1 });
          expect(notices).toContainEqual(expect.stringContaining('Possible target leakage: "amount"'));
          await expect(source.segmentCard(SEGMENT, { target: 'y', weight: 'node' })).rejects.toMatchObject({
            code: 'UNSUPPORTED',
          });
        },
        { pullCells: 0 },
      ));

    it('grows a level of more than 64 nodes', async () => {
      const request = { ...CART, maxDepth: 9 };
      const { tree } = await trainInSql(request);
      expect(tree).toEqual(train(PEOPLE, request).tree);
      expect(
        computeNodeDepths(tree).filter((depth, node) => depth === 8 && splitAt(tree, node)).length,
      ).toBeGreaterThan(64);
    });

    it('supports any learner if the rows fit in pullCells', async () => {
      const request = { ...CART, algorithm: 'c45', maxDepth: 3 } as const;
      const { tree, notices } = train(PEOPLE, request);
      expect(await trainInSql(request, { pullCells: 1e6 })).toMatchObject({ tree, notices });
    });

    it('gives the training metrics of a regression tree from its statistics', async () => {
      const request = { ...CART, target: 'amount', ignore: ['y'], maxDepth: 2 };
      expect(roundNumbers(computeMetricsFromStats(requireTree(await trainInSql(request))))).toEqual(
        roundNumbers({ ...fitFigures(train(PEOPLE, request), PEOPLE).training, mae: null }),
      );
    });

    it('finds the root split with auto, and no split on noise', async () => {
      const request = { ...CART, algorithm: 'auto', maxDepth: 3 } as const;
      expect(listSplits(await trainInSql(request))[0]).toEqual(listSplits(train(PEOPLE, request))[0]);
      expect(countLeaves((await trainInSql({ target: 'node', maxDepth: 3 })).tree)).toBe(1);
    });

    it('imports every cell', async () => {
      const imported = createMemorySource(await withSource((source) => source.load()));
      expect(roundNumbers(await imported.profileTable({ target: 'y' }))).toEqual(
        roundNumbers(await memory.profileTable({ target: 'y' })),
      );
    });

    it('stops when cancelled', async () => {
      const controller = new AbortController();
      const trainAndAbort = (source) => {
        setTimeout(() => controller.abort(), 20);
        return source.train(CART);
      };
      await expect(withSource(trainAndAbort, { signal: controller.signal })).rejects.toMatchObject({
        code: 'CANCELLED',
      });
    });

    it("omits the engine's message from an error", async () => {
      const location = { url: fixture.location.url.replace('people', 'absent'), table: 'memory.default.absent' };
      await expect(withWarehouseTable(location, {}, async () => 0)).rejects.toMatchObject({
        code: 'SOURCE_FAILED',
        message: 'The source could not be read.',
      });
    });

    // This modifies the table, so it must be last.
    it('keeps a snapshot, or reports a table that changes between queries', () =>
      withSource(async (source) => {
        const model = await source.startTree({ ...CART, maxDepth: 2 });
        await fixture.insertRow();
        const grown = source.editTree(model, { kind: 'grow', node: 0 });
        if (fixture.hasSnapshots)
          expect(listSplits(await grown)).toEqual(listSplits(train(PEOPLE, { ...CART, maxDepth: 2 })));
        else await expect(grown).rejects.toMatchObject({ code: 'SOURCE_CHANGED' });
      }));
  });
}
