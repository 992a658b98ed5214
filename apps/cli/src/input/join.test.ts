import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createTempDirectory, runCli, runCliJson } from '../../../../testing/cli.ts';

const getPath = createTempDirectory();
const IDS = Array.from({ length: 120 }, (_, index) => index + 1);
const formatCsv = (header, rows) => `${[header, ...rows].join('\n')}\n`;

const CUSTOMERS = getPath(
  'customers.csv',
  formatCsv(
    'id,region,churn',
    IDS.map((id) => `${id},${id % 5 ? 'n' : 's'},${id % 2 && id <= 110 ? 'yes' : 'no'}`),
  ),
);
// The CRM pads its keys, lacks the last ten customers, and has its own `region`, which decides the outcome.
const CRM = getPath(
  'crm.csv',
  formatCsv(
    'customer;region;spend',
    IDS.slice(0, 110)
      .toReversed()
      .map((id) => `${String(id).padStart(5, '0')};${id % 2 ? 1 : 2};${id % 7},5`),
  ),
);
const JOIN = ['--join', CRM, '--on', 'id=customer'];

describe('--join', () => {
  test('reports the matches, and applies column options to the joined table', () => {
    const { stdout, stderr } = runCli([
      'describe',
      CUSTOMERS,
      ...JOIN,
      '--ignore',
      'id,region',
      '--ordinal',
      'region_right=2,1',
      '--json',
    ]);
    expect(stderr).toContain('matched 110 of 120 rows (91.7%), and left 10 unmatched, such as "111"');
    const { columns, join } = JSON.parse(stdout);
    expect(join).toMatchObject({ matchedCount: 110, unmatchedCount: 10 });
    expect(columns).toMatchObject([
      { name: 'churn' },
      { name: 'region_right', type: 'category', missing: 10 },
      { name: 'spend', type: 'number', max: 6.5 },
    ]);
  });

  test('scores two raw files with a model that was trained on their join', () => {
    const model = getPath('model.json');
    runCliJson(['train', CUSTOMERS, ...JOIN, '--target', 'churn', '--algorithm', 'cart', '--out', model]);
    const { stdout } = runCli(['predict', model, getPath('new.csv', 'id,region\n4,n\n7,n\n'), ...JOIN]);
    expect(stdout).toMatch(/^id,region,prediction.*\n4,n,no,.*\n7,n,yes,/);
    expect(
      runCliJson(['leaves', model, CUSTOMERS, ...JOIN])
        .leaves.map(({ rowCount }) => rowCount)
        .sort(),
    ).toEqual([55, 65]);
    const { stderr } = runCli([
      'predict',
      model,
      CUSTOMERS,
      '--join',
      getPath('other.csv', 'id,x\n1,2\n'),
      '--on',
      'id',
    ]);
    expect(stderr).toContain('The model needs "region_right", which both files lack');
  });

  test('derives from both files, and retrains without the ignored sources', () => {
    const model = getPath('derived.json');
    const flags = [
      '--derive',
      'odd = region_right + 0 * id < 1.5',
      '--ignore',
      'id,region_right',
      '--algorithm',
      'cart',
    ];
    const { leaves } = runCliJson(['train', CUSTOMERS, ...JOIN, ...flags, '--target', 'churn', '--out', model]);
    expect(leaves.map(({ description }) => description)).toContain('odd is yes');
    expect(runCli(['predict', model, getPath('raw.csv', 'id,region\n7,n\n'), ...JOIN]).stdout).toContain('7,n,yes');
    const retrained = runCliJson(['retrain', model, CUSTOMERS, ...JOIN]);
    expect(retrained.leaves).toEqual(leaves);
    expect(retrained.importance.map(({ name }) => name).sort()).toEqual(['odd', 'region', 'spend']);
  });

  test('reads the joined file with its own options', () => {
    const towns = getPath('towns.csv', Buffer.from('id,town\n1,Köln\n2,Bonn\n', 'latin1'));
    const command = ['describe', CUSTOMERS, '--join', towns, '--on', 'id'];
    expect(runCli(command).stderr).toMatch(/In the joined file "towns.csv": .*--join-read encoding=/);
    expect(runCli([...command, '--join-read', 'encoding=windows-1252']).stdout).toContain('Köln');
  });

  test.each([
    [['--join', CUSTOMERS, '--on', 'region'], 'The key "n" of "region" repeats in the right table, in rows 1 and 2.'],
    [['--join', CRM], '--join requires --on'],
    [['--on', 'id'], '--on requires --join'],
    [['--join', CRM, '--on', 'id'], 'The right table has no key column "id"'],
    [['--join', CRM, '--on', 'churn=customer'], '--on matches no row'],
  ])('rejects %j', (flags, message) => {
    expect(runCli(['describe', CUSTOMERS, ...flags])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
  });
});

test('retrain gives the model that train gives on the newer file', () => {
  const createMonth = (name, cut) => {
    const rows = IDS.map((id) => `c${id},${id % 40},${id % 3},${id % 4 ? 'a' : 'b'},${id % 40 > cut ? id : 0}`);
    const sum = (index) => rows.reduce((total, row) => total + Number(row.split(',')[index]), 0);
    return getPath(name, formatCsv('name,x,noise,kind,y', [...rows, `Total,${sum(1)},${sum(2)},,${sum(4)}`]));
  };
  const flags = [
    '--target',
    'y',
    '--algorithm',
    'cart',
    '--max-depth',
    '2',
    '--ignore',
    'noise',
    '--where',
    'kind != b',
  ];
  const [january, february] = [createMonth('january.csv', 10), createMonth('february.csv', 25)];
  runCliJson(['train', january, ...flags, '--out', getPath('old.json')]);
  const retrained = runCliJson(['retrain', getPath('old.json'), february, '--out', getPath('new.json')]);
  expect(retrained.leaves).toEqual(runCliJson(['train', february, ...flags]).leaves);
  expect(readFileSync(getPath('new.json'), 'utf8')).toContain('25.5');
});
