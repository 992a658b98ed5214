import { readFileSync } from 'node:fs';
import { csvParse } from 'd3-dsv';
import { describe, expect, it } from 'vitest';
import { createTempDirectory, runCli, runCliJson } from '../../../../testing/cli.ts';
import { getSharedPath, hasShared } from '../../../../testing/shared-data.ts';

const getPath = createTempDirectory();
const DRUGS = ['samples/drug200.csv', '--target', 'Drug'];

describe('train and predict', () => {
  it('fits drug200 exactly with six leaves', () => {
    const { leafCount, depth, leaves } = runCliJson([
      'train',
      ...DRUGS,
      '--algorithm',
      'cart',
      '--out',
      getPath('drug.json'),
    ]);
    expect([leafCount, depth]).toEqual([6, 4]);
    expect(leaves.at(-1)).toMatchObject({ query: 'Na_to_K > 14.8', rowCount: 91, prediction: 'drugY' });
    const scored = csvParse(runCli(['predict', getPath('drug.json'), 'samples/drug200.csv']).stdout);
    expect(scored.columns.slice(6)).toEqual([
      'prediction',
      'p_drugA',
      'p_drugB',
      'p_drugC',
      'p_drugX',
      'p_drugY',
      'leaf',
    ]);
    expect(scored.filter((row) => row.prediction === row.Drug)).toHaveLength(200);
  });

  it('matches columns in any order and case, renames a conflicting one and reports a missing one', () => {
    runCli([
      'train',
      getPath('shapes.csv', 'shape,size,y\nround,1,a\nround,1,a\nflat,1,b\n'),
      '--target',
      'y',
      '--algorithm',
      'cart',
      '--out',
      getPath('shapes.json'),
    ]);
    const { stdout, stderr } = runCli(['predict', getPath('shapes.json'), '-'], 'Leaf,SHAPE\n007,Flat\n008,oval\n');
    expect(stdout).toBe('Leaf_input,SHAPE,prediction,p_a,p_b,leaf\n007,Flat,b,0,1,1\n008,oval,a,1,0,2\n');
    expect(stderr).toMatch(/never saw \("oval"\)/);
    expect(runCli(['predict', getPath('shapes.json'), '-'], 'size\n1\n')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/"shape"/),
    });
  });

  it.each([
    [['--target', 'Dose'], /no column "Dose"/],
    [[], /--target/],
    [['--target', 'Drug', '--max-depth', 'deep'], /--max-depth must be an integer/],
    [['--target', 'Drug', '--where', 'BP HGIH'], /BP HIGH/],
  ])('rejects %j with one message and does not overwrite the model file', (flags, message) => {
    const { status, stdout, stderr } = runCli([
      'train',
      'samples/drug200.csv',
      ...flags,
      '--out',
      getPath('kept.json', 'kept'),
    ]);
    expect([status, stdout, readFileSync(getPath('kept.json'), 'utf8')]).toEqual([1, '', 'kept']);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\n\s+at /);
  });

  it('reports the flags that do not apply to the learner', () => {
    const { stderr } = runCli(['train', ...DRUGS, '--algorithm', 'cart', '--trees', '5', '--no-early-stopping']);
    expect(stderr.trimEnd().split('\n')).toEqual([
      'note: --trees does not apply with --algorithm cart and was ignored.',
      'note: --no-early-stopping does not apply with --algorithm cart and was ignored.',
    ]);
  });

  it.skipIf(!hasShared).each([
    ['titanic.csv', 'Survived', 891],
    ['telco-churn.csv', 'Churn', 7043],
    ['adult.csv.gz', 'income', 32_561],
    ['diamonds.csv.gz', 'price', 53_940],
  ])('trains, exports and predicts on %s', (name, target, rowCount) => {
    const { leaves } = runCliJson([
      'train',
      getSharedPath(`data/${name}`),
      '--target',
      target,
      '--out',
      getPath('public.json'),
    ]);
    const scored = csvParse(runCli(['predict', getPath('public.json'), getSharedPath(`data/${name}`)]).stdout);
    expect(scored).toHaveLength(rowCount);
    expect(leaves.length).toBeGreaterThan(3);
    expect(scored.filter((row) => Number(row.leaf) === leaves[0].id)).toHaveLength(leaves[0].rowCount);
    expect(runCli(['export', getPath('public.json'), '--format', 'svg']).stdout).toMatch(/<svg/);
  });
});

describe('rank, evaluate, compare, steps and inspect', () => {
  it('ranks within a segment, in nats', () => {
    const { entropy, attributes } = runCliJson(['rank', ...DRUGS, '--where', 'female', '--unit', 'nats']);
    expect([entropy.toFixed(6), attributes[0].name]).toEqual(['1.292562', 'Na_to_K']);
  });

  it('evaluates on predefined folds and on a test file', () => {
    const folds = getPath('folds.txt', Array.from({ length: 200 }, (_, row) => row % 4).join('\r\n'));
    expect(runCliJson(['evaluate', ...DRUGS, '--fold-file', folds])).toMatchObject({
      method: '4-fold cross-validation',
      rowCount: 200,
      meanLeaves: 6,
      rmse: null,
    });
    expect(runCliJson(['evaluate', ...DRUGS, '--test', 'samples/drug200.csv', '--algorithm', 'cart'])).toMatchObject({
      accuracy: 1,
      brier: 0,
    });
  });

  it('evaluates a regression learner by tree size, with resampling flags', () => {
    const { stdout } = runCli(['evaluate', DRUGS[0], '--target', 'Na_to_K', '--folds', '3', '--by-size']);
    expect(stdout).toMatch(/3-fold.*\nRMSE +RMSE of the mean.*\nLeaves +Training error.*\n1 +51\.92 /s);
  });

  it('compares learners', () => {
    expect(
      runCliJson(['compare', ...DRUGS, '--algorithms', 'c45,naive-bayes']).learners.map(({ algorithm, meanLeaves }) => [
        algorithm,
        meanLeaves,
      ]),
    ).toEqual([
      ['c45', 6],
      ['naive-bayes', null],
    ]);
  });

  it('shows the calculation at a node and inspects an ensemble', () => {
    const tennis = ['samples/play-tennis.csv', '--target', 'PlayTennis'];
    runCli(['train', ...tennis, '--algorithm', 'id3', '--out', getPath('tennis.json')]);
    expect(runCli(['steps', getPath('tennis.json'), tennis[0], '--node', '3']).stdout).toContain(
      'Gain = 0.970951 − 0 = 0.970951',
    );
    runCli(['train', ...DRUGS, '--algorithm', 'forest', '--trees', '20', '--out', getPath('forest.json')]);
    const { dependence, contributions } = runCliJson([
      'inspect',
      getPath('forest.json'),
      DRUGS[0],
      '--dependence',
      'BP',
      '--row',
      '1',
    ]);
    expect(dependence.map(({ value }) => value)).toEqual(['HIGH', 'LOW', 'NORMAL']);
    expect(contributions.columns[4].values[4]).toBeGreaterThan(0.3);
  });
});
