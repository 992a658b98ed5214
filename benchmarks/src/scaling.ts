import { mkdirSync, rmSync } from 'node:fs';
import { formatNumber } from '@leafwise/tree-core/internal';
import { createProcessImplementation, formatDuration, formatMarkdownRow, printHeader } from './comparison.ts';
import type { FeatureSelection } from './feature-report.ts';
import { FEATURES } from './features.ts';
import type { Measurement } from './job.ts';
import { getCheckoutPath, getTempPath } from './paths.ts';
import { TABLE_SHAPES } from './table-shapes.ts';

const MAX_TIME_RATIO = 12;
const MAX_MEMORY_RATIO = 10;

async function measureFeature(directory: string, name: string, shape: string, rows: number): Promise<Measurement> {
  const command = [getCheckoutPath('benchmarks/dist/run-feature.js'), directory, name];
  await createProcessImplementation(process.execPath, ...command, shape, String(rows))();
  return createProcessImplementation(process.execPath, ...command)();
}

function formatGrowth(small: number, large: number, maxRatio: number, format: (value: number) => string): string[] {
  return [
    `${format(small)} → ${format(large)}`,
    `${formatNumber(large / small, 3)}×${large > small * maxRatio ? ', missed' : ''}`,
  ];
}

/**
 * Prints how the CPU time and the peak memory (including the table) of each library feature grow with 10 times the
 * rows.
 */
export async function printScaling({
  rows,
  only,
  shapes = /plain/,
}: Omit<FeatureSelection, 'interfaces'>): Promise<void> {
  for (const shape of Object.keys(TABLE_SHAPES).filter((name) => shapes.test(name))) {
    const directories = [getTempPath('once'), getTempPath('tenfold')];
    for (const directory of directories) mkdirSync(directory);
    printHeader([
      `${shape}, ${formatNumber(rows)} → ${formatNumber(rows * 10)} rows`,
      'CPU time',
      'Ratio',
      'Peak MB',
      'Ratio',
    ]);
    for (const { name } of FEATURES.filter((feature) => feature.library && only.test(feature.name))) {
      try {
        const small = await measureFeature(directories[0], name, shape, rows);
        const large = await measureFeature(directories[1], name, shape, rows * 10);
        const memory = formatGrowth(small.peakMegabytes ?? 0, large.peakMegabytes ?? 0, MAX_MEMORY_RATIO, (size) =>
          size.toFixed(0),
        );
        console.log(
          formatMarkdownRow([
            name,
            ...formatGrowth(small.seconds, large.seconds, MAX_TIME_RATIO, formatDuration),
            ...memory,
          ]),
        );
      } catch (error) {
        console.log(formatMarkdownRow([name, `not run: ${/^\w*Error.*/m.exec((error as Error).message)?.[0]}`]));
        process.exitCode = 1;
      }
    }
    for (const directory of directories) rmSync(directory, { recursive: true });
  }
}
