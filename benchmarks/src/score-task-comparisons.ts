import { writeTable } from '@leafwise/table-io';
import type { Table } from '@leafwise/tree-core';
import { assessModel, numericColumn, predict, tableFromColumns, train } from '@leafwise/tree-core';
import { computeSum, countLeaves } from '@leafwise/tree-core/internal';
import {
  SURVIVAL_OPTIONS,
  simulateDurations,
  simulateTrial,
  TRIAL_DESIGNS,
  TRIAL_OPTIONS,
} from '../../testing/simulated-outcomes.ts';
import { type Comparison, createProcessImplementation, type Implementation, measureSeconds } from './comparison.ts';
import { getCheckoutPath, getPeerProgram, getTempPath } from './paths.ts';

/** No setting was chosen on the tables of this seed. */
const SEED = 1001;
const STEP_DESIGNS = ['steps', 'weakSteps', 'binarySteps'] as const;

async function createPeer(job: 'forest' | 'survival', name: string, table: Table): Promise<Implementation> {
  const file = getTempPath(`${name}.csv`);
  await writeTable(file, table);
  return createProcessImplementation(
    getPeerProgram('Rscript'),
    getCheckoutPath('benchmarks/peers/score_tasks.R'),
    job,
    file,
  );
}

/** The mean time and the mean fit of several implementations. */
function averageRuns(implementations: readonly Implementation[]): Implementation {
  return async () => {
    const runs = await Array.fromAsync(implementations, (run) => run());
    const [seconds, fit] = (['seconds', 'fit'] as const).map(
      (key) => computeSum(runs.map((run) => run[key] ?? 0)) / runs.length,
    );
    return { seconds, fit };
  };
}

/** `fit` is the RMSE of the predicted effects against the true ones. */
export const EFFECT_COMPARISON: Comparison = {
  id: 'effects',
  title: 'A treatment tree, 10k × 10, three step-shaped effects',
  peerName: "grf's causal forest",
  targetRatio: 20,
  async prepare() {
    const trials = STEP_DESIGNS.map((name) => ({ name, ...simulateTrial(TRIAL_DESIGNS[name], 10_000, SEED) }));
    const fitTree =
      ({ table, effects }: (typeof trials)[number]): Implementation =>
      async () => {
        let estimates: Float64Array = new Float64Array(0);
        const seconds = await measureSeconds(() => ({ estimates } = predict(train(table, TRIAL_OPTIONS), table)));
        return {
          seconds,
          fit: Math.sqrt(computeSum(effects.map((effect, row) => (effect - estimates[row]) ** 2)) / effects.length),
        };
      };
    const peers = await Array.fromAsync(trials, ({ name, table, effects }) =>
      createPeer('forest', name, tableFromColumns([...table.columns, numericColumn('effect', effects)])),
    );
    return { leafwise: averageRuns(trials.map(fitTree)), peer: averageRuns(peers) };
  },
  isEquivalent: (leafwise, peer) => (leafwise.fit ?? Infinity) <= (peer.fit ?? 0),
  fitName: 'RMSE',
};

/** `fit` is the concordance on the training rows. */
export const SURVIVAL_COMPARISON: Comparison = {
  id: 'survival',
  title: 'A survival tree, 100k × 10',
  peerName: 'rpart',
  targetRatio: 10,
  async prepare() {
    const { table } = simulateDurations(
      (x) => 0.02 * Math.exp(2 * x[0] + Number(x[1] > 0.5) - x[2]),
      100_000,
      SEED,
      0.01,
    );
    return {
      async leafwise() {
        const start = performance.now();
        const model = train(table, SURVIVAL_OPTIONS);
        const seconds = (performance.now() - start) / 1000;
        return { seconds, leaves: countLeaves(model.tree), fit: assessModel(model, table).concordance ?? 0 };
      },
      peer: await createPeer('survival', 'durations', table),
    };
  },
  isEquivalent: (leafwise, peer) => (leafwise.fit ?? 0) >= (peer.fit ?? Infinity),
  fitName: 'concordance',
};
