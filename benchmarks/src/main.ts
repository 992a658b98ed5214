import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { printDashboard } from '../dashboard/suite.ts';
import { printAccuracy } from './accuracy.ts';
import { COMPARISON_HEADER, formatMarkdownRow, printHeader, runComparison } from './comparison.ts';
import { COMPARISONS } from './comparisons.ts';
import { printCoverage } from './coverage.ts';
import { printFeatures } from './feature-report.ts';
import { printImports } from './imports.ts';
import { printMonotonicLosses } from './monotonic.ts';
import { printScaling } from './scaling.ts';

const SUITES = [
  'speed',
  'accuracy',
  'ensembles',
  'monotonic',
  'imports',
  'coverage',
  'features',
  'scaling',
  'dashboard',
];
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '3' },
    rows: { type: 'string', default: '20000' },
    only: { type: 'string', default: '' },
    shapes: { type: 'string' },
    interfaces: { type: 'string', default: '' },
  },
});
const selected = positionals.length > 0 ? positionals : ['speed', 'accuracy'];
const validNames = [...SUITES, ...COMPARISONS.map(({ id }) => id)];
const unknown = selected.filter((name) => !validNames.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(', ')}. Choose from ${validNames.join(', ')}.`);
  process.exit(2);
}

console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}`);
const comparisons = COMPARISONS.filter(({ id }) => selected.includes('speed') || selected.includes(id));
if (comparisons.length > 0) printHeader(COMPARISON_HEADER);
for (const comparison of comparisons) {
  const areEquivalent = await runComparison(comparison, Number(values.rounds)).catch((error: Error) => {
    console.log(
      formatMarkdownRow([comparison.title, comparison.peerName, `not run: ${error.message.trim().split('\n').at(-1)}`]),
    );
    return false;
  });
  if (!areEquivalent) process.exitCode = 1;
}
if (selected.includes('accuracy')) await printAccuracy(['auto']);
if (selected.includes('ensembles')) await printAccuracy(['forest', 'boost']);
if (selected.includes('monotonic')) await printMonotonicLosses();
if (selected.includes('imports')) printImports();
if (selected.includes('coverage')) printCoverage();
const rows = Number(values.rows);
const [only, interfaces] = [values.only, values.interfaces].map((pattern) => new RegExp(pattern, 'i'));
const shapes = values.shapes === undefined ? undefined : new RegExp(values.shapes, 'i');
if (selected.includes('features')) await printFeatures({ rows, only, interfaces, shapes });
if (selected.includes('scaling')) await printScaling({ rows, only, shapes });
if (selected.includes('dashboard')) await printDashboard(only);
