import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { serializeTable, writeFileAtomic } from '@leafwise/table-io';
import type { LearnerOptions } from '@leafwise/tree-core';
import { isNumeric } from '@leafwise/tree-core/internal';
import { type Comparison, createProcessImplementation, type Implementation } from './comparison.ts';
import { createDeriveComparison } from './derive-comparison.ts';
import type { Job, Measurement } from './job.ts';
import { createJoinComparison } from './join-comparison.ts';
import { getCheckoutPath, getPeerProgram, getTempPath, getWekaJarPath } from './paths.ts';
import { EFFECT_COMPARISON, SURVIVAL_COMPARISON } from './score-task-comparisons.ts';
import { createSegmentComparison } from './segment-comparison.ts';
import { createTableFromCells, ensureCellFile, generateCells, type Shape } from './synthetic.ts';

const MILLION: Shape = { rows: 1_000_000, columns: 20, classes: 2 };
const ENSEMBLE_SHAPE: Shape = { ...MILLION, rows: 200_000 };
/** A short job reports the median of this many runs. */
const SHORT_JOB_RUN_COUNT = 9;
const DEPTH_8: LearnerOptions = { algorithm: 'cart', maxDepth: 8 };

const SIZES = [
  ['5k', { ...MILLION, rows: 5000 }, SHORT_JOB_RUN_COUNT],
  ['1M', MILLION, 1],
] as const;
/** The first two agree with the generated target, and the third holds only over part of its range. */
const CONSTRAINTS: LearnerOptions = { monotonic: ['x0=increasing', 'x4=increasing', 'x3=increasing'], class: 'c1' };
const CONSTRAINED_LEARNERS: readonly LearnerOptions[] = [
  { algorithm: 'auto' },
  DEPTH_8,
  { algorithm: 'forest', trees: 4 },
  { algorithm: 'boost', trees: 20, earlyStopping: false },
];

const createLeafwiseImplementation = (job: Job): Implementation =>
  createProcessImplementation(process.execPath, getCheckoutPath('benchmarks/dist/run-job.js'), JSON.stringify(job));
const getPeerPath = (name: string): string => getCheckoutPath(`benchmarks/peers/${name}`);
const createPythonImplementation = (peer: string, job: Job): Implementation =>
  createProcessImplementation(getPeerProgram('python'), getPeerPath('run_job.py'), peer, JSON.stringify(job));

/**
 * Leaf counts must agree within a relative tolerance and fits within an absolute one; ties make large trees differ
 * slightly.
 */
function createToleranceCheck(leafTolerance: number, fitTolerance: number): Comparison['isEquivalent'] {
  return (leafwise: Measurement, peer: Measurement) =>
    Math.abs((leafwise.leaves ?? 0) - (peer.leaves ?? 0)) <= leafTolerance * (peer.leaves ?? 0) &&
    Math.abs((leafwise.fit ?? 0) - (peer.fit ?? 0)) <= fitTolerance;
}

const SAME_TREE = createToleranceCheck(0, 1e-4);
const createFitCheck =
  (tolerance: number): Comparison['isEquivalent'] =>
  (leafwise, peer) =>
    (leafwise.fit ?? 0) >= (peer.fit ?? 1) - tolerance;
const isFitNoWorse = createFitCheck(0.02);

function createJob(shape: Shape, options: LearnerOptions, overrides: Partial<Job> = {}): Job {
  return { operation: 'train', file: ensureCellFile(shape), shape, target: 'y', options, threads: 1, ...overrides };
}

function compareWithPython(
  id: string,
  title: string,
  peerName: string,
  targetRatio: number,
  isEquivalent: Comparison['isEquivalent'],
  job: () => Job,
): Comparison {
  return {
    id,
    title,
    peerName,
    targetRatio,
    isEquivalent,
    prepare: async () => ({
      leafwise: createLeafwiseImplementation(job()),
      peer: createPythonImplementation(peerName, job()),
    }),
  };
}

function compareWithLeafwise(
  id: string,
  title: string,
  peerName: string,
  targetRatio: number,
  isEquivalent: Comparison['isEquivalent'],
  jobs: () => [Job, Job],
): Comparison {
  return {
    id,
    title,
    peerName,
    targetRatio,
    isEquivalent,
    prepare: async () => ({
      leafwise: createLeafwiseImplementation(jobs()[0]),
      peer: createLeafwiseImplementation(jobs()[1]),
    }),
  };
}

/** Values have five decimals, as in a typical export. */
async function writeMillionRowCsv(): Promise<string> {
  const path = getTempPath('million.csv');
  if (existsSync(path)) return path;
  const table = createTableFromCells(generateCells(MILLION), MILLION);
  for (const { values } of table.columns.filter(isNumeric))
    values.set(values.map((value) => Math.round(value * 1e5) / 1e5));
  await writeFileAtomic(path, serializeTable(table, 'csv'));
  return path;
}

function writePublicCsv(name: string): string {
  const path = getTempPath(`${name}.csv`);
  writeFileSync(path, gunzipSync(readFileSync(getCheckoutPath(`../shared/data/${name}.csv.gz`))));
  return path;
}

function compareWithRpart(name: string, target: string): Comparison {
  const prepare: Comparison['prepare'] = async () => {
    const file = writePublicCsv(name);
    return {
      leafwise: createLeafwiseImplementation({
        operation: 'train',
        file,
        target,
        options: {},
        threads: 1,
        runs: SHORT_JOB_RUN_COUNT,
      }),
      peer: createProcessImplementation(
        getPeerProgram('Rscript'),
        getPeerPath('rpart.R'),
        file,
        target,
        String(SHORT_JOB_RUN_COUNT),
      ),
    };
  };
  return {
    id: `auto-${name}`,
    title: `auto on ${name}`,
    peerName: 'rpart, 10-fold',
    targetRatio: 5,
    isEquivalent: isFitNoWorse,
    prepare,
  };
}

function compareCommand(
  id: string,
  title: string,
  ratio: number,
  target: string,
  file: () => Promise<string>,
): Comparison {
  const prepare: Comparison['prepare'] = async () => {
    const createTimedCommand = (...command: string[]): Implementation =>
      createProcessImplementation(getPeerProgram('python'), getPeerPath('time_command.py'), ...command);
    const flags = ['--target', target, '--algorithm', 'cart', '--max-depth', '8', '--out', getTempPath('tree.json')];
    return {
      leafwise: createTimedCommand(
        process.execPath,
        getCheckoutPath('apps/cli/bin/leafwise.js'),
        'train',
        await file(),
        ...flags,
      ),
      peer: createTimedCommand(
        getPeerProgram('python'),
        getPeerPath('train_script.py'),
        await file(),
        target,
        '8',
        getTempPath('tree.pickle'),
      ),
    };
  };
  return { id, title, peerName: 'pandas + scikit-learn', targetRatio: ratio, isEquivalent: SAME_TREE, prepare };
}

const J48_COMPARISON: Comparison = {
  id: 'c45',
  title: 'C4.5 on adult, pruned',
  peerName: 'Weka J48',
  targetRatio: 5,
  isEquivalent: createToleranceCheck(0.01, 1e-3),
  async prepare() {
    const file = writePublicCsv('adult');
    return {
      leafwise: createLeafwiseImplementation({
        operation: 'train',
        file,
        target: 'income',
        options: { algorithm: 'c45' },
        threads: 1,
        runs: SHORT_JOB_RUN_COUNT,
      }),
      peer: createProcessImplementation(
        'java',
        '-cp',
        getWekaJarPath(),
        getPeerPath('TimeJ48.java'),
        file,
        'income',
        String(SHORT_JOB_RUN_COUNT),
      ),
    };
  },
};

const READ_COMPARISON: Comparison = {
  id: 'read',
  title: 'Read a 1M × 21 CSV, 2 threads',
  peerName: 'pandas',
  targetRatio: 1,
  isEquivalent: SAME_TREE,
  async prepare() {
    const job: Job = { operation: 'read', file: await writeMillionRowCsv(), target: 'y', options: {}, threads: 2 };
    return { leafwise: createLeafwiseImplementation(job), peer: createPythonImplementation('pandas', job) };
  },
};

const SKLEARN = 'scikit-learn';
const NEAR_TREE = createToleranceCheck(0.02, 2e-3);

export const COMPARISONS: readonly Comparison[] = [
  compareWithPython('cart', 'CART, 1M × 20, depth 8, 3 classes', SKLEARN, 25, SAME_TREE, () =>
    createJob({ ...MILLION, classes: 3 }, DEPTH_8),
  ),
  ...[1, 2].map((threads) =>
    compareWithPython(
      `lightgbm-${threads}`,
      `The same, 2 classes, ${threads === 1 ? '1 thread' : '2 threads'}`,
      'LightGBM',
      2,
      createToleranceCheck(0.02, 0.01),
      () => createJob(MILLION, DEPTH_8, { threads }),
    ),
  ),
  compareWithPython('full-100k', 'CART to full depth, 100k rows', SKLEARN, 10, NEAR_TREE, () =>
    createJob({ ...MILLION, rows: 100_000 }, { algorithm: 'cart' }),
  ),
  compareWithPython('full-1m', 'CART to full depth, 1M rows', SKLEARN, 10, NEAR_TREE, () =>
    createJob(MILLION, { algorithm: 'cart' }),
  ),
  compareWithPython('regression', 'Regression, 1M × 20, depth 8', SKLEARN, 10, SAME_TREE, () =>
    createJob({ ...MILLION, classes: 0 }, DEPTH_8),
  ),
  compareWithPython('entropy', 'Entropy, 1M × 20, depth 8', SKLEARN, 10, SAME_TREE, () =>
    createJob(MILLION, { ...DEPTH_8, criterion: 'entropy' }),
  ),
  ...[10, 26].map((classes) =>
    compareWithPython(`classes-${classes}`, `${classes} classes, 1M × 20, depth 8`, SKLEARN, 10, SAME_TREE, () =>
      createJob({ ...MILLION, classes }, DEPTH_8),
    ),
  ),
  compareWithPython('wide', '500 columns, 50k rows, depth 8', SKLEARN, 10, NEAR_TREE, () =>
    createJob({ rows: 50_000, columns: 500, classes: 2 }, DEPTH_8),
  ),
  J48_COMPARISON,
  compareWithRpart('adult', 'income'),
  compareWithRpart('diamonds', 'price'),
  compareWithLeafwise('auto-1m', 'auto on 1M rows', 'Leafwise CART, depth 12', 1 / 3, isFitNoWorse, () => [
    createJob(MILLION, {}),
    createJob(MILLION, { algorithm: 'cart', maxDepth: 12 }),
  ]),
  ...SIZES.flatMap(([size, shape, runs]) => [
    compareWithLeafwise(`chaid-${size}`, `CHAID, ${size} × 20, depth 3`, 'Leafwise CART', 1 / 2, isFitNoWorse, () => [
      createJob(shape, { algorithm: 'chaid', maxDepth: 3 }, { runs }),
      createJob(shape, { algorithm: 'cart', maxDepth: 3 }, { runs }),
    ]),
    ...CONSTRAINED_LEARNERS.map((options) =>
      compareWithLeafwise(
        `monotonic-${options.algorithm}-${size}`,
        `Monotonic ${options.algorithm}, ${size} × 20`,
        'Leafwise, unconstrained',
        1 / 1.3,
        // The fit is on the training rows, which a constrained model cannot memorize.
        createFitCheck(0.15),
        () => [createJob(shape, { ...options, ...CONSTRAINTS }, { runs }), createJob(shape, options, { runs })],
      ),
    ),
    ...(['groupColumn', 'timeColumn'] as const).map((option) =>
      compareWithLeafwise(
        `${option}-${size}`,
        `auto with ${option}, ${size} × 20`,
        'Leafwise auto',
        1 / 1.3,
        createFitCheck(0.05),
        () => [createJob(shape, { [option]: 'x19' }, { runs }), createJob(shape, { ignore: ['x19'] }, { runs })],
      ),
    ),
  ]),
  compareCommand('command-1m', 'Command: 1M-row CSV to saved tree', 10, 'y', writeMillionRowCsv),
  compareCommand('command-small', 'Command: drug200 to saved tree', 3, 'Drug', async () =>
    getCheckoutPath('samples/drug200.csv'),
  ),
  compareWithPython('predict', 'Predict 1M rows, depth 8', SKLEARN, 2, SAME_TREE, () =>
    createJob(MILLION, DEPTH_8, { operation: 'predict' }),
  ),
  compareWithLeafwise(
    'threads',
    'CART, 1M × 20, depth 8, 2 threads',
    'Leafwise, 1 thread',
    1.6,
    createToleranceCheck(0, 0),
    () => [
      // During the first run V8 is still compiling, which competes with the second thread.
      createJob(MILLION, DEPTH_8, { threads: 2, runs: SHORT_JOB_RUN_COUNT }),
      createJob(MILLION, DEPTH_8, { runs: SHORT_JOB_RUN_COUNT }),
    ],
  ),
  compareWithPython(
    'forest',
    '100 forest trees, 200k × 20, 2 threads',
    SKLEARN,
    4,
    createToleranceCheck(0.1, 0.005),
    () => createJob(ENSEMBLE_SHAPE, { algorithm: 'forest', trees: 100, minLeaf: 1 }, { threads: 2 }),
  ),
  ...[1, 2].map((threads) =>
    compareWithPython(
      `boost-${threads}`,
      `100 boosting rounds, 200k × 20, ${threads === 1 ? '1 thread' : '2 threads'}`,
      'LightGBM',
      1,
      createToleranceCheck(0, 0.005),
      () => createJob(ENSEMBLE_SHAPE, { algorithm: 'boost', trees: 100, earlyStopping: false }, { threads }),
    ),
  ),
  compareWithPython(
    'reasons',
    'Reasons, 100 boosted trees, 20k × 20',
    'LightGBM',
    1,
    createToleranceCheck(0, 0.02),
    () =>
      createJob(
        { ...ENSEMBLE_SHAPE, rows: 20_000 },
        { algorithm: 'boost', trees: 100, earlyStopping: false },
        { operation: 'reasons' },
      ),
  ),
  compareWithLeafwise('drivers', 'Drivers, two tables of 1M × 20', 'Leafwise auto', 1 / 2, SAME_TREE, () => [
    createJob(MILLION, {}, { operation: 'drivers' }),
    createJob(MILLION, {}),
  ]),
  compareWithLeafwise('campaign', 'A campaign, depth 8, 1M × 20', 'Leafwise predict', 1 / 1.5, SAME_TREE, () => [
    createJob(MILLION, DEPTH_8, { operation: 'campaign' }),
    createJob(MILLION, DEPTH_8, { operation: 'predict' }),
  ]),
  READ_COMPARISON,
  createSegmentComparison(MILLION),
  createDeriveComparison(MILLION),
  createJoinComparison('integer'),
  createJoinComparison('text'),
  EFFECT_COMPARISON,
  SURVIVAL_COMPARISON,
];
