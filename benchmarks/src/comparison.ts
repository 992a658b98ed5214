import { execFileSync } from 'node:child_process';
import { formatNumber } from '@leafwise/tree-core/internal';
import type { Measurement } from './job.ts';

export type Implementation = () => Measurement | Promise<Measurement>;

export interface Comparison {
  readonly id: string;
  readonly title: string;
  readonly peerName: string;
  /** The minimum ratio of the peer's time to Leafwise's. */
  readonly targetRatio: number;
  /** Creates the inputs. */
  readonly prepare: () => Promise<{ leafwise: Implementation; peer: Implementation }>;
  /** If set, the fits are printed under this name. */
  readonly fitName?: string;
  /** Times are compared only if the results are equivalent. */
  readonly isEquivalent: (leafwise: Measurement, peer: Measurement) => boolean;
}

/**
 * Runs a program whose last output line is a measurement. BLAS variables of the environment would slow the peers. A
 * shell spawns it, because a process's peak memory starts at that of its parent.
 */
export function createProcessImplementation(command: string, ...commandArguments: string[]): Implementation {
  const { OPENBLAS_CORETYPE: _core, OPENBLAS_L2_SIZE: _cache, ...env } = process.env;
  return () =>
    JSON.parse(
      execFileSync('sh', ['-c', '"$@"; exit', 'sh', command, ...commandArguments], {
        env,
        encoding: 'utf8',
        stdio: ['ignore', 'pipe', 'pipe'],
      })
        .trim()
        .split('\n')
        .at(-1) ?? '',
    );
}

export async function measureSeconds(operation: () => unknown): Promise<number> {
  const start = performance.now();
  await operation();
  return (performance.now() - start) / 1000;
}

export function computeMedian(values: readonly number[]): number {
  const sorted = values.toSorted((first, second) => first - second);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function formatDuration(seconds: number): string {
  return seconds < 1 ? `${formatNumber(seconds * 1000, 3)} ms` : `${formatNumber(seconds, 3)} s`;
}

export function formatMarkdownRow(cells: readonly (string | number)[]): string {
  return `| ${cells.join(' | ')} |`;
}

export function printHeader(cells: readonly string[]): void {
  console.log(`\n${formatMarkdownRow(cells)}\n${formatMarkdownRow(cells.map(() => '---'))}`);
}

export const COMPARISON_HEADER = ['Operation', 'Peer', 'Leafwise', 'Peer time', 'Ratio', 'Target', 'Leaves', 'Peak MB'];
/** A peer that takes longer than this is run once; its time has little variance. */
const MAX_REPEATED_SECONDS = 15;

/** Alternates the two implementations and prints one row of medians. Returns whether their results were equivalent. */
export async function runComparison(
  { title, peerName, targetRatio, prepare, isEquivalent, fitName }: Comparison,
  rounds: number,
): Promise<boolean> {
  const implementations = await prepare();
  const leafwise: Measurement[] = [];
  const peer: Measurement[] = [];
  for (let round = 0; round < rounds; round++) {
    leafwise.push(await implementations.leafwise());
    if (round === 0 || peer[0].seconds < MAX_REPEATED_SECONDS) peer.push(await implementations.peer());
  }
  const [leafwiseSeconds, peerSeconds] = [leafwise, peer].map((runs) =>
    computeMedian(runs.map(({ seconds }) => seconds)),
  );
  const formatPair = (key: 'leaves' | 'peakMegabytes'): string =>
    [leafwise[0][key], peer[0][key]]
      .map((value) => (value === undefined ? '-' : formatNumber(Math.round(value))))
      .join(' / ');
  const areEquivalent = isEquivalent(leafwise[0], peer[0]);
  const ratio = peerSeconds / leafwiseSeconds;
  const ratioText = areEquivalent
    ? `${formatNumber(ratio, 3)}×${fitName ? `, ${fitName} ${[leafwise, peer].map(([{ fit = 0 }]) => formatNumber(fit, 3)).join(' / ')}` : ''}`
    : `results differ (fit ${leafwise[0].fit} / ${peer[0].fit})`;
  console.log(
    formatMarkdownRow([
      title,
      peerName,
      formatDuration(leafwiseSeconds),
      formatDuration(peerSeconds),
      ratioText,
      `${formatNumber(targetRatio, 2)}×${ratio >= targetRatio ? '' : ', missed'}`,
      formatPair('leaves'),
      formatPair('peakMegabytes'),
    ]),
  );
  return areEquivalent;
}
